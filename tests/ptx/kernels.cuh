// One kernel for each wrapper. Those for mma go between whole matrices and the documented fragments.
#pragma once

#include <inlay/ptx/cp_async.cuh>
#include <inlay/ptx/ldmatrix.cuh>
#include <inlay/ptx/mma.cuh>

namespace inlay::test {

namespace ptx = detail::ptx;
using detail::i8;
using detail::u16;
using detail::u32;
using detail::u8;

template <class T>
inline constexpr int mma_depth = sizeof(T) == 8 ? 4 : 32 / static_cast<int>(sizeof(T));

template <class T>
inline constexpr int oldest_sm = sizeof(T) == 1 || detail::is_same<T, Half> ? 75 : 80;

/// Each warp adds the product of its own A (16×K) and B (K×8) to its own D. A and D are row-major, and B is
/// column-major, so that the elements of a register are adjacent in memory. It does nothing below oldest_sm.
template <class A, class B, class Sum>
__global__ void mma_kernel(const A* a, const B* b, Sum* d) {
  using Register = detail::Choose<sizeof(A) == 8, double, u32>;
  constexpr int row = mma_depth<A> * sizeof(A) / sizeof(Register);
  const size_t warp = threadIdx.x / 32;
  const size_t g = threadIdx.x % 32 / 4;
  const size_t t = threadIdx.x % 4;
  const auto* a_words = reinterpret_cast<const Register*>(a) + warp * 16 * row;
  const auto* b_words = reinterpret_cast<const Register*>(b) + warp * 8 * row;
  const auto sum_at = [&](size_t i) -> Sum& { return d[(warp * 16 + g + 8 * (i / 2)) * 8 + 2 * t + i % 2]; };
  [[maybe_unused]] const auto a_at = [&](size_t i) {
    return a_words[(g + 8 * (i % 2)) * row + t + 4 * (i / 2)];
  };
  [[maybe_unused]] const auto b_at = [&](size_t i) { return b_words[g * row + t + 4 * i]; };

  Sum sums[4] = {sum_at(0), sum_at(1), sum_at(2), sum_at(3)};
  if constexpr (INLAY_SM >= oldest_sm<A> && sizeof(A) == 8) {
    ptx::mma(sums, {a_at(0), a_at(1)}, b_at(0));
  } else if constexpr (INLAY_SM >= oldest_sm<A>) {
    ptx::mma<A, B>(sums, {a_at(0), a_at(1), a_at(2), a_at(3)}, {b_at(0), b_at(1)});
  }
  INLAY_UNROLL
  for (int i = 0; i < 4; ++i) sum_at(i) = sums[i];
}

/// Which of 32 rows a lane passes to ldmatrix.
INLAY_FN constexpr size_t row_of_lane(size_t lane) { return (lane * 5 + 3) % 32; }

/// One warp. Twice over, it stores 32 rows of 8 elements in the same place and loads them with ldmatrix.
template <bool Transpose, int Count>
__global__ void ldmatrix_kernel(const u16* in, u32* out) {
  __shared__ __align__(16) u16 rows[32][8];
  INLAY_UNROLL
  for (size_t round = 0; round < 2; ++round) {
    const size_t slot = round * 32 + threadIdx.x;
    for (int i = 0; i < 8; ++i) rows[threadIdx.x][i] = in[slot * 8 + i];
    __syncwarp();
    u32 words[Count];
    ptx::ldmatrix<Transpose>(words, rows[row_of_lane(threadIdx.x)]);
    __syncwarp();
    INLAY_UNROLL
    for (int i = 0; i < Count; ++i) out[slot * Count + i] = words[i];
  }
}

/// Each thread copies the piece at `sources[rank]`, or zeros unless `valid[rank]`, and writes out its
/// neighbour's.
template <int Bytes>
__global__ void cp_async_kernel(const u8* const* sources, const u8* valid, u8* out) {
  u8* const pieces = dynamic_shared();
  const size_t own = threadIdx.x;
  const size_t next = (own + 1) % blockDim.x;
  for (int i = 0; i < Bytes; ++i) pieces[own * Bytes + i] = 0x55;
  ptx::cp_async<Bytes>(pieces + own * Bytes, sources[own], valid[own] != 0);
  ptx::cp_async_commit();
  ptx::cp_async_wait<0>();
  __syncthreads();
  for (int i = 0; i < Bytes; ++i) out[next * Bytes + i] = pieces[next * Bytes + i];
}

/// Streams `steps` rows of 64 words through a ring of stages, reversing each row. The last groups are empty.
template <int Stages>
__global__ void ring_kernel(const u32* in, u32* out, size_t steps) {
  __shared__ u32 ring[Stages][64];
  const auto fetch = [&](size_t step) {
    if (step < steps) ptx::cp_async<4>(&ring[step % Stages][threadIdx.x], in + step * 64 + threadIdx.x);
    ptx::cp_async_commit();
  };
  for (size_t step = 0; step < Stages - 1; ++step) fetch(step);
  for (size_t step = 0; step < steps; ++step) {
    ptx::cp_async_wait<Stages - 2>();
    __syncthreads();
    fetch(step + Stages - 1);
    out[step * 64 + threadIdx.x] = ring[step % Stages][63 - threadIdx.x];
  }
}

}  // namespace inlay::test
