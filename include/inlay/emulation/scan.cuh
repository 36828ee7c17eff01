// The first stage: each line's scale, and what its rounding may cost.
//
// Splitting moves an element of a scaled line by at most `quantum`, beyond a relative error. So a result
// moves by at most quantum·(‖a‖₁ + ‖b‖₁ + K·quantum), and the guard wants that within tolerance·Σ|a||b|.
#pragma once

#include "../core/scope.cuh"
#include "../ptx/griddepcontrol.cuh"
#include "arguments.hpp"

namespace inlay::detail {

/// ⌊log₂ x⌋, for a positive normal x.
INLAY_FN int exponent_of(double x) { return static_cast<int>(bit_cast<u64>(x) >> 52) - 1023; }

/// x·2^exponent, for an exponent of up to twice the type's range.
template <class T>
INLAY_FN T times_power_of_two(T x, int exponent) {
  const auto power = [](int e) {
    if constexpr (sizeof(T) == 8) {
      return bit_cast<double>(static_cast<u64>(e + 1023) << 52);
    } else {
      return bit_cast<float>(static_cast<u32>(max(e, -126) + 127) << 23);
    }
  };
  const int half = exponent >> 1;
  return x * power(half) * power(exponent - half);
}

/// What takes a scaled line's elements into fp16's range.
template <class T, int Planes>
INLAY_FN constexpr double magnitude_scale() {
  double scale = 1;
  while (sizeof(T) == 8 && product_of_moduli(Planes) * scale * scale > 0x1p31) scale /= 2;
  return scale;
}

struct Norms {
  double largest = 0;
  double sum = 0;  ///< NaN if the line holds a subnormal number.
  double squares = 0;

  INLAY_DEVICE void add(const Norms& other) {
    largest = max(largest, other.largest);
    sum += other.sum;
    squares += other.squares;
  }
};

struct LineScale {
  int exponent = 0;
  float allowance = 0;  ///< 0 for a line of zeros, which makes no error.
  bool is_unfit = false;
  bool is_uneven = false;
};

template <class T, int Planes>
INLAY_DEVICE LineScale scale_of(const Norms& norms, int k, int bits) {
  constexpr bool by_residues = sizeof(T) == 8;
  if (norms.sum == 0) return {};
  // In this range, squares neither overflow nor vanish.
  if (!is_finite(norms.sum) || norms.largest > 0x1p480 || norms.largest < 0x1p-480) return {0, 0, true};
  const double root_k = square_root(static_cast<double>(k));
  const double length = square_root(norms.squares);
  int exponent = 14 - exponent_of(norms.largest);
  if constexpr (by_residues) {
    // Two lines of this length, once rounded, have a product that the residues determine.
    constexpr double half_range = product_of_moduli(Planes) / 2;
    exponent = exponent_of((0.999 * square_root(half_range) - root_k / 2) / length);
  }
  constexpr double quantum = by_residues ? 0.5 : 0x1p-25;
  const double tolerance = times_power_of_two(by_residues ? root_k : Planes == 1 ? 1.0 : 4.0, -bits - 1);
  const double sum = times_power_of_two(norms.sum, exponent) + k * quantum / 2;
  constexpr double unit = magnitude_scale<T, Planes>();

  // If two lines' magnitudes are each within 40.5° of (1, …, 1), they are within 81° of each other. Then
  // Σ|a||b| ≥ 0.155·‖a‖₂·‖b‖₂, and each line can answer for half of the error by itself.
  const bool is_even = norms.sum >= 0.76 * root_k * length &&
                       quantum * root_k <= 0.07 * tolerance * times_power_of_two(length, exponent);
  return {exponent, static_cast<float>(1.01 * unit * unit * quantum * sum / tolerance), false, !is_even};
}

/// A block takes a group of lines, whole. Its sums have one order, whichever way the input lies.
template <class T, int Planes>
__global__ void __launch_bounds__(scan_threads)
    scan_kernel(const __grid_constant__ SplitArguments arguments) {
  constexpr int sharers = scan_threads / line_group;
  constexpr int ahead = 64 / sizeof(T);
  __shared__ double parts[3][sharers][line_group + 1];
  const bool is_a = static_cast<int>(blockIdx.x) < arguments.a.groups;
  const EmulatedInput& input = is_a ? arguments.a : arguments.b;
  const int first = (static_cast<int>(blockIdx.x) - (is_a ? 0 : arguments.a.groups)) * line_group;
  const auto rank = static_cast<int>(threadIdx.x);
  const int line = input.depth_stride == 1 ? rank / sharers : rank % line_group;
  const int share = input.depth_stride == 1 ? rank % sharers : rank / line_group;
  ptx::wait_for_earlier_kernels();

  Norms norms;
  T largest = 0;
  bool has_subnormal = false;
  INLAY_NO_UNROLL
  for (int k = share; k < arguments.k && first + line < input.lines; k += ahead * sharers) {
    const T* from =
        static_cast<const T*>(input.data) + (first + line) * input.line_stride + k * input.depth_stride;
    T values[ahead];
    INLAY_UNROLL
    for (int e = 0; e < ahead; ++e)
      values[e] = k + e * sharers < arguments.k ? from[i64{e} * sharers * input.depth_stride] : 0;
    INLAY_UNROLL
    for (const T value : values) {
      const T size = magnitude(value);
      largest = max(largest, size);
      has_subnormal |= size < Limits<T>::least_normal && size != 0;
      norms.sum += size;
      norms.squares = multiply_add<double, double>(size, size, norms.squares);
    }
  }
  parts[0][share][line] = largest;
  parts[1][share][line] = has_subnormal ? Limits<double>::nan() : norms.sum;
  parts[2][share][line] = norms.squares;
  __syncthreads();
  if (rank >= line_group) return;

  Norms whole;
  INLAY_UNROLL_BY(4)
  for (int i = 0; i < sharers; ++i) whole.add({parts[0][i][rank], parts[1][i][rank], parts[2][i][rank]});
  const LineScale scale = scale_of<T, Planes>(whole, arguments.k, arguments.bits);
  input.exponents[first + rank] = scale.exponent;
  input.allowances[first + rank] = scale.allowance;
  Verdict::Input& verdict = is_a ? arguments.verdict->a : arguments.verdict->b;
  if (scale.is_unfit) verdict.is_unfit = 1;
  if (scale.is_uneven) verdict.is_uneven = 1;
}

}  // namespace inlay::detail
