#include "cli/bench/systems.hpp"

#include <algorithm>

#include "reference/random.hpp"
#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

const char* routine_name(Solver routine) {
  if (is_cholesky(routine)) return has_b(routine) ? "posv" : "potrf";
  if (has_pivots(routine)) return has_b(routine) ? "gesv" : "getrf";
  return "trsm";
}

/// A prime, so that no grouping of items into blocks repeats with it.
i64 distinct_count(const Systems& systems) {
  return std::min<i64>(systems.batch, systems.n <= 64 ? 251 : 13);
}

Operand item_of(const reference::Matrix& matrix, i64 index) {
  Operand item = matrix.operand();
  item.data = reference::address_of(item, {0, 0, index % item.batch});
  item.batch = 1;
  return item;
}

void fill_matrix(Solver routine, const Operand& a, detail::u64 seed) {
  if (routine != Solver::trsm) {
    return (is_cholesky(routine) ? reference::fill_positive_definite : reference::fill_general)(a, seed, {});
  }
  reference::fill_triangular(a, {}, seed);
  for (i64 col = 0; col < a.cols; ++col) {
    for (i64 row = 0; row < col; ++row) reference::set(a, {row, col}, reference::get(a, {col, row}));
  }
}

}  // namespace

std::string Operation::name() const {
  return std::string(routine_name(routine)) + (is_latency ? "_latency" : "");
}

const std::vector<Operation>& all_operations() {
  static const std::vector<Operation> all{{Solver::potrf},      {Solver::trsm},       {Solver::getrf},
                                          {Solver::gesv},       {Solver::posv},       {Solver::potrf, true},
                                          {Solver::posv, true}, {Solver::trsm, true}, {Solver::getrf, true},
                                          {Solver::gesv, true}};
  return all;
}

Systems Systems::filling(Operation operation, Element element, bool row_major, i64 n, i64 operand_bytes) {
  const i64 batch = operation.is_latency ? 4096 : operand_bytes / (n * n * element.type.bytes());
  return {operation, element, row_major, n, batch};
}

i64 Systems::right_hand_sides() const {
  if (operation.routine == Solver::trsm) return n;
  return has_b(operation.routine) ? 1 : 0;
}

SolveProblem Systems::on(const Addresses& addresses) const {
  const auto tight = [&](Type type, void* data, i64 rows, i64 cols) {
    const bool by_rows = row_major && cols > 1;
    return Operand{type, data, rows, cols, by_rows ? cols : 1, by_rows ? 1 : rows, batch, rows * cols};
  };
  const Solver routine = operation.routine;
  SolveProblem problem{routine, tight(element.type, addresses.a, n, n)};
  if (has_pivots(routine)) problem.pivots = tight({Real::int32}, addresses.pivots, n, 1);
  if (has_b(routine)) problem.b = tight(element.type, addresses.b, n, right_hand_sides());
  if (has_info(routine)) problem.info = tight({Real::int32}, addresses.info, 1, 1);
  problem.alpha = detail::erase_scalar(1);
  return problem;
}

std::string Systems::name() const {
  return detail::text("{} {} {} {}", operation.name(), element.name(), layout(), n);
}

detail::SolveCall call_of(const SolveProblem& problem) {
  detail::SolveCall call{problem.routine, problem.a, problem.pivots, problem.b};
  const Operand& info = problem.info;
  if (has_info(problem.routine))
    call.info = {info.type, info.data, info.batch, 1, info.batch_stride, info.batch};
  call.is_lower = problem.is_lower;
  call.is_unit = problem.is_unit;
  call.alpha = problem.alpha;
  return call;
}

DistinctItems::DistinctItems(const Systems& systems)
    : a_(systems.element.type, {systems.n, systems.n, distinct_count(systems)}),
      b_(systems.element.type,
         {systems.n, std::max<i64>(systems.right_hand_sides(), 1), distinct_count(systems)}) {
  const i64 count = distinct_count(systems);
#pragma omp parallel for schedule(dynamic)
  for (i64 index = 0; index < count; ++index) {
    fill_matrix(systems.operation.routine, item_of(a_, index), static_cast<detail::u64>(index));
    reference::fill_random(item_of(b_, index), static_cast<detail::u64>(count + index));
  }
}

reference::Residual DistinctItems::residual(const Systems& systems, i64 index,
                                            const Addresses& result) const {
  Systems one = systems;
  one.batch = 1;
  return reference::residual_of(one.on({item_of(a_, index).data, item_of(b_, index).data}), one.on(result));
}

}  // namespace inlay::cli::bench
