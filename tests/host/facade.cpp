// The CutlassAccel facade on each backend.
#include "cuda/device.hpp"
#include "facade/calls.hpp"
#include "host/facade_harness.hpp"

namespace inlay::test {
namespace {

/// What the facade starts with, and the name that its detail then begins with.
std::pair<Backend, std::string> facade_start(Backend backend) {
  if (backend == Backend::automatic) backend = Backend::cublas;
  return {backend, std::string(backend == Backend::cpu ? "host" : detail::name_of(backend)) + "_"};
}

TEST_P(EveryBackend, TheFacadeMultipliesInEachPrecision) {
  const auto [first, name] = facade_start(GetParam());
  for (const Precision precision : detail::all_precisions) {
    for (Case given : {facade_case(), facade_layer(Activation::relu), facade_layer(Activation::none)}) {
      given.precision = precision;
      const std::string detail = facade_detail(given, first);
      if (first != Backend::cpu && detail::cuda::Device::get(0).facts().sm < 80) continue;
      EXPECT_EQ(detail, name + detail::facade::name_of_precision(precision));
    }
  }
}

TEST_P(EveryBackend, TheFacadeTakesEdgesAndItsBackendsMemory) {
  const auto [first, name] = facade_start(GetParam());
  Case unbiased = facade_layer(Activation::relu);
  unbiased.bias.reset();
  for (const Case& given :
       {facade_case(0, 4, 3), facade_case(2, 0, 3), facade_case(5, 4, 0), facade_case(2, 4, 3),
        facade_case(1, 1, 1), facade_layer(Activation::relu, facade_case(5, 4, 0)), unbiased,
        facade_case().in(home()), facade_layer(Activation::relu, facade_case().in(home()))}) {
    EXPECT_EQ(facade_detail(given, first), name + "fp32");
  }
}

}  // namespace
}  // namespace inlay::test
