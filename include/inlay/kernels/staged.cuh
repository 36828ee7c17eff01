// Brings several small matrices of a batch into shared memory and back, with wide, coalesced copies.
#pragma once

#include "../core/batch.hpp"
#include "../pipeline/operand.cuh"
#include "../tile/copy.cuh"
#include "arguments.hpp"

namespace inlay::detail {

/// Columns of `Length`, with a gap after every `Lines` of them.
template <int Length, int Lines, int Count, int Leading, int Gap>
struct Gapped {
  static constexpr int row_run = power_of_two_in(Leading | Gap);

  INLAY_FN static constexpr Int<Length> rows() { return {}; }
  INLAY_FN static constexpr Int<i64{Lines} * Count> cols() { return {}; }
  INLAY_FN constexpr int operator()(int row, int col) const {
    return row + col * Leading + static_cast<int>(static_cast<u32>(col) / Lines) * Gap;
  }
};

/// A layout of square matrices of order N, of whose lines only the elements from the diagonal on are needed
/// (`Tail`), or those up to it. Copies skip each aligned piece of `Grain` elements that has none of them.
template <class Layout, int N, bool Tail, int Grain>
struct Halved : Layout {
  INLAY_FN static constexpr bool skips(u32 row, u32 col) {
    const u32 first = (row + col * decltype(declval<Layout>().rows())::value) / Grain * Grain;
    const u32 line = first / N % N;
    const u32 place = first % N;
    return Tail ? place + Grain <= line : place > line && place + Grain <= N;
  }
};

/// The shared-memory copy of the matrices of one operand that a block's teams need, with `Leading` between
/// their lines and `Gap` more between them. A line is a column, or a row if the operand is row-major.
template <class Form, int Rows, int Cols, int Leading, int Teams, int Gap = 0, Needed Part = Needed::all>
class Staged {
  using T = typename Form::Element;
  static constexpr bool by_rows = Form::order == Order::row_major;
  static constexpr int length = Choose<by_rows, Int<Cols>, Int<Rows>>::value;
  static constexpr int lines = Rows * Cols / length;

  static constexpr int count = Form::items == Items::repeated ? 1 : Teams;

  static constexpr int stride = Leading * lines + Gap;

  // Adjacent matrices move as one. Its columns are as long as the padding allows: a line, a matrix, or all.
  static constexpr bool adjacent = Form::items == Items::packed || Form::items == Items::padded;
  static constexpr bool flat = Form::items == Items::packed && Leading == length;
  static constexpr bool is_vector = flat && Gap == 0;
  static constexpr int share_rows = !flat ? length : length * lines * (is_vector ? count : 1);
  static constexpr int share_cols = length * lines * count / share_rows;

 public:
  static constexpr int bytes = round_up<int>(sizeof(T) * stride * count, 16);

  INLAY_DEVICE Staged(unsigned char* memory, const KernelOperand& operand, i64 batch, int slot)
      : data_(reinterpret_cast<T*>(memory)), operand_(operand), batch_(batch), slot_(slot) {}

  INLAY_DEVICE auto values() const { return Form::values(mine()); }

  /// The calling team's matrix.
  INLAY_DEVICE auto mine() const {
    const auto item = batched(shared_view(col_major<length, lines, Leading>()), count,
                              Int<stride>{})[count == 1 ? 0 : slot_];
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
    // Writing part of a sector costs more than writing all of it.
    constexpr int sector = 32 / sizeof(T);
    constexpr bool has_whole_sectors = Form::items == Items::packed && Rows * Cols * count % sector == 0 &&
                                       (Leading - length) % (sector / 2) == 0;
    if constexpr (Part != Needed::all && length >= 2 * sector && has_whole_sectors) {
      using Layout = Halved<decltype(share_layout()), length, (Part == Needed::lower) != by_rows, sector>;
      return shared_view(Layout{share_layout()});
    } else {
      return shared_view(share_layout());
    }
  }
  INLAY_DEVICE static auto share_layout() {
    if constexpr (flat || Gap == 0) {
      return col_major<share_rows, share_cols, (is_vector ? share_rows : flat ? stride : Leading)>();
    } else {
      return Gapped<length, lines, count, Leading, Gap>{};
    }
  }
  INLAY_DEVICE auto leading() const {
    if constexpr (Form::items == Items::packed) {
      return Int<share_rows>{};
    } else {
      return multiple_of<Form::run>(by_rows ? operand_.row_stride : operand_.col_stride);
    }
  }
  INLAY_DEVICE auto global_share() const {
    T* data = static_cast<T*>(operand_.data);
    if constexpr (is_vector) {
      const auto all = col_major(times(batch_, Int<i64{length} * lines>{}), Int<1>{}, Int<0>{});
      return tile<share_rows, 1>(Form::view(data, all), blockIdx.x, Int<0>{});
    } else {
      const auto all = col_major(Int<share_rows>{}, batch_ * (share_cols / count), leading());
      return tile<share_rows, share_cols>(Form::view(data, all), Int<0>{}, blockIdx.x);
    }
  }

  T* data_;
  const KernelOperand& operand_;
  i64 batch_;
  int slot_;
};

}  // namespace inlay::detail
