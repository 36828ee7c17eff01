// Runs Inlay's routines on other libraries' tensors. The expected values come from the same library's own
// indexing and arithmetic, on numbers that every type holds and sums exactly.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <inlay/inlay.cuh>
#include <inlay/launch.cuh>
#include <random>
#include <vector>

#include "support/device_array.hpp"

namespace inlay::test {

/// The same elements on the host and on the device, where they start `shift` bytes past an aligned address.
/// `make(pointer)` is a tensor in them.
template <class T, class Make>
class Twin {
 public:
  using Element = T;

  Twin(const std::vector<T>& values, const Make& make, std::size_t shift)
      : values_(values), make_(make), shift_(shift), bytes_(shifted(values, shift)) {}

  auto on_host() { return make_(values_.data()); }
  auto on_device() const { return make_(reinterpret_cast<T*>(bytes_.data() + shift_)); }

  /// Compares all of the storage, so also what lies between the tensor's elements.
  void expect_alike() const {
    std::vector<T> found(values_.size());
    std::memcpy(static_cast<void*>(found.data()), bytes_.to_host().data() + shift_, sizeof(T) * found.size());
    for (std::size_t i = 0; i < found.size(); ++i) ASSERT_TRUE(found[i] == values_[i]) << "at offset " << i;
  }

 private:
  static std::vector<char> shifted(const std::vector<T>& values, std::size_t shift) {
    std::vector<char> bytes(shift + sizeof(T) * values.size());
    std::memcpy(bytes.data() + shift, values.data(), bytes.size() - shift);
    return bytes;
  }

  std::vector<T> values_;
  Make make_;
  std::size_t shift_;
  DeviceArray<char> bytes_;
};

/// Seeded multiples of 1/8 from -1 to 1.
template <class T>
std::vector<T> eighths(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  const auto next = [&] { return static_cast<float>(random() % 17) / 8 - 1; };
  std::vector<T> values(count);
  for (T& x : values) {
    if constexpr (detail::is_complex<T>) {
      x = T{next(), next()};
    } else {
      x = T(next());
    }
  }
  return values;
}

template <class T, class Make>
Twin<T, Make> twin(std::size_t count, unsigned seed, const Make& make, std::size_t shift = 0) {
  return {eighths<T>(count, seed), make, shift};
}

struct Sizes {
  int m;
  int n;
  int k;
};

/// c = alpha·a·b + beta·c, for anything with (row, column).
template <class T, class A, class B, class C>
void multiply_plainly(Sizes sizes, T alpha, const A& a, const B& b, T beta, const C& c) {
  for (int i = 0; i < sizes.m; ++i) {
    for (int j = 0; j < sizes.n; ++j) {
      T sum{};
      for (int k = 0; k < sizes.k; ++k) sum += T(a(i, k)) * T(b(k, j));
      c(i, j) = alpha * sum + beta * c(i, j);
    }
  }
}

/// Item i of a tensor of rank 3.
template <class T>
auto item_of(const T& tensor, int i) {
  return [tensor, i](int row, int col) -> decltype(auto) { return tensor(row, col, i); };
}

/// `run(a, b, c)` must leave c = 2·a·b - c.
template <class A, class B, class C, class Run>
void check_update(Sizes sizes, A&& a, B&& b, C&& c, const Run& run) {
  using T = typename detail::Bare<C>::Element;
  run(a.on_device(), b.on_device(), c.on_device());
  multiply_plainly(sizes, T(2), a.on_host(), b.on_host(), T(-1), c.on_host());
  c.expect_alike();
}

/// Solves with the unit lower triangle of a. Up to n = 5, float is exact.
template <class A, class X>
void substitute_plainly(int n, int sides, const A& a, const X& x) {
  for (int j = 0; j < sides; ++j) {
    for (int i = 0; i < n; ++i) {
      for (int k = 0; k < i; ++k) x(i, j) -= a(i, k) * x(k, j);
    }
  }
}

/// Launches `Body::run(operands...)` in one block.
template <class Body, class... Operands>
__global__ void run_body(Operands... operands) {
  Body::run(operands...);
}
template <class Body>
struct InBlock {
  unsigned threads;
  std::size_t shared_bytes = 0;

  template <class... Operands>
  void operator()(const Operands&... operands) const {
    launch(run_body<Body, Operands...>, {1, threads, shared_bytes}, operands...);
  }
};

struct NativeGemm {
  template <class A, class B, class C>
  INLAY_DEVICE static void run(const A& a, const B& b, const C& c) {
    inlay::gemm(this_block<32>(), 2, matrix(a), matrix(b), -1, matrix(c));
  }
};

struct NativeTrsm {
  template <class A, class X>
  INLAY_DEVICE static void run(const A& a, const X& x) {
    inlay::trsm(this_group<4>(), 1, unit_lower(matrix(a)), matrix(x));
  }
};

/// The rows, columns and strides of a view, as types.
template <class V, class... Integers>
inline constexpr bool has_layout = detail::is_same<typename V::LayoutType, detail::Strided<Integers...>>;

}  // namespace inlay::test
