// Test matrices for the solvers, and LAPACK's scaled residuals of their results.
// Operands are in host memory, real or complex, in any layout. Every item of a batch is filled or judged.
#pragma once

#include "inlay/host/solve_problem.hpp"
#include "reference/element.hpp"

namespace inlay::reference {

using detail::SolveProblem;
using detail::Solver;

struct Conditioning {
  /// In the 2-norm, before scaling and rounding. The singular values fall geometrically from 1.
  double condition = 100;
  /// Each row and each column is then multiplied by a random factor from 1 / scaling to scaling.
  double scaling = 1;
};

/// The part of a square matrix that is a triangular one. A unit diagonal is implied, not stored.
struct TriangularPart {
  bool is_lower = true;
  bool is_unit = false;
};

// These fill square matrices. An item depends on the seed, the order and its index, not on the layout.

/// Dense and with no dominant diagonal, so that LU has to pivot.
void fill_general(const Operand& a, u64 seed, Conditioning conditioning = {});
/// Both triangles, exactly Hermitian. A row and its column share their scaling.
void fill_positive_definite(const Operand& a, u64 seed, Conditioning conditioning = {});
/// Writes that part alone, so the rest of a new Matrix stays NaN. For a unit diagonal each column is divided
/// by its diagonal element, which changes the condition.
void fill_triangular(const Operand& a, TriangularPart part, u64 seed, Conditioning conditioning = {});

/// That of a batch's worst item, in 1-norms. It is computed in long double, and u is the unit roundoff.
struct Residual {
  static constexpr double threshold = 30;

  double scaled = 0;    ///< LAPACK's ratio. Infinite if a NaN or an Inf took part.
  double relative = 0;  ///< The same without the division by n and u.
  i64 item = 0;

  bool passed() const { return scaled < threshold; }
};

// In these, `a` and `b` hold what the routine was given, and one matrix may serve every item.
// Shapes that disagree are a std::invalid_argument.

/// xPOT01: ‖L·Lᴴ − A‖ ÷ (n·‖A‖·u). It reads the lower triangles.
Residual cholesky_residual(const Operand& a, const Operand& factor);
/// xGET01: ‖L·U − P·A‖ ÷ (n·‖A‖·u). Pivots are a column of 1-based ints; an impossible one fails.
Residual lu_residual(const Operand& a, const Operand& factors, const Operand& pivots);
/// xGET02: the largest ‖b − A·x‖ ÷ (‖A‖·‖x‖·u) of any column.
Residual solve_residual(const Operand& a, const Operand& x, const Operand& b);
/// xPOT02: the same, with A given by its lower triangle.
Residual hermitian_solve_residual(const Operand& a, const Operand& x, const Operand& b);
/// xTRT02: the same for A·x = alpha·b, with A given by that part.
Residual triangular_residual(const Operand& a, TriangularPart part, const Operand& x, const Operand& b,
                             std::complex<double> alpha = 1);
/// xGET03: ‖I − X·A‖ ÷ (n·‖A‖·‖X‖·u), or the same of I − A·X if that is less: a stable method keeps one
/// small.
Residual inverse_residual(const Operand& a, const Operand& inverse);

/// The worst residual of everything that the routine writes, apart from `info`. For potrs and getrs,
/// `before.a` is the matrix before it was factored.
Residual residual_of(const SolveProblem& before, const SolveProblem& after);

}  // namespace inlay::reference
