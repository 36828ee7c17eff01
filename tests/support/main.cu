// The main() of every device test.

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#if defined(INLAY_SIMULATED)
#include <inlay/sim/order.hpp>
#endif

namespace {

#if defined(INLAY_SIMULATED)

/// A test's thread orders depend on its name alone, so that it fails in the same way when run by itself.
void prepare(const testing::TestInfo& test) {
  const std::string name = std::string(test.test_suite_name()) + "." + test.name();
  inlay::sim::set_order(inlay::sim::Order::varying, static_cast<unsigned>(std::hash<std::string>{}(name)));
}

#else

/// GoogleTest leaves out the body of a test that has skipped or failed fatally by now.
void prepare(const testing::TestInfo& /*test*/) {
  static int count = 0;
  static const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return;
  const char* required = std::getenv("INLAY_REQUIRE_GPU");
  if (required != nullptr && std::string(required) == "1") {
    FAIL() << "INLAY_REQUIRE_GPU=1, but there is no GPU: " << cudaGetErrorString(status);
  }
  GTEST_SKIP() << "There is no GPU: " << cudaGetErrorString(status);
}

#endif

class Preparer : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override { prepare(test); }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new Preparer);
  return RUN_ALL_TESTS();
}
