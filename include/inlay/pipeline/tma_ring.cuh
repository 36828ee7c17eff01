// The ring for sm_90a: one thread fills stages by TMA, and warpgroups empty them.
//
// A stage has two barriers. `full` waits for its bytes, and `empty` for every warp that reads them, in every
// block that shares loads. Each role keeps its own turn, which carries over from tile to tile.
// Of two teams, one multiplies while the other runs its epilogue, and a barrier for each says when it is
// next. In a deep cluster, which has one team, that barrier says when the other blocks' sums have landed.
#pragma once

#include "../ptx/tensor_map.cuh"
#include "feed.cuh"
#include "output.cuh"

namespace inlay::detail {

template <int Depth>
struct Turn {
  u32 stage = 0;
  u32 parity = 0;

  INLAY_DEVICE void advance() {
    if (++stage < Depth) return;
    stage = 0;
    parity ^= 1;
  }
  INLAY_DEVICE void advance_by(u32 steps) {
    parity ^= (stage + steps) / Depth % 2;
    stage = (stage + steps) % Depth;
  }
};

/// If it `Revisits`, a tile may be stored again after the next accumulate().
template <class P, bool Revisits = false>
class TmaRing {
  static constexpr PipelinePlan plan = P::plan;
  static constexpr int sharers = Member<P>::sharers;
  static constexpr int consumers = plan.consumers;
  static constexpr int teams = plan.teams;
  static constexpr int team_warps = consumers / teams / warp_size;
  static constexpr int stage_bytes = plan.stage_bytes();
  static constexpr int loaded_bytes = plan.a.bytes + plan.b.bytes;
  static constexpr int pieces_at = P::depth * stage_bytes;
  static constexpr int barriers_at = pieces_at + plan.pieces * consumers / warp_size * piece_bytes;
  static constexpr bool holds = plan.by_wgmma && holds_a(P::request);
  using A = StageInput<P, true>;
  using B = StageInput<P, false>;
  using Sum = typename P::Sum;

 public:
  /// Without a warpgroup to spare, the first consumer loads as well.
  static constexpr bool is_specialised = P::threads > consumers;
  static constexpr bool gathers = Member<P>::deep > 1;
  static constexpr bool promotes = plan.by_wgmma && promotes_sums(P::request);
  /// The accumulators of each thread. A warpgroup has one for each 64 of its rows.
  static constexpr int parts = plan.by_wgmma ? P::rows / (16 * team_warps) : 1;

  INLAY_DEVICE TmaRing(const PipelineArguments& arguments, void* shared)
      : arguments_(arguments),
        memory_(static_cast<unsigned char*>(shared) + (-ptx::shared_address(shared) & (swizzle_period - 1U))),
        warp_(__shfl_sync(~0U, static_cast<int>(rank_in_block()) / warp_size, 0)) {
    if (is_loader()) ready_maps();
    if (arguments.built_on_device && arguments.has_c_map) ptx::tensor_map_acquire(&arguments.c_map);
    if (warp_ == 0) make_barriers();
    __syncthreads();
    if constexpr (Member<P>::size > 1) {
      if (ptx::cluster_size() != Member<P>::size) __trap();
      ptx::cluster_sync();
    }
  }

  INLAY_DEVICE bool is_consumer() const { return warp_ < consumers / warp_size; }
  INLAY_DEVICE bool is_loading_warp() const { return warp_ == (is_specialised ? consumers / warp_size : 0); }

  INLAY_DEVICE auto accumulator() const {
    if constexpr (plan.interleaves) {
      return zero_accumulator<Sum, Tiling<true, 4, P::cols / 4, 1, 2, 4>, consumers>(
          this_team<consumers>().rank(), Int<P::rows>{}, Int<P::cols>{});
    } else {
      auto sums = consumer_sums();
      sums.is_active = sums.is_active && is_consumer();
      return sums;
    }
  }

  template <class Sums>
  INLAY_DEVICE void accumulate(Sums& sums, const Aim& aim) {
    if constexpr (plan.interleaves) {
      accumulate_interleaved(sums, aim);
    } else if (is_consumer()) {
      // A caller's sums may lie in memory, where wgmma's wait could not see them.
      Sums local[] = {sums};
      consume(local, aim);
      sums = local[0];
      if constexpr (Revisits && plan.pieces > 0) {
        if (ptx::is_elected()) ptx::tma_store_wait();
        ptx::async_proxy_fence_global();
        __syncwarp();
      }
    } else {
      if (is_loading_warp()) produce(aim);
      __syncwarp();
    }
  }

