// Inputs on which other libraries have failed, on every backend.
#include <algorithm>
#include <array>

#include "host/harness.hpp"
#include "reference/judge.hpp"
#include "reference/random.hpp"

namespace inlay::test {
namespace {

TEST_P(EveryBackend, BetaOfZeroNeverReadsTheOutput) {
  for (const Memory memory : {home(), Memory::host}) {
    check(Case{.beta = {0}}.in(memory));
    check(Case{.m = 128, .n = 128, .k = 132, .beta = {0}}.in(memory));
    check(Case{.m = 72, .n = 67, .k = 132, .beta = {0}}.in(memory).of(complex32, complex32));
  }
}

TEST_P(EveryBackend, AlphaOfZeroNeverReadsTheInputs) {
  for (const Memory memory : {home(), Memory::host}) {
    check(Case{.batch = 3, .alpha = {0}}.in(memory));
    check(Case{.batch = 3, .alpha = {0}, .beta = {0}}.in(memory));
  }
}

TEST_P(EveryBackend, NoDepthScalesOrClearsTheOutput) {
  for (const Memory memory : {home(), Memory::host}) {
    check(Case{.k = 0, .batch = 3}.in(memory));
    check(Case{.k = 0, .batch = 3, .beta = {0}}.in(memory));
  }
}

TEST_P(EveryBackend, AnEmptyOutputIsASuccess) {
  check(Case{.m = 0}.in(home()));
  check(Case{.n = 0}.in(home()));
  check(Case{.batch = 0}.in(home()));
}

TEST_P(EveryBackend, TheLeftHalfOfARowMajorTile) {
  Case given = Case{.m = 16, .n = 16, .k = 16}.in(home());
  given.a.storage = {Order::row_major, 32};
  check(given);
}

TEST_P(EveryBackend, TinyHalvesAtOddAddresses) {
  Case given = Case{.m = 2, .n = 4, .k = 3, .batch = 5}.in(home()).of({Real::fp16}, {Real::fp16});
  given.a.storage.offset = given.b.storage.offset = given.c.storage.offset = 1;
  check(given);
}

/// The product of two matrices that are full of one value each.
Matrix product_of_constants(const Context& context, const Options& options, const Case& given, double left,
                            double right) {
  const Matrix a(given.a.type, {given.m, given.k});
  const Matrix b(given.b.type, {given.k, given.n});
  reference::fill(a.operand(), left);
  reference::fill(b.operand(), right);
  const Placed placed_a(context, a, given.a);
  const Placed placed_b(context, b, given.b);
  const Placed c(context, Matrix(given.c.type, {given.m, given.n}), given.c);
  detail::gemm(context, {{1}, placed_a.operand(), placed_b.operand(), {0}, c.operand()}, options);
  return c.fetch();
}

TEST_P(EveryBackend, Fp32StaysFp32) {
  const Case given = Case{.m = 256, .n = 256, .k = 128}.in(home());
  const Matrix c = product_of_constants(context(), options(), given, 1024.5, 1);
  EXPECT_EQ(reference::get(c.operand(), {255, 255}), 128 * 1024.5);
}

TEST_P(EveryBackend, NarrowTypesSumInFp32) {
  for (const i64 depth : {512, 65536}) {
    const Case given = Case{.m = 8, .n = 8, .k = depth}.in(home()).of(bf16, bf16);
    const Matrix c = product_of_constants(context(), options(), given, 1, 1);
    EXPECT_EQ(reference::get(c.operand(), {7, 7}), static_cast<double>(depth));
  }
  check(Case{.m = 8, .n = 8, .k = 65536}.in(home()).of(bf16, bf16));  // deep enough for cuBLAS to split
}

TEST_P(EveryBackend, EveryItemOfALongBatch) {
  const auto value = [](i64 index) { return static_cast<float>(index % 8191) + 0.25F; };
  for (const i64 batch : {65'535, 65'536, 10'000'000}) {
    // Each item of a is followed by its item of c. All share one b, which swaps and scales columns.
    std::vector<float> all(8 * batch + 4, -1);
    for (i64 i = 0; i < 4 * batch; ++i) all[i / 4 * 8 + i % 4] = value(i);
    std::copy_n(std::array<float, 4>{0, 2, 0.5F, 0}.begin(), 4, all.end() - 4);
    const auto memory = allocate(context(), home(), 4 * all.size());
    auto* data = static_cast<float*>(memory.get());
    write(context(), home(), data, all.data(), 4 * all.size());

    gemm(context(), 1, batched(matrix<2, 2>(data), batch, 8), matrix<2, 2>(data + 8 * batch), 0,
         batched(matrix<2, 2>(data + 4), batch, 8), options());

    read(context(), home(), all.data(), data, 4 * all.size());
    i64 wrong = 0;
    for (i64 i = 0; i < 4 * batch; ++i)
      wrong += all[i / 4 * 8 + 4 + i % 4] != value(i ^ 2) * (i % 4 < 2 ? 2 : 0.5F);
    EXPECT_EQ(wrong, 0) << "in a batch of " << batch;
  }
}

TEST_P(EveryBackend, OffsetsPastTwoBillion) {
  constexpr i64 far = (i64{1} << 30) + 1024;
  for (const Memory where : {home(), Memory::host}) {
    const auto memory = allocate(context(), where, (2 * far + 1024) * 2);
    for (const i64 batch : {1, 3}) {
      const i64 leading = batch == 1 ? far : 8;
      SCOPED_TRACE(leading);
      const std::array<Matrix, 3> given{Matrix::random(fp16, {3, 3, batch}, 1),
                                        Matrix::random(fp16, {3, 3, batch}, 2),
                                        Matrix::random(fp16, {3, 3, batch}, 3)};
      const auto spread = [&](i64 which) {
        return Operand{fp16, static_cast<Half*>(memory.get()) + 64 * which, 3, 3, 1, leading, batch, far};
      };
      const auto column = [](const Operand& x, i64 index) {
        return reference::address_of(x, {0, index % 3, index / 3});
      };
      for (int which = 0; which < 3; ++which) {
        for (i64 i = 0; i < 3 * batch; ++i) {
          write(context(), where, column(spread(which), i), column(given[which].operand(), i), 6);
        }
      }

      detail::gemm(context(), {{1}, spread(0), spread(1), {1}, spread(2)}, options());

      const Matrix result(fp16, {3, 3, batch});
      for (i64 i = 0; i < 3 * batch; ++i)
        read(context(), where, column(result.operand(), i), column(spread(2), i), 6);
      const auto verdict = reference::judge(
          {{1}, given[0].operand(), given[1].operand(), {1}, given[2].operand()}, result.operand());
      EXPECT_TRUE(verdict.passed()) << verdict.worst;
    }
  }
}

TEST_P(EveryBackend, AnOutputOverItsInputIsRefused) {
  const Matrix square = Matrix::random(fp32, {4, 4}, 1);
  const Placed placed(context(), square, {.memory = home()});
  const Operand& x = placed.operand();
  const std::string error = error_of([&] { detail::gemm(context(), {{1}, x, x, {0}, x}, options()); });
  EXPECT_NE(error.find(") overlaps a (4x4 at 0x"), std::string::npos) << error;
  EXPECT_EQ(reference::get(placed.fetch().operand(), {3, 3}), reference::get(square.operand(), {3, 3}));
}

}  // namespace
}  // namespace inlay::test
