// The Fourier transform of columns that are too long for their threads' registers. Each butterfly writes
// where it read, so any number of threads can take them in turn; a last pass puts the outputs in order.
#pragma once

#include "../tile/elementwise.cuh"
#include "butterfly.cuh"

namespace inlay::detail {

/// `index`, below N, with its bits in reverse order.
template <int N>
INLAY_DEVICE int reversed_bits(int index) {
  int reversed = 0;
  INLAY_UNROLL
  for (int bit = 1; bit < N; bit *= 2) reversed |= (index & bit) != 0 ? N / 2 / bit : 0;
  return reversed;
}

/// Transforms each run of `Left` rows of `from` into `work`, where its outputs have their bits reversed.
template <int Left, int MostRadix, bool Swaps, class S, class From, class Work, class Cols>
INLAY_DEVICE void decimate_in_memory(const S& scope, const From& from, const Work& work, Cols cols) {
  constexpr int radix = min(Left, MostRadix);
  constexpr int step = Left / radix;
  constexpr u32 butterflies = bound_of<typename Work::Rows> / radix;
  INLAY_NO_UNROLL
  for (auto turn = static_cast<u32>(scope.rank()); turn < butterflies * cols; turn += scope.size()) {
    const auto col = static_cast<int>(turn / butterflies);
    const auto index = static_cast<int>(turn % step);
    const int first = static_cast<int>(turn % butterflies / step) * Left + index;
    FftValue<Work> x[radix];
    INLAY_UNROLL
    for (int k = 0; k < radix; ++k)
      x[k] = swapped_if<Swaps>(convert<FftValue<Work>>(get(from, first + k * step, col)));
    decimate<Left>(x, index);
    INLAY_UNROLL
    for (int k = 0; k < radix; ++k) put(work, first + reversed_bits<radix>(k) * step, col, x[k]);
  }
  scope.sync();
  if constexpr (step > 1) decimate_in_memory<step, MostRadix, false>(scope, work, work, cols);
}

template <bool Inverse, int Radix, class S, class From, class To, class Work, class Cols>
INLAY_DEVICE void fft_in_memory(const S& scope, const From& from, const To& to, const Work& work, Cols cols) {
  constexpr int length = bound_of<typename Work::Rows>;
  const auto plain = Work::remade(work.data(), work.layout(), Unchanged{});
  decimate_in_memory<length, Radix, Inverse>(scope, from, plain, cols);
  for_each_position<To>(scope, Int<length>{}, cols, [&](int row, int col) {
    const int partner = reversed_bits<length>(row);
    if (partner < row) return;
    const auto here = convert<FftValue<Work>>(get(plain, row, col));
    const auto there = convert<FftValue<Work>>(get(plain, partner, col));
    put(to, row, col, swapped_if<Inverse>(there));
    put(to, partner, col, swapped_if<Inverse>(here));
  });
}

}  // namespace inlay::detail