  INLAY_DEVICE auto tile(const Aim& aim, [[maybe_unused]] int part = 0) const {
    if constexpr (plan.by_wgmma && !plan.interleaves) {
      const int offset = pieces_at + warp_ * plan.pieces * piece_bytes;
      return StagedTile<P>(arguments_, aim, memory_ + offset, first_row(part) + 16 * (warp_ % 4));
    } else {
      return DirectTile<P>(arguments_, aim);
    }
  }

  /// After it the block may read the output, and use the shared memory for something else.
  INLAY_DEVICE void close() const {
    if (plan.pieces > 0 && ptx::is_elected()) ptx::tma_store_wait();
    __syncthreads();
    if (is_loader()) {
      for (u32 stage = 0; stage < P::depth; ++stage) {
        ptx::mbarrier_invalidate(full(stage));
        ptx::mbarrier_invalidate(empty(stage));
      }
    }
    __syncthreads();
  }

  // The two roles, for a caller that keeps them apart.

  /// The whole loading warp calls it, and keeps the turn, which the compiler then knows to be uniform.
  INLAY_DEVICE void produce(const Aim& aim) {
    const int steps = max(0, steps_of<P::step>(aim, arguments_.k));
    if (ptx::is_elected()) {
      const Feeds inputs = feeds(aim);
      auto turn = loading_;
      INLAY_NO_UNROLL
      for (int step = 0; step < steps; ++step, turn.advance()) load(inputs, step, turn);
    }
    loading_.advance_by(steps);
  }

  /// Adds up a deep cluster's sums. True in the warps that then hold totals. end_gathering() must follow.
  template <class Sums>
  INLAY_DEVICE bool gather([[maybe_unused]] Sums (&sums)[parts]) {
    if constexpr (gathers) {
      return Member<P>::gather(sums, warp_, memory_, next(0), tiles_seen_++ % 2);
    } else {
      return true;
    }
  }
  INLAY_DEVICE static void end_gathering() {
    if constexpr (gathers) {
      __syncwarp();
      ptx::cluster_wait();
    }
  }

  /// The loading warpgroup's part in that: to leave the ring alone until the sums have passed through.
  INLAY_DEVICE static void stand_by() {
    if constexpr (gathers) {
      __syncwarp();
      ptx::cluster_sync();
      ptx::cluster_sync();
    }
  }

  /// Keeps the block alive while its peers may still signal it.
  INLAY_DEVICE void finish_producing() {
    if constexpr (sharers > 1) {
      if (!is_loader()) return;
      INLAY_NO_UNROLL
      for (int i = 0; i < P::depth; ++i, loading_.advance()) {
        ptx::mbarrier_wait(empty(loading_.stage), loading_.parity ^ 1);
      }
    }
  }

  /// Is asked once for each of the block's tiles, and steps over the stages of those that it leaves.
  INLAY_DEVICE bool leaves_to_other_team([[maybe_unused]] const Aim& aim) {
    if (teams == 1 || tiles_seen_++ % teams == team()) return false;
    using_.advance_by(max(0, steps_of<P::step>(aim, arguments_.k)));
    return true;
  }

  INLAY_DEVICE auto consumer_sums([[maybe_unused]] int part = 0) const {
    if constexpr (plan.by_wgmma) {
      return wgmma_sums<P, Sum>(2 * first_row(part) + this_team<warpgroup_size>().rank());
    } else {
      return inlay::accumulator<typename P::Output>(this_team<consumers>(), A::values(memory_),
                                                    transposed(B::values(memory_)));
    }
  }

  template <class Sums>
  INLAY_DEVICE void consume(Sums (&sums)[parts], const Aim& aim) {
    const int steps = steps_of<P::step>(aim, arguments_.k);
    // Without this wait, a team could take an earlier phase of a stage's barrier for its own.
    if constexpr (teams > 1) ptx::mbarrier_wait(next(team()), (tiles_seen_ / teams + 1) % 2);
    if (steps <= 0) return hand_over();
    if constexpr (!is_specialised) {
      if (is_loader()) {
        feeds(aim).a.prefetch_small_item();
        feeds(aim).b.prefetch_small_item();
      }
      INLAY_NO_UNROLL
      for (int step = 0; step < P::depth; ++step) load_beside(aim, step, steps);
    }
    if constexpr (!plan.by_wgmma) {
      add_each_stage(sums[0], steps);
    } else if constexpr (promotes) {
      add_promoted(sums[0].held.at, aim, steps);
    } else {
      add_in_place(sums, aim, steps);
    }
  }

