// Calls of the CutlassAccel facade on random operands, judged against the reference.
#pragma once

#include "host/harness.hpp"
#include "inlay/compat/CutlassAccel.h"

namespace inlay::test {

/// Row-major, with NaN in the output.
inline Case facade_case(i64 m = 37, i64 n = 29, i64 k = 53) {
  Case given{.m = m, .n = n, .k = k, .alpha = {1}, .beta = {0}};
  given.a.storage.order = given.b.storage.order = given.c.storage.order = Order::row_major;
  given.a.storage.offset = given.c.storage.offset = given.c.storage.tail = 1;
  return given;
}

inline Case facade_layer(Activation activation, Case given = facade_case()) {
  given.b.storage.order = Order::column_major;  // W is its transpose
  return given.as_layer(activation);
}

/// Runs the case in its precision, beginning with `first`. Returns the detail, or the error after "false: ".
inline std::string facade_detail(Case given, Backend first = Backend::cublas) {
  std::string detail = "stale";
  given.instead = [&](const GemmProblem& x) {
    const auto at = [](const Operand& operand) { return static_cast<float*>(operand.data); };
    const detail::facade::Route route{first, given.precision};
    const bool done = given.activation
                          ? linear(route, at(x.b), at(x.a), at(x.bias), at(x.c), given.m, given.k, given.n,
                                   given.activation == Activation::relu, detail)
                          : gemm(route, at(x.a), at(x.b), at(x.c), given.m, given.n, given.k, detail);
    if (!done) throw Error(detail);
  };
  const std::string error = error_of([&] { expect_right(Context(), Backend::cpu, given); });
  return error == "no error" ? detail : "false: " + error;
}

}  // namespace inlay::test
