// inlay._core. Its types are in python/inlay/_core.pyi.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include "host/type_names.hpp"
#include "python/call.hpp"
#include "python/functions.hpp"

// NOLINTNEXTLINE(readability-identifier-naming, performance-unnecessary-value-param)
NB_MODULE(_core, core) {
  using namespace inlay::python;
  using namespace nb::literals;
  const auto precision = "precision"_a = "native";
  const auto mantissa_bits = "mantissa_bits"_a = 0;
  const auto check = "check"_a = true;
  const auto backend = "backend"_a = "auto";

  core.attr("version") = INLAY_VERSION;
  core.def("matmul", matmul, "a"_a, "b"_a, nb::kw_only(), precision, mantissa_bits, backend,
           "a @ b, as numpy.matmul.\n\n"
           "`precision` lets float32 and complex64 inputs be rounded to 'tf32', 'fp16' or 'bf16'.\n"
           "`mantissa_bits` allows emulation on tensor cores that keeps so many bits.");
  core.def("linear", linear, "x"_a, "weight"_a, "bias"_a = nb::none(), nb::kw_only(),
           "activation"_a = nb::none(), precision, mantissa_bits, backend,
           "activation(x @ weight.T + bias), rounded once.\n\n"
           "x is (..., in), weight is (out, in) and bias is (out,). The activation is None, 'relu', 'gelu',\n"
           "'gelu_tanh' or 'silu'. The other keywords are matmul's.");
  core.def("cholesky", cholesky, "a"_a, nb::kw_only(), "upper"_a = false, check, backend,
           "The Cholesky factor of each matrix, as numpy.linalg.cholesky. Only its triangle of a is read.\n\n"
           "A matrix that is not positive definite raises LinAlgError, or with check=False gets NaN.");
  core.def("solve", solve, "a"_a, "b"_a, nb::kw_only(), check, backend,
           "The x of a @ x = b, as numpy.linalg.solve. b is a vector only if it has one dimension.\n\n"
           "A singular matrix raises LinAlgError, or with check=False gets NaN.");
  core.def("solve_triangular", solve_triangular, "a"_a, "b"_a, nb::kw_only(), "lower"_a = false,
           "unit_diagonal"_a = false, check, backend,
           "As solve, for the upper or the lower triangle of a. The rest is ignored.");
  core.def("inv", inv, "a"_a, nb::kw_only(), check, backend,
           "The inverse of each matrix, as numpy.linalg.inv.\n\n"
           "A singular matrix raises LinAlgError, or with check=False gets NaN.");
  core.def("last_report", []() -> nb::object {
    const inlay::Report& report = Call::last_report;
    if (report.backend == inlay::Backend::automatic) return nb::none();
    return nb::make_tuple(inlay::detail::name_of(report.backend), report.reason, report.is_emulated);
  });
}
