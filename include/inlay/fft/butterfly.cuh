// The arithmetic of a Fourier transform, all in one thread's registers. It reads no table in memory.
#pragma once

#include "../core/field.hpp"
#include "plan.hpp"

namespace inlay::detail {

/// The size of the coefficient of yᵖ in the series of sin(πy/2) or cos(πy/2).
INLAY_FN constexpr double quarter_turn_term(int power) {
  double term = 1;
  for (int i = 1; i <= power; ++i) term = term * 1.5707963267948966 / i;
  return term;
}

/// The terms of that series from `Power` on, divided by their first power of y. It is for |y| ≤ 1/2.
template <int Power, class R>
INLAY_DEVICE R quarter_turn_series([[maybe_unused]] R minus_square) {
  constexpr auto term = static_cast<R>(quarter_turn_term(Power));
  if constexpr (Power + 2 > (sizeof(R) == 4 ? 10 : 17)) {
    return term;
  } else {
    return multiply_add(minus_square, quarter_turn_series<Power + 2>(minus_square), term);
  }
}

/// exp(−2πi·index/N), for an index below `Bound`, which is at most N/2. The angle is reduced in integers, so
/// exactly.
template <class R, int N, int Bound>
INLAY_DEVICE Complex<R> root_of_unity(int index) {
  constexpr u32 quarter = N / 4;
  const u32 quarters = Bound <= N / 8 ? 0 : (static_cast<u32>(index) + quarter / 2) / quarter;
  const R y = multiply(static_cast<R>(index - static_cast<int>(quarters * quarter)), R{1} / quarter);
  const R minus_square = multiply(-y, y);
  const R cosine = quarter_turn_series<0>(minus_square);
  const R sine = multiply(y, quarter_turn_series<1>(minus_square));
  const R sign = Bound > N / 4 && quarters == 2 ? -1 : 1;
  return quarters == 1 ? Complex<R>{-sine, -cosine} : Complex<R>{sign * cosine, -sign * sine};
}

/// The cosine and tangent of k/32 of a turn.
struct Slope {
  double cosine;
  double tangent;
};
INLAY_FN constexpr Slope slope_of(int k) {
  constexpr Slope slopes[] = {{1.0, 0.0},
                              {0.9807852804032304, 0.198912367379658},
                              {0.9238795325112867, 0.41421356237309503},
                              {0.8314696123025452, 0.6681786379192989},
                              {0.7071067811865476, 1.0},
                              {0.5555702330196022, 1.496605762665489},
                              {0.3826834323650898, 2.414213562373095},
                              {0.19509032201612828, 5.027339492125848}};
  return slopes[k];
}

/// Makes outputs K and on of a transform from those of its even and its odd inputs.
template <int K, int Radix, class R>
INLAY_DEVICE void join_halves(const Complex<R>* even, const Complex<R>* odd, Complex<R> (&x)[Radix]) {
  constexpr int angle = K * highest_radix / Radix;
  constexpr int quarter = highest_radix / 4;
  const Complex<R> b = angle < quarter ? odd[K] : Complex<R>{odd[K].imag, -odd[K].real};
  if constexpr (angle % quarter == 0) {
    x[K] = even[K] + b;
    x[K + Radix / 2] = even[K] - b;
  } else {
    // With the cosine taken out of the rotation, it joins the sum: six instructions instead of eight.
    constexpr auto cosine = static_cast<R>(slope_of(angle % quarter).cosine);
    constexpr auto tangent = static_cast<R>(slope_of(angle % quarter).tangent);
    const Complex<R> turned{multiply_add(tangent, b.imag, b.real), multiply_add(-tangent, b.real, b.imag)};
    x[K] = multiply_add(turned, cosine, even[K]);
    x[K + Radix / 2] = multiply_add(turned, -cosine, even[K]);
  }
  if constexpr (K + 1 < Radix / 2) join_halves<K + 1>(even, odd, x);
}

/// The forward transform of x, in natural order.
template <int Radix, class R>
INLAY_DEVICE void butterfly([[maybe_unused]] Complex<R> (&x)[Radix]) {
  if constexpr (Radix > 1) {
    Complex<R> even[Radix / 2];
    Complex<R> odd[Radix / 2];
    INLAY_UNROLL
    for (int i = 0; i < Radix / 2; ++i) {
      even[i] = x[2 * i];
      odd[i] = x[2 * i + 1];
    }
    butterfly(even);
    butterfly(odd);
    join_halves<0>(even, odd, x);
  }
}

/// Multiplies each x[k] by exp(−2πi·k·index/N), for an index below N/Radix. The factors where k is a power of
/// two are evaluated, so each of the others is a product of few.
template <int N, int Bit = 1, int Radix, class R>
INLAY_DEVICE void twiddle(Complex<R> (&x)[Radix], int index, Complex<R> (&factors)[Radix]) {
  factors[Bit] = root_of_unity<R, N, N / Radix * Bit>(index * Bit);
  INLAY_UNROLL
  for (int k = 0; k < Bit; ++k) {
    if (k > 0) factors[Bit + k] = multiply(factors[Bit], factors[k]);
    x[Bit + k] = multiply(factors[Bit + k], x[Bit + k]);
  }
  if constexpr (2 * Bit < Radix) twiddle<N, 2 * Bit>(x, index, factors);
}

/// One step of decimation in frequency, which leaves `Radix` transforms of length N/Radix. x holds every
/// N/Radix-th input from `index`, and gets that input of each.
template <int N, int Radix, class R>
INLAY_DEVICE void decimate(Complex<R> (&x)[Radix], [[maybe_unused]] int index) {
  butterfly(x);
  if constexpr (N > Radix) {
    Complex<R> factors[Radix];
    twiddle<N>(x, index, factors);
  }
}

/// The inverse transform is the forward one between two swaps of the real and imaginary parts.
template <bool Inverse, class R>
INLAY_DEVICE Complex<R> swapped_if(Complex<R> z) {
  return Inverse ? Complex<R>{z.imag, z.real} : z;
}

/// The type that a transform is computed in.
template <class Work>
using FftValue = Complex<Choose<sizeof(typename Work::Element) == 16, double, float>>;

}  // namespace inlay::detail
