// Shared by the tests of sm_90a's wrappers. Their kernels are empty on other targets.
#pragma once

#include <gtest/gtest.h>

#include <inlay/launch.cuh>
#include <inlay/ptx/tensor_map.cuh>
#include <inlay/ptx/tma.cuh>
#include <inlay/ptx/wgmma.cuh>
#include <vector>

#include "support/device_array.hpp"

namespace inlay::test {

namespace ptx = detail::ptx;
using detail::i8;
using detail::TensorMap;
using detail::TensorShape;
using detail::u16;
using detail::u32;
using detail::u8;

/// What aligned_shared() may skip.
inline constexpr size_t alignment_slack = 1024 - 128;

INLAY_DEVICE u8* aligned_shared() {
  u8* const start = dynamic_shared();
  return start + (0 - ptx::shared_address(start)) % 1024;
}

/// Where a swizzle puts an offset from the start of its pattern.
inline size_t swizzled_offset(size_t offset, size_t line_bytes) {
  return offset ^ offset / 128 % (line_bytes / 16) * 16;
}

static __global__ void report_sm90a(int* has) { *has = INLAY_HAS_SM90A; }

class Sm90aTest : public testing::Test {
  void SetUp() override {
    if (IsSkipped() || HasFatalFailure()) return;  // there is no GPU
    const DeviceArray<int> has({0});
    launch(report_sm90a, {}, has.data());
    if (has.to_host()[0] == 0) GTEST_SKIP() << "The kernels were not built for sm_90a.";
  }
};

static __global__ void build_map(TensorMap* map, TensorShape shape) { ptx::tensor_map_build(map, shape); }

/// A map in global memory, built by a kernel.
class DeviceMap {
 public:
  explicit DeviceMap(const TensorShape& shape) { launch(build_map, {}, get(), shape); }
  [[nodiscard]] TensorMap* get() const { return static_cast<TensorMap*>(bytes_.data()); }

 private:
  DeviceBytes bytes_{nullptr, sizeof(TensorMap)};
};

/// Calls visit(sum, row, column) for each of a thread's sums. Warpgroups lie one below another.
template <class Sum, int Count, class Visit>
INLAY_DEVICE void for_each_sum(Sum (&d)[2][Count], size_t thread, Visit visit) {
  INLAY_UNROLL
  for (size_t i = 0; i < 2; ++i) {
    INLAY_UNROLL
    for (size_t j = 0; j < Count; ++j) {
      visit(d[i][j], thread / 32 * 16 + thread % 32 / 4 + 8 * i, j / 2 * 8 + thread % 4 * 2 + j % 2);
    }
  }
}

}  // namespace inlay::test
