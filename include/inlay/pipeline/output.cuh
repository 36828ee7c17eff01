// What an epilogue is given: where its tile lies, and the fastest way to store it.
#pragma once

#include "../core/batch.hpp"
#include "../ptx/opaque.cuh"
#include "../ptx/tma.cuh"
#include "../tile/accumulator.cuh"
#include "../tile/copy.cuh"
#include "operand.cuh"
#include "schedule.hpp"

namespace inlay::detail {

template <class P>
class TilePlace {
 public:
  INLAY_DEVICE TilePlace(const PipelineArguments& arguments, const Aim& aim)
      : arguments_(arguments), aim_(aim) {}

  INLAY_DEVICE const Aim& aim() const { return aim_; }
  INLAY_DEVICE long long first_row() const { return i64{aim_.row} * P::rows; }
  INLAY_DEVICE long long first_col() const { return i64{aim_.col} * P::cols; }

  /// This tile's part of a view or a batch that is shaped like the output, clipped at its edges.
  template <class V>
  INLAY_DEVICE auto of(const V& whole) const {
    if constexpr (is_batch<V>) {
      return of(whole[c_item(aim_)]);
    } else {
      return inlay::tile<P::rows, P::cols>(whole, aim_.row, aim_.col);
    }
  }

  /// Its part of the pipeline's own output.
  INLAY_DEVICE auto output() const { return P::FormC::values(stored_output()); }

  /// f(output()), where a tile that no edge cuts has compile-time extents: so it needs no tests, and takes
  /// wide accesses.
  template <class F>
  INLAY_DEVICE auto with_output(const F& f) const {
    const auto c = output();
    if (c.rows() < P::rows || c.cols() < P::cols) return f(c);
    return f(submatrix(c, Int<0>{}, Int<0>{}, Int<P::rows>{}, Int<P::cols>{}));
  }

 protected:
  INLAY_DEVICE auto stored_output() const {
    static_assert(P::request.has_output,
                  "This pipeline has no output: make it from a, b and c, or call store(sums, tile.of(c)).");
    const KernelOperand& c = arguments_.c;
    const KernelOperand fresh{c.data, ptx::opaque(c.row_stride), ptx::opaque(c.col_stride), c.batch_stride};
    return of(P::FormC::item(fresh, c_item(aim_), arguments_.m, arguments_.n));
  }

  const PipelineArguments& arguments_;
  Aim aim_;
};

template <class P>
struct DirectTile : TilePlace<P> {
  using TilePlace<P>::TilePlace;

  template <class Sums>
  INLAY_DEVICE void store(const Sums& sums) const {
    this->with_output([&](const auto& c) { inlay::store(sums, c); });
  }
  template <class Alpha, class Sums, class Beta>
  INLAY_DEVICE void store(const Alpha& alpha, const Sums& sums, const Beta& beta) const {
    this->with_output([&](const auto& c) { inlay::store(alpha, sums, beta, c); });
  }
};

/// Zeros for the thread of this rank, in a tile of which each warp holds 16 rows.
template <class P, class Sum>
INLAY_DEVICE auto wgmma_sums(int rank) {
  using Tiles = Tiling<true, 2, P::cols / 4, 1, 2, 4>;
  return zero_accumulator<Sum, Tiles, 2 * P::rows>(rank, Int<P::rows>{}, Int<P::cols>{});
}

/// Each warp passes its 16 rows through a few buffers of its own, a piece at a time, and TMA empties them
/// while the next tile is multiplied. So it needs no barrier but the warp's.
template <class P>
class StagedTile : public TilePlace<P> {
  using C = typename P::FormC;
  using T = Native<typename C::Element>;
  static constexpr int width = line_bytes / static_cast<int>(sizeof(T));
  static constexpr int buffers = max(1, P::plan.pieces);
  static constexpr bool by_rows = C::order == Order::row_major;

 public:
  INLAY_DEVICE StagedTile(const PipelineArguments& arguments, const Aim& aim, unsigned char* memory,
                          int first_row)
      : TilePlace<P>(arguments, aim), memory_(memory), first_(first_row) {}

  template <class Sums>
  INLAY_DEVICE void store(const Sums& sums) const {
    if constexpr (lies_as_wgmma<Sums>) {
      if (sums.is_active && first_ < this->stored_output().rows()) store_from<0>(sums.held);
    } else {
      DirectTile<P>(this->arguments_, this->aim_).store(sums);
    }
  }

