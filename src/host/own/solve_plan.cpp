#include "host/own/solve_plan.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "text/text.hpp"

namespace inlay::detail {
namespace {

constexpr int lanes = 32;
/// Larger orders and counts of right-hand sides share one kernel.
constexpr int largest_known = 256;

/// How often a routine's neighbouring threads read neighbouring rows, neighbouring columns, or one element.
struct Reads {
  int rows = 0;
  int cols = 0;
  int same = 0;
};

/// One operand's matrices in shared memory, as lines (columns, or rows if it is row-major).
class Slots {
 public:
  Slots(const OperandSignature& operand, int rows, int cols, const SolveSignature& signature, Reads reads)
      : operand_(operand), rows_(rows), cols_(cols), team_(signature.team), count_(signature.count) {
    // Padding comes in whole copies, and padding a short line would split the copies' requests.
    const int unit = std::max(1, widest_alignment / element_bytes());
    const bool is_packed = operand.items == Items::packed;
    const int most_padding =
        length() * element_bytes() >= 64 && length() % unit == 0 && lines() > 1 ? unit : 0;
    const int most_gap = team_ < lanes && (rows * cols % unit == 0 || !is_packed) ? 7 * unit : 0;
    double least = 0;
    for (int padding = 0; padding <= most_padding; padding += unit) {
      for (int gap = 0; gap <= most_gap; gap += unit) {
        const int leading = length() + padding;
        const int stride = leading * lines() + gap;
        const int passes = reads.rows * conflicts(by_rows() ? leading : 1, stride) +
                           reads.cols * conflicts(by_rows() ? 1 : leading, stride) +
                           reads.same * conflicts(0, stride);
        const double cost = (passes + 2.0 * (reads.rows + reads.cols + reads.same)) * stride * stride;
        if (least > 0 && cost >= least) continue;
        least = cost;
        leading_ = leading;
        gap_ = gap;
      }
    }
  }

  int bytes() const {
    const int count = operand_.items == Items::repeated ? 1 : count_;
    return round_up((leading_ * lines() + gap_) * count * element_bytes(), widest_alignment);
  }
  std::string source(Needed part = Needed::all) const {
    return text("inlay::detail::Staged<{}, {}, {}, {}, {}, {}, inlay::detail::Needed({})>", operand_.source(),
                rows_, cols_, leading_, count_, gap_, static_cast<int>(part));
  }

 private:
  bool by_rows() const { return operand_.order == Order::row_major; }
  int length() const { return by_rows() ? cols_ : rows_; }
  int lines() const { return by_rows() ? rows_ : cols_; }
  int element_bytes() const { return operand_.type.bytes(); }

  /// The passes over the banks that a warp's read takes, if threads are `step` apart and teams `stride`.
  int conflicts(int step, int stride) const {
    const int banks = 128 / element_bytes();
    std::array<int, lanes> uses{};
    for (int lane = 0; lane < lanes; ++lane) {
      if (step > 0 || lane % team_ == 0) ++uses.at((lane % team_ * step + lane / team_ * stride) % banks);
    }
    return std::ranges::max(uses);
  }

  OperandSignature operand_;
  int rows_;
  int cols_;
  int team_;
  int count_;
  int leading_ = 0;
  int gap_ = 0;
};

struct SharedMemory {
  Slots a;
  Slots pivots;
  Slots b;
  int bytes;
};

SharedMemory arrange(const SolveSignature& s) {
  const bool by_columns = s.sides >= 4;
  const bool factors = has_info(s.routine);
  const bool turns =
      s.routine == Solver::potrs || s.routine == Solver::posv || s.routine == Solver::getrs_transposed;
  const bool shares_rows = has_b(s.routine) && !by_columns;
  const Reads of_a{(factors ? 2 : 0) + (shares_rows ? 1 : 0),
                   (shares_rows && turns) || (s.n > lanes && factors && !is_cholesky(s.routine)) ? 1 : 0,
                   has_b(s.routine) && by_columns ? 1 : 0};
  const Slots a(s.a, s.n, s.n, s, of_a);
  const Slots pivots(s.pivots, s.n, 1, s, {.same = 1});
  const Slots b(s.b, s.n, std::max(s.sides, 1), s, by_columns ? Reads{.cols = 1} : Reads{.rows = 1});
  const bool needs_pivots = has_pivots(s.routine) || s.routine == Solver::inverse;
  return {a, pivots, b, a.bytes() + (has_b(s.routine) ? b.bytes() : 0) + (needs_pivots ? pivots.bytes() : 0)};
}

int at_least(int threads) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(threads, 1))));
}

int item_bytes(const SolveSignature& s) { return s.n * (s.n + s.sides) * s.a.type.bytes(); }

/// Fewer threads shuffle less and waste less on a triangle, but leave a multiprocessor few warps.
int team_for(const SolveSignature& s) {
  const int bytes = s.n * (s.n + std::max(s.sides - 1, 0)) * s.a.type.bytes();
  if (bytes > 24 * 1024) return 128;
  if (s.sides > lanes) return 64;
  if (has_info(s.routine) && !is_cholesky(s.routine)) {
    // A lane with several rows must pick the pivot's from among them.
    return std::max(s.n <= 6    ? 1
                    : s.n <= 12 ? 4
                    : s.n <= 16 ? 8
                                : lanes,
                    std::min(lanes, at_least(bytes / 512)));
  }
  return std::min(s.sides < 4 && bytes <= 8 * 1024 ? 16 : lanes, at_least(ceil_div(bytes, 256)));
}

