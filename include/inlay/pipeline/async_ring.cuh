// The ring for any GPU and any type: every thread loads with cp.async, a few steps ahead of what it
// multiplies.
#pragma once

#include "../tile/copy.cuh"
#include "output.cuh"
#include "stage.cuh"

namespace inlay::detail {

template <class P>
class AsyncRing {
  using A = StageInput<P, true>;
  using B = StageInput<P, false>;
  static constexpr int stage_bytes = P::plan.stage_bytes();

 public:
  INLAY_DEVICE AsyncRing(const PipelineArguments& arguments, void* shared)
      : arguments_(arguments), memory_(static_cast<unsigned char*>(shared)) {}

  INLAY_DEVICE auto accumulator() const {
    return inlay::accumulator<typename P::Output>(block(), A::values(memory_),
                                                  transposed(B::values(memory_)));
  }

  template <class Sums>
  INLAY_DEVICE void accumulate(Sums& sums, const Aim& aim) const {
    const int steps = steps_of<P::step>(aim, arguments_.k);
    int filled = 0;
    // Ragged tiles arrive padded with zeros, so only the output needs its true shape.
    INLAY_NO_UNROLL
    for (int step = 1 - P::depth; step < steps; ++step) {
      if (step >= 0) copy_wait<2 * (P::depth - 2)>(block());
      fetch(aim, step + P::depth - 1, steps, filled);
      filled = filled + 1 == P::depth ? 0 : filled + 1;
      if (step >= 0) inlay::accumulate(sums, A::values(stage(filled)), transposed(B::values(stage(filled))));
    }
    copy_wait(block());
  }

  INLAY_DEVICE DirectTile<P> tile(const Aim& aim) const { return {arguments_, aim}; }
  INLAY_DEVICE void close() const {}

 private:
  INLAY_DEVICE static auto block() { return this_block<P::threads>(); }

  INLAY_DEVICE unsigned char* stage(int index) const {
    const int offset = index * stage_bytes;
    return memory_ + offset;
  }

  /// Always two groups of copies, so that a wait counts the same at the end of K.
  INLAY_DEVICE void fetch(const Aim& aim, int step, int steps, int index) const {
    if (step >= steps) {
      ptx::cp_async_commit();
      ptx::cp_async_commit();
      return;
    }
    const auto a = P::FormA::item(arguments_.a, aim.item, arguments_.m, arguments_.k);
    const auto b = P::FormB::item(arguments_.b, b_item(aim), arguments_.k, arguments_.n);
    copy_async(block(), inlay::tile<P::rows, P::step>(a, aim.row, aim.first_step + step),
               A::stored(stage(index)));
    copy_async(block(), inlay::tile<P::step, P::cols>(b, aim.first_step + step, aim.col),
               transposed(B::stored(stage(index))));
  }

  const PipelineArguments& arguments_;
  unsigned char* memory_;
};

}  // namespace inlay::detail
