// What an emulated product computes, where it keeps its parts, and whether it pays.
//
// A line is a row of A or a column of B. Each is scaled by a power of two and split into planes, in which K
// is contiguous and padded with zeros.
#pragma once

#include "../pipeline/plan.hpp"
#include "residues.hpp"

namespace inlay::detail {

struct Method {
  bool by_residues = false;  ///< fp64 as int8 products, or else fp32 as fp16 products.
  int bits = 0;              ///< The fraction bits that the result is held to.
  int planes = 0;            ///< Residues, or halves. Two halves take three products.

  INLAY_FN constexpr int element_bytes() const { return by_residues ? 8 : 4; }
  INLAY_FN constexpr int plane_bytes() const { return by_residues ? 1 : 2; }
};

/// `type` is fp32 or fp64, and `bits` is positive.
INLAY_FN constexpr Method method_for(Real type, int bits) {
  if (type == Real::fp32) return bits <= 10 ? Method{false, 10, 1} : Method{false, 23, 2};
  Method method{true, min(bits, 52), 5};
  // Each input gets 6 bits more than are required: rounding adds up over K, and the guard is not tight.
  const auto room = static_cast<double>(u64{1} << (method.bits + 6));
  while (product_of_moduli(method.planes) < 2 * room * room) ++method.planes;
  return method;
}

inline constexpr int line_group = 32;    ///< Lines are padded to this, and a block takes so many.
inline constexpr int split_depth = 128;  ///< K is padded to this.
inline constexpr int scan_threads = 1024;
inline constexpr int split_threads = 256;
/// The most products of bytes whose sum fits 32 bits.
inline constexpr i64 longest_residue_sum = 65536;

/// Flags that the stages raise for those after them.
struct Verdict {
  struct Input {
    int is_unfit;   ///< It holds Inf, NaN or a subnormal number, or is out of range.
    int is_uneven;  ///< Its lines' norms do not prove the error bound.
  };
  Input a;
  Input b;
  int is_too_wide;  ///< Nor does the product of the magnitudes.

  INLAY_FN constexpr bool is_unfit() const { return (a.is_unfit | b.is_unfit) != 0; }
  INLAY_FN constexpr bool is_uneven() const { return (a.is_uneven | b.is_uneven) != 0; }
  INLAY_FN constexpr bool wants_native() const { return is_unfit() || is_too_wide != 0; }
};

/// Where the parts of one input lie, in bytes from the start of the workspace.
struct InputLayout {
  i64 lines = 0;  ///< Padded.
  i64 exponents = 0;
  i64 allowances = 0;
  i64 magnitudes = 0;
  i64 planes = 0;
};

/// The workspace for products of up to m × n × k. It starts with a Verdict.
struct EmulationLayout {
  Method method;
  i64 depth;  ///< K, padded.
  int splits;
  InputLayout a;
  InputLayout b;
  i64 residues = 0;
  i64 bytes = 256;

  INLAY_FN constexpr EmulationLayout(const Method& how, i64 m, i64 n, i64 k)
      : method(how),
        depth(round_up<i64>(k, split_depth)),
        splits(how.by_residues ? static_cast<int>(ceil_div(depth, longest_residue_sum)) : 1) {
    a = input(m);
    b = input(n);
    if (how.by_residues) residues = take(a.lines * b.lines * how.planes * splits);
  }

 private:
  INLAY_FN constexpr i64 take(i64 size) {
    const i64 start = bytes;
    bytes += round_up<i64>(size, 256);
    return start;
  }
  INLAY_FN constexpr InputLayout input(i64 count) {
    const i64 lines = round_up<i64>(count, line_group);
    return {lines, take(4 * lines), take(4 * lines), take(lines * depth),
            take(lines * depth * method.planes * method.plane_bytes())};
  }
};

/// The tile of the products that emulation makes for itself.
inline constexpr int plane_rows = 128;
inline constexpr int plane_cols = 256;

/// The planes' padding is written and multiplied like the rest.
INLAY_FN constexpr double padded_depth(i64 k) { return static_cast<double>(round_up<i64>(k, split_depth)); }

/// Microseconds on an H100 to scan and split so many lines.
INLAY_FN constexpr double splitting_time(const Method& method, i64 lines, i64 k) {
  const auto depth = static_cast<double>(k);
  const double read = static_cast<double>(lines) * depth * method.element_bytes();
  const double written = static_cast<double>(lines) * padded_depth(k) * method.planes * method.plane_bytes();
  return max(read / 2.8e6, depth * line_group * method.element_bytes() / 3e4) + (read + written) / 2.8e6;
}

/// The same for all that follows, with the launches.
INLAY_FN constexpr double multiplying_time(const Method& method, i64 m, i64 n, i64 k, int multiprocessors) {
  const i64 tiles = ceil_div<i64>(m, plane_rows) * ceil_div<i64>(n, plane_cols);
  const auto rounds = [&](int items) {
    return static_cast<double>(ceil_div<i64>(tiles * items, multiprocessors));
  };
  const double depth = padded_depth(k);
  if (!method.by_residues) return 18 + rounds(1) * (5 + 1.3e-2 * depth * (2 * method.planes - 1));
  return 22 + rounds(method.planes) * (2.5 + 5e-3 * depth) +
         static_cast<double>(m * n) * (method.planes + 8) / 2.6e6;
}

/// Whether an emulation that takes this long is clearly faster than the native product.
INLAY_FN constexpr bool beats_native(double microseconds, i64 m, i64 n, i64 k) {
  return microseconds < 0.9 * (5 + static_cast<double>(m * n) * static_cast<double>(k) / 2.7e7);
}

/// Emulation's sizes must leave its offsets in range.
INLAY_FN constexpr bool is_in_range(i64 m, i64 n, i64 k) {
  return max(max(m, n), k) <= i64{1} << 26 && k > 0;
}

}  // namespace inlay::detail
