#include "cpu/store.hpp"

#include <cstring>

#include "cpu/visit.hpp"

namespace inlay::detail::cpu {
namespace {

/// By memcpy, since std::complex is aligned only as its parts are, and sums are kept as words.
template <class T>
T element_at(const void* first, i64 index) {
  T x;
  std::memcpy(static_cast<void*>(&x), static_cast<const std::byte*>(first) + index * i64{sizeof x}, sizeof x);
  return x;
}

template <class Sum, class C>
void store(const GemmProblem& problem, const Finished& finished) {
  using Scale = ScaleType<Sum, C>;
  const Finished block = finished;
  const Operand c = problem.c;
  const auto alpha = problem.alpha.as<Scale>();
  const auto beta = problem.beta.as<Scale>();
  const bool reads_c = !is_zero(beta);
  for (i64 j = 0; j < block.cols; ++j) {
    for (i64 i = 0; i < block.rows; ++i) {
      const i64 index = i * c.row_stride + j * c.col_stride;
      Scale x{};
      if (reads_c) {
        const auto before = convert<Scale>(element_at<C>(block.c, index));
        x = scale(beta, c.conjugated ? conjugate(before) : before);
      }
      if (block.sums != nullptr) {
        const auto sum = convert<Scale>(element_at<Sum>(block.sums, i + j * block.sums_stride));
        x = reads_c ? scale_add(alpha, sum, x) : scale(alpha, sum);
      }
      const auto after = convert<C>(c.conjugated ? conjugate(x) : x);
      std::memcpy(block.c + index * i64{sizeof after}, &after, sizeof after);
    }
  }
}

/// Whether some inputs are summed in `sum` on their way to `output`.
constexpr bool leads_to(Type sum, Type output) {
  if (sum.complex && !output.complex) return false;
  if (sum.is_integer()) return sum.bytes() >= 4 && (!output.is_integer() || sum.bytes() >= output.bytes());
  return !output.is_integer() && sum_type(sum, sum, output) == sum;
}

template <class Sum>
Store store_from(Type output) {
  return visit(output, []<class C>(Identity<C>) -> Store {
    if constexpr (leads_to(type_of<Sum>(), type_of<C>())) {
      return store<Sum, C>;
    } else {
      throw Error("the output's type cannot hold the product of these inputs");
    }
  });
}

}  // namespace

Store store_for(Type sum, Type output) {
  if (sum.real == Real::fp32)
    return sum.complex ? store_from<Complex<float>>(output) : store_from<float>(output);
  if (sum.real == Real::fp64) {
    return sum.complex ? store_from<Complex<double>>(output) : store_from<double>(output);
  }
  // The sign of a sum matters only on its way to a floating-point type.
  const bool is_unsigned = sum.is_unsigned() || output.is_integer();
  if (sum.bytes() == 4) return is_unsigned ? store_from<u32>(output) : store_from<i32>(output);
  return is_unsigned ? store_from<u64>(output) : store_from<i64>(output);
}

}  // namespace inlay::detail::cpu
