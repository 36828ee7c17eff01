// Times the Riccati sweep against the chain of library calls that it replaces: six for each stage.
#include "../examples/random_controllers.hpp"
#include "race.cuh"

constexpr int x = 12;
constexpr int u = 4;
constexpr int z = u + x;
constexpr int stages = 32;
constexpr int count = 4096;

/// The chain works in place on a copy of the costs, and leaves each gain in its G.
__global__ void gather_gains(const float* all_g, float* gains) {
  const auto gain = block_of<0, u, u, x>(item<z, z>(all_g, blockIdx.x));
  inlay::copy(inlay::this_block(), gain, item<u, x>(gains, blockIdx.x));
}

/// One matrix of each controller.
struct Strided {
  const float* first;
  int leading;
  long long step;
};

int main() {
  const RandomControllers data(x, u, stages, count);
  const Controllers controllers = data.controllers();

  const Handles handles;
  const DeviceVector<float> all_g({0.f}, size_t{count} * stages * z * z);
  const DeviceVector<float> all_pf({0.f}, size_t{count} * x * z);
  const DeviceVector<int> info({0}, count);
  const auto g_at = [&](int stage, int row, int col) { return all_g.data() + (stage * z + col) * z + row; };
  const auto g_of = [&](int stage, int row, int col) {
    return Strided{g_at(stage, row, col), z, stages * z * z};
  };
  std::vector<DeviceVector<float*>> guu;
  std::vector<DeviceVector<float*>> gux;
  for (int stage = 0; stage < stages; ++stage) {
    guu.push_back(pointers_to(g_at(stage, 0, 0), stages * z * z, count));
    gux.push_back(pointers_to(g_at(stage, 0, u), stages * z * z, count));
  }

  const auto gemm = [&](cublasOperation_t a_form, int m, int n, int k, float alpha, Strided a, Strided b,
                        float beta, Strided c) {
    check_status(cublasSgemmStridedBatched(handles.blas, a_form, CUBLAS_OP_N, m, n, k, &alpha, a.first,
                                           a.leading, a.step, b.first, b.leading, b.step, &beta,
                                           const_cast<float*>(c.first), c.leading, c.step, count));
  };
  const auto chain = [&] {
    constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
    const float one = 1;
    const Strided pf{all_pf.data(), x, x * z};
    Strided p{controllers.final_cost, x, x * x};
    for (int stage = stages - 1; stage >= 0; --stage) {
      const Strided f{controllers.dynamics + stage * x * z, x, stages * x * z};
      gemm(CUBLAS_OP_N, x, z, x, 1, p, f, 0, pf);
      gemm(CUBLAS_OP_T, z, z, x, 1, f, pf, 1, g_of(stage, 0, 0));
      check_status(
          cusolverDnSpotrfBatched(handles.solver, lower, u, guu[stage].data(), z, info.data(), count));
      // potrsBatched takes only one right-hand side.
      for (const cublasOperation_t form : {CUBLAS_OP_N, CUBLAS_OP_T}) {
        check_status(cublasStrsmBatched(handles.blas, CUBLAS_SIDE_LEFT, lower, form, CUBLAS_DIAG_NON_UNIT, u,
                                        x, &one, guu[stage].data(), z, gux[stage].data(), z, count));
      }
      p = g_of(stage, u, u);
      gemm(CUBLAS_OP_N, x, x, u, -1, g_of(stage, u, 0), g_of(stage, 0, u), 1, p);
    }
  };
  const auto restore = [&] { copy_floats(all_g.data(), controllers.costs, all_g.size()); };
  const auto gather = [&] {
    inlay::launch(gather_gains, {count * stages, 32}, all_g.data(), controllers.gains);
  };

  const Job job{"Riccati", controllers.gains, size_t{count} * stages * u * x, [&] { return data.error(); },
                24};
  const std::vector<Entrant> entrants{
      {"Inlay", "one kernel", [&] { launch_riccati<x, u>(controllers); }},
      {"chain", "3 gemmStridedBatched, potrfBatched and 2 trsmBatched a stage", chain, restore, gather}};
  return race(job, entrants, false) ? 0 : 1;
}
