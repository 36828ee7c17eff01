// Libraries are loaded once a process, so a test that changes what is loaded runs in a new one.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

namespace inlay::test {

inline void in_new_process(void (*test)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [test] {
    test();
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
    std::_Exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

#define INLAY_ISOLATED_TEST(suite, name)             \
  void suite##name();                                \
  TEST(suite, name) { in_new_process(suite##name); } \
  void suite##name()

}  // namespace inlay::test
