// Shared by the tests of the simulator.
#pragma once

#include <gtest/gtest.h>

#include <inlay/launch.cuh>
#include <inlay/ptx/shared.cuh>
#include <string>
#include <vector>

#include "support/device_array.hpp"

namespace inlay::test {

/// Launches `kernel(out, arguments...)` and returns `out`, which has `count` elements that start as zeros.
template <class T, class... Parameters, class... Arguments>
std::vector<T> output_of(void (*kernel)(T*, Parameters...), const Launch& config, size_t count,
                         Arguments... arguments) {
  const DeviceArray<T> out((std::vector<T>(count)));
  launch(kernel, config, out.data(), arguments...);
  return out.to_host();
}

/// What the launch throws.
template <class Kernel, class... Arguments>
std::string error_of(Kernel kernel, const Launch& config, Arguments... arguments) {
  try {
    launch(kernel, config, arguments...);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

template <class T, class Value>
std::vector<T> tabulate(int count, Value value) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<T>(value(i));
  return values;
}

}  // namespace inlay::test

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
