#include <algorithm>
#include <utility>

#include "arrays/matmul.hpp"
#include "host/type_names.hpp"
#include "host/validate.hpp"
#include "inlay/host.hpp"
#include "python/call.hpp"
#include "python/functions.hpp"

namespace inlay::python {
namespace {

Precision precision_named(std::string_view name) {
  if (name == "native") return Precision::native;
  if (const std::optional<Precision> precision = detail::parse_precision(name)) return *precision;
  throw nb::value_error(
      text("precision is '{}', but must be 'native', 'tf32', 'fp16' or 'bf16'", name).c_str());
}

Activation activation_named(std::string_view name) {
  constexpr std::array<std::string_view, 5> names{"none", "relu", "gelu", "gelu_tanh", "silu"};
  const auto* const found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Activation>(found - names.begin());
  throw nb::value_error(
      text("activation is '{}', but must be None, 'relu', 'gelu', 'gelu_tanh' or 'silu'", name).c_str());
}

void check_suits(const Options& options, Element element) {
  if (options.precision == Precision::native && options.mantissa_bits == 0) return;
  as_value_error([&] {
    detail::check_options(options);
    detail::check_mantissa_bits(options.mantissa_bits, element.type());
    if (options.precision == Precision::native || element.type().real == detail::Real::fp32) return;
    detail::refuse("precision '{}' is for float32 and complex64, and this product is in {}",
                   detail::name_of(options.precision), element.name());
  });
}

/// `multiply` makes the call for a part of the product of the first argument and `right`.
template <class Multiply>
Array product_of(const Call& call, const arrays::Strided& right, const Multiply& multiply) {
  const auto matmul = as_value_error([&] { return arrays::Matmul(call[0].layout, right); });
  Array result = call.empty(matmul.result().shape);
  call.run([&] {
    Report report;
    matmul.for_each_product(call[0].start(), call[1].start(), result.start(),
                            [&](const detail::GemmProblem& part) { report = multiply(part); });
    return report;
  });
  return result;
}

void check_layer(const Call& call, bool has_bias) {
  const npy::Shape& x = call[0].layout.shape;
  const npy::Shape& weight = call[1].layout.shape;
  if (weight.size() != 2) detail::refuse("weight is {}, but must be (out, in)", npy::format_shape(weight));
  if (x.empty() || x.back() != weight[1]) {
    detail::refuse("x is {} and weight is {}: their last dimensions must be equal", npy::format_shape(x),
                   npy::format_shape(weight));
  }
  const npy::Shape& bias = call[2].layout.shape;
  if (has_bias && (bias.size() != 1 || bias[0] != weight[0])) {
    detail::refuse("bias is {}, but must be ({},), as weight has that many rows", npy::format_shape(bias),
                   weight[0]);
  }
}

}  // namespace

nb::object matmul(nb::handle a, nb::handle b, std::string_view precision, int mantissa_bits,
                  std::string_view backend) {
  const Options options{backend_named(backend), precision_named(precision), mantissa_bits};
  Call call({{"a", a}, {"b", b}}, options.backend);
  const Element common = call.common_element();
  // A sum of zeros and ones in float32 may stop growing, but it never returns to zero.
  const bool is_boolean = common.dtype.kind == npy::Dtype::Kind::boolean;
  call.convert(is_boolean ? Element{{npy::Dtype::Kind::floating, 4}} : common);
  check_suits(options, is_boolean ? common : call[0].element);
  const Array result = product_of(call, call[1].layout, [&](const detail::GemmProblem& part) {
    return detail::gemm(call.context(), part, options);
  });
  return is_boolean ? call.library().finish(call.library().cast(result, common))
                    : call.library().finish(result);
}

nb::object linear(nb::handle x, nb::handle weight, nb::handle bias,
                  std::optional<std::string_view> activation, std::string_view precision, int mantissa_bits,
                  std::string_view backend) {
  const Options options{backend_named(backend), precision_named(precision), mantissa_bits};
  const Activation function = activation ? activation_named(*activation) : Activation::none;
  const bool has_bias = !bias.is_none();
  Call call({{"x", x}, {"weight", weight}, {"bias", has_bias ? bias : nb::handle()}}, options.backend);
  as_value_error([&] { check_layer(call, has_bias); });
  const Element common = call.common_element();
  if (common.type().complex)
    throw nb::type_error(text("linear takes no complex arrays, and these give {}", common.name()).c_str());
  call.convert(common.type().is_integer() ? Element{{npy::Dtype::Kind::floating, 8}} : common);
  check_suits(options, call[0].element);

  arrays::Strided turned = call[1].layout;
  std::swap(turned.shape[0], turned.shape[1]);
  std::swap(turned.strides[0], turned.strides[1]);
  detail::Operand vector;
  if (has_bias) vector = arrays::place(arrays::item_of(call[2].layout, 1), call[2].start(), 0, 1, 0);
  return call.library().finish(product_of(call, turned, [&](const detail::GemmProblem& part) {
    return detail::linear(
        call.context(), {part.a, detail::transposed(part.b), has_bias ? &vector : nullptr, part.c, function},
        options);
  }));
}

}  // namespace inlay::python
