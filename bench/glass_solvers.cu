// A solver's kernels as a user of GLASS writes them: a block or a warp stages one problem in shared memory,
// makes the call, and writes the result back. It compiles against any glass.cuh, for the macros ELEMENT,
// ORDER and ROUTINE, and glass_solvers.py builds and times it.

#include "glass.cuh"

using T = ELEMENT;
constexpr uint32_t n = ORDER;

enum class Routine { potrf, trsm, getrf, posv };
constexpr Routine routine = Routine::ROUTINE;
constexpr uint32_t b_size = routine == Routine::trsm ? n * n : routine == Routine::posv ? n : 0;

/// `bare` is the block's too: GLASS may then leave the work to one warp or thread.
enum class Scope { block, bare, warp };

template <Scope S, Routine R>
__device__ void call(T* a, T* b, uint32_t* pivots) {
  if constexpr (R == Routine::potrf) {
    if constexpr (S == Scope::block) glass::block::potrf<T, n>(a);
    if constexpr (S == Scope::bare) glass::potrf<T, n>(a);
    if constexpr (S == Scope::warp) glass::warp::potrf<T, n>(a);
  } else if constexpr (R == Routine::posv) {
    if constexpr (S == Scope::block) glass::block::posv<T, n>(a, b);
    if constexpr (S == Scope::bare) glass::posv<T, n>(a, b);
    if constexpr (S == Scope::warp) glass::warp::posv<T, n>(a, b);
  } else if constexpr (R == Routine::trsm) {
    if constexpr (S == Scope::block) glass::block::trsm<T, n, n>(a, b);
    if constexpr (S == Scope::warp) glass::warp::trsm<T, n, n>(a, b);
  } else if constexpr (S == Scope::block) {
    glass::block::getrf<T, n>(a, pivots);
  }
}

template <class Element>
__device__ void move(Element* to, const Element* from, int count, int rank, int threads) {
  for (int i = rank; i < count; i += threads) to[i] = from[i];
}

/// Each problem takes n·n + b_size elements of shared memory, and getrf's pivots follow them.
template <Scope S>
__device__ void solve(T* a, T* b, uint32_t* pivots, int batch) {
  extern __shared__ __align__(16) T shared[];
  constexpr bool is_warp = S == Scope::warp;
  const int threads = is_warp ? 32 : blockDim.x;
  const int rank = is_warp ? threadIdx.x % 32 : threadIdx.x;
  const int slot = is_warp ? threadIdx.x / 32 : 0;
  const size_t item = is_warp ? size_t{blockIdx.x} * (blockDim.x / 32) + slot : blockIdx.x;
  if (is_warp && item >= static_cast<size_t>(batch)) return;
  T* const s_a = shared + slot * (n * n + b_size);
  T* const s_b = s_a + n * n;
  auto* const s_pivots = reinterpret_cast<uint32_t*>(s_b);

  move(s_a, a + item * n * n, n * n, rank, threads);
  move(s_b, b + item * b_size, b_size, rank, threads);
  is_warp ? __syncwarp() : __syncthreads();
  call<S, routine>(s_a, s_b, s_pivots);
  if (is_warp) __syncwarp();
  if (routine != Routine::trsm) move(a + item * n * n, s_a, n * n, rank, threads);
  if (routine == Routine::getrf) move(pivots + item * n, s_pivots, n, rank, threads);
  move(b + item * b_size, s_b, b_size, rank, threads);
}

#define KERNEL(SCOPE)                                                                 \
  extern "C" __global__ void solve_##SCOPE(T* a, T* b, uint32_t* pivots, int batch) { \
    solve<Scope::SCOPE>(a, b, pivots, batch);                                         \
  }

KERNEL(block)
KERNEL(warp)
#if defined(WITH_BARE)
KERNEL(bare)
#endif
