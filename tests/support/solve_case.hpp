// Makes a batch of systems, has a kernel solve it, and judges the result by LAPACK's residuals.
#pragma once

#include <complex>
#include <functional>
#include <inlay/core/solver.hpp>
#include <inlay/core/types.hpp>
#include <inlay/kernels/arguments.hpp>
#include <vector>

namespace inlay::test {

using detail::Solver;

struct SolveForm {
  Solver routine;
  detail::Type type;
  bool by_rows = false;
  bool is_lower = true;
  bool is_unit = false;
};

/// Each operand ends where its allocation does, and elements outside a triangle hold NaN.
struct SolveCase {
  SolveCase(int order, int columns = 1, int items = 2) : n(order), sides(columns), batch(items) {}

  int n;
  int sides;
  int batch;
  int padding = 0;  ///< Added to each leading dimension.
  double condition = 100;
  double scaling = 1;
  double size = 1;  ///< What A and B are multiplied by.
  double alpha = -1.5;
  int spoiled = -1;  ///< A row and column of item 0 that are zeroed, so that it alone must fail there.
  double pivot_floor = 0;
  /// A's elements, if they are not to be random.
  std::function<double(int, int)> element;
};

/// The outputs of item 0, by columns.
struct Solved {
  std::vector<std::complex<double>> a;
  std::vector<std::complex<double>> b;
  std::vector<int> pivots;

  bool operator==(const Solved& other) const {
    return a == other.a && b == other.b && pivots == other.pivots;
  }
};

Solved check_solve(const SolveForm& form, const SolveCase& given,
                   const std::function<void(const detail::SystemArguments&)>& run);

}  // namespace inlay::test
