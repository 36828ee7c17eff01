// A product of matrices in global memory, which blocks work through a tile at a time.
#pragma once

#include "../ptx/setmaxnreg.cuh"
#include "async_ring.cuh"
#include "tensors.hpp"
#include "tma_ring.cuh"

namespace inlay {

/// A pipeline's tile. To set the rest, derive from it and redeclare them; 0 leaves the choice to the library.
template <int Rows, int Cols>
struct PipelineShape {
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  static constexpr int step = 0;     ///< The length of a stage along K. wgmma always takes 128 bytes.
  static constexpr int depth = 0;    ///< Stages in the ring.
  static constexpr int threads = 0;  ///< In a block.
  static constexpr int teams = 1;    ///< 2 lets two warpgroups take tiles in turn, where wgmma runs.
  static constexpr int splits = 1;   ///< Parts of K, each of which is summed into its own item of C.
  static constexpr int blocks = 1;   ///< That should fit a multiprocessor at once.
  /// Whether wgmma's sums, which it truncates, leave it after each step.
  static constexpr bool promotes = false;

  // A cluster's blocks...
  static constexpr int cluster = 1;         ///< ...down C, which share their loads of B where wgmma runs.
  static constexpr int cluster_across = 1;  ///< ...across C, which share their loads of A.
  static constexpr int cluster_deep = 1;    ///< ...along K, which add up their sums where TMA runs.
};

namespace detail {

/// The form of an output that a pipeline does not have. Its sums are as wide as for one of type T.
template <class T>
struct AbsentOutput : OperandForm<T, T, Order::neither, Items::strided, sizeof(T), false> {};
using NoOutput = AbsentOutput<i32>;

template <class Form>
INLAY_FN constexpr PipelineSide side_of() {
  return {type_of<typename Form::Element>(), type_of<typename Form::Value>(), Form::order, Form::items};
}

/// Stops a kernel that holds an sm_90a pipeline but was compiled for another target.
INLAY_DEVICE void refuse_target() {
#if defined(__CUDA_ARCH__)
  if (blockIdx.x == 0 && rank_in_block() == 0) {
    printf("inlay: this pipeline needs sm_90a: compile with -gencode=arch=compute_90a,code=sm_90a\n");
  }
  __syncthreads();
#endif
  __trap();
}

/// Made by make_pipeline() or build_pipeline(). `Sm` is 75, 80 (for any later GPU too) or 90.
template <class Shape, int Sm, class A, class B, class C = NoOutput>
struct Pipeline {
  using FormA = A;
  using FormB = B;
  using FormC = C;
  using Output = typename C::Value;
  using Sum = SumType<typename A::Value, typename B::Value, Output>;

  static constexpr PipelineRequest request{
      {Shape::rows, Shape::cols, Shape::step, Shape::depth, Shape::threads,
       Cluster{Shape::cluster, Shape::cluster_across, Shape::cluster_deep}, Shape::blocks, Shape::teams},
      side_of<A>(),
      side_of<B>(),
      side_of<C>(),
      !is_same<C, AbsentOutput<Output>>,
      Sm,
      Shape::promotes};
  static constexpr PipelinePlan plan = plan_pipeline(request);

  static constexpr int rows = Shape::rows;
  static constexpr int cols = Shape::cols;
  static constexpr int step = plan.step;
  static constexpr int depth = plan.depth;
  static constexpr int threads = plan.threads;
  static constexpr int blocks = Shape::blocks;
  static constexpr int shared_bytes = plan.shared_bytes;
  static constexpr bool uses_tma = plan.by_tma;
  static constexpr bool uses_wgmma = plan.by_wgmma;

  static_assert(Sm == 75 || Sm == 80 || Sm == 90,
                "A pipeline's target is 75, 80 (for any later GPU too) or 90.");
  static_assert(min(min(Shape::cluster, Shape::cluster_across), Shape::cluster_deep) >= 1 &&
                    4 % request.cluster.sharers() == 0 && request.cluster.size() <= largest_cluster,
                "A pipeline's cluster has up to 8 blocks, of which 1, 2 or 4 share their loads.");
  static_assert(Shape::teams == 1 || Shape::teams == 2, "A pipeline's block has 1 or 2 teams.");
  static_assert(
      stages_fit(request, plan),
      "A pipeline has 2 to 16 stages, which must fit in shared memory: use a smaller tile or depth.");
  static_assert(sums_fit(request, plan),
                "This tile's sums do not fit in registers: use fewer columns, rows or blocks.");

  PipelineArguments arguments;

