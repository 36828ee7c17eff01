// Two elements coincide if Σ stride·index takes a certain value, with each index in its range. That problem
// is hard in general, but where strides nest, as a matrix's do, each index has at most three candidates.
#include "host/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace inlay::detail {
namespace {

struct Axis {
  i64 stride;  ///< 0 if there is only one index.
  i64 last;
};

std::array<Axis, 3> axes_of(const Operand& x) {
  const auto axis = [](i64 stride, i64 count) { return Axis{count > 1 ? stride : 0, count - 1}; };
  return {axis(x.row_stride, x.rows), axis(x.col_stride, x.cols), axis(x.batch_stride, x.batch)};
}

/// As in a column- or row-major batch.
bool is_plainly_nested(const Operand& x) {
  const auto [rows, cols, items] = axes_of(x);
  const auto nests = [&items = items](Axis inner, Axis outer) {
    const i64 reach = inner.last + outer.stride * outer.last;
    return inner.stride == 1 && outer.stride > inner.last && (items.last == 0 || items.stride > reach);
  };
  return nests(rows, cols) || nests(cols, rows);
}

/// Σ step·x = target, for integers x between bounds.
class Equation {
 public:
  explicit Equation(i64 target) : target_(target) {}

  void add(i64 step, i64 low, i64 high) {
    target_ -= step * (step < 0 ? high : low);
    if (step == 0 || low == high) return;
    int place = size_++;
    for (; place > 0 && terms_[place - 1].step > std::abs(step); --place) terms_[place] = terms_[place - 1];
    terms_[place] = {std::abs(step), high - low};
  }

  Overlap solve() {
    merge_terms();
    for (int i = 0; i < size_; ++i) {
      reach_[i + 1] = reach_[i] + terms_[i].step * terms_[i].most;
      divisor_[i + 1] = std::gcd(divisor_[i], terms_[i].step);
    }
    if (!can_sum(size_, target_)) return Overlap::none;
    return trials_left_ < 0 ? Overlap::possible : Overlap::certain;
  }

 private:
  /// step·x for 0 ≤ x ≤ most. The steps rise.
  struct Term {
    i64 step;
    i64 most;
  };

  /// A term whose step a smaller one divides, and reaches, only extends the smaller one's range.
  void merge_terms() {
    int kept = 0;
    for (int i = 0; i < size_; ++i) {
      const Term large = terms_[i];
      auto* const end = terms_.data() + kept;
      auto* const small = std::find_if(terms_.data(), end, [&](const Term& term) {
        return large.step <= term.step * (term.most + 1) && large.step % term.step == 0;
      });
      if (small == end) {
        terms_[kept++] = large;
      } else {
        small->most += large.most * (large.step / small->step);
      }
    }
    size_ = kept;
  }

  /// Whether the first `count` terms can sum to `target`; true when the trials run out.
  bool can_sum(int count, i64 target) {
    if (target < 0 || target > reach_[count]) return false;
    if (count == 0) return true;
    if (target % divisor_[count] != 0) return false;
    const Term& term = terms_[count - 1];
    for (i64 x = std::min(term.most, target / term.step); x >= 0; --x) {
      const i64 rest = target - x * term.step;
      if (rest > reach_[count - 1]) break;
      if (--trials_left_ < 0 || can_sum(count - 1, rest)) return true;
    }
    return false;
  }

  static constexpr int capacity = 7;  // three axes of two operands, and the bytes of an element
  std::array<Term, capacity> terms_{};
  std::array<i64, capacity + 1> reach_{};
  std::array<i64, capacity + 1> divisor_{};
  int size_ = 0;
  i64 target_;
  i64 trials_left_ = i64{1} << 22;
};

}  // namespace

Span span_of(const Operand& x) {
  Span span{0, 1};
  for (const Axis axis : axes_of(x)) (axis.stride < 0 ? span.begin : span.end) += axis.stride * axis.last;
  const int bytes = x.type.bytes();
  return {span.begin * bytes, span.end * bytes};
}

Overlap overlap_between(const Operand& x, const Operand& y) {
  const auto distance =
      static_cast<i64>(reinterpret_cast<std::uintptr_t>(y.data) - reinterpret_cast<std::uintptr_t>(x.data));
  const Span x_span = span_of(x);
  const Span y_span = span_of(y);
  if (distance >= x_span.end - y_span.begin || distance <= x_span.begin - y_span.end) return Overlap::none;

  const int unit = power_of_two_in(distance | x.type.bytes() | y.type.bytes());
  const int x_width = x.type.bytes() / unit;
  const int y_width = y.type.bytes() / unit;
  Equation equation(distance / unit);
  equation.add(1, 1 - y_width, x_width - 1);
  for (const Axis axis : axes_of(x)) equation.add(axis.stride * x_width, 0, axis.last);
  for (const Axis axis : axes_of(y)) equation.add(-axis.stride * y_width, 0, axis.last);
  return equation.solve();
}

Overlap overlap_within(const Operand& x) {
  if (is_plainly_nested(x)) return Overlap::none;
  std::array<Axis, 3> axes = axes_of(x);
  for (Axis& axis : axes) axis.stride = std::abs(axis.stride);
  std::sort(axes.begin(), axes.end(), [](Axis left, Axis right) { return left.stride < right.stride; });

  // Of two indices that meet, one is greater along the widest axis in which they differ.
  i64 reach = 0;
  for (std::size_t widest = 0; widest < axes.size(); ++widest) {
    const Axis axis = axes[widest];
    if (axis.last > 0 && axis.stride <= reach) {
      Equation equation(0);
      equation.add(axis.stride, 1, axis.last);
      for (std::size_t i = 0; i < widest; ++i) equation.add(axes[i].stride, -axes[i].last, axes[i].last);
      if (const Overlap found = equation.solve(); found != Overlap::none) return found;
    }
    reach += axis.stride * axis.last;
  }
  return Overlap::none;
}

}  // namespace inlay::detail
