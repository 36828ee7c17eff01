// The passes that come before and after a solver.
#include <gtest/gtest.h>

#include <cmath>
#include <inlay/kernels/around_solve.cuh>
#include <inlay/launch.cuh>
#include <numeric>

#include "support/device_array.hpp"

namespace inlay::test {
namespace {

using detail::ItemPass;
using detail::Needed;

constexpr int passed_items = 300;  // two blocks, for either kind of kernel
constexpr Launch two_blocks{2, detail::item_pass_threads};

/// From transposed items in reverse order, to items with a gap after each.
template <class Index>
void check_copy(Needed part) {
  std::vector<float> values(std::size_t{passed_items} * 12);
  std::iota(values.begin(), values.end(), 1.F);
  const DeviceArray<float> from(values);
  const DeviceArray<float> to(std::vector<float>(std::size_t{passed_items} * 13, -1));
  launch(detail::copy_items_kernel<float, Index>, two_blocks,
         {{from.data() + from.size() - 12, 1, 3, -12},
          {to.data(), 4, 1, 13},
          3,
          4,
          passed_items,
          part,
          nullptr});

  std::vector<float> expected;
  for (int item = passed_items; item-- > 0; expected.push_back(-1)) {
    for (int row = 0; row < 3; ++row) {
      for (int col = 0; col < 4; ++col) {
        const bool is_outside = (part == Needed::lower && col > row) || (part == Needed::upper && col < row);
        expected.push_back(is_outside ? 0 : values[12 * item + 3 * col + row]);
      }
    }
  }
  EXPECT_EQ(to.to_host(), expected);
}

TEST(AroundSolve, CopiesAPartAndZeroesTheRest) {
  check_copy<detail::u32>(Needed::all);
  check_copy<detail::u32>(Needed::lower);
  check_copy<detail::u64>(Needed::upper);
}

TEST(AroundSolve, VoidsTheItemsWithAZeroOnTheDiagonal) {
  std::vector<float> values(std::size_t{passed_items} * 4, 2);
  values[1] = values[4 * 7 + 3] = values[4 * 299 + 0] = values[4 * 299 + 3] = 0;
  const DeviceArray<float> a(values);
  const DeviceArray<int> info(std::vector<int>(passed_items, -1));
  const DeviceArray<int> flag(std::vector<int>{0});
  const detail::KernelOperand matrices{a.data(), 2, 1, 4};
  const detail::KernelOperand infos{info.data(), 1, 1, 1};
  launch(detail::item_pass_kernel<float, ItemPass::find_zero_pivot>, two_blocks,
         {matrices, infos, 2, 2, passed_items, Needed::all, nullptr});
  std::vector<int> expected(passed_items);
  expected[7] = 2;
  expected[299] = 1;
  EXPECT_EQ(info.to_host(), expected);

  for (const int count : {7, passed_items}) {
    launch(detail::item_pass_kernel<float, ItemPass::void_if_failed>, two_blocks,
           {infos, matrices, 2, 2, count, Needed::all, flag.data()});
    EXPECT_EQ(flag.to_host()[0], count > 7 ? 1 : 0);
  }
  const std::vector<float> after = a.to_host();
  for (std::size_t i = 0; i < after.size(); ++i)
    EXPECT_TRUE(expected[i / 4] != 0 ? std::isnan(after[i]) : after[i] == values[i]) << i;
}

}  // namespace
}  // namespace inlay::test
