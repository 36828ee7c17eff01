// The narrow floats against a model built on doubles. On a GPU that tests both the hardware conversions, in
// a kernel, and the software ones, on the host.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <inlay/core/arithmetic.hpp>
#include <inlay/launch.cuh>
#include <limits>
#include <vector>

#include "support/device_array.hpp"

namespace inlay::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct Model {
  int exponent_bits;
  int fraction_bits;
  double largest;
  bool saturates;
  int padding = 0;  ///< Unused bits below the fraction.

  int least_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
  unsigned sign_bit() const { return 1U << (exponent_bits + fraction_bits); }

  /// The value of a code without a sign, as if the exponent had no reserved values.
  double magnitude(unsigned code) const {
    const auto field = static_cast<int>(code >> fraction_bits);
    const unsigned significand = code % (1U << fraction_bits) + (field > 0 ? 1U << fraction_bits : 0);
    return std::ldexp(significand, least_exponent() + std::max(field - 1, 0) - fraction_bits);
  }

  double value(unsigned code) const {
    double x = magnitude(code % sign_bit());
    if (x > largest) x = code % (1U << fraction_bits) == 0 ? infinity : not_a_number;
    return code >= sign_bit() ? -x : x;
  }

  double rounded(double x) const {
    if (std::isnan(x)) return x;
    int exponent = 0;
    if (std::isfinite(x)) std::frexp(x, &exponent);
    const int last_place = std::max(exponent - 1, least_exponent()) - fraction_bits;
    const double nearest = std::ldexp(std::nearbyint(std::ldexp(x, -last_place)), last_place);
    return std::abs(nearest) > largest ? std::copysign(saturates ? largest : infinity, x) : nearest;
  }
};

Model model_of(Half /*type*/) { return {5, 10, 65504, false}; }
Model model_of(BFloat16 /*type*/) { return {8, 7, 0x1.fep127, false}; }
Model model_of(TFloat32 /*type*/) { return {8, 10, 0x1.ffcp127, false, 13}; }
Model model_of(Float8E4M3 /*type*/) { return {4, 3, 448, true}; }
Model model_of(Float8E5M2 /*type*/) { return {5, 2, 57344, true}; }

/// Tells zeros apart, but not NaNs.
bool same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <class To, class From>
__global__ void convert_all(const From* from, To* to, size_t count) {
  for (size_t i = threadIdx.x; i < count; i += blockDim.x) to[i] = convert<To>(from[i]);
}

/// Converts on the host and in a kernel. `value` reads a result, which must be `expected(its index)`.
template <class To, class From, class Value, class Expected>
void check_conversions(const std::vector<From>& inputs, const Value& value, const Expected& expected) {
  const DeviceArray from(inputs);
  const DeviceArray to(std::vector<To>(inputs.size()));
  launch(convert_all<To, From>, {1, 64}, from.data(), to.data(), inputs.size());
  const auto from_kernel = to.to_host();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const double right = expected(i);
    for (const bool on_host : {true, false}) {
      const double actual = value(on_host ? convert<To>(inputs[i]) : from_kernel[i]);
      if (same(actual, right)) continue;
      FAIL() << (on_host ? "the host" : "the kernel") << " turns " << static_cast<double>(inputs[i])
             << " (input " << i << ") into " << actual << ", not " << right;
    }
  }
}

/// Every value, every midpoint and its two neighbours in From, the extremes of From, and their negatives.
template <class From>
std::vector<From> hard_inputs(const Model& model) {
  using Limits = std::numeric_limits<From>;
  std::vector<From> inputs{Limits::denorm_min(), Limits::min(),       Limits::max(),
                           Limits::infinity(),   Limits::quiet_NaN(), Limits::signaling_NaN()};
  for (unsigned code = 0; model.magnitude(code) <= model.largest; ++code) {
    const auto midpoint = static_cast<From>((model.magnitude(code) + model.magnitude(code + 1)) / 2);
    inputs.insert(inputs.end(), {static_cast<From>(model.magnitude(code)), std::nextafter(midpoint, From{0}),
                                 midpoint, std::nextafter(midpoint, Limits::infinity())});
  }
  for (size_t i = inputs.size(); i-- > 0;) inputs.push_back(-inputs[i]);
  return inputs;
}

template <class T, class From>
void check_rounding(const std::vector<From>& inputs) {
  const Model model = model_of(T{});
  const auto value = [&](T x) {
    const unsigned bits = detail::bit_cast<typename T::Bits>(x);
    const double decoded = model.value(bits >> model.padding);
    return bits % (1U << model.padding) == 0 ? decoded : not_a_number;
  };
  check_conversions<T>(inputs, value, [&](size_t i) { return model.rounded(inputs[i]); });
}

template <class T>
class NarrowFloats : public testing::Test {};
using Types = testing::Types<Half, BFloat16, TFloat32, Float8E4M3, Float8E5M2>;
TYPED_TEST_SUITE(NarrowFloats, Types, );

TYPED_TEST(NarrowFloats, EveryCodeHasItsValue) {
  const Model model = model_of(TypeParam{});
  std::vector<TypeParam> codes;
  for (unsigned code = 0; code < 2 * model.sign_bit(); ++code) {
    codes.push_back(
        detail::bit_cast<TypeParam>(static_cast<typename TypeParam::Bits>(code << model.padding)));
  }
  check_conversions<float>(
      codes, [](float x) { return x; }, [&](size_t code) { return model.value(code); });
}

TYPED_TEST(NarrowFloats, FloatsRoundToNearestEven) {
  check_rounding<TypeParam>(hard_inputs<float>(model_of(TypeParam{})));
}

// A midpoint's neighbour in double is the midpoint itself in float, so rounding twice would fail.
TYPED_TEST(NarrowFloats, DoublesRoundOnce) {
  check_rounding<TypeParam>(hard_inputs<double>(model_of(TypeParam{})));
}

TYPED_TEST(NarrowFloats, IntegersRoundOnce) {
  std::vector<int> inputs{0, std::numeric_limits<int>::min(), std::numeric_limits<int>::max()};
  for (int high = 1; high < 31; ++high) {
    for (int low = 0; low < high; ++low) {
      for (const int nudge : {-1, 0, 1}) inputs.push_back((1 << high) + (1 << low) + nudge);
    }
  }
  check_rounding<TypeParam>(inputs);
}

template <class To, class From>
void check_integer() {
  const auto least = static_cast<double>(std::numeric_limits<To>::min());
  const auto most = static_cast<double>(std::numeric_limits<To>::max());
  std::vector<From> inputs;
  for (const double centre : {0.0, least, most, infinity, -infinity, not_a_number}) {
    for (int quarters = -14; quarters <= 14; ++quarters) inputs.push_back(From(centre + quarters / 4.0));
    inputs.push_back(From(centre * (1 - 0x1p-23)));
  }
  check_conversions<To>(
      inputs, [](To x) { return static_cast<double>(x); },
      [&](size_t i) {
        const auto x = static_cast<double>(inputs[i]);
        return std::isnan(x) ? 0.0 : std::clamp(std::nearbyint(x), least, most) + 0.0;  // never -0
      });
}

TEST(ToIntegers, RoundToEvenAndSaturate) {
  check_integer<signed char, float>();
  check_integer<unsigned char, Half>();
  check_integer<short, double>();
  check_integer<int, float>();
  check_integer<int, double>();
  check_integer<unsigned, float>();
  check_integer<long long, double>();
  check_integer<unsigned long long, float>();
}

}  // namespace
}  // namespace inlay::test
