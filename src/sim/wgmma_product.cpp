#include "sim/wgmma_product.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <inlay/core/types.hpp>
#include <utility>
#include <vector>

#include "sim/swizzle.hpp"
#include "sim/tensor_core.hpp"

namespace inlay::detail::sim {
namespace {

/// A strip is eight rows of A or columns of B, over all of K.
constexpr int strip_chunks = 8 * (depth_bytes / chunk_bytes);

template <class T>
constexpr int depth_of = depth_bytes / static_cast<int>(sizeof(T));

/// A chunk is half of a row's K, or if the input is transposed one k of all eight rows.
const void* chunk_of(const SharedMatrix& matrix, bool transposed, unsigned first_row, unsigned chunk) {
  const std::size_t line = matrix.swizzle_bytes;
  const std::size_t row_bytes = std::size_t{2} * first_row;  // only 16-bit inputs are transposed
  const std::size_t offset =
      transposed
          ? (row_bytes >> std::countr_zero(line)) * matrix.leading_bytes + (row_bytes & (line - 1)) +
                std::size_t{chunk / 8} * matrix.stride_bytes + chunk % 8 * line
          : std::size_t{first_row / 8} * matrix.stride_bytes + chunk / 2 * line + chunk % 2 * chunk_bytes;
  return reinterpret_cast<const void*>(
      swizzled(reinterpret_cast<std::uintptr_t>(matrix.start) + offset, matrix.swizzle_bytes));
}

/// Calls visit(row, k, element) for each of a strip's.
template <class T, class Visit>
void read_strip(const SharedMatrix& matrix, bool transposed, int first_row, Visit visit) {
  constexpr int count = chunk_bytes / sizeof(T);
  for (int chunk = 0; chunk < strip_chunks; ++chunk) {
    T elements[count];
    std::memcpy(elements, chunk_of(matrix, transposed, first_row, chunk), chunk_bytes);
    if (sizeof(T) == 2 && transposed) {
      for (int i = 0; i < count; ++i) visit(i, chunk, elements[i]);
    } else {
      for (int i = 0; i < count; ++i) visit(chunk / 2, chunk % 2 * count + i, elements[i]);
    }
  }
}

template <class T>
using BitsOf = Choose<sizeof(T) == 1, u8, u16>;

/// The function's value for every code of a type of 8 or 16 bits.
template <class T, class Function>
auto tabulate_codes(Function function) {
  std::vector<decltype(function(T()))> table(std::size_t{1} << 8 * sizeof(T));
  for (std::size_t code = 0; code < table.size(); ++code) {
    table[code] = function(bit_cast<T>(static_cast<BitsOf<T>>(code)));
  }
  return table;
}

/// Inputs whose products are summed in double.
template <class T>
struct WideStrip {
  double values[depth_of<T>][8];

  void read(const SharedMatrix& matrix, bool transposed, int first_row) {
    if constexpr (is_same<T, Half>) {
      static const auto table = tabulate_codes<T>(input_value<T>);
      read_strip<u16>(matrix, transposed, first_row,
                      [&](int row, int k, u16 x) { values[k][row] = table[x]; });
    } else {
      read_strip<T>(matrix, transposed, first_row,
                    [&](int row, int k, T x) { values[k][row] = input_value(x); });
    }
  }
};

template <class A, class B>
void update_row(u32 (&sums)[8], const WideStrip<A>& a, int row, const WideStrip<B>& b) {
  double products[8] = {};
  for (int k = 0; k < depth_of<A>; ++k) {
#pragma GCC unroll 8
    for (int column = 0; column < 8; ++column) products[column] += a.values[k][row] * b.values[k][column];
  }
  for (int column = 0; column < 8; ++column) {
    auto sum = bit_cast<Choose<is_integer<A>, i32, float>>(sums[column]);
    accumulate(sum, products[column]);
    sums[column] = bit_cast<u32>(sum);
  }
}

// Exponents that keep their meaning when another is added.
constexpr i16 exponent_of_zero = -1000;
constexpr i16 exponent_of_special = 4000;

i16 exponent_of(float x, int least) {
  const int exponent = static_cast<int>(bit_cast<u32>(x) >> 23 & 0xff) - 127;
  if (exponent == 128) return exponent_of_special;
  return x == 0 ? exponent_of_zero : static_cast<i16>(std::max(exponent, least));
}

/// fp8 inputs, whose products are cut short.
template <class T>
struct ShortStrip {
  float values[8][depth_bytes];
  i16 exponents[8][depth_bytes];

