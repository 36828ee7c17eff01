// Many small products of one compile-time shape. A block brings several into shared memory with wide,
// coalesced copies, and a team of threads multiplies each.
#pragma once

#include "../core/batch.hpp"
#include "../ptx/shared.cuh"
#include "../tile/accumulator.cuh"
#include "../tile/copy.cuh"
#include "finish.cuh"

namespace inlay::detail {

/// The shared-memory copy of the matrices of one operand that a block's teams need, with `Leading` between
/// their lines. A line is a column, or a row if the operand is row-major.
template <class Form, int Rows, int Cols, int Leading, int Teams>
class Staged {
  using T = typename Form::Element;
  static constexpr bool by_rows = Form::order == Order::row_major;
  static constexpr int length = Choose<by_rows, Int<Cols>, Int<Rows>>::value;
  static constexpr int lines = Rows * Cols / length;

  static constexpr int count = Form::items == Items::repeated ? 1 : Teams;

  // Adjacent matrices move as one: a vector if no line is padded, or else a matrix of all their lines.
  static constexpr bool adjacent = Form::items == Items::packed || Form::items == Items::padded;
  static constexpr bool flat = Form::items == Items::packed && Leading == length;
  static constexpr int share_rows = flat ? length * lines * count : length;
  static constexpr int share_cols = flat ? 1 : lines * count;

 public:
  static constexpr int bytes = round_up<int>(sizeof(T) * Leading * lines * count, 16);

  INLAY_DEVICE Staged(unsigned char* memory, const KernelOperand& operand, i64 batch, int slot)
      : data_(reinterpret_cast<T*>(memory)), operand_(operand), batch_(batch), slot_(slot) {}

  /// The calling team's matrix.
  INLAY_DEVICE auto mine() const {
    const auto item =
        batched(shared_view(col_major<length, lines, Leading>()), count)[count == 1 ? 0 : slot_];
    if constexpr (by_rows) {
      return transposed(item);
    } else {
      return item;
    }
  }

  template <class Block, class Team>
  INLAY_DEVICE void fetch([[maybe_unused]] const Block& block, [[maybe_unused]] const Team& team) const {
    if constexpr (adjacent) {
      copy_async(block, global_share(), shared_share());
    } else if constexpr (Form::items == Items::repeated) {
      copy_async(block, Form::item(operand_, 0, Int<Rows>{}, Int<Cols>{}), mine());
    } else if (index() < batch_) {
      copy_async(team, global_item(), mine());
    }
  }

  template <class Block, class Team>
  INLAY_DEVICE void send([[maybe_unused]] const Block& block, [[maybe_unused]] const Team& team) const {
    if constexpr (adjacent) {
      copy(unsynced(block), shared_share(), global_share());
    } else if (index() < batch_) {
      copy(team, mine(), global_item());
    }
  }

 private:
  INLAY_DEVICE i64 index() const { return static_cast<i64>(blockIdx.x) * Teams + slot_; }
  INLAY_DEVICE auto global_item() const { return Form::item(operand_, index(), Int<Rows>{}, Int<Cols>{}); }

  template <class Layout>
  INLAY_DEVICE auto shared_view(const Layout& layout) const {
    return aligned<16>(in_shared(matrix(data_, layout)));
  }
  INLAY_DEVICE auto shared_share() const {
    return shared_view(col_major < share_rows, share_cols, flat ? share_rows : Leading > ());
  }
  INLAY_DEVICE auto leading() const {
    if constexpr (Form::items == Items::packed) {
      return Int<length>{};
    } else {
      return multiple_of<Form::run>(by_rows ? operand_.row_stride : operand_.col_stride);
    }
  }
  INLAY_DEVICE auto global_share() const {
    T* data = static_cast<T*>(operand_.data);
    if constexpr (flat) {
      const auto all = col_major(times(batch_, Int<i64{length} * lines>{}), Int<1>{}, Int<0>{});
      return tile<share_rows, 1>(Form::view(data, all), blockIdx.x, Int<0>{});
    } else {
      const auto all = col_major(Int<length>{}, batch_ * lines, leading());
      return tile<length, share_cols>(Form::view(data, all), Int<0>{}, blockIdx.x);
    }
  }

  T* data_;
  const KernelOperand& operand_;
  i64 batch_;
  int slot_;
};

/// `Team` threads multiply each of a block's `Count` problems. The results replace the inputs in shared
/// memory, and leave with wide copies too. K and alpha are not zero.
template <class A, class B, class C, int M, int N, int K, int Team, int Count, int LeadingA, int LeadingB,
          int LeadingC>
__global__ void __launch_bounds__(Team* Count) batched_gemm_kernel(const GemmArguments arguments) {
  const auto block = this_block<Team * Count>();
  const auto team = this_team<Team>();
  const int slot = block.rank() / Team;
  const Staged<A, M, K, LeadingA, Count> a(dynamic_shared(), arguments.a, arguments.batch, slot);
  const Staged<B, K, N, LeadingB, Count> b(dynamic_shared() + a.bytes, arguments.b, arguments.batch, slot);
  const Staged<C, M, N, LeadingC, Count> c(dynamic_shared(), arguments.c, arguments.batch, slot);
  using Output = typename C::Element;
  using Scale = ScaleType<SumType<typename A::Element, typename B::Element, Output>, Output>;
  const auto alpha = scalar_as<Scale>(arguments.alpha);
  const auto beta = scalar_as<Scale>(arguments.beta);

  a.fetch(block, team);
  b.fetch(block, team);
  copy_wait(block);
  const auto sums = product<Output>(team, A::values(a.mine()), B::values(b.mine()));

  block.sync();
  if (!is_zero(beta)) {
    c.fetch(block, team);
    copy_wait(block);
  }
  store(alpha, sums, beta, C::values(c.mine()));
  block.sync();
  c.send(block, team);
}

}  // namespace inlay::detail
