// One block's loads of one input for a tile, worked out once so that each step costs few instructions.
#pragma once

#include "cluster.cuh"
#include "stage.cuh"

namespace inlay::detail {

template <class P, bool IsA>
class Feed {
  using Input = StageInput<P, IsA>;
  static constexpr bool along_k = Input::part.along_k;
  static constexpr int lines = Input::part.lines;
  static constexpr int boxes = P::plan.by_wgmma && !along_k ? ceil_div(Input::rows, P::step) : 1;
  static constexpr int sharers = IsA ? Member<P>::across : Member<P>::down;

 public:
  INLAY_DEVICE Feed(const PipelineArguments& arguments, const Aim& aim)
      : arguments_(arguments),
        row_((IsA ? aim.row : aim.col) * Input::rows + (along_k ? first_line() : 0)),
        k_(aim.first_step * P::step + (along_k ? 0 : first_line())),
        item_(operand().batch_stride == 0 ? 0
              : IsA                       ? aim.item
                                          : b_item(aim)) {}

  INLAY_DEVICE void load(int step, unsigned char* stage, ptx::Mbarrier* full) const {
    const TensorMap* map = IsA ? &arguments_.a_map : &arguments_.b_map;
    const int k = k_ + step * P::step;
    INLAY_UNROLL
    for (int box = 0; box < boxes; ++box) {
      const int row = row_ + box * P::step;
      const ptx::Corner at{along_k ? k : row, along_k ? row : k, item_};
      unsigned char* to = stage + Input::offset + (box * lines + first_line()) * line_bytes;
      if constexpr (sharers > 1) {
        ptx::tma_multicast(Member<P>::template mask<IsA>(), to, map, at, full);
      } else {
        ptx::tma_load(to, map, at, full);
      }
    }
  }

  /// Asks in one piece for a dense item that the ring holds whole. Memory serves that faster than boxes, each
  /// of which takes a part of every line.
  INLAY_DEVICE void prefetch_small_item() const {
    constexpr int bytes = sizeof(typename Input::T);
    const i64 extent = IsA ? arguments_.m : arguments_.n;
    const i64 stride = operand().batch_stride;
    if (extent > Input::rows || arguments_.k > P::depth * P::step || stride != extent * arguments_.k) return;
    const u32 size = static_cast<u32>(stride) * bytes / 16 * 16;
    if (size > 0) ptx::tma_prefetch(static_cast<const char*>(operand().data) + item_ * stride * bytes, size);
  }

 private:
  INLAY_DEVICE const KernelOperand& operand() const { return IsA ? arguments_.a : arguments_.b; }
  /// Of this block's share.
  INLAY_DEVICE static int first_line() {
    return (IsA ? Member<P>::place().across : Member<P>::place().down) * (lines / sharers);
  }

  const PipelineArguments& arguments_;
  int row_;
  int k_;
  int item_;
};

}  // namespace inlay::detail
