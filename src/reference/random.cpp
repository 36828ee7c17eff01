#include "reference/random.hpp"

#include <cstdlib>

namespace inlay::reference {
namespace {

/// The SplitMix64 finaliser.
u64 mix(u64 x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

}  // namespace

u64 random_word(u64 seed, u64 index) { return mix(mix(seed) + (index + 1) * 0x9e3779b97f4a7c15ULL); }

void fill_random(const Operand& operand, u64 seed, Range range) {
  if (operand.rows == 0 || operand.cols == 0) return;
  const Codec& codec = codec_of(operand.type.real);
  const bool integer = operand.type.is_integer();
  const i64 parts = operand.type.complex ? 2 : 1;
  const i64 part_bytes = operand.type.bytes() / parts;
  const double unit = (range.high - range.low) * 0x1p-53;

  // Walks along the shorter stride.
  const bool by_rows = std::abs(operand.col_stride) < std::abs(operand.row_stride);
  const i64 lines = by_rows ? operand.rows : operand.cols;
  const i64 length = by_rows ? operand.cols : operand.rows;
  const i64 step = (by_rows ? operand.col_stride : operand.row_stride) * operand.type.bytes();
  for (i64 item = 0; item < operand.batch; ++item) {
    for (i64 line = 0; line < lines; ++line) {
      const Position start{by_rows ? line : 0, by_rows ? 0 : line, item};
      unsigned char* first = address_of(operand, start);
      const i64 first_index = (item * operand.cols + start.col) * operand.rows + start.row;
      for (i64 i = 0; i < length; ++i) {
        const i64 index = first_index + i * (by_rows ? operand.rows : 1);
        for (i64 part = 0; part < parts; ++part) {
          const u64 word = random_word(seed, static_cast<u64>(index * parts + part));
          unsigned char* target = first + i * step + part * part_bytes;
          if (integer) {
            codec.store_integer(target, word);
          } else {
            codec.store(target, range.low + unit * static_cast<double>(word >> 11));
          }
        }
      }
    }
  }
}

void fill(const Operand& operand, std::complex<double> value) {
  for (i64 item = 0; item < operand.batch; ++item) {
    for (i64 col = 0; col < operand.cols; ++col) {
      for (i64 row = 0; row < operand.rows; ++row) set(operand, {row, col, item}, value);
    }
  }
}

}  // namespace inlay::reference
