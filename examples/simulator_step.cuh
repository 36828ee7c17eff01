// The Newton step of a rigid-body simulator, for every world at once: solve (M + JᵀDJ)·x = g.
#pragma once

#include <type_traits>

#include "teams.cuh"

/// Each array holds one item for each world, which has N degrees of freedom.
struct Worlds {
  static constexpr int most_constraints = 64;

  int count;
  const int* constraints;  ///< How many rows of J and D are in use.
  const float* mass;       ///< M: N × N.
  const float* jacobian;   ///< J: most_constraints rows of N.
  const float* stiffness;  ///< The diagonal of D: most_constraints.
  const float* gradient;   ///< g: N.
  float* step;             ///< x: N.
};

/// J passes through shared memory `Chunk` rows at a time. N is padded to whole 16-byte accesses: what lies in
/// the padding reaches only the padding of H.
template <int N, int Chunk>
struct alignas(16) StepStorage {
  static constexpr int padded = (N + 3) / 4 * 4;
  static constexpr int leading = padded | 4;  // spreads the columns over the banks

  float hessian[leading * padded];
  float jacobian[padded * Chunk];
  float stiffness[Chunk];
  float step[padded];
};

template <class View, class Count>
__device__ auto columns(const View& view, int first, Count count) {
  return submatrix(view, inlay::Int<0>{}, first, view.rows(), count);
}

/// Starts to copy at least `count` columns. Pieces of a fixed shape need no index arithmetic in the loop.
template <int Piece, class Scope, class From, class To>
__device__ void stage_columns(const Scope& scope, const From& from, const To& to, int count) {
  for (int first = 0; first < count; first += Piece) {
    inlay::copy_async(scope, columns(from, first, inlay::Int<Piece>{}),
                      columns(to, first, inlay::Int<Piece>{}));
  }
}

__host__ __device__ constexpr int largest_divisor(int n, int limit) {
  return n % limit == 0 ? limit : largest_divisor(n, limit - 1);
}

template <int N, class Shape, int Chunk>
__global__ void __launch_bounds__(Shape::block_size, Shape::resident) simulator_step(Worlds worlds) {
  using Storage = StepStorage<N, Chunk>;
  constexpr int most = Worlds::most_constraints;
  constexpr int padded = Storage::padded;
  static_assert(most % Chunk == 0 && Chunk % 4 == 0, "J and D are read in whole, aligned pieces.");
  const size_t world = Shape::problem();
  if (world >= static_cast<size_t>(worlds.count)) return;
  const auto scope = Shape::scope();
  Storage& storage = Shape::template storage<Storage>();

  const int constraints = worlds.constraints[world];
  const auto h = staged<N, N, Storage::leading>(storage.hessian);
  const auto x = staged<N, 1>(storage.step);
  stage_columns<largest_divisor(N, 9)>(scope, item<N, N>(worlds.mass, world), h, N);
  inlay::copy_async(scope, item<N, 1>(worlds.gradient, world), x);

  for (int first = 0; first < constraints; first += Chunk) {
    const int rows = constraints - first < Chunk ? constraints - first : Chunk;
    const auto jt = columns(staged<padded, Chunk>(storage.jacobian), 0, rows);
    const auto d = staged<Chunk, 1>(storage.stiffness);
    stage_columns<4>(scope, columns(item<N, most>(worlds.jacobian, world), first, inlay::Int<Chunk>{}),
                     staged<N, Chunk, padded>(storage.jacobian), rows);
    inlay::copy_async(scope, item<Chunk, 1>(worlds.stiffness + world * most, first / Chunk), d);
    inlay::copy_wait(scope);
    inlay::gemm(scope, 1.f, jt, scaled_rows(transposed(jt), d), 1.f,
                lower(staged<padded, padded, Storage::leading>(storage.hessian)));
  }
  inlay::copy_wait(scope);

  // Stiff contacts make H nearly singular in fp32. The floor keeps the step finite where a pivot would fail.
  inlay::posv(scope, lower(h), x, inlay::PivotFloor{1e-6});
  inlay::copy(scope, x, item<N, 1>(worlds.step, world));
}

template <int N, class Shape = std::conditional_t<N <= 48, Teams<32, 2>, Teams<64, 1>>, int Chunk = 32>
void launch_simulator_step(const Worlds& worlds) {
  inlay::launch(simulator_step<N, Shape, Chunk>, Shape::template launch<StepStorage<N, Chunk>>(worlds.count),
                worlds);
}