  INLAY_DEVICE static void finish_consuming() {
    if (plan.pieces > 0 && ptx::is_elected()) ptx::tma_store_wait_read<0>();
  }

 private:
  struct Feeds {
    Feed<P, true> a;
    Feed<P, false> b;
  };
  INLAY_DEVICE Feeds feeds(const Aim& aim) const { return {{arguments_, aim}, {arguments_, aim}}; }
  INLAY_DEVICE bool is_loader() const { return is_loading_warp() && ptx::is_elected(); }

  INLAY_DEVICE unsigned char* stage(Turn<P::depth> turn) const { return memory_ + turn.stage * stage_bytes; }
  INLAY_DEVICE ptx::Mbarrier* full(u32 stage) const {
    return reinterpret_cast<ptx::Mbarrier*>(memory_ + barriers_at) + stage;
  }
  INLAY_DEVICE ptx::Mbarrier* empty(u32 stage) const { return full(P::depth + stage); }
  INLAY_DEVICE ptx::Mbarrier* next(u32 team) const { return full(2 * P::depth + team); }

  INLAY_DEVICE u32 team() const { return warp_ / team_warps; }
  INLAY_DEVICE int first_row(int part) const {
    return warp_ % team_warps / 4 * parts * wgmma_rows + part * (plan.interleaves ? 8 : wgmma_rows);
  }
  INLAY_DEVICE void hand_over() const {
    if constexpr (teams > 1) {
      __syncwarp();
      if (this_warp().rank() == 0) ptx::mbarrier_arrive(next(team() ^ 1));
    }
  }

  INLAY_DEVICE void ready_maps() const {
    if (arguments_.k == 0 || arguments_.schedule.count == 0) return;
    if (arguments_.built_on_device) {
      ptx::tensor_map_acquire(&arguments_.a_map);
      ptx::tensor_map_acquire(&arguments_.b_map);
    }
    ptx::tensor_map_prefetch(&arguments_.a_map);
    ptx::tensor_map_prefetch(&arguments_.b_map);
  }

  INLAY_DEVICE void make_barriers() const {
    const auto lane = static_cast<u32>(this_warp().rank());
    if (lane < P::depth) {
      ptx::mbarrier_init(full(lane), 1);
      ptx::mbarrier_init(empty(lane), team_warps * sharers);
    }
    if (teams > 1 && lane < teams) ptx::mbarrier_init(next(lane), team_warps);
    if (gathers && lane == 0) ptx::mbarrier_init(next(0), 1);
    ptx::mbarrier_init_fence();
    ptx::async_proxy_fence();
  }

  INLAY_DEVICE void load(const Feeds& inputs, int step, Turn<P::depth> turn) const {
    ptx::mbarrier_wait(empty(turn.stage), turn.parity ^ 1);
    ptx::mbarrier_arrive_expecting(full(turn.stage), loaded_bytes);
    inputs.a.load(step, stage(turn), full(turn.stage));
    inputs.b.load(step, stage(turn), full(turn.stage));
  }

  /// The load that a consumer makes where no warpgroup does.
  INLAY_DEVICE void load_beside([[maybe_unused]] const Aim& aim, [[maybe_unused]] int step,
                                [[maybe_unused]] int steps) {
    if constexpr (!is_specialised) {
      if (step < steps && is_loader()) load(feeds(aim), step, loading_);
      if (step < steps) loading_.advance();
      __syncwarp();
    }
  }

  template <int Count>
  INLAY_DEVICE void start(Sum (&d)[2][Count], int part, int col, bool accumulates) const {
    wgmma_start<P::FormA::is_paired>(d, A::stored(stage(using_)), B::stored(stage(using_)), first_row(part),
                                     col, accumulates, plan.interleaves ? parts : 1);
  }

  template <int Count>
  INLAY_DEVICE void start_half(Sum (&d)[2][Count], u32 (&held)[2][4], int half) const {
    wgmma_start_holding(d, held, A::stored(stage(using_)), B::stored(stage(using_)),
                        first_row(0) + 16 * (warp_ % 4), this_warp().rank(), half * P::step / 2);
  }

  /// A thread's rows belong to the two parts in turn.
  template <class Sums>
  INLAY_DEVICE void accumulate_interleaved(Sums& sums, const Aim& aim) {
    decltype(consumer_sums()) local[parts];
    INLAY_UNROLL
    for (int part = 0; part < parts; ++part) {
      local[part].held = map_fragment(consumer_sums().held,
                                      [&](Sum, int i, int j) { return sums.held.at[i * parts + part][j]; });
      ptx::pin(local[part].held.at);
    }
    consume(local, aim);
    sums.held =
        map_fragment(sums.held, [&](Sum, int i, int j) { return local[i % parts].held.at[i / parts][j]; });
  }

