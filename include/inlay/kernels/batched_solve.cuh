// Batches of linear systems. A factorization and its solve share one kernel.
#pragma once

#include "../ptx/shared.cuh"
#include "finish.cuh"
#include "solve_item.cuh"
#include "staged.cuh"

namespace inlay::detail {

/// The threads that share one of a block's `Count` items.
template <int Team, int Count>
INLAY_DEVICE auto solving_team() {
  if constexpr (Team == 1) {
    return this_thread();
  } else if constexpr (Team <= warp_size) {
    static_assert(Team * Count % warp_size == 0);
    return this_group<Team>(InLockstep{});
  } else {
    static_assert(Count == 1);
    return this_block<Team>();
  }
}

/// For items that fit in shared memory. A, P and B are Staged; the routine ignores those that it lacks.
template <Solver R, bool Lower, bool Unit, bool HasFloor, int Team, int Count, class A, class P, class B>
__global__ void __launch_bounds__(Team* Count) staged_solve_kernel(const SystemArguments arguments) {
  const auto block = this_block<Team * Count>();
  const auto team = unsynced(solving_team<Team, Count>());
  const int slot = block.rank() / Team;
  const i64 item = i64{blockIdx.x} * Count + slot;
  const A a(dynamic_shared(), arguments.a, arguments.batch, slot);
  const B b(dynamic_shared() + A::bytes, arguments.b, arguments.batch, slot);
  const P pivots(dynamic_shared() + A::bytes + (has_b(R) ? B::bytes : 0), arguments.pivots, arguments.batch,
                 slot);

  a.fetch(block, team);
  if constexpr (has_b(R) && R != Solver::inverse) b.fetch(block, team);
  if constexpr (has_pivots(R) && !writes_a(R)) pivots.fetch(block, team);
  copy_wait(block);

  // Teams past the batch's end work on whatever their memory holds, to stay in step.
  using T = typename decltype(a.values())::Value;
  const int info =
      solve_item<R, Lower, Unit>(team, a.values(), pivots.mine(), b.values(), scalar_as<T>(arguments.alpha),
                                 HasFloor ? arguments.pivot_floor : 0);
  if (has_info(R) && team.rank() == 0 && item < arguments.batch)
    arguments.info[item * arguments.info_stride] = info;
  block.sync();

  if constexpr (writes_a(R)) a.send(block, team);
  if constexpr (has_b(R)) b.send(block, team);
  if constexpr (has_pivots(R) && writes_a(R)) pivots.send(block, team);
}

/// `Known` as an Int, unless it is 0.
template <int Known, class I>
INLAY_DEVICE auto known_or([[maybe_unused]] I given) {
  if constexpr (Known > 0) {
    return Int<Known>{};
  } else {
    return given;
  }
}

/// An operand that stays in global memory. A `Leading` other than 0 is its leading dimension, which makes
/// the offsets within a panel constants instead of registers.
template <class Form, int Leading>
struct Direct {
  template <class Rows, class Cols>
  INLAY_DEVICE static auto item(const KernelOperand& operand, i64 index, Rows rows, Cols cols) {
    const auto any = Form::item(operand, index, rows, cols);
    if constexpr (Leading == 0) {
      return Form::values(any);
    } else if constexpr (Form::order == Order::col_major) {
      return Form::values(Form::view(any.data(), col_major(rows, cols, Int<Leading>{})));
    } else {
      return Form::values(Form::view(any.data(), row_major(rows, cols, Int<Leading>{})));
    }
  }
};

/// For larger items. A, P and B are Direct, and an N or Sides of 0 is left to the run. Each block takes an
/// item, or some of its right-hand sides if `a` is only read.
template <Solver R, bool Lower, bool Unit, bool HasFloor, int Team, int N, int Sides, class A, class P,
          class B>
__global__ void __launch_bounds__(Team, 512 / Team) direct_solve_kernel(const SystemArguments arguments) {
  const auto block = this_block<Team>();
  const i64 item = blockIdx.x;
  const auto n = known_or<N>(arguments.n);
  const auto a = A::item(arguments.a, item, n, n);
  const auto first = multiple_of<warp_size>(static_cast<int>(blockIdx.y) * arguments.sides_each);
  const auto b = submatrix(B::item(arguments.b, item, n, arguments.sides), Int<0>{}, first, n,
                           known_or<Sides>(min(arguments.sides_each, arguments.sides - first)));
  using T = typename decltype(a)::Value;
  int info = 0;
  if constexpr (R == Solver::inverse) {
    T* room = static_cast<T*>(arguments.scratch) + item * n * (n + 1);
    const auto factors = in_global(matrix(room, n, n));
    copy(block, a, factors);
    info = inverse(unsynced(block), factors, vector(reinterpret_cast<int*>(room + i64{n} * n), n), b);
  } else {
    info = solve_item<R, Lower, Unit>(unsynced(block), a, P::item(arguments.pivots, item, n, Int<1>{}), b,
                                      scalar_as<T>(arguments.alpha), HasFloor ? arguments.pivot_floor : 0);
  }
  if (has_info(R) && block.rank() == 0) arguments.info[item * arguments.info_stride] = info;
}

}  // namespace inlay::detail
