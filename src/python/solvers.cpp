#include <algorithm>

#include "arrays/solving.hpp"
#include "host/choice.hpp"
#include "host/stream_gate.hpp"
#include "npy/reader.hpp"
#include "python/call.hpp"
#include "python/functions.hpp"

namespace inlay::python {
namespace {

using detail::Solver;

[[noreturn]] void raise_linalg_error(const std::string& message) {
  const nb::object type = nb::module_::import_("numpy.linalg").attr("LinAlgError");
  PyErr_SetString(type.ptr(), message.c_str());
  throw nb::python_error();
}

void require_square(const npy::Shape& shape) {
  if (shape.size() >= 2 && shape[shape.size() - 2] == shape.back()) return;
  raise_linalg_error(
      text("a is {}, but must be a square matrix or a batch of them", npy::format_shape(shape)));
}

/// It begins as NumPy's message does.
std::string message_for(const arrays::Failures& failures, const arrays::Systems& systems, Solver routine) {
  const bool is_cholesky = routine == Solver::potrf;
  std::string cause =
      text("{}: pivot {} of {} is {}", is_cholesky ? "Matrix is not positive definite" : "Singular matrix",
           failures.pivot, systems.order(), is_cholesky ? "not positive and finite" : "zero");
  if (systems.axes().empty()) return cause;
  return text("{} in item {}, and {} of {} items failed in all. With check=False their results are NaN",
              cause, npy::format_shape(arrays::index_of(systems.axes(), failures.first)), failures.count,
              systems.count());
}

/// NumPy 1 and PyTorch take such a b as one vector for each matrix.
const char* advice_for(const npy::Shape& a, const npy::Shape& b) {
  const bool looks_like_vectors = b.size() > 1 && std::equal(a.begin(), a.end() - 1, b.begin(), b.end());
  return looks_like_vectors ? " (pass a batch of vectors as b[..., None])" : "";
}

/// `b` is null for the routines that have none.
nb::object run_solver(arrays::Method method, nb::handle a, nb::handle b, bool check,
                      std::string_view backend_name) {
  const Backend backend = backend_named(backend_name);
  if (backend == Backend::cublas) throw nb::value_error("backend 'cublas' has only matmul and linear");
  Call call({{"a", a}, {"b", b}}, backend);
  const Array& left = call[0];
  const Array& right = call[b.is_valid() ? 1 : 0];
  require_square(left.layout.shape);
  call.convert({arrays::solved_dtype(left.element.dtype, right.element.dtype)});
  const auto systems = as_value_error([&] {
    return arrays::Systems(left.layout, right.layout, right.layout.shape.size() == 1,
                           advice_for(left.layout.shape, right.layout.shape));
  });
  const Context& home = call.home();
  if (check && detail::StreamGate(detail::device_of(home), home.stream()).is_capturing())
    throw Error("the stream is being captured, so the call cannot wait for its result: pass check=False");

  const Array result = call.empty(systems.result().shape);
  if (systems.count() == 0) {
    call.run([&] { return detail::report_no_work(backend, call.context()); });
    return call.library().finish(result);
  }

  // On a GPU the library's allocator has the free memory, and keeps it between calls.
  arrays::Solving solving(systems, method, call.context(), home, backend);
  Array on_gpu;
  npy::Buffer on_host;
  if (home.has_gpu()) {
    on_gpu = call.empty({solving.scratch_bytes() / left.element.dtype.bytes});
  } else {
    on_host.resize(solving.scratch_bytes(), "the factors");
  }
  arrays::Failures failures;
  call.run([&] {
    const Report report =
        solving.run(left.data, right.data, result.data, home.has_gpu() ? on_gpu.data : on_host.data());
    if (check) {
      failures = solving.find_failures();
    } else {
      solving.void_failures();
    }
    return report;
  });
  if (failures.count > 0) raise_linalg_error(message_for(failures, systems, method.routine));
  return call.library().finish(result);
}

}  // namespace

nb::object cholesky(nb::handle a, Flag upper, Flag check, std::string_view backend) {
  return run_solver({Solver::potrf, !upper}, a, {}, check, backend);
}

nb::object solve(nb::handle a, nb::handle b, Flag check, std::string_view backend) {
  return run_solver({Solver::gesv}, a, b, check, backend);
}

nb::object solve_triangular(nb::handle a, nb::handle b, Flag lower, Flag unit_diagonal, Flag check,
                            std::string_view backend) {
  return run_solver({Solver::trsm, lower, unit_diagonal}, a, b, check, backend);
}

nb::object inv(nb::handle a, Flag check, std::string_view backend) {
  return run_solver({Solver::inverse}, a, {}, check, backend);
}

}  // namespace inlay::python
