// A batch of linear systems to be timed, its data, and the check of one item's result.
#pragma once

#include <string>
#include <vector>

#include "cli/bench/product.hpp"
#include "inlay/host/solve_problem.hpp"
#include "reference/matrix.hpp"
#include "reference/solve.hpp"

namespace inlay::cli::bench {

using detail::SolveProblem;
using detail::Solver;

/// What a row of `solvers` runs: trsm with n right-hand sides, potrf, getrf, or posv or gesv with one.
struct Operation {
  Solver routine;
  bool is_latency = false;  ///< On a simulator's batch of 4,096, which may lie in the cache.

  /// Such as "potrf" or "potrf_latency".
  std::string name() const;
  bool operator==(const Operation&) const = default;
};

/// Every operation, with the suite's own first.
const std::vector<Operation>& all_operations();
inline constexpr std::size_t usual_operations = 7;

struct Addresses {
  void* a = nullptr;
  void* b = nullptr;
  void* pivots = nullptr;
  void* info = nullptr;
};

/// Tight operands. Cholesky and trsm take the lower triangle, and alpha is 1.
struct Systems {
  Operation operation;
  Element element;
  bool row_major = false;
  i64 n = 0;
  i64 batch = 0;

  /// With the operation's own batch: 4,096, or else as many matrices as fit in `operand_bytes`.
  static Systems filling(Operation operation, Element element, bool row_major, i64 n,
                         i64 operand_bytes = i64{256} << 20);

  i64 right_hand_sides() const;
  i64 a_bytes() const { return n * n * element.type.bytes() * batch; }
  i64 b_bytes() const { return n * right_hand_sides() * element.type.bytes() * batch; }
  /// Each whole matrix read once, and each written once. Pivots and info do not count.
  i64 traffic() const { return (writes_a(operation.routine) ? 2 : 1) * a_bytes() + 2 * b_bytes(); }

  SolveProblem on(const Addresses& addresses) const;

  const char* layout() const { return row_major ? "row" : "col"; }
  /// Such as "potrf fp32 col 27".
  std::string name() const;
};

/// The same problem as the host API takes it.
detail::SolveCall call_of(const SolveProblem& problem);

/// The distinct items that a batch repeats. Their bytes are valid inputs in both layouts.
class DistinctItems {
 public:
  explicit DistinctItems(const Systems& systems);

  const reference::Matrix& a() const { return a_; }
  const reference::Matrix& b() const { return b_; }

  /// That of item `index` of the batch, whose result is the first item of `result`, in host memory.
  reference::Residual residual(const Systems& systems, i64 index, const Addresses& result) const;

 private:
  reference::Matrix a_;
  reference::Matrix b_;
};

}  // namespace inlay::cli::bench
