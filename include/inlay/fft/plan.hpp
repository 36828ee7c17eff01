// How threads share a Fourier transform, and where its values lie between passes.
#pragma once

#include "../core/integer.hpp"

namespace inlay::detail {

inline constexpr int longest_fft = 4096;
inline constexpr int highest_radix = 32;

INLAY_FN constexpr int log2_floor(int n) {
  int bits = 0;
  while (n >> (bits + 1) > 0) ++bits;
  return bits;
}

/// The elements that a thread holds, which is the radix of every pass but perhaps the last. `threads` is 0 if
/// only the launch knows.
INLAY_FN constexpr int fft_radix(int length, int real_bytes, int threads) {
  if (length <= 4) return length;
  // A block of 1,024 threads has 64 registers for each.
  const bool is_tight = threads == 0 || threads > 512;
  const int most_bits = !is_tight ? 4 : real_bytes == 4 ? 3 : 2;
  const int bits = log2_floor(length);
  // With a whole column of 16 each, threads would meet in the same banks.
  const int radix = length == 16 ? 4 : 1 << ceil_div(bits, ceil_div(bits, most_bits));
  const int needed = is_tight ? radix : length >> log2_floor(threads);
  return needed > radix && needed <= highest_radix ? needed : radix;
}

/// A thread's part: every `threads`-th element of a column, from `first`.
struct FftSeat {
  u32 first;
  u32 col;
};

struct FftPlan {
  int length;
  int radix;
  int threads;  ///< For each column.
  int banks;    ///< The elements that shared memory serves at once.
  int run;      ///< So many neighbouring threads share a column...
  int spread;   ///< ...and the next ones take the next column, up to this many.
  int period;   ///< Columns start a multiple of this many elements apart, as far as banks can tell.

  /// The same plan, spread over no more columns than a scope of `size` threads can take at once.
  INLAY_FN constexpr FftPlan within(int size) const {
    FftPlan narrowed = *this;
    while (narrowed.spread > 1 && narrowed.spread * threads > size) narrowed.spread /= 2;
    return narrowed;
  }

  INLAY_FN constexpr FftSeat seat(u32 rank) const {
    const u32 runs = rank / run;
    const u32 rest = runs / spread;
    const u32 runs_each = threads / run;
    return {rank % run + rest % runs_each * run, (runs & (spread - 1U)) + rest / runs_each * spread};
  }

  /// The position of a thread's first output, in the pass that follows radices whose product is `done`. Its
  /// others follow `done` apart.
  INLAY_FN constexpr u32 first_output(u32 first, u32 done) const {
    return first % done + first / done * (done * radix);
  }

  /// Which row holds `position` after that pass, so that neither it nor the next has a bank conflict.
  /// It changes only bits below `banks`, and row(a ^ b) is row(a) ^ row(b).
  INLAY_FN constexpr u32 row(u32 position, u32 done) const {
    return position ^ (position / (done * radix) * done % banks);
  }

  /// What a column XORs into those rows, to keep out of its neighbours' banks.
  INLAY_FN constexpr u32 twist(u32 col) const { return col * run % period; }
};

/// `col_step` is the largest power of two in the distance between columns, or 0 if that is not known.
INLAY_FN constexpr FftPlan plan_fft(int length, int element_bytes, int threads, int most_cols, int col_step) {
  const int radix = fft_radix(length, element_bytes == 16 ? 8 : 4, threads);
  const int each = length / radix;
  const int banks = 128 / element_bytes;
  const int run = col_step == 0 || col_step >= banks ? each : min(each, col_step);
  int spread = run == each || (each >= banks && col_step > 1) ? 1 : banks / run;
  while (spread > 1 && spread / 2 >= most_cols) spread /= 2;
  return {length,
          radix,
          each,
          banks,
          spread == 1 ? each : run,
          spread,
          max(1, min(col_step, min(banks, length)))};
}

}  // namespace inlay::detail