  void read(const SharedMatrix& matrix, bool transposed, int first_row) {
    static const auto table = tabulate_codes<T>(
        [](T x) { return std::pair<float, i16>(x, exponent_of(x, is_same<T, Float8E4M3> ? -6 : -14)); });
    read_strip<u8>(matrix, transposed, first_row, [&](int row, int k, u8 x) {
      values[row][k] = table[x].first;
      exponents[row][k] = table[x].second;
    });
  }
};

/// The products, not normalised, and the old sum are each cut to 13 bits below the largest exponent among
/// them. Their total is cut to 13 fraction bits too.
template <class A, class B>
float short_sum(float sum, const ShortStrip<A>& a, int row, const ShortStrip<B>& b, int column) {
  constexpr int kept = 13;
  const float* x = a.values[row];
  const float* y = b.values[column];
  i16 top = std::max<i16>(exponent_of(sum, -126), kept - 127);  // so that the scale is finite
  for (int k = 0; k < depth_bytes; ++k) {
    top = std::max(top, static_cast<i16>(a.exponents[row][k] + b.exponents[column][k]));
  }
  if (top >= exponent_of_special + exponent_of_zero) {
    for (int k = 0; k < depth_bytes; ++k) sum += x[k] * y[k];
    return sum;
  }
  const auto scale = bit_cast<float>(static_cast<u32>(127 + kept - top) << 23);
  auto total = static_cast<i32>(sum * scale);
  for (int k = 0; k < depth_bytes; ++k) total += static_cast<i32>(x[k] * y[k] * scale);
  return bit_cast<float>(bit_cast<u32>(static_cast<float>(total) / scale) & ~u32{0} << (23 - kept));
}

template <class A, class B>
void update_row(u32 (&sums)[8], const ShortStrip<A>& a, int row, const ShortStrip<B>& b) {
  for (int column = 0; column < 8; ++column) {
    sums[column] = bit_cast<u32>(short_sum(bit_cast<float>(sums[column]), a, row, b, column));
  }
}

template <class T>
using Strip = Choose<sizeof(T) == 1 && !is_integer<T>, ShortStrip<T>, WideStrip<T>>;

}  // namespace

const void* last_chunk(const SharedMatrix& matrix, bool transposed, int count) {
  const void* last = nullptr;
  for (int chunk = 0; chunk < strip_chunks; ++chunk) {
    last = std::max(last, chunk_of(matrix, transposed, count - 8, chunk), std::less<>());
  }
  return last;
}

template <class A, class B>
void multiply_rows(const Wgmma& operands, int first_row, SumTile* tiles) {
  Strip<A> a[2];
  a[0].read(operands.a, operands.a_transposed, first_row);
  a[1].read(operands.a, operands.a_transposed, first_row + 8);
  for (int column = 0; column < operands.n; column += 8) {
    Strip<B> b;
    b.read(operands.b, operands.b_transposed, column);
    SumTile& tile = tiles[column / 8];
    if (!operands.accumulates) tile = {};
    for (int row = 0; row < warp_rows; ++row) update_row(tile.bits[row], a[row / 8], row % 8, b);
  }
}

#define INLAY_X(A, B) template void multiply_rows<A, B>(const Wgmma&, int, SumTile*);
INLAY_WGMMA_PAIRS(INLAY_X)
#undef INLAY_X

}  // namespace inlay::detail::sim
