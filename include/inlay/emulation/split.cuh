// The second stage: scaled lines become planes that tensor cores can multiply.
#pragma once

#include "../tile/access.cuh"
#include "scan.cuh"

namespace inlay::detail {

/// The elements of one line that a thread takes. They lie `split_sharers` apart in the input, so that loads
/// coalesce whichever way it lies, and side by side in a plane. Both inputs get the same new order of K.
inline constexpr int split_run = 16;
inline constexpr int split_sharers = split_depth / split_run;

INLAY_DEVICE i64 nearest_integer(double x) {
#if defined(__CUDA_ARCH__)
  return __double2ll_rn(x);
#else
  return convert<i64>(x);
#endif
}

template <int Plane, int Planes>
INLAY_DEVICE void store_residues(const i64 (&integers)[split_run], u8* to, i64 plane_stride) {
  Run<u8, split_run> residues;
  INLAY_UNROLL
  for (int e = 0; e < split_run; ++e) residues.at[e] = residue_of<modulus(Plane)>(integers[e]);
  store_run<Space::global>(residues, to);
  if constexpr (Plane + 1 < Planes)
    store_residues<Plane + 1, Planes>(integers, to + plane_stride, plane_stride);
}

/// With two planes, each of the pipeline's steps has the high parts of some elements and then their low
/// parts.
template <int Planes>
INLAY_DEVICE void store_halves(const float (&values)[split_run], Half* to, int share) {
  constexpr int run = split_run / 2;
  constexpr int pairs = line_bytes / sizeof(Half) / 2;
  INLAY_UNROLL
  for (int part = 0; part < 2; ++part) {
    Run<Half, run> high;
    Run<Half, run> low;
    INLAY_UNROLL
    for (int e = 0; e < run; ++e) {
      high.at[e] = convert<Half>(values[part * run + e]);
      low.at[e] = convert<Half>(values[part * run + e] - convert<float>(high.at[e]));
    }
    const int k = (part * split_sharers + share) * run;
    const int place = k / pairs * pairs * Planes + k % pairs;
    store_run<Space::global>(high, to + place);
    if constexpr (Planes == 2) store_run<Space::global>(low, to + (place + pairs));
  }
}

/// A block takes a group of lines, for `split_depth` of K.
template <class T, int Planes>
__global__ void __launch_bounds__(split_threads)
    split_kernel(const __grid_constant__ SplitArguments arguments) {
  const u32 steps = arguments.depth / split_depth;
  const bool is_a = blockIdx.x < arguments.a.groups * steps;
  const EmulatedInput& input = is_a ? arguments.a : arguments.b;
  const u32 index = blockIdx.x - (is_a ? 0 : arguments.a.groups * steps);
  const u32 rank = threadIdx.x;
  // Neighbouring blocks and lanes follow the input's memory.
  const bool along = input.depth_stride == 1;
  const auto start = static_cast<int>(along ? index % steps : index / input.groups) * split_depth;
  const i64 line = i64{along ? index / steps : index % input.groups} * line_group +
                   (along ? rank / split_sharers : rank / warp_size % 4 * 8 + rank % 8);
  const auto share = static_cast<int>(along ? rank % split_sharers : rank / 128 * 4 + rank / 8 % 4);
  ptx::wait_for_earlier_kernels();

  T values[split_run];
  INLAY_UNROLL
  for (int e = 0; e < split_run; ++e) {
    const int k = start + share + e * split_sharers;
    const bool exists = line < input.lines && k < arguments.k;
    values[e] =
        exists ? static_cast<const T*>(input.data)[line * input.line_stride + k * input.depth_stride] : 0;
  }
  const Verdict verdict = *arguments.verdict;
  const int exponent = input.exponents[line];
  if (is_a ? verdict.a.is_unfit : verdict.b.is_unfit) return;
  INLAY_UNROLL
  for (T& value : values) value = times_power_of_two(value, exponent);

  const i64 place = line * arguments.depth + start + i64{share} * split_run;
  if (verdict.is_uneven() || arguments.keeps_magnitudes) {
    constexpr auto unit = static_cast<T>(magnitude_scale<T, Planes>());
    Run<u8, split_run> sizes;
    INLAY_UNROLL
    for (int e = 0; e < split_run; ++e) {
      // e5m2 is fp16's high byte.
      sizes.at[e] =
          static_cast<u8>(bit_cast<u16>(convert<Half>(static_cast<float>(magnitude(values[e]) * unit))) >> 8);
    }
    store_run<Space::global>(sizes, input.magnitudes + place);
  }
  if constexpr (sizeof(T) == 8) {
    i64 integers[split_run];
    INLAY_UNROLL
    for (int e = 0; e < split_run; ++e) integers[e] = nearest_integer(values[e]);
    store_residues<0, Planes>(integers, input.planes + place, input.plane_stride);
  } else {
    store_halves<Planes>(
        values, reinterpret_cast<Half*>(input.planes) + (line * arguments.depth + start) * Planes, share);
  }
}

}  // namespace inlay::detail
