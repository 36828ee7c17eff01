// The last stage: a pipeline that hands a caller's epilogue emulated sums, or native ones if the guard says
// so.
#pragma once

#include "plane_products.cuh"
#include "split.cuh"

namespace inlay::detail {

template <class Epilogue>
struct RescaleHalves {
  const Epilogue& epilogue;
  const Rescaling& rescaling;
  const PipelineArguments& arguments;

  template <class Tile, class Sums>
  INLAY_DEVICE void operator()(const Tile& tile, const Sums& sums) const {
    epilogue(tile, sums.map([&](float sum, int row, int col) {
      return times_power_of_two(sum, -rescaling.row_exponents[within(arguments.m, tile.first_row(), row)] -
                                         rescaling.col_exponents[within(arguments.n, tile.first_col(), col)]);
    }));
  }
};

/// A thread's share of a tile of the residues' product: a run of 4 from each of 2 lines.
template <class P, int Planes>
class Rebuilder {
  static constexpr bool by_rows = P::FormC::order != Order::col_major;
  static constexpr int length = by_rows ? P::cols : P::rows;
  static constexpr int run = 4;
  static constexpr int lines = 2;

 public:
  static constexpr u32 shares = P::rows * P::cols / (run * lines);

  INLAY_DEVICE Rebuilder(const Rescaling& rescaling, const Aim& aim, u32 share)
      : rescaling_(rescaling),
        line_(static_cast<int>(share / (length / run)) * lines),
        place_(static_cast<int>(share % (length / run)) * run),
        row_(aim.row * P::rows + (by_rows ? line_ : place_)),
        col_(aim.col * P::cols + (by_rows ? place_ : line_)) {}

  /// They are zeros outside the product.
  INLAY_DEVICE auto sums(const PipelineArguments& arguments) const {
    using Lines = Axis<lines, 1, Int<1>, Int<(by_rows ? P::rows : P::cols)>, lines>;
    using Places = Axis<run, run, Int<run>, Int<length>, run>;
    using Held = Choose<by_rows, Fragment<double, Lines, Places>, Fragment<double, Places, Lines>>;
    Held held{{by_rows ? line_ : place_, {}, {}}, {by_rows ? place_ : line_, {}, {}}, {}};
    if (row_ < arguments.m && col_ < arguments.n) held = rebuilt(held);
    return Accumulator<SingleResults, Held, P::threads>{{}, held, static_cast<int>(rank_in_block()), true};
  }

 private:
  template <class Held>
  INLAY_DEVICE Held rebuilt(const Held& held) const {
    u32 words[lines][Planes];
    load(words);
    return map_fragment(held, [&](double, int i, int j) {
      u32 residues[Planes];
      INLAY_UNROLL
      for (int p = 0; p < Planes; ++p) residues[p] = words[by_rows ? i : j][p] >> 8 * (by_rows ? j : i) & 255;
      return times_power_of_two(from_residues(residues),
                                -rescaling_.row_exponents[row_ + i] - rescaling_.col_exponents[col_ + j]);
    });
  }

  INLAY_DEVICE u32 word(int line, int plane, int split) const {
    const i64 offset = ((by_rows ? row_ : col_) + line) * rescaling_.leading + (by_rows ? col_ : row_);
    return bit_cast<u32>(load_run<run>(
        rescaling_.residues + (offset + (plane * rescaling_.splits + split) * rescaling_.plane_stride)));
  }

  INLAY_DEVICE void load(u32 (&words)[lines][Planes]) const {
    INLAY_UNROLL
    for (int i = 0; i < lines * Planes; ++i) words[i % lines][i / lines] = word(i % lines, i / lines, 0);
    INLAY_NO_UNROLL
    for (int split = 1; split < rescaling_.splits; ++split) {
      INLAY_UNROLL
      for (int i = 0; i < lines * Planes; ++i) {
        u32& total = words[i % lines][i / lines];
        total = add_residues(total, word(i % lines, i / lines, split), modulus(i / lines));
      }
    }
  }

  const Rescaling& rescaling_;
  int line_;  // within the tile
  int place_;
  int row_;  // within the product
  int col_;
};

/// Has what a kernel needs of a Pipeline for for_each_tile(). `Native` is the pipeline on the inputs
/// themselves.
template <class Native, int Planes>
struct EmulatedPipeline {
  using Sum = typename Native::Sum;
  static constexpr bool by_residues = sizeof(Sum) == 8;
  using Halves = PlanePipeline<PlaneProduct::halves, Choose<by_residues, NoOutput, typename Native::FormC>,
                               by_residues ? plane_cols : Native::cols, Planes == 2>;

  static constexpr int rows = Native::rows;
  static constexpr int cols = Native::cols;
  static constexpr int threads = Native::threads;
  static constexpr int blocks = Native::blocks;
  static constexpr int shared_bytes = max(Native::shared_bytes, by_residues ? 0 : Halves::shared_bytes);
  static_assert(by_residues || (rows == Halves::rows && threads == Halves::threads));

  Native native;
  Halves halves;
  Rescaling rescaling;

  template <class Epilogue, class Prologue = NoBarrier>
  INLAY_DEVICE void for_each_tile(void* shared, const Epilogue& epilogue,
                                  const Prologue& prologue = {}) const {
    prologue();
    if (rescaling.verdict->wants_native()) {
      native.for_each_tile(shared, epilogue);
    } else if constexpr (by_residues) {
      rebuild(epilogue);
    } else {
      halves.for_each_tile(shared, RescaleHalves<Epilogue>{epilogue, rescaling, native.arguments});
    }
  }

 private:
  /// Threads go on into the block's next tile, so that none idles at the end of one. Whole warps call the
  /// epilogue, also at an edge, since it may shuffle.
  template <class Epilogue>
  INLAY_DEVICE void rebuild(const Epilogue& epilogue) const {
    using Share = Rebuilder<Native, Planes>;
    const PipelineArguments& arguments = native.arguments;
    const auto across = static_cast<u32>(ceil_div<i64>(arguments.n, cols));
    const auto tiles = static_cast<u32>(ceil_div<i64>(arguments.m, rows)) * across;
    u32 share = rank_in_block();
    INLAY_NO_UNROLL
    for (u32 index = blockIdx.x; index < tiles; index += gridDim.x, share -= Share::shares) {
      const Aim aim{static_cast<int>(index / across), static_cast<int>(index % across)};
      INLAY_NO_UNROLL
      for (; share < Share::shares; share += threads)
        epilogue(DirectTile<Native>(arguments, aim), Share(rescaling, aim, share).sums(arguments));
    }
  }
};

}  // namespace inlay::detail
