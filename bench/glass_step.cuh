// The simulator's step in GLASS's calls, in each form that could be its fastest.
// GLASS has no scaled view, so J is scaled by √D on its way to shared memory. It has no pivot floor either.
#pragma once

#include "../examples/simulator_step.cuh"
#include "glass.cuh"
#include "race.cuh"

/// A world has a warp if `Threads` is 32, and otherwise a block. With `ByGemm` the product is gemm's, on a
/// size padded to a multiple of 4 for its register tiles, and otherwise syrk's. A `Chunk` of every constraint
/// takes a run-time K; a shorter one is padded with zeros.
template <int N, int Threads, bool ByGemm, int Chunk>
struct GlassForm {
  static constexpr int n = ByGemm ? (N + 3) / 4 * 4 : N;
  static constexpr bool is_whole = Chunk == Worlds::most_constraints;

  struct alignas(16) Storage {
    float jacobian[n * Chunk];
    float hessian[n * n];
    float roots[Worlds::most_constraints];
    float step[n];
  };

  __device__ static void sync() { Threads == 32 ? __syncwarp() : __syncthreads(); }

  __device__ static void add_product(const float* jt, int rows, float* h) {
    constexpr auto lower = glass::FillMode::Lower;
    if constexpr (Threads == 32 && ByGemm) {
      glass::warp::gemm<float, n, n, Chunk, false, true>(1.f, jt, jt, 1.f, h);
    } else if constexpr (Threads == 32) {
      glass::warp::syrk<float, n, Chunk, lower>(1.f, jt, 1.f, h);
    } else if constexpr (ByGemm && is_whole) {
      glass::block::gemm<float, false, true>(n, n, rows, 1.f, jt, jt, 1.f, h);
    } else if constexpr (ByGemm) {
      glass::block::gemm<float, n, n, Chunk, false, true>(1.f, jt, jt, 1.f, h);
    } else if constexpr (is_whole) {
      glass::block::syrk<float, lower>(n, rows, 1.f, jt, 1.f, h);
    } else {
      glass::block::syrk<float, n, Chunk, lower>(1.f, jt, 1.f, h);
    }
    if (Threads == 32) __syncwarp();
  }
};

template <int N, int Threads, bool ByGemm, int Chunk>
__global__ void glass_step(Worlds worlds, bool solve_in_a_warp) {
  using Form = GlassForm<N, Threads, ByGemm, Chunk>;
  constexpr int n = Form::n;
  constexpr int most = Worlds::most_constraints;
  const int rank = threadIdx.x % Threads;
  const size_t world = size_t{blockIdx.x} * (blockDim.x / Threads) + threadIdx.x / Threads;
  if (world >= static_cast<size_t>(worlds.count)) return;
  auto& storage = inlay::dynamic_shared<typename Form::Storage>()[threadIdx.x / Threads];

  const int constraints = worlds.constraints[world];
  const float* mass = worlds.mass + world * N * N;
#pragma unroll 16
  for (int i = rank; i < n * n; i += Threads) {
    const int row = i % n;
    const int col = i / n;
    storage.hessian[i] = n == N || (row < N && col < N) ? __ldg(mass + row + col * N)
                         : row == col                   ? 1.f
                                                        : 0.f;
  }
  for (int i = rank; i < n; i += Threads)
    storage.step[i] = i < N ? __ldg(worlds.gradient + world * N + i) : 0.f;
  for (int i = rank; i < most; i += Threads)
    storage.roots[i] = sqrtf(__ldg(worlds.stiffness + world * most + i));
  Form::sync();

  for (int first = 0; first < constraints; first += Chunk) {
    const int rows = min(constraints - first, Chunk);
    const float* jt = worlds.jacobian + (world * most + first) * N;
#pragma unroll 16
    for (int i = rank; i < n * (Form::is_whole ? rows : Chunk); i += Threads) {
      const int row = i / n;
      const bool inside = row < rows && i % n < N;
      storage.jacobian[i] = (inside ? __ldg(jt + row * N + i % n) : 0.f) * storage.roots[first + row];
    }
    Form::sync();
    Form::add_product(storage.jacobian, rows, storage.hessian);
  }

  if (Threads > 32 && !solve_in_a_warp) {
    glass::block::posv<float, n>(storage.hessian, storage.step);
  } else if (rank < 32) {
    glass::warp::posv<float, n>(storage.hessian, storage.step);
  }
  Form::sync();
  for (int i = rank; i < N; i += Threads) worlds.step[world * N + i] = storage.step[i];
}

template <int N, int Threads, bool ByGemm, int Chunk>
void enter_glass_form(std::vector<Entrant>& entrants, const Worlds& worlds) {
  for (const bool other : {false, true}) {
    const int in_block = Threads == 32 && other ? 4 : 1;
    const inlay::Launch launch{dim3((worlds.count + in_block - 1) / in_block), dim3(Threads * in_block),
                               in_block * sizeof(typename GlassForm<N, Threads, ByGemm, Chunk>::Storage)};
    std::string how = std::to_string(Threads) + " threads, " + (ByGemm ? "gemm" : "syrk");
    how += " in chunks of " + std::to_string(Chunk);
    if (other) how += Threads == 32 ? ", 4 worlds a block" : ", posv in one warp";
    entrants.push_back(
        {"GLASS", how, [=] { inlay::launch(glass_step<N, Threads, ByGemm, Chunk>, launch, worlds, other); }});
  }
}

template <int N, int Threads>
void enter_glass_forms(std::vector<Entrant>& entrants, const Worlds& worlds) {
  constexpr int second = Threads == 32 ? 8 : Worlds::most_constraints;  // A warp has no run-time K.
  enter_glass_form<N, Threads, true, 16>(entrants, worlds);
  enter_glass_form<N, Threads, true, second>(entrants, worlds);
  enter_glass_form<N, Threads, false, 16>(entrants, worlds);
  enter_glass_form<N, Threads, false, second>(entrants, worlds);
}

template <int N>
void enter_glass(std::vector<Entrant>& entrants, const Worlds& worlds) {
  enter_glass_forms<N, 32>(entrants, worlds);
  enter_glass_forms<N, 64>(entrants, worlds);
  enter_glass_forms<N, 128>(entrants, worlds);
  enter_glass_forms<N, 256>(entrants, worlds);
}
