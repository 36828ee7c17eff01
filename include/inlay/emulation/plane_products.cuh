// The pipelines over planes, and the two stages that are kernels of their own.
#pragma once

#include "../pipeline/pipeline.cuh"
#include "../ptx/griddepcontrol.cuh"
#include "../ptx/shared.cuh"
#include "arguments.hpp"

namespace inlay::detail {

template <class T, Order O, bool Paired = false>
struct PlaneForm : OperandForm<T, T, O, Items::strided, 16, false> {
  static constexpr bool is_paired = Paired;
};

template <PlaneProduct Product, int Cols>
struct PlaneShape : PipelineShape<plane_rows, Cols> {
  static constexpr int cluster = plane_request(Product).cluster.down;
  static constexpr bool promotes = plane_request(Product).promotes;
};

template <PlaneProduct Product, class C = NoOutput, int Cols = plane_cols, bool Paired = false,
          class T = TypeFor<plane_request(Product).a.stored.real, false>>
using PlanePipeline = Pipeline<PlaneShape<Product, Cols>, 90, PlaneForm<T, Order::row_major, Paired>,
                               PlaneForm<T, Order::col_major, Paired>, C>;

using MagnitudePipeline = PlanePipeline<PlaneProduct::magnitudes>;
using ResiduePipeline = PlanePipeline<PlaneProduct::residues, PlaneForm<u8, Order::row_major>>;

/// Position `offset` of a tile that starts at `first`, moved inside the product.
INLAY_DEVICE int within(i64 extent, i64 first, int offset) {
  return min(static_cast<int>(first) + offset, static_cast<int>(extent) - 1);
}

struct CheckAllowances {
  const SplitArguments& arguments;

  template <class Tile, class Sums>
  INLAY_DEVICE void operator()(const Tile& tile, const Sums& sums) const {
    const auto allowance = [](const EmulatedInput& input, i64 first, int offset) {
      return input.allowances[within(input.lines, first, offset)] *
             (static_cast<int>(first) + offset < input.lines ? 1.F : 0.F);
    };
    float excess = 0;
    sums.map([&](float least, int row, int col) {
      const float left = allowance(arguments.a, tile.first_row(), row);
      const float right = allowance(arguments.b, tile.first_col(), col);
      if (left != 0 && right != 0) excess = max(excess, left + right - least);
      return 0;
    });
    if (excess > 0) arguments.verdict->is_too_wide = 1;
  }
};

/// The guard, for inputs whose norms prove too little: their magnitudes' product bounds Σ|a||b| from below.
template <class P = MagnitudePipeline>
__global__ void __launch_bounds__(P::threads, 1)
    guard_kernel(const __grid_constant__ P pipeline, const __grid_constant__ SplitArguments arguments) {
  ptx::wait_for_earlier_kernels();
  if (arguments.verdict->is_unfit() || !arguments.verdict->is_uneven()) return;
  pipeline.for_each_tile(dynamic_shared(), CheckAllowances{arguments});
}

struct StoreResidues {
  template <class Tile, class Sums>
  INLAY_DEVICE void operator()(const Tile& tile, const Sums& sums) const {
    const u32 p = modulus(tile.aim().item);
    const u32 reciprocal = ~0U / p;
    tile.store(sums.map(
        [&](i32 sum, int, int) { return static_cast<u8>(reduced(static_cast<u32>(sum), p, reciprocal)); }));
  }
};

/// Item i is the product modulo modulus(i).
template <class P = ResiduePipeline>
__global__ void __launch_bounds__(P::threads, 1)
    residue_kernel(const __grid_constant__ P pipeline, const Verdict* verdict) {
  ptx::wait_for_earlier_kernels();
  if (verdict->wants_native()) return;
  pipeline.for_each_tile(dynamic_shared(), StoreResidues{});
}

}  // namespace inlay::detail