  /// Calls epilogue(tile, sums) for each of this block's tiles, in the threads that hold sums. Every thread
  /// calls it, as the last thing that the kernel does. Each calls prologue() once the ring is set up, before
  /// any operand is touched.
  template <class Epilogue, class Prologue = NoBarrier>
  INLAY_DEVICE void for_each_tile(void* shared, const Epilogue& epilogue,
                                  const Prologue& prologue = {}) const {
    if constexpr (uses_tma && !INLAY_HAS_SM90A) {
      refuse_target();
    } else if constexpr (uses_tma && threads > plan.consumers) {
      run_roles_apart(shared, epilogue, prologue);
    } else {
      auto ring = make_ring<false>(shared);
      prologue();
      for_each_aim([&](const Aim& aim) {
        auto sums = ring.accumulator();
        ring.accumulate(sums, aim);
        epilogue(ring.tile(aim), placed_anew(sums));
      });
      ring.close();
    }
  }

  /// The block's ring, for a kernel that chooses its own tiles. Every thread calls it, and each of the ring's
  /// functions but tile().
  INLAY_DEVICE auto open(void* shared) const {
    static_assert(plan.cluster.size() == 1 && plan.teams == 1,
                  "Clusters and teams must take their tiles in the library's order: use for_each_tile().");
    static_assert(
        !uses_wgmma || 2 * rows == plan.consumers || plan.interleaves,
        "Only for_each_tile() can hold 256 rows in two warpgroups: use fewer rows, or set threads.");
    return make_ring<true>(shared);
  }

 private:
  static constexpr int sum_registers = detail::sum_registers(request, plan);

  template <bool Revisits>
  INLAY_DEVICE auto make_ring(void* shared) const {
    if constexpr (uses_tma && INLAY_HAS_SM90A) {
      return TmaRing<Pipeline, Revisits>(arguments, shared);
    } else {
      if constexpr (uses_tma) refuse_target();
      return AsyncRing<Pipeline>(arguments, shared);
    }
  }

  /// Keeps the epilogue's positions from being worked out before the loop over tiles, and then spilled.
  template <class Sums>
  INLAY_DEVICE static const Sums& placed_anew(Sums& sums) {
    sums.held.rows.origin = ptx::opaque(sums.held.rows.origin);
    sums.held.cols.origin = ptx::opaque(sums.held.cols.origin);
    return sums;
  }

  template <class F>
  INLAY_DEVICE void for_each_aim(const F& f) const {
    constexpr Cluster cluster = plan.cluster;
    constexpr u32 size = cluster.size();
    INLAY_NO_UNROLL
    for (u32 index = blockIdx.x / size; index < arguments.schedule.count; index += gridDim.x / size) {
      f(scheduled(arguments.schedule, index, cluster, Member<Pipeline>::place()));
    }
  }

  template <class Epilogue, class Prologue>
  INLAY_DEVICE void run_roles_apart(void* shared, const Epilogue& epilogue, const Prologue& prologue) const {
    using Ring = TmaRing<Pipeline>;
    // Registers at the start, then for the loader and for the rest, if these need more.
    constexpr int equal = entry_registers(threads, blocks);
    constexpr int few = plan.consumers * blocks > 256 ? 32 : blocks > 1 || sum_registers >= 192 ? 24 : 40;
    constexpr int many = min(240, (equal * threads - few * warpgroup_size) / plan.consumers / 8 * 8);
    // An output whose columns are contiguous takes an address for each of a thread's.
    constexpr bool needs_more = Ring::promotes || (uses_wgmma && C::order == Order::col_major);
    constexpr bool trades =
        many > equal && sum_registers + (needs_more ? 64 : 0) + (uses_wgmma ? 72 : 96) > equal;

    Ring ring(arguments, shared);
    prologue();
    if (ring.is_consumer()) {
      if constexpr (trades) ptx::raise_registers<many>();
      for_each_aim([&](const Aim& aim) {
        if (ring.leaves_to_other_team(aim)) return;
        decltype(ring.consumer_sums()) sums[Ring::parts];
        INLAY_UNROLL
        for (int part = 0; part < Ring::parts; ++part) sums[part] = ring.consumer_sums(part);
        ring.consume(sums, aim);
        // A cluster may overhang.
        if (ring.gather(sums) && i64{aim.row} * rows < arguments.m && i64{aim.col} * cols < arguments.n) {
          INLAY_UNROLL
          for (int part = 0; part < Ring::parts; ++part)
            epilogue(ring.tile(aim, part), placed_anew(sums[part]));
        }
        ring.end_gathering();
      });
      ring.finish_consuming();
    } else {
      if constexpr (trades) ptx::lower_registers<few>();
      if (ring.is_loading_warp() || Ring::gathers) {
        for_each_aim([&](const Aim& aim) {
          if (ring.is_loading_warp()) ring.produce(aim);
          ring.stand_by();
        });
        ring.finish_producing();
      }
    }
  }
};

}  // namespace detail
}  // namespace inlay
