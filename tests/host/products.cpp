// Types, layouts and batches, on every backend. Shapes repeat, since each new one is a kernel to compile.
#include <array>
#include <complex>
#include <thread>

#include "host/harness.hpp"
#include "host/type_names.hpp"

namespace inlay::test {
namespace {

/// Large enough for kernels that take their sizes at run time.
Case large(Memory memory) { return Case{.m = 72, .n = 67, .k = 132}.in(memory); }

TEST_P(EveryBackend, TypesThatCublasHas) {
  for (const auto& [input, output] : {std::pair{fp64, fp64}, {fp32, fp32}, {fp16, fp16}, {bf16, fp32}}) {
    SCOPED_TRACE(name_of(input) + " to " + name_of(output));
    check(large(home()).of(input, output));
  }
}

TEST_P(EveryBackend, TypesThatCublasLacks) {
  Case mixed = large(home()).of(fp32, complex64);
  mixed.a.type = {Real::int16};
  mixed.b.type = complex32;
  mixed.alpha = {0.5, -2};
  check_beyond_cublas(mixed);
  check_beyond_cublas(large(home()).of({Real::e4m3}, {Real::bf16}));
  Case wrapping = Case{.alpha = detail::erase_scalar(0x123456789abcdefLL), .beta = {-3}}.in(home());
  check_beyond_cublas(wrapping.of({Real::int64}, {Real::int64}));
}

TEST_P(EveryBackend, Int8IsExact) {
  Case given = large(home()).of({Real::int8}, {Real::int32});
  given.n = 80;
  given.k = 128;
  given.a.storage.order = Order::row_major;
  given.alpha = {1};
  given.beta = {0};
  check(given);
  given.alpha = {16777217};  // not a float
  given.beta = {-7};
  check_beyond_cublas(given);
}

TEST_P(EveryBackend, LowerPrecisions) {
  for (const Precision precision : {Precision::tf32, Precision::fp16, Precision::bf16}) {
    SCOPED_TRACE(detail::name_of(precision));
    Case given = large(home());
    given.precision = precision;
    check(given);
  }
}

TEST_P(EveryBackend, EveryOrderWithPadding) {
  for (int orders = 0; orders < 8; ++orders) {
    SCOPED_TRACE(orders);
    const auto storage = [&](int bit) {
      return Storage{(orders & bit) != 0 ? Order::row_major : Order::column_major, 141, 0, 1, 3};
    };
    Case given = large(home());
    given.batch = 2;
    given.a.storage = storage(1);
    given.b.storage = storage(2);
    given.c.storage = storage(4);
    check(given);
  }
}

TEST_P(EveryBackend, Conjugation) {
  Case given = Case{.alpha = {0.5, -2}, .beta = {0.25, 1}}.in(home()).of(complex64, complex64);
  given.a.storage.order = Order::row_major;
  given.a.conjugated = true;
  check(given);
  given.b.conjugated = true;
  check_beyond_cublas(given);
  given.a.conjugated = false;
  given.c.conjugated = true;  // conjugating both sides gives the first product again
  check(given);
}

TEST_P(EveryBackend, BatchesWithASharedInput) {
  Case given = Case{.batch = 37}.in(home());
  check(given);
  given.b.shared = true;
  check(given);
}

TEST_P(EveryBackend, ArraysOfPointersInHostMemory) {
  Case given = Case{.batch = 37}.in(home());
  given.a.array = given.b.array = given.c.array = Array::host;
  check(given);
}

/// A small buffer of floats where the backend works.
class Floats {
 public:
  Floats(const Context& context, Memory memory, const std::vector<float>& values)
      : context_(context),
        memory_(memory),
        size_(values.size()),
        data_(allocate(context, memory, 4 * size_)) {
    write(context, memory, data_.get(), values.data(), 4 * size_);
  }
  float* data() const { return static_cast<float*>(data_.get()); }
  std::vector<float> values() const {
    std::vector<float> copy(size_);
    read(context_, memory_, copy.data(), data_.get(), 4 * size_);
    return copy;
  }

 private:
  Context context_;
  Memory memory_;
  std::size_t size_;
  std::shared_ptr<void> data_;
};

TEST_P(EveryBackend, ViewsOfOneMatrixAndTheSameInputTwice) {
  const Floats all(context(), home(), {1, 2, 9, 9, 3, 4.5F, 9, 9});
  const auto whole = matrix(all.data(), 4, 2);
  const auto top = submatrix(whole, 0, 0, 2, 2);
  gemm(context(), 2, top, transposed(top), 0, submatrix(whole, 2, 0, 2, 2), options());
  EXPECT_EQ(all.values(), (std::vector<float>{1, 2, 20, 31, 3, 4.5F, 31, 48.5F}));
}

TEST_P(EveryBackend, NegativeAndZeroStrides) {
  const Floats all(context(), home(), {1, 2, 3, 0.5F, 7, 7, 7, 7, 7});
  const auto reversed = vector(all.data() + 2, 3, -1);
  const auto repeated = matrix(all.data() + 3, strided(3, 3, 0, 0));
  const auto run = [&] {
    gemm(context(), 1, repeated, reversed, 1, vector(all.data() + 8, 3, -2), options());
  };
  if (GetParam() == Backend::cublas) {
    EXPECT_EQ(error_of(run), "gemm: the cublas backend cannot run: cuBLAS cannot take these strides");
    return;
  }
  run();
  EXPECT_EQ(all.values(), (std::vector<float>{1, 2, 3, 0.5F, 10, 7, 10, 7, 10}));
}

TEST_P(EveryBackend, ManyThreadsShareAContext) {
  const Context shared = context();
  std::array<std::thread, 8> threads;
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int round = 0; round < 10; ++round) {
        const Case given = Case{.batch = 37}.in(round % 2 == 0 ? home() : Memory::host);
        EXPECT_EQ(error_of([&] { expect_right(shared, GetParam(), given); }), "no error");
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace inlay::test
