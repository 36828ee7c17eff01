// A warp-specialised product through a ring of stages, which can be built with one flaw.
#pragma once

#include <inlay/ptx/setmaxnreg.cuh>

#include "hopper.cuh"

namespace inlay::test {

enum class RingFlaw { none, no_wait_for_load, too_few_bytes, no_wait_for_release, early_release, early_read };

template <int N>
struct Ring {
  static constexpr u32 depth = 3;
  struct {
    Half a[128][64];
    Half b[N][64];
  } stages[depth];
  ptx::Mbarrier full[depth];
  ptx::Mbarrier empty[depth];
};

template <RingFlaw Flaw, int N>
INLAY_DEVICE void fill_ring(Ring<N>& ring, const TensorMap* a, const TensorMap* b, u32 steps) {
  ptx::tensor_map_acquire(a);
  ptx::tensor_map_acquire(b);
  for (u32 step = 0; step < steps; ++step) {
    const u32 at = step % ring.depth;
    auto& stage = ring.stages[at];
    const u32 last_lap = (step / ring.depth + 1) % 2;
    ptx::mbarrier_wait(Flaw == RingFlaw::no_wait_for_release ? &ring.full[at] : &ring.empty[at], last_lap);
    ptx::mbarrier_arrive_expecting(&ring.full[at],
                                   Flaw == RingFlaw::too_few_bytes ? sizeof(stage.a) : sizeof(stage));
    ptx::tma_load(stage.a, a, {static_cast<int>(64 * step), 0, 0}, &ring.full[at]);
    ptx::tma_load(stage.b, b, {static_cast<int>(64 * step), 0, 0}, &ring.full[at]);
  }
}

/// Leaves one group in flight, and frees the stage before it.
template <RingFlaw Flaw, int N>
INLAY_DEVICE void drain_ring(Ring<N>& ring, float* out, u32 steps) {
  const size_t thread = threadIdx.x - 128;
  const auto release = [&](u32 step) {
    if (thread % 32 == 0) ptx::mbarrier_arrive(&ring.empty[step % ring.depth]);
  };
  float d[2][N / 4] = {};
  ptx::pin(d);
  for (u32 step = 0; step < steps; ++step) {
    const u32 at = step % ring.depth;
    if (Flaw != RingFlaw::no_wait_for_load) ptx::mbarrier_wait(&ring.full[at], step / ring.depth % 2);
    const ptx::SharedMatrix a(ring.stages[at].a[thread / 128 * 64], 128, 0);
    const ptx::SharedMatrix b(ring.stages[at].b, 128, 0);
    ptx::wgmma_fence();
    INLAY_UNROLL
    for (u32 k = 0; k < 128; k += 32) ptx::wgmma<Half, Half, false, false>(d, a + k, b + k, true);
    ptx::wgmma_commit();
    ptx::wgmma_wait<1>();
    if (Flaw == RingFlaw::early_release) release(step);
    if (Flaw != RingFlaw::early_release && step > 0) release(step - 1);
  }
  if (Flaw != RingFlaw::early_read) ptx::wgmma_wait<0>();
  ptx::pin(d);
  for_each_sum(d, thread, [&](float sum, size_t row, size_t column) { out[row * N + column] = sum; });
  if (Flaw == RingFlaw::early_read) ptx::wgmma_wait<0>();
}

template <RingFlaw Flaw, int N>
__global__ void __launch_bounds__(384, 1)
    ring_product([[maybe_unused]] float* out, [[maybe_unused]] const TensorMap* a,
                 [[maybe_unused]] const TensorMap* b, [[maybe_unused]] u32 steps) {
#if INLAY_HAS_SM90A
  auto& ring = *reinterpret_cast<Ring<N>*>(aligned_shared());
  if (threadIdx.x < ring.depth) {
    ptx::mbarrier_init(&ring.full[threadIdx.x], 1);
    ptx::mbarrier_init(&ring.empty[threadIdx.x], 8);
    ptx::mbarrier_init_fence();
  }
  __syncthreads();
  if (threadIdx.x < 128) {
    ptx::lower_registers<40>();
    if (threadIdx.x == 0) fill_ring<Flaw>(ring, a, b, steps);
  } else {
    ptx::raise_registers<232>();
    drain_ring<Flaw>(ring, out, steps);
  }
#endif
}

/// How many elements of a 128 × N × `depth` product come out wrong. Its sums are exact.
template <RingFlaw Flaw, int N>
int count_ring_errors(u32 depth) {
  constexpr size_t kinds = 13;  // of row, so that the reference is cheap
  const auto value = [](size_t row, size_t k) { return (row % kinds * 37 + 11) * (k + 3) % 61 / 32.f - 1; };
  std::vector<Half> rows(size_t{128 + N} * depth);
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = Half(value(i / depth, i % depth));
  float expected[kinds][kinds] = {};
  for (size_t i = 0; i < kinds * kinds; ++i) {
    for (size_t k = 0; k < depth; ++k) expected[i / kinds][i % kinds] += value(i / kinds, k) * value(i, k);
  }

  const DeviceArray<Half> inputs(rows);
  const auto shape = [&](size_t first, u32 lines) {
    return TensorShape{
        inputs.data() + first * depth, depth, lines, 1, 2ULL * depth, 0, 2, 64, lines, true, false};
  };
  const DeviceMap a(shape(0, 128));
  const DeviceMap b(shape(128, N));
  const DeviceArray<float> out(std::vector<float>(size_t{128} * N));
  launch(ring_product<Flaw, N>, {1, 384, alignment_slack + sizeof(Ring<N>)}, out.data(), a.get(), b.get(),
         (depth + 63) / 64);
  const std::vector<float> d = out.to_host();
  int errors = 0;
  for (size_t i = 0; i < d.size(); ++i)
    errors += d[i] == expected[i / N % kinds][(128 + i % N) % kinds] ? 0 : 1;
  return errors;
}

}  // namespace inlay::test
