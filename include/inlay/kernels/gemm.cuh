// Products of any run-time shape, on a pipeline.
#pragma once

#include "../pipeline/pipeline.cuh"
#include "../ptx/griddepcontrol.cuh"
#include "finish.cuh"

namespace inlay::detail {

template <class Finisher>
struct GemmEpilogue {
  Finisher finish;

  template <class Tile, class Sums>
  INLAY_DEVICE void operator()(const Tile& tile, const Sums& sums) const {
    [[maybe_unused]] const auto finished = [&](const auto& c) {
      return sums.map([&](typename Sums::Value sum, int row, int col) {
        return finish(sum, c, row, col, tile.first_row(), tile.first_col());
      });
    };
    if constexpr (Finisher::addend == Addend::nothing) {
      tile.store(finished(tile.output()));
    } else if constexpr (Finisher::addend == Addend::output && Finisher::activation == Activation::none) {
      using Scale = ScaleType<typename Sums::Value, typename decltype(tile.output())::Value>;
      tile.store(scalar_as<Scale>(finish.arguments.alpha), sums, scalar_as<Scale>(finish.arguments.beta));
    } else {
      tile.store(tile.with_output(finished));
    }
  }
};

template <class P, class Finisher>
__global__ void __launch_bounds__(P::threads, P::blocks)
    gemm_kernel(const __grid_constant__ P pipeline, const FinishArguments arguments) {
  pipeline.for_each_tile(dynamic_shared(), GemmEpilogue<Finisher>{{arguments}},
                         [] { ptx::wait_for_earlier_kernels(); });
}

}  // namespace inlay::detail