  template <class Alpha, class Sums, class Beta>
  INLAY_DEVICE void store(const Alpha& alpha, const Sums& sums, const Beta& beta) const {
    using Scale = typename ChooseScale<typename Sums::Value, decltype(this->output()), Alpha, Beta>::type;
    // Columns of wide elements take whole sectors as they are, and have too many addresses to read at once.
    if constexpr (!lies_as_wgmma<Sums> || (C::order == Order::col_major && sizeof(T) >= 4))
      return DirectTile<P>(this->arguments_, this->aim_).store(alpha, sums, beta);
    if (!sums.is_active) return;
    store(this->with_output([&](const auto& old) {
      const auto result =
          scaled_sum(convert<Scale>(alpha), clipped_to(sums.held, old), convert<Scale>(beta), old);
      return sums.holding(
          map_fragment(sums.held, [&](const auto&, int i, int j) { return result.at[i][j]; }));
    }));
  }

 private:
  /// An epilogue may also store a product of its own, which is arranged in another way.
  template <class Sums>
  static constexpr bool lies_as_wgmma = is_same<Sums, decltype(wgmma_sums<P, typename Sums::Value>(0))>;

  template <int Piece, class Held>
  INLAY_DEVICE void store_from(const Held& held) const {
    constexpr int cols = min(width, P::cols - Piece * width);
    const auto warp = this_warp();
    const auto buffer = this->buffer(Piece % buffers);
    if constexpr (Piece == 0 || Piece >= buffers) {
      if (ptx::is_elected()) ptx::tma_store_wait_read<Piece == 0 ? 0 : buffers - 1>();
      warp.sync();
    }
    auto part = Tiling<true, 2, cols / 4, 1, 2, 0>::template zeros<typename Held::Value>(
        0, 0, warp.rank(), Int<16>{}, Int<cols>{});
    part = map_fragment(
        part, [&](typename Held::Value, int i, int j) { return held.at[i][Piece * width / 4 + j]; });
    store_fragment(part, C::values(buffer));
    send<cols>(buffer, Piece * width);
    if constexpr ((Piece + 1) * width < P::cols) store_from<Piece + 1>(held);
  }

  INLAY_DEVICE auto buffer(int index) const {
    const int offset = index * piece_bytes;
    T* data = reinterpret_cast<T*>(memory_ + offset);
    if constexpr (by_rows) {
      return aligned<swizzle_period>(in_shared(matrix(data, swizzled_row_major<T, 16, width>())));
    } else {
      return aligned<swizzle_period>(in_shared(matrix<16, width>(data)));
    }
  }

  /// An output that TMA cannot take leaves by a copy. So does a narrow last piece, whose box would cover the
  /// next tile.
  template <int Cols, class Buffer>
  INLAY_DEVICE void send(const Buffer& buffer, int first_col) const {
    const auto warp = this_warp();
    ptx::async_proxy_fence();
    warp.sync();
    const bool at_edge = this->first_col() + P::cols >= this->arguments_.n;
    constexpr bool is_aligned = !by_rows || P::cols * sizeof(T) % 16 == 0;
    if (is_aligned && (Cols == width || at_edge) && this->arguments_.has_c_map) {
      const int row = this->aim_.row * P::rows + first_;
      const int col = this->aim_.col * P::cols + first_col;
      const ptx::Corner corner{by_rows ? col : row, by_rows ? row : col,
                               this->arguments_.c.batch_stride == 0 ? 0 : c_item(this->aim_)};
      if (ptx::is_elected())
        ptx::tma_store(buffer.data(), &this->arguments_.c_map, corner, this->arguments_.schedule.streams);
    } else if (const auto whole = this->stored_output(); first_col < whole.cols()) {
      // In halves, which the few registers beside the sums can hold.
      const Scope<Int<warp_size>, NoBarrier> lanes(ptx::opaque(warp.rank()), {}, {});
      INLAY_NO_UNROLL
      for (int row = 0; row < 16 && first_ + row < whole.rows(); row += 8) {
        const auto to = submatrix(whole, multiple_of<8>(first_ + row), multiple_of<width>(first_col),
                                  clip<8>(whole.rows(), first_ + row), clip<Cols>(whole.cols(), first_col));
        copy(lanes, submatrix(buffer, multiple_of<8>(row), Int<0>{}, Int<8>{}, Int<Cols>{}), to);
      }
    }
    if (ptx::is_elected()) ptx::tma_store_commit();
  }

  unsigned char* memory_;
  int first_;
};

}  // namespace inlay::detail
