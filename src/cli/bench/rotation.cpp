#include "cli/bench/rotation.hpp"

#include <cstring>
#include <vector>

#include "cli/bench/gpu.hpp"
#include "host/operands.hpp"
#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

using Bytes = std::vector<std::byte>;

/// As cuBLASLt's heuristics assume.
i64 aligned(i64 bytes) { return detail::round_up<i64>(bytes, 256); }

/// The chosen rows of `x`, one after another. It starts `offset` bytes into the repetitions of `period`.
Bytes gather_rows(const Operand& period, i64 offset, const Operand& x, const std::vector<i64>& rows) {
  const int bytes = x.type.bytes();
  const auto* source = static_cast<const std::byte*>(period.data);
  Bytes gathered(rows.size() * x.cols * bytes);
  std::byte* next = gathered.data();
  for (const i64 row : rows) {
    for (i64 col = 0; col < x.cols; ++col, next += bytes) {
      const i64 index = (offset / bytes + row * x.row_stride + col * x.col_stride) % period.rows;
      std::memcpy(next, source + index * bytes, bytes);
    }
  }
  return gathered;
}

}  // namespace

Rotation::Rotation(const Product& product, i64 cache_bytes)
    : product(product),
      a_offset(aligned(product.m * product.element.type.bytes())),
      b_offset(a_offset + aligned(product.m * product.k * product.element.type.bytes())),
      pitch(b_offset - a_offset + aligned(product.k * product.n * product.element.type.bytes())) {
  // Tensor cores outrun memory below about this many multiplications for each element moved.
  constexpr double balance = 256;
  const auto inverse = [](i64 size) { return 1 / static_cast<double>(size); };
  if (balance * (inverse(product.m) + inverse(product.n) + inverse(product.k)) > 1) {
    copies = detail::ceil_div(3 * cache_bytes, pitch);
  }
}

GemmProblem Rotation::problem(void* buffer, i64 copy, void* c) const {
  std::byte* const start = static_cast<std::byte*>(buffer) + copy * pitch;
  return product.on(start + a_offset, start + b_offset, c, buffer);
}

Accuracy Rotation::accuracy(const Operand& period, i64 copy,
                            const std::function<const void*(i64)>& column) const {
  const std::vector<i64> rows = sample_of(product.m, lines_to_judge(product.k));
  const std::vector<i64> cols = sample_of(product.n, lines_to_judge(product.k));
  const GemmProblem whole = product.on(nullptr, nullptr, nullptr);
  Bytes a = gather_rows(period, a_offset + copy * pitch, whole.a, rows);
  Bytes b = gather_rows(period, b_offset + copy * pitch, detail::transposed(whole.b), cols);
  Bytes bias = gather_rows(period, 0, {period.type, nullptr, product.m, 1}, rows);

  const int c_bytes = whole.c.type.bytes();
  Bytes c;
  for (const i64 col : cols) {
    const auto* first = static_cast<const std::byte*>(column(col));
    for (const i64 row : rows) c.insert(c.end(), first + row * c_bytes, first + (row + 1) * c_bytes);
  }

  const auto judge = [&](i64 row, i64 col, i64 m, i64 n) {
    const Product part{product.element, tn, m, n, product.k, 1, product.is_layer};
    const i64 bytes = period.type.bytes();
    return accuracy_of(part.on(&a[row * product.k * bytes], &b[col * product.k * bytes],
                               &c[(row + col * std::ssize(rows)) * c_bytes], &bias[row * bytes]),
                       product.element.precision);
  };
  Accuracy accuracy = judge(0, 0, std::ssize(rows), std::ssize(cols));

  // The fault names a place in the sample: find one in the whole.
  for (i64 col = 0; !accuracy.fault.empty() && col < std::ssize(cols); ++col) {
    for (i64 row = 0; row < std::ssize(rows); ++row) {
      const std::string fault = judge(row, col, 1, 1).fault;
      if (fault.empty()) continue;
      accuracy.fault = detail::text("in the block at ({}, {}), {}", rows[row], cols[col], fault);
      return accuracy;
    }
  }
  return accuracy;
}

}  // namespace inlay::cli::bench
