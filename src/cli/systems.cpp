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

using detail::Operand;
using npy::Dtype;

/// Integers and bools count as float64, as in NumPy. It refuses float16, which counts as float32 here.
Dtype solved_dtype(Dtype a, Dtype b) {
  const auto inexact = [](Dtype dtype) {
    return dtype.type().is_integer() ? Dtype{Dtype::Kind::floating, 8}
                                     : npy::promote(dtype, {Dtype::Kind::floating, 4});
  };
  return npy::promote(inexact(a), inexact(b));
}

Operand layout_of(Stack x, Dtype dtype) {
  const std::size_t row = x.header.shape.size() - x.item_rank;
  const npy::Shape strides = x.header.strides();
  return {dtype.type(), nullptr,       x.header.shape[row], x.item_rank == 1 ? 1 : x.header.shape.back(),
          strides[row], strides.back()};
}

i64 items_in(Stack x) {
  i64 count = 1;
  for (std::size_t axis = 0; axis + x.item_rank < x.header.shape.size(); ++axis)
    count *= x.header.shape[axis];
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

Systems::Systems(const npy::Header& a, const npy::Header& b) {
  const std::size_t rank = a.shape.size();
  const bool has_vectors = b.shape.size() == 1 || (rank > 2 && b.shape.size() == rank - 1);
  const char* reading = rank > 2 && b.shape.size() == rank - 1
                            ? " (B has one axis less than A, so it holds one vector an item)"
                            : "";
  const auto refusal = [&](const std::string& cause) {
    return Error(detail::text("cannot solve with A {} and B {}: {}", npy::format_shape(a.shape),
                              npy::format_shape(b.shape), cause));
  };
  if (rank < 2) throw refusal("A must be a matrix or a batch of matrices");
  if (b.shape.empty()) throw refusal("B is a scalar, not a vector or a matrix");
  if (a.shape[rank - 2] != a.shape.back()) throw refusal("A must be square in its last two dimensions");

  result_.dtype = solved_dtype(a.dtype, b.dtype);
  const Stack left{a, 2};
  const Stack right{b, has_vectors ? 1U : 2U};
  a_ = {layout_of(left, result_.dtype), items_in(left)};
  b_ = {layout_of(right, result_.dtype), items_in(right)};
  if (b_.layout.rows != order()) {
    throw refusal(
        detail::text("A has {} rows, but a right-hand side has {}{}", order(), b_.layout.rows, reading));
  }
  axes_ = broadcast(left, right, [&](const std::string& cause) { return refusal(cause + reading); });
  for (const BatchAxis& axis : axes_) result_.shape.push_back(axis.count);
  result_.shape.push_back(order());
  if (!has_vectors) result_.shape.push_back(right_hand_sides());
  const std::optional<i64> bytes = npy::array_bytes(result_.shape, result_.dtype);
  if (!bytes) throw refusal("the result would be more than 2^63 bytes");

  count_ = *bytes == 0 ? 0 : items_in({result_, right.item_rank});
  a_.is_copied = a.fortran_order || (a_.count != count_ && !shares_matrix());
  b_.is_copied = b.fortran_order || b_.count != count_;
}

npy::Shape Systems::index_of(i64 item) const {
  npy::Shape index(axes_.size());
  for (std::size_t axis = axes_.size(); axis-- > 0; item /= axes_[axis].count)
    index[axis] = item % axes_[axis].count;
  return index;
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
    const char* const from = array.data.data() + offsets_of(axes_, item).*offset * bytes;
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
