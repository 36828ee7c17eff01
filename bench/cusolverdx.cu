// A batch of problems through one function of cuSolverDx, which NVIDIA's libmathdx generates. A block stages
// PROBLEMS of them in shared memory, and either solves them together or gives one to each thread.
// cusolverdx_build.py defines the macros and links the function.

using T = ELEMENT;
constexpr int n = ORDER;

extern "C" __device__ void SYMBOL(PARAMETERS);

/// Moves the block's columns between arrays whose runs have the given pitches, with up to 16 loads in flight.
template <int Columns, int Run, int To, int From>
__device__ void move(T* to, const T* from) {
  constexpr int elements = PROBLEMS * Columns * n;
  if constexpr (Columns != 0) {
    constexpr int wide = 16 / sizeof(T);
    constexpr bool is_wide = To == From && elements % wide == 0;
    constexpr int width = is_wide ? wide : 1;
    struct alignas(width * sizeof(T)) Piece {
      T values[width];
    };
    constexpr int steps = (elements / width + THREADS - 1) / THREADS;
    constexpr int burst = steps < 16 ? steps : 16;
    const auto place = [](unsigned i, int pitch) { return pitch == Run ? i : i / Run * pitch + i % Run; };
    for (int first = 0; first < steps; first += burst) {
      Piece pieces[burst];
#pragma unroll
      for (int step = 0; step < burst; ++step) {
        const unsigned i = ((first + step) * THREADS + threadIdx.x) * width;
        if (i < elements) pieces[step] = *reinterpret_cast<const Piece*>(from + place(i, From));
      }
#pragma unroll
      for (int step = 0; step < burst; ++step) {
        const unsigned i = ((first + step) * THREADS + threadIdx.x) * width;
        if (i < elements) *reinterpret_cast<Piece*>(to + place(i, To)) = pieces[step];
      }
    }
  }
}

extern "C" __global__ void __launch_bounds__(THREADS) solve(T* all_a, T* all_b, int* all_pivots, int* infos) {
  extern __shared__ __align__(16) T shared[];
  const size_t first = size_t{blockIdx.x} * PROBLEMS;
  T* const shared_b = shared + B_OFFSET;
  move<n, A_RUN, A_PITCH, A_RUN>(shared, all_a + first * n * n);
  move<COLUMNS, B_RUN, B_PITCH, B_RUN>(shared_b, all_b + first * n * COLUMNS);
  __syncthreads();

  const int own = BY_THREAD ? threadIdx.x : 0;
  T* const a = shared + own * A_PITCH;
  T* const b = shared_b + own * B_PITCH;
  int* const shared_pivots = reinterpret_cast<int*>(shared_b);
  int* const pivots = shared_pivots + own * n;
  int* const info = infos + first + own;
  SYMBOL(ARGUMENTS);
  __syncthreads();

  move<WRITES_A ? n : 0, A_RUN, A_RUN, A_PITCH>(all_a + first * n * n, shared);
  move<COLUMNS, B_RUN, B_RUN, B_PITCH>(all_b + first * n * COLUMNS, shared_b);
  if constexpr (HAS_PIVOTS) {
    for (int i = threadIdx.x; i < PROBLEMS * n; i += THREADS)
      all_pivots[first * n + i] = shared_pivots[i] - 1;
  }
}