/// Whole warps, and if there is room, items that end on a sector of 32 bytes.
int count_for(const SolveSignature& s) {
  if (s.team > lanes) return 1;
  int count = at_least(std::clamp(8192 / (item_bytes(s) * lanes / s.team), 1, 4)) * lanes / s.team;
  while (count * s.n * s.n * s.a.type.bytes() % 32 != 0 && 2 * count * item_bytes(s) <= 48 * 1024) count *= 2;
  return count;
}

SolveSignature signature_with(const SolveProblem& problem, bool is_staged) {
  const auto of = [&](const Operand& x) { return signature_of(x, x.type.real, is_staged); };
  const OperandSignature own_pivots{{Real::int32},    Real::int32,   false,
                                    Order::col_major, Items::packed, widest_alignment};
  const auto known = [](i64 size) { return size <= largest_known ? static_cast<int>(size) : 0; };
  return {problem.routine,         problem.is_lower ? 1 : 0,
          problem.is_unit ? 1 : 0, problem.pivot_floor > 0 ? 1 : 0,
          of(problem.a),           has_pivots(problem.routine) ? of(problem.pivots) : own_pivots,
          of(problem.b),           is_staged ? 1 : 0,
          known(problem.a.rows),   has_b(problem.routine) ? known(problem.b.cols) : 0};
}

/// 0 if the operand has none, or its offsets might not fit 31 bits.
int known_leading(const Operand& x, Order order) {
  const i64 leading = order == Order::neither ? 0 : order == Order::col_major ? x.col_stride : x.row_stride;
  return leading > 0 && leading <= 1 << 16 ? static_cast<int>(leading) : 0;
}

}  // namespace

SolveProblem canonical(const SolveProblem& problem) {
  SolveProblem result = problem;
  const i64 batch = writes_a(problem.routine) ? problem.a.batch : problem.b.batch;
  result.a = with_fixed_strides(problem.a, batch);
  result.b = has_b(problem.routine) ? with_fixed_strides(problem.b, batch) : result.a;
  result.pivots = has_pivots(problem.routine) ? with_fixed_strides(problem.pivots, batch) : result.a;
  result.b.batch = batch;
  if (problem.routine != Solver::trsm) {
    result.is_lower = true;
    result.is_unit = false;
  }
  return result;
}

SolveSignature staged_signature(const SolveProblem& problem) {
  SolveSignature s = signature_with(problem, true);
  // Each team factors the copy of `a` that it is given.
  if (s.routine == Solver::inverse && s.a.items == Items::repeated) s.a.items = Items::strided;
  s.team = team_for(s);
  s.count = count_for(s);
  return s;
}

SolveSignature direct_signature(const SolveProblem& problem) {
  SolveSignature s = signature_with(problem, false);
  // Only Cholesky has no step that wants a thread for each row or column.
  const int wide = s.n == 0 || s.n > 128 ? 256 : 128;
  s.team =
      is_cholesky(s.routine) && s.n > 0 && (!has_b(s.routine) || problem.b.cols <= lanes) ? wide / 2 : wide;
  if (s.n > 0) {
    s.a_leading = known_leading(problem.a, s.a.order);
    s.b_leading = known_leading(problem.b, s.b.order);
  }
  return s;
}

SolveSignature solve_signature(const SolveProblem& problem, const cuda::DeviceFacts& facts) {
  const i64 sides = has_b(problem.routine) ? problem.b.cols : 1;
  if (problem.a.rows <= largest_known && sides > 0 && sides <= largest_known) {
    const SolveSignature s = staged_signature(problem);
    // With fewer than three blocks, a multiprocessor idles while one warp works on a panel.
    // The padding is bounded, so that the layout does not decide between the kernels.
    const i64 bytes = i64{s.n + 4} * (s.n + s.sides + 9) * problem.a.type.bytes() * s.count;
    // The bound is far too high for items that take a thread each, which always fit.
    if (s.team == 1 || bytes <= std::min(facts.shared_bytes_per_block, 76 * 1024)) return s;
  }
  return direct_signature(problem);
}

SolvePlan plan_solve(const SolveSignature& s) {
  const std::string flags = text("inlay::detail::Solver({}), {}, {}, {}, {}", static_cast<int>(s.routine),
                                 s.is_lower != 0, s.is_unit != 0, s.has_floor != 0, s.team);
  if (s.is_staged == 0) {
    const auto direct = [](const OperandSignature& x, int leading) {
      return text("inlay::detail::Direct<{}, {}>", x.source(), leading);
    };
    return {text("inlay::detail::direct_solve_kernel<{}, {}, {}, {}, {}, {}>", flags, s.n, s.sides,
                 direct(s.a, s.a_leading), direct(s.pivots, 0), direct(s.b, s.b_leading))};
  }
  const bool is_triangle = s.routine == Solver::trsm || is_cholesky(s.routine);
  const Needed part = !is_triangle ? Needed::all : s.is_lower != 0 ? Needed::lower : Needed::upper;
  const SharedMemory memory = arrange(s);
  return {text("inlay::detail::staged_solve_kernel<{}, {}, {}, {}, {}>", flags, s.count,
               memory.a.source(part), memory.pivots.source(), memory.b.source()),
          memory.bytes};
}

}  // namespace inlay::detail
