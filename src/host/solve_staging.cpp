#include "host/solve_staging.hpp"

#include "host/lane.hpp"
#include "host/staging_plan.hpp"

namespace inlay::detail {
namespace {

/// The most that is on the GPU at once: whole items, or one item with some of its right-hand sides.
struct Piece {
  i64 items;
  i64 cols;
  std::array<std::size_t, 5> offsets = {};  ///< Of each operand's part in the workspace, and of the end.

  std::size_t bytes() const { return offsets.back(); }
};

Piece piece_of(const SolveProblem& problem, const SolveArguments& arguments, i64 items, i64 cols) {
  Operand b = problem.b;
  b.cols = cols;
  const std::array operands{problem.a, problem.pivots, b, problem.info};
  Piece piece{items, cols};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& x = operands[i];
    piece.offsets[i + 1] = piece.offsets[i] + part_bytes(x, arguments[i].place, items, x.rows, x.cols);
  }
  return piece;
}

i64 fewest_cols(const SolveProblem& problem, const SolveArguments& arguments) {
  const bool can_cut = problem.routine != Solver::inverse && arguments[2].place.elements == MemoryKind::host;
  return can_cut ? 1 : problem.b.cols;
}

/// The largest that fits, or the smallest if none does.
Piece largest_piece(const SolveProblem& problem, const SolveArguments& arguments, std::size_t limit) {
  const auto fits = [&](i64 items, i64 cols) {
    return piece_of(problem, arguments, items, cols).bytes() <= limit;
  };
  i64 cols = problem.b.cols;
  const i64 items = items_per_piece(count_of(problem), [&](i64 trial) { return fits(trial, cols); });
  while (!fits(items, cols) && cols > fewest_cols(problem, arguments)) cols = halved(cols);
  return piece_of(problem, arguments, items, cols);
}

/// What an inverse may need for one item's factors and pivots.
std::size_t scratch_bytes(const SolveProblem& problem) {
  if (problem.routine != Solver::inverse) return 0;
  return problem.a.rows * (problem.a.rows + 1) * problem.a.type.bytes();
}

class SolveStager {
 public:
  SolveStager(const SolveProblem& problem, const SolveArguments& arguments, const Piece& piece,
              cuda::Device& device, cuda::StreamHandle stream)
      : problem_(problem),
        piece_(piece),
        stream_(stream),
        workspace_(device, piece.bytes(), stream),
        a_(problem.a, arguments[0].place, part(0), stream),
        pivots_(problem.pivots, arguments[1].place, part(1), stream),
        b_(problem.b, arguments[2].place, part(2), stream),
        info_(problem.info, arguments[3].place, part(3), stream) {}

  template <class Solve>
  void run(const Solve& solve) {
    const i64 count = count_of(problem_);
    const bool factors = writes_a(problem_.routine);
    for (i64 first = 0; first < count; first += piece_.items) {
      const Range items = range_at(first, piece_.items, count);
      const auto whole = [&](const Operand& x) { return Block{items, {0, x.rows}, {0, x.cols}}; };
      SolveProblem resident = problem_;
      resident.a = a_.bring(whole(problem_.a));
      resident.pivots = pivots_.bring(whole(problem_.pivots), !factors);
      resident.info = info_.bring(whole(problem_.info), false);
      if (piece_.cols == problem_.b.cols) {
        solve_block(resident, whole(problem_.b), solve);
      } else {
        solve_in_panels(resident, items, solve);
      }
      if (factors) {
        a_.send_back();
        pivots_.send_back();
      }
      info_.send_back();
    }
  }

 private:
  void* part(std::size_t index) const {
    return static_cast<std::byte*>(workspace_.data()) + piece_.offsets[index];
  }

  template <class Solve>
  void solve_block(SolveProblem resident, const Block& block, const Solve& solve) {
    resident.b = b_.bring(block, resident.routine != Solver::inverse);
    solve(resident);
    b_.send_back();
  }

  /// For one item.
  template <class Solve>
  void solve_in_panels(SolveProblem resident, Range item, const Solve& solve) {
    if (writes_a(resident.routine)) {
      solve(factorization_of(resident));
      int info = 0;
      cuda::copy_to_host(&info, resident.info.data, sizeof info, stream_);
      cuda::synchronize(stream_);
      if (info != 0) return;
      resident = substitution_of(resident);
    }
    const Operand& b = problem_.b;
    for (i64 col = 0; col < b.cols; col += piece_.cols) {
      solve_block(resident, {item, {0, b.rows}, range_at(col, piece_.cols, b.cols)}, solve);
    }
  }

  const SolveProblem& problem_;
  const Piece& piece_;
  cuda::StreamHandle stream_;
  cuda::Buffer workspace_;
  Lane a_;
  Lane pivots_;
  Lane b_;
  Lane info_;
};

}  // namespace

std::size_t least_workspace(const SolveProblem& problem, const SolveArguments& arguments) {
  return piece_of(problem, arguments, 1, fewest_cols(problem, arguments)).bytes() + scratch_bytes(problem);
}

void stage_solve(const SolveProblem& problem, const SolveArguments& arguments, std::size_t limit,
                 cuda::Device& device, cuda::StreamHandle stream, const PieceSolver& solve) {
  const std::size_t least = least_workspace(problem, arguments);
  if (least > limit) refuse_workspace(limit, least);
  // An inverse runs as many items at once as it has scratch for.
  const std::size_t reserved =
      problem.routine == Solver::inverse ? max(scratch_bytes(problem), limit / 3) : 0;
  Piece piece = largest_piece(problem, arguments, limit - reserved);
  const std::size_t spare = affordable(piece.bytes(), device);
  if (spare < piece.bytes()) piece = largest_piece(problem, arguments, spare);
  run_and_wait(stream, [&] {
    SolveStager(problem, arguments, piece, device, stream).run([&](const SolveProblem& resident) {
      solve(resident, limit - piece.bytes());
    });
  });
}

}  // namespace inlay::detail
