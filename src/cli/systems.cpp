#include "cli/systems.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "host/operands.hpp"
#include "inlay/core/field.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

using arrays::Offsets;
using detail::Operand;
using npy::Dtype;

/// Beyond NumPy's rule, B may be a batch of vectors.
bool is_batch_of_vectors(const npy::Header& a, const npy::Header& b) {
  return a.shape.size() > 2 && b.shape.size() == a.shape.size() - 1;
}

bool has_vectors(const npy::Header& a, const npy::Header& b) {
  return b.shape.size() == 1 || is_batch_of_vectors(a, b);
}

i64 items_in(const npy::Header& x, std::size_t item_rank) {
  i64 count = 1;
  for (std::size_t axis = 0; axis + item_rank < x.shape.size(); ++axis) count *= x.shape[axis];
  return count;
}

template <class T>
std::optional<Entry> find_asymmetry_in(const T* a, i64 n, double tolerance) {
  const auto at = [&](i64 row, i64 col) { return convert<Complex<double>>(a[row * n + col]); };
  for (i64 row = 0; row < n; ++row) {
    const double allowed = tolerance * std::sqrt(std::abs(at(row, row).real));
    for (i64 col = 0; col <= row; ++col) {
      const double difference = detail::magnitude(at(row, col) - conj(at(col, row)));
      // The factorization itself finds what is not finite in the parts that it reads.
      const bool is_finite = row == col ? std::isfinite(at(row, col).real) : detail::is_finite(at(row, col));
      if (difference == 0 || !is_finite) continue;
      const double bound = allowed * std::sqrt(std::abs(at(col, col).real));
      if (!std::isnan(bound) && !(difference <= bound)) return Entry{row, col};
    }
  }
  return std::nullopt;
}

}  // namespace

Systems::Systems(const npy::Header& a, const npy::Header& b)
    : arrays::Systems(
          a, b, has_vectors(a, b),
          is_batch_of_vectors(a, b) ? " (B has one axis less than A, so it holds one vector an item)" : ""),
      a_{matrix(), items_in(a, 2)},
      b_{side(), items_in(b, has_vectors(a, b) ? 1 : 2)} {
  a_.is_copied = a.fortran_order || (a_.count != count() && !shares_matrix());
  b_.is_copied = b.fortran_order || b_.count != count();
}

Operand Systems::matrices(const npy::Array& a, i64 first, i64 count, npy::Buffer& copy) const {
  return items_of(a_, a, &Offsets::a, first, count, copy);
}

Operand Systems::sides(const npy::Array& b, i64 first, i64 count, npy::Buffer& copy) const {
  return items_of(b_, b, &Offsets::b, first, count, copy);
}

double Systems::copied_bytes(i64 count) const {
  const auto bytes = [](const Input& x, i64 items) {
    const double elements = static_cast<double>(x.layout.rows * x.layout.cols) * static_cast<double>(items);
    return x.is_copied ? elements * x.layout.type.bytes() : 0;
  };
  return bytes(a_, shares_matrix() ? 1 : count) + bytes(b_, count);
}

Operand Systems::items_of(const Input& input, const npy::Array& array, i64 Offsets::*offset, i64 first,
                          i64 count, npy::Buffer& copy) const {
  const Operand& x = input.layout;
  const i64 bytes = x.type.bytes();
  Operand tight{x.type, array.data.data(), x.rows, x.cols, x.cols, 1, count, x.rows * x.cols};
  if (!input.is_copied) {
    tight.data = detail::start_of(tight, first);
    return tight;
  }
  copy.resize(count * tight.batch_stride * bytes, "a part of the systems");
  tight.data = copy.data();
  char* to = copy.data();
  for (i64 item = first; item < first + count; ++item) {
    const char* const from = array.data.data() + offsets_of(axes(), item).*offset * bytes;
    for (i64 row = 0; row < x.rows; ++row) {
      for (i64 col = 0; col < x.cols; ++col, to += bytes) {
        std::memcpy(to, from + (row * x.row_stride + col * x.col_stride) * bytes, bytes);
      }
    }
  }
  return tight;
}

std::optional<Entry> find_asymmetry(const Operand& a, i64 item, Dtype stored) {
  const detail::Real real = stored.type().real;
  const double tolerance = real == detail::Real::fp16   ? 0x1p-7
                           : real == detail::Real::fp32 ? 0x1p-11
                                                        : 0x1p-20;
  const auto find = [&]<class R>(const R* parts) {
    return a.type.complex ? find_asymmetry_in(reinterpret_cast<const Complex<R>*>(parts), a.rows, tolerance)
                          : find_asymmetry_in(parts, a.rows, tolerance);
  };
  const void* start = detail::start_of(a, item);
  return a.type.real == detail::Real::fp32 ? find(static_cast<const float*>(start))
                                           : find(static_cast<const double*>(start));
}

void void_item(const Operand& x, i64 item) {
  const auto fill = [&]<class R>(R* parts) {
    std::fill_n(parts, x.rows * x.cols * (x.type.complex ? 2 : 1), std::numeric_limits<R>::quiet_NaN());
  };
  void* start = detail::start_of(x, item);
  x.type.real == detail::Real::fp32 ? fill(static_cast<float*>(start)) : fill(static_cast<double*>(start));
}

}  // namespace inlay::cli
