#include "arrays/systems.hpp"

#include "text/text.hpp"

namespace inlay::arrays {

npy::Dtype solved_dtype(npy::Dtype a, npy::Dtype b) {
  using npy::Dtype;
  const auto inexact = [](Dtype dtype) {
    return dtype.type().is_integer() ? Dtype{Dtype::Kind::floating, 8}
                                     : npy::promote(dtype, {Dtype::Kind::floating, 4});
  };
  return npy::promote(inexact(a), inexact(b));
}

Systems::Systems(const Strided& a, const Strided& b, bool has_vectors, const char* remark) {
  const auto refusal = [&](const std::string& cause) {
    return Error(detail::text("cannot solve with A {} and B {}: {}", npy::format_shape(a.shape),
                              npy::format_shape(b.shape), cause));
  };
  if (a.shape.size() < 2) throw refusal("A must be a matrix or a batch of matrices");
  if (b.shape.empty()) throw refusal("B is a scalar, not a vector or a matrix");
  const Stack right{b, has_vectors ? 1U : 2U};
  a_ = item_of(a, 2);
  b_ = item_of(b, right.item_rank);
  if (a_.rows != a_.cols) throw refusal("A must be square in its last two dimensions");
  if (b_.rows != order())
    throw refusal(detail::text("A has {} rows, but a right-hand side has {}{}", order(), b_.rows, remark));

  result_.dtype = solved_dtype(a.dtype, b.dtype);
  a_.type = b_.type = result_.dtype.type();
  axes_ = broadcast({a, 2}, right, [&](const std::string& cause) { return refusal(cause + remark); });
  result_.shape.reserve(axes_.size() + 2);
  for (const BatchAxis& axis : axes_) result_.shape.push_back(axis.count);
  result_.shape.push_back(order());
  if (!has_vectors) result_.shape.push_back(right_hand_sides());
  const std::optional<i64> bytes = npy::array_bytes(result_.shape, result_.dtype);
  if (!bytes) throw refusal("the result would be more than 2^63 bytes");
  count_ = *bytes == 0 ? 0 : count_of(axes_);
}

}  // namespace inlay::arrays
