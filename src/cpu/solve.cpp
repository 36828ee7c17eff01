// Each thread copies an item into its workspace, solves it there, and copies the results out. So the device
// routines are compiled for one layout.
#include "cpu/solve.hpp"

#include <cstring>

#include "cpu/machine.hpp"
#include "cpu/solve_item.hpp"
#include "cpu/team.hpp"

namespace inlay::detail::cpu {
namespace {

constexpr i64 cache_line_bytes = 64;

/// The multiplications that repay the handing out of a task.
constexpr double task_cost = 1 << 15;

/// Which elements of a matrix count.
enum class Part { whole, lower, upper, below, above };

Part part_of(const SolveProblem& problem) {
  if (is_cholesky(problem.routine)) return Part::lower;
  if (problem.routine != Solver::trsm) return Part::whole;
  if (problem.is_unit) return problem.is_lower ? Part::below : Part::above;
  return problem.is_lower ? Part::lower : Part::upper;
}

/// Some columns of one item, and their packed copy.
struct Columns {
  const Operand& x;
  i64 item;
  i64 first;
  i64 count;
  Part part;
  void* packed;
  i64 leading;
};

std::byte* start_of_item(const Operand& x, i64 item) {
  if (x.batch == 1) item = 0;
  if (x.indirect) return static_cast<std::byte* const*>(x.data)[item];
  return static_cast<std::byte*>(x.data) + item * x.batch_stride * x.type.bytes();
}

enum class Way { in, out };

/// The operand's elements are copied as bytes, since a complex one may be aligned only as its parts are.
template <class T, Way Direction>
void copy_columns(const Columns& columns) {
  const auto& [x, item, first, count, part, packed, leading] = columns;
  constexpr i64 bytes = sizeof(T);
  std::byte* const start = start_of_item(x, item);
  const i64 step = x.row_stride * bytes;
  const bool conjugates = x.conjugated;
  for (i64 col = 0; col < count; ++col) {
    const i64 begin = part == Part::lower ? col : part == Part::below ? col + 1 : 0;
    const i64 end = part == Part::upper ? col + 1 : part == Part::above ? col : x.rows;
    std::byte* const column = start + (first + col) * x.col_stride * bytes;
    T* const copy = static_cast<T*>(packed) + col * leading;
    for (i64 row = begin; row < end; ++row) {
      T value;
      if constexpr (Direction == Way::in) {
        std::memcpy(&value, column + row * step, bytes);
        copy[row] = conjugates ? conjugate(value) : value;
      } else {
        value = conjugates ? conjugate(copy[row]) : copy[row];
        std::memcpy(column + row * step, &value, bytes);
      }
    }
  }
}

template <Way Direction>
void copy(const Columns& columns) {
  const Type type = columns.x.type;
  if (columns.count == 0 || columns.x.rows == 0) return;
  if (type.is_integer()) return copy_columns<int, Direction>(columns);
  if (type.real == Real::fp32) {
    return type.complex ? copy_columns<Complex<float>, Direction>(columns)
                        : copy_columns<float, Direction>(columns);
  }
  return type.complex ? copy_columns<Complex<double>, Direction>(columns)
                      : copy_columns<double, Direction>(columns);
}

/// The most right-hand sides that a task takes: enough to repay its copy of the factor.
i64 panel_width(const SolveProblem& problem) {
  const i64 n = max<i64>(problem.a.rows, 1);
  const i64 most = problem.routine == Solver::inverse ? n : max<i64>(64, (i64{1} << 14) / n);
  return max<i64>(1, min(problem.b.cols, most));
}

/// A task is some items, or one panel of an item's right-hand sides.
class Systems {
 public:
  /// Skips the items whose entry in `earlier_info` is not 0.
  explicit Systems(const SolveProblem& problem, const Operand& earlier_info = no_operand)
      : problem_(problem),
        earlier_info_(earlier_info),
        n_(problem.a.rows),
        width_(panel_width(problem)),
        panels_(max<i64>(1, ceil_div(problem.b.cols, width_))),
        items_per_task_(max<i64>(1, static_cast<i64>(task_cost / (cost_of(problem) + 64)))) {
    // Columns a large power of two apart would meet in a few of the cache's sets.
    const i64 bytes = problem.a.type.bytes();
    leading_ = n_ * bytes % 256 == 0 ? n_ + cache_line_bytes / bytes : n_;
    b_offset_ = round_up(leading_ * n_ * bytes, cache_line_bytes);
    pivots_offset_ = b_offset_ + round_up(leading_ * width_ * bytes, cache_line_bytes);
  }

  i64 panels() const { return panels_; }
  i64 tasks() const { return ceil_div(count_of(problem_), items_per_task_) * panels_; }

  Team team() const {
    const int threads = thread_count();
    return {threads, static_cast<int>(min<i64>(threads, tasks())), pivots_offset_ + n_ * i64{sizeof(int)}};
  }

  void run(i64 task, Slice /*whole*/, std::byte* workspace) const noexcept {
    const i64 first = task / panels_ * items_per_task_;
    const i64 col = task % panels_ * width_;
    const PackedItem packed{workspace,
                            reinterpret_cast<int*>(workspace + pivots_offset_),
                            workspace + b_offset_,
                            static_cast<int>(n_),
                            static_cast<int>(min(width_, problem_.b.cols - col)),
                            static_cast<int>(leading_)};
    bool holds_a = false;
    for (i64 item = first; item < min(first + items_per_task_, count_of(problem_)); ++item) {
      if (earlier_info_.batch > 0 && info_at(earlier_info_, item) != 0) continue;
      const int info = n_ > 0 ? solve_one(item, col, packed, holds_a) : 0;
      if (has_info(problem_.routine)) info_at(problem_.info, item) = info;
      holds_a = problem_.a.batch == 1;
    }
  }

 private:
  static int& info_at(const Operand& info, i64 item) {
    return *reinterpret_cast<int*>(start_of_item(info, item));
  }

  int solve_one(i64 item, i64 col, const PackedItem& packed, bool holds_a) const {
    const Solver routine = problem_.routine;
    const Columns a{problem_.a, item, 0, n_, part_of(problem_), packed.a, leading_};
    const Columns pivots{problem_.pivots, item, 0, problem_.pivots.cols, Part::whole, packed.pivots, n_};
    const Columns b{problem_.b, item, col, packed.cols, Part::whole, packed.b, leading_};
    if (!holds_a) copy<Way::in>(a);
    if (!writes_a(routine)) copy<Way::in>(pivots);
    if (routine != Solver::inverse) copy<Way::in>(b);
    const int info = solve_packed(problem_, packed);
    if (writes_a(routine)) {
      copy<Way::out>(a);
      copy<Way::out>(pivots);
    }
    if (info == 0) copy<Way::out>(b);
    return info;
  }

  SolveProblem problem_;
  Operand earlier_info_;
  i64 n_;
  i64 width_;
  i64 panels_;
  i64 items_per_task_;
  i64 leading_;
  i64 b_offset_;
  i64 pivots_offset_;
};

}  // namespace

void solve(const SolveProblem& problem) {
  Systems fused(problem);
  const Team team = fused.team();
  if (fused.panels() == 1 || !writes_a(problem.routine)) {
    run_tasks(fused, fused.tasks(), team);
    return;
  }
  // Both halves ask for the same memory, so the second cannot run out of it.
  for (Systems half : {Systems(factorization_of(problem)), Systems(substitution_of(problem), problem.info)}) {
    run_tasks(half, half.tasks(), team);
  }
}

}  // namespace inlay::detail::cpu
