// A case runs GLASS calls on a small memory, and compares all of it with what host code makes of the same.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <inlay/launch.cuh>
#include <random>
#include <vector>

#include "support/device_array.hpp"

namespace inlay::test {

constexpr int capacity = 80;
constexpr float not_a_number = __builtin_nanf("");

/// The numbers start as fractions, and the integers as -7.
struct Memory {
  float a[capacity];
  float b[capacity];
  float c[capacity];
  int ints[8];

  __host__ __device__ unsigned* indices() { return reinterpret_cast<unsigned*>(ints); }
};

template <class F>
void for_each(int rows, int cols, const F& f) {
  for (int j = 0; j < cols; ++j)
    for (int i = 0; i < rows; ++i) f(i, j);
}

template <class F>
float sum_of(int count, const F& term) {
  double sum = 0;
  for (int k = 0; k < count; ++k) sum += term(k);
  return static_cast<float>(sum);
}

template <class T>
void set(T* to, std::initializer_list<typename detail::Identity<T>::type> values) {
  std::copy(values.begin(), values.end(), to);
}

/// A block's calls must give the same bits in each of these.
inline const std::vector<dim3> any_block{1, 7, 32, dim3(5, 3, 5)};
inline const std::vector<dim3> one_warp{32};
inline const std::vector<dim3> one_thread{1};

/// `prepare` changes the memory before the run, and `expect` turns `m` into what the run must leave.
inline void check_case(void (*kernel)(Memory*), const std::vector<dim3>& blocks, void (*prepare)(Memory& m),
                       void (*expect)(const Memory& in, Memory& m)) {
  std::mt19937 generator(1);
  Memory in{};
  for (float* array : {in.a, in.b, in.c})
    for (int i = 0; i < capacity; ++i) array[i] = std::uniform_real_distribution<float>(-1, 1)(generator);
  for (int& value : in.ints) value = -7;
  prepare(in);
  Memory expected = in;
  expect(in, expected);

  std::vector<Memory> results;
  for (const dim3 block : blocks) {
    SCOPED_TRACE(testing::Message() << block.x * block.y * block.z << " threads");
    const DeviceArray memory(std::vector{in});
    launch(kernel, {1, block}, memory.data());
    results.push_back(memory.to_host()[0]);
    for (const auto array : {&Memory::a, &Memory::b, &Memory::c}) {
      for (int i = 0; i < capacity; ++i) {
        const float wanted = (expected.*array)[i];
        const float actual = (results.back().*array)[i];
        if (std::isnan(wanted) && std::isnan(actual)) continue;
        const char name = array == &Memory::a ? 'a' : array == &Memory::b ? 'b' : 'c';
        ASSERT_NEAR(actual, wanted, 4e-6 * (1 + std::abs(wanted))) << name << "[" << i << "]";
        ASSERT_EQ(actual, (results[0].*array)[i]) << name << "[" << i << "]";
      }
    }
    for (int i = 0; i < 8; ++i) ASSERT_EQ(results.back().ints[i], expected.ints[i]) << "ints[" << i << "]";
  }
}

}  // namespace inlay::test

#define STATEMENTS(...) __VA_ARGS__

/// Each of the last three arguments is statements in parentheses, which see the memory as `m`.
#define CASE(suite, name, blocks, prepare, calls, expect)                                          \
  __global__ void kernel_##suite##name(Memory* memory) {                                           \
    Memory& m = *memory;                                                                           \
    STATEMENTS calls;                                                                              \
  }                                                                                                \
  TEST(suite, name) {                                                                              \
    check_case(                                                                                    \
        kernel_##suite##name, blocks, []([[maybe_unused]] Memory& m) { STATEMENTS prepare; },      \
        []([[maybe_unused]] const Memory& in, [[maybe_unused]] Memory& m) { STATEMENTS expect; }); \
  }
