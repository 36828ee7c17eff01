// The package's functions. module.cpp has their docstrings.
#pragma once

#include <optional>
#include <string_view>

#include "python/library.hpp"

namespace inlay::python {

nb::object matmul(nb::handle a, nb::handle b, std::string_view precision, int mantissa_bits,
                  std::string_view backend);
nb::object linear(nb::handle x, nb::handle weight, nb::handle bias,
                  std::optional<std::string_view> activation, std::string_view precision, int mantissa_bits,
                  std::string_view backend);

nb::object cholesky(nb::handle a, bool upper, bool check, std::string_view backend);
nb::object solve(nb::handle a, nb::handle b, bool check, std::string_view backend);
nb::object solve_triangular(nb::handle a, nb::handle b, bool lower, bool unit_diagonal, bool check,
                            std::string_view backend);
nb::object inv(nb::handle a, bool check, std::string_view backend);

}  // namespace inlay::python
