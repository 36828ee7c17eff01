#include "cpu/store.hpp"

#include <cstring>
#include <utility>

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

template <class Sum, class C, bool IsLayer>
void store(const GemmProblem& problem, const Finished& finished) {
  using Scale = ScaleType<Sum, C>;
  const Finished block = finished;
  const Operand c = problem.c;
  const Operand bias = problem.bias;
  const auto alpha = problem.alpha.as<Scale>();
  const auto beta = problem.beta.as<Scale>();
  const bool reads_c = !is_zero(beta);
  const bool adds_bias = IsLayer && bias.data != nullptr;
  for (i64 j = 0; j < block.cols; ++j) {
    for (i64 i = 0; i < block.rows; ++i) {
      const i64 index = i * c.row_stride + j * c.col_stride;
      Scale x{};
      if (reads_c) {
        const auto before = convert<Scale>(element_at<C>(block.c, index));
        x = scale(beta, c.conjugated ? conjugate(before) : before);
      }
      if (adds_bias) {
        x = element_at<Scale>(
            bias.data, (block.first_row + i) * bias.row_stride + (block.first_col + j) * bias.col_stride);
      }
      if (block.sums != nullptr) {
        const auto sum = convert<Scale>(element_at<Sum>(block.sums, i + j * block.sums_stride));
        x = reads_c || adds_bias ? scale_add(alpha, sum, x) : scale(alpha, sum);
      }
      if constexpr (IsLayer) x = activate(problem.activation, x);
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
Store store_from(const GemmProblem& problem) {
  const bool is_layer = is_linear(problem);
  return visit(problem.c.type, [=]<class C>(Identity<C>) -> Store {
    if constexpr (leads_to(type_of<Sum>(), type_of<C>())) {
      if constexpr (!is_complex<C> && !is_integer<C>) {
        if (is_layer) return store<Sum, C, true>;
      }
      return store<Sum, C, false>;
    } else {
      throw Error("the output's type cannot hold the product of these inputs");
    }
  });
}

}  // namespace

Store store_for(const GemmProblem& problem, Type sum) {
  if (sum.real == Real::fp32)
    return sum.complex ? store_from<Complex<float>>(problem) : store_from<float>(problem);
  if (sum.real == Real::fp64) {
    return sum.complex ? store_from<Complex<double>>(problem) : store_from<double>(problem);
  }
  // The sign of a sum matters only on its way to a floating-point type.
  const bool is_unsigned = sum.is_unsigned() || problem.c.type.is_integer();
  if (sum.bytes() == 4) return is_unsigned ? store_from<u32>(problem) : store_from<i32>(problem);
  return is_unsigned ? store_from<u64>(problem) : store_from<i64>(problem);
}

std::vector<std::byte> convert_bias(GemmProblem& problem, Type sum) {
  Operand& bias = problem.bias;
  if (bias.data == nullptr) return {};
  const bool is_column = bias.col_stride == 0;
  const i64 size = is_column ? bias.rows : bias.cols;
  const i64 stride = std::exchange(is_column ? bias.row_stride : bias.col_stride, 1);
  const Type scale = scale_type(sum, problem.c.type);
  std::vector<std::byte> converted(size * scale.bytes());
  visit(bias.type.real, [&]<class T>(Identity<T>) {
    const auto fill = [&]<class Scale>(Identity<Scale>) {
      for (i64 i = 0; i < size; ++i) {
        const auto x = convert<Scale>(element_at<T>(bias.data, i * stride));
        std::memcpy(&converted[i * sizeof x], &x, sizeof x);
      }
    };
    scale.real == Real::fp64 ? fill(Identity<double>{}) : fill(Identity<float>{});
  });
  bias.type = scale;
  bias.data = converted.data();
  return converted;
}

}  // namespace inlay::detail::cpu
