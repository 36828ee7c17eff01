// The package's functions. module.cpp has their docstrings.
#pragma once

#include <optional>
#include <string_view>

#include "python/library.hpp"

namespace inlay::python {

/// Any object's truth. nanobind's bool takes only True and False.
struct Flag {
  bool is_set = false;
  operator bool() const { return is_set; }  // NOLINT(google-explicit-constructor)
};

nb::object matmul(nb::handle a, nb::handle b, std::string_view precision, int mantissa_bits,
                  std::string_view backend);
nb::object linear(nb::handle x, nb::handle weight, nb::handle bias,
                  std::optional<std::string_view> activation, std::string_view precision, int mantissa_bits,
                  std::string_view backend);

nb::object cholesky(nb::handle a, Flag upper, Flag check, std::string_view backend);
nb::object solve(nb::handle a, nb::handle b, Flag check, std::string_view backend);
nb::object solve_triangular(nb::handle a, nb::handle b, Flag lower, Flag unit_diagonal, Flag check,
                            std::string_view backend);
nb::object inv(nb::handle a, Flag check, std::string_view backend);

}  // namespace inlay::python

template <>
struct nanobind::detail::type_caster<inlay::python::Flag> {
  NB_TYPE_CASTER(inlay::python::Flag, const_name("bool"))

  bool from_python(handle source, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const int truth = PyObject_IsTrue(source.ptr());
    if (truth < 0) PyErr_Clear();
    value.is_set = truth > 0;
    return truth >= 0;
  }
};
