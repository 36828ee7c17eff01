// The backward Riccati sweep of a linear-quadratic controller with X states and U inputs, for a whole batch.
// At each stage G = W + FᵀPF, the gain is K = Guu⁻¹·Gux, and the cost to go becomes P = Gxx − Gxu·K.
#pragma once

#include "teams.cuh"

/// Matrices are column-major, with the inputs before the states. A controller's stages are adjacent.
struct Controllers {
  int count;
  int stages;
  const float* dynamics;    ///< F = [B A]: X × (U + X) for each stage.
  const float* costs;       ///< W = [R S; Sᵀ Q]: (U + X) × (U + X) for each stage.
  const float* final_cost;  ///< The last P: X × X for each controller.
  float* gains;             ///< K: U × X for each stage.
};

/// F and G have two buffers, so that one stage loads while another is computed. P lies in the other G.
template <int X, int U>
struct alignas(16) RiccatiStorage {
  static constexpr int f_leading = (X + 3) / 4 * 4 | 4;
  static constexpr int g_leading = (U + X + 3) / 4 * 4 | 4;

  float f[2][f_leading * (U + X)];
  float g[2][g_leading * (U + X)];
  float pf[f_leading * (U + X)];
};

template <int Row, int Col, int Rows, int Cols, class View>
__device__ auto block_of(const View& view) {
  return submatrix(view, inlay::Int<Row>{}, inlay::Int<Col>{}, inlay::Int<Rows>{}, inlay::Int<Cols>{});
}

template <int X, int U, class Shape>
__global__ void __launch_bounds__(Shape::block_size, Shape::resident) riccati(Controllers controllers) {
  using Storage = RiccatiStorage<X, U>;
  const size_t controller = Shape::problem();
  if (controller >= static_cast<size_t>(controllers.count) || controllers.stages == 0) return;
  const auto scope = Shape::scope();
  Storage& storage = Shape::template storage<Storage>();
  const size_t first = controller * controllers.stages;

  const auto f_of = [&](int stage) { return staged<X, U + X, Storage::f_leading>(storage.f[stage & 1]); };
  const auto g_of = [&](int stage) { return staged<U + X, U + X, Storage::g_leading>(storage.g[stage & 1]); };
  const auto p_of = [&](int stage) { return block_of<U, U, X, X>(g_of(stage)); };
  const auto load = [&](int stage) {
    inlay::copy_async(scope, item<X, U + X>(controllers.dynamics, first + stage), f_of(stage));
    inlay::copy_async(scope, item<U + X, U + X>(controllers.costs, first + stage), g_of(stage));
  };
  const auto pf = staged<X, U + X, Storage::f_leading>(storage.pf);

  inlay::copy_async(scope, item<X, X>(controllers.final_cost, controller), p_of(controllers.stages));
  load(controllers.stages - 1);
  for (int stage = controllers.stages - 1; stage >= 0; --stage) {
    inlay::copy_wait(scope);
    inlay::gemm(scope, 1.f, p_of(stage + 1), f_of(stage), 0.f, pf);
    if (stage > 0) load(stage - 1);

    const auto g = g_of(stage);
    const auto gain = block_of<0, U, U, X>(g);
    inlay::gemm(scope, 1.f, transposed(f_of(stage)), pf, 1.f, g);
    inlay::posv(scope, lower(block_of<0, 0, U, U>(g)), gain);
    inlay::gemm(inlay::unsynced(scope), -1.f, block_of<U, 0, X, U>(g), gain, 1.f, p_of(stage));
    inlay::copy(inlay::unsynced(scope), gain, item<U, X>(controllers.gains, first + stage));
  }
}

template <int X, int U, class Shape = Teams<16, 4>>
void launch_riccati(const Controllers& controllers) {
  inlay::launch(riccati<X, U, Shape>, Shape::template launch<RiccatiStorage<X, U>>(controllers.count),
                controllers);
}