  INLAY_DEVICE void release(u32 stage) const {
    const int lane = this_warp().rank();
    if constexpr (sharers > 1) {
      if (lane < sharers) ptx::mbarrier_arrive_in(Member<P>::first_sharer() + lane, empty(stage));
    } else {
      if (lane == 0) ptx::mbarrier_arrive(empty(stage));
    }
  }

  INLAY_DEVICE void wait_for_stage() const { ptx::mbarrier_wait(full(using_.stage), using_.parity); }

  template <class Sums>
  INLAY_DEVICE void add_each_stage(Sums& sums, int steps) {
    INLAY_NO_UNROLL
    for (int step = 0; step < steps; ++step, using_.advance()) {
      wait_for_stage();
      inlay::accumulate(sums, A::values(stage(using_)), transposed(B::values(stage(using_))));
      // An arrival can overtake this warp's last reads, and TMA would then overwrite what they are to get.
      ptx::async_proxy_fence();
      __syncwarp();
      release(using_.stage);
    }
  }

  /// One step stays in flight, so it is the stage before that is free. Where A passes through registers, half
  /// a step does, while those of the other half are filled, if there are enough for both.
  template <class Sums>
  INLAY_DEVICE void add_in_place(Sums (&sums)[parts], const Aim& aim, int steps) {
    u32 previous = 0;
    constexpr bool is_tight = Revisits && P::cols / 2 + 48 > entry_registers(P::threads, P::blocks);
    constexpr int pending = holds && is_tight ? 0 : parts;
    [[maybe_unused]] u32 held[2][2][4];
    int step = 0;
    // A way past the loop would set the sums before the last wait, and ptxas would serialise every wgmma.
    INLAY_NO_UNROLL
    do {
      wait_for_stage();
      if constexpr (holds) {
        start_half(sums[0].held.at, held[0], 0);
      } else {
        INLAY_UNROLL
        for (int part = 0; part < parts; ++part) start(sums[part].held.at, part, 0, true);
      }
      if (step == steps - 1) hand_over();
      ptx::wgmma_wait<pending>();
      if constexpr (holds) start_half(sums[0].held.at, held[pending], 1);
      if (step > 0) release(previous);
      if (step > 0) load_beside(aim, step - 1 + P::depth, steps);
      if constexpr (holds) ptx::wgmma_wait<pending>();
      previous = using_.stage;
      using_.advance();
    } while (++step < steps);
    INLAY_UNROLL
    for (int part = 0; part < parts; ++part) wgmma_finish(sums[part].held.at);
    release(previous);
  }

  /// Only the other warpgroup keeps the tensor cores busy while this one adds. So all else that a step needs,
  /// such as the wait for the next stage, is done while its product is in flight. A tile of more than 128
  /// columns takes two halves.
  template <int Count>
  INLAY_DEVICE void add_promoted(Sum (&d)[2][Count], const Aim& aim, int steps) {
    constexpr int count = Count <= 32 ? Count : round_up(Count / 2, 4);
    constexpr int last = Count - count;  // where the last half starts, which may overlap the first
    Sum part[2][count] = {};
    // It is false. Were the compiler to know that, it would give each half registers of its own, and spill.
    const bool accumulates = last > 0 && arguments_.m < 0;
    const auto end_step = [&](bool has_next) {
      if constexpr (last > 0) {
        wgmma_finish(part);
        INLAY_UNROLL
        for (int i = 0; i < 2 * last; ++i) d[i % 2][i / 2] += part[i % 2][i / 2];
        start(part, 0, 4 * last, accumulates);
      }
      const u32 used = using_.stage;
      using_.advance();
      if (has_next) wait_for_stage();
      wgmma_finish(part);
      release(used);
      INLAY_UNROLL
      for (int i = 0; i < 2 * count; ++i) d[i % 2][last + i / 2] += part[i % 2][i / 2];
    };
    wait_for_stage();
    start(part, 0, 0, accumulates);
    INLAY_NO_UNROLL
    for (int step = 0; step < steps - 1; ++step) {
      end_step(true);
      start(part, 0, 0, accumulates);
      load_beside(aim, step + P::depth, steps);
    }
    end_step(false);
  }

  const PipelineArguments& arguments_;
  unsigned char* memory_;
  int warp_;  // from a shuffle, so that the compiler keeps what follows from it in uniform registers
  Turn<P::depth> loading_;
  Turn<P::depth> using_;
  u32 tiles_seen_ = 0;
};

}  // namespace inlay::detail
