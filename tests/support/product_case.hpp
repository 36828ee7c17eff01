// The part of product.hpp that needs no device compiler.
#pragma once

#include <complex>
#include <functional>
#include <inlay/host/operand.hpp>
#include <inlay/host/options.hpp>
#include <vector>

namespace inlay::test {

inline constexpr int rows_of_a = 1;
inline constexpr int rows_of_b = 2;
inline constexpr int rows_of_c = 4;

struct Form {
  detail::Type a;
  detail::Type b;
  detail::Type c;
  int row_major = 0;
};

/// What the kernel is expected to make of a stored element at (row, col). It must be exact in its type.
using Seen = std::function<std::complex<double>(std::complex<double>, long long, long long)>;

/// Each operand ends where its allocation does.
struct Case {
  Case(int rows, int cols, int depth, int items = 1) : m(rows), n(cols), k(depth), batch(items) {}

  int m;
  int n;
  int k;
  int batch;
  int padding = 0;                 ///< Added to each leading dimension.
  int offset = 0;                  ///< Elements between an aligned address and each operand.
  std::complex<double> alpha = 3;  ///< With 0, a and b hold NaN.
  std::complex<double> beta = -2;  ///< With 0, c does.
  Precision precision = Precision::native;
  int sum_digits = 0;  ///< As in reference::Criteria.
  Seen seen_a;
  Seen seen_b;

  Case padded(int elements, int first = 0) const;
  Case scaled(std::complex<double> new_alpha, std::complex<double> new_beta) const;
};

/// `run` gets the problem in device memory.
void check_product(const Form& form, const Case& given,
                   const std::function<void(const detail::GemmProblem&)>& run);

/// Seeded shapes with sides from 1 to `longest`: alternately ragged and misaligned, and fit for wide
/// accesses.
std::vector<Case> sweep(int count, int longest, unsigned seed);

}  // namespace inlay::test
