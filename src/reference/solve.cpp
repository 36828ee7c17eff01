#include "reference/solve.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <stdexcept>
#include <vector>

namespace inlay::reference {
namespace {

using Wide = std::complex<long double>;
using Entries = std::function<std::complex<double>(i64 row, i64 col)>;

constexpr double unbounded = std::numeric_limits<double>::infinity();

/// One item, decoded into a column-major array for each part.
struct Decoded {
  Decoded(const Operand& like, const Entries& entries)
      : rows(like.rows), cols(like.cols), real(rows * cols), imag(like.type.complex ? rows * cols : 0) {
    for (i64 i = 0; i < rows * cols; ++i) {
      const std::complex<double> value = entries(i % rows, i / rows);
      real[i] = value.real();
      if (!imag.empty()) imag[i] = value.imag();
    }
  }

  Wide operator()(i64 row, i64 col) const {
    return {real[row + col * rows], imag.empty() ? 0 : imag[row + col * rows]};
  }

  i64 rows;
  i64 cols;
  std::vector<double> real;
  std::vector<double> imag;
};

Entries whole(const Operand& a, i64 item) {
  return [a, item](i64 row, i64 col) { return get(a, {row, col, item}); };
}

Entries flipped(Entries entries) {
  return [entries = std::move(entries)](i64 i, i64 j) { return entries(j, i); };
}

Entries hermitian_from_lower(const Operand& a, i64 item) {
  return [a, item](i64 i, i64 j) -> std::complex<double> {
    if (i == j) return get(a, {i, j, item}).real();
    return i > j ? get(a, {i, j, item}) : std::conj(get(a, {j, i, item}));
  };
}

Entries part_of(const Operand& a, i64 item, TriangularPart part) {
  return [a, item, part](i64 row, i64 col) -> std::complex<double> {
    if (row == col && part.is_unit) return 1;
    return (part.is_lower ? row >= col : row <= col) ? get(a, {row, col, item}) : 0;
  };
}

/// Column i of `left` times column j of `right`, over their first `depth` elements.
Wide inner(const Decoded& left, i64 i, const Decoded& right, i64 j, i64 depth) {
  const auto sum = [&](const std::vector<double>& x, const std::vector<double>& y) {
    long double total = 0;
    if (x.empty() || y.empty()) return total;
    for (i64 k = 0; k < depth; ++k) {
      total += static_cast<long double>(x[k + i * left.rows]) * y[k + j * right.rows];
    }
    return total;
  };
  return {sum(left.real, right.real) - sum(left.imag, right.imag),
          sum(left.real, right.imag) + sum(left.imag, right.real)};
}

template <class Matrix>
long double column_norm(const Matrix& matrix, i64 rows, i64 col) {
  long double total = 0;
  for (i64 row = 0; row < rows; ++row) {
    const Wide value = matrix(row, col);
    total += value.imag() == 0 ? std::abs(value.real()) : std::sqrt(std::norm(value));
  }
  return std::isnan(total) ? unbounded : total;
}

template <class Matrix>
long double one_norm(const Matrix& matrix, i64 n) {
  long double largest = 0;
  for (i64 col = 0; col < n; ++col) largest = std::max(largest, column_norm(matrix, n, col));
  return largest;
}

double ratio_of(long double error, long double scale) {
  if (!std::isfinite(error) || !std::isfinite(scale)) return unbounded;
  return error == 0 ? 0 : static_cast<double>(error / scale);
}

void require_shape(const Operand& operand, i64 rows, i64 cols, i64 batch) {
  if (operand.rows != rows || operand.cols != cols || (operand.batch != batch && operand.batch != 1)) {
    throw std::invalid_argument("the operands of a residual disagree in shape");
  }
}

/// The worst of `relative` over the items of `result`, scaled by `units` times the unit roundoff.
Residual worst_item(const Operand& a, const Operand& result, i64 units,
                    const std::function<double(i64 item)>& relative) {
  require_shape(a, result.rows, result.rows, result.batch);
  Residual worst;
  for (i64 item = 0; item < result.batch; ++item) {
    const double value = relative(item);
    if (value <= worst.relative) continue;
    worst = {std::ldexp(value / static_cast<double>(units), result.type.digits()), value, item};
  }
  return worst;
}

double factorization_error(const Operand& like, const Entries& a, const Entries& lower,
                           const Entries& upper) {
  const Decoded left(like, flipped(lower));
  const Decoded right(like, upper);
  const Decoded wanted(like, a);
  const auto error = [&](i64 i, i64 j) {
    return inner(left, i, right, j, std::min(i, j) + 1) - wanted(i, j);
  };
  return ratio_of(one_norm(error, like.rows), one_norm(wanted, like.rows));
}

Residual system_residual(const Operand& a, const std::function<Entries(i64 item)>& entries, const Operand& x,
                         const Operand& b, Wide alpha) {
  require_shape(b, x.rows, x.cols, x.batch);
  return worst_item(a, x, 1, [&](i64 item) {
    const i64 n = a.rows;
    const Decoded left(a, flipped(entries(item)));
    const Decoded solution(x, whole(x, item));
    const long double norm = one_norm([&](i64 i, i64 j) { return left(j, i); }, n);
    const auto error = [&](i64 i, i64 j) {
      const Wide wanted = alpha == Wide() ? Wide() : alpha * Wide(get(b, {i, j, item}));
      return inner(left, i, solution, j, n) - wanted;
    };
    double worst = 0;
    for (i64 col = 0; col < x.cols; ++col) {
      worst = std::max(worst, ratio_of(column_norm(error, n, col), norm * column_norm(solution, n, col)));
    }
    return worst;
  });
}

/// ‖I − P·Q‖ ÷ (‖P‖·‖Q‖).
double identity_error(const Operand& p, const Operand& q, i64 item) {
  const i64 n = p.rows;
  const Decoded left(p, flipped(whole(p, item)));
  const Decoded right(q, whole(q, item));
  const auto error = [&](i64 i, i64 j) { return inner(left, i, right, j, n) - Wide(i == j ? 1 : 0); };
  return ratio_of(one_norm(error, n),
                  one_norm([&](i64 i, i64 j) { return left(j, i); }, n) * one_norm(right, n));
}

Residual solution_residual(const SolveProblem& before, const Operand& x) {
  Operand a = before.a;
  if (before.routine == Solver::inverse) return inverse_residual(a, x);
  if (is_cholesky(before.routine)) return hermitian_solve_residual(a, x, before.b);
  if (before.routine == Solver::trsm) {
    return triangular_residual(a, {before.is_lower, before.is_unit}, x, before.b,
                               {before.alpha.real, before.alpha.imag});
  }
  if (before.routine == Solver::getrs_transposed) std::swap(a.row_stride, a.col_stride);
  return solve_residual(a, x, before.b);
}

}  // namespace

Residual cholesky_residual(const Operand& a, const Operand& factor) {
  require_shape(factor, a.rows, a.rows, factor.batch);
  Operand conjugate = factor;
  conjugate.conjugated = !factor.conjugated;
  return worst_item(a, factor, a.rows, [&](i64 item) {
    return factorization_error(a, hermitian_from_lower(a, item), part_of(factor, item, {}),
                               flipped(part_of(conjugate, item, {})));
  });
}

Residual lu_residual(const Operand& a, const Operand& factors, const Operand& pivots) {
  const i64 n = a.rows;
  require_shape(factors, n, n, factors.batch);
  require_shape(pivots, n, 1, factors.batch);
  return worst_item(a, factors, n, [&](i64 item) {
    std::vector<i64> source(n);
    for (i64 row = 0; row < n; ++row) source[row] = row;
    for (i64 row = 0; row < n; ++row) {
      const i64 other = static_cast<i64>(get(pivots, {row, 0, item}).real()) - 1;
      if (other < row || other >= n) return unbounded;
      std::swap(source[row], source[other]);
    }
    const auto permuted = [&](i64 row, i64 col) { return get(a, {source[row], col, item}); };
    return factorization_error(a, permuted, part_of(factors, item, {.is_unit = true}),
                               part_of(factors, item, {.is_lower = false}));
  });
}

Residual solve_residual(const Operand& a, const Operand& x, const Operand& b) {
  const auto entries = [&](i64 item) { return whole(a, item); };
  return system_residual(a, entries, x, b, 1);
}

Residual hermitian_solve_residual(const Operand& a, const Operand& x, const Operand& b) {
  const auto entries = [&](i64 item) { return hermitian_from_lower(a, item); };
  return system_residual(a, entries, x, b, 1);
}

Residual triangular_residual(const Operand& a, TriangularPart part, const Operand& x, const Operand& b,
                             std::complex<double> alpha) {
  const auto entries = [&](i64 item) { return part_of(a, item, part); };
  return system_residual(a, entries, x, b, alpha);
}

Residual inverse_residual(const Operand& a, const Operand& inverse) {
  require_shape(inverse, a.rows, a.rows, inverse.batch);
  return worst_item(a, inverse, a.rows, [&](i64 item) {
    return std::min(identity_error(inverse, a, item), identity_error(a, inverse, item));
  });
}

Residual residual_of(const SolveProblem& before, const SolveProblem& after) {
  const Residual solution = has_b(before.routine) ? solution_residual(before, after.b) : Residual{};
  if (!writes_a(before.routine)) return solution;
  const Residual factors = is_cholesky(before.routine) ? cholesky_residual(before.a, after.a)
                                                       : lu_residual(before.a, after.a, after.pivots);
  return factors.scaled > solution.scaled ? factors : solution;
}

}  // namespace inlay::reference
