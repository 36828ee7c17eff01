#include "cli/bench/row.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>

#include "cli/bench/fresh_process.hpp"
#include "cli/bench/gpu.hpp"
#include "cli/bench/rotation.hpp"
#include "cli/bench/run.hpp"
#include "cli/output.hpp"
#include "cpu/gemm.hpp"
#include "reference/matrix.hpp"

namespace inlay::cli::bench {
namespace {

using reference::Matrix;

TEST(PercentOfCopy, CountsEachMatrixOnceAndACopyTwice) {
  const Product product{fp16, {}, 2, 3, 5, 100};
  EXPECT_EQ(product.traffic(), (10 + 15 + 6) * 2 * 100);
  EXPECT_DOUBLE_EQ(percent_of_copy(3000, 1.5, 1000, 1), 100);
  EXPECT_DOUBLE_EQ(percent_of_copy(3000, 4, 1500, 1), 25);
}

TEST(Product, MakesATransposedInputRowMajor) {
  const GemmProblem tn = Product{fp32, {true, false}, 2, 3, 5, 7}.on(nullptr, nullptr, nullptr);
  const auto strides = [](const Operand& x) {
    return std::vector{x.row_stride, x.col_stride, x.batch_stride};
  };
  EXPECT_EQ(strides(tn.a), (std::vector<i64>{5, 1, 10}));
  EXPECT_EQ(strides(tn.b), (std::vector<i64>{1, 5, 15}));
  EXPECT_EQ(strides(tn.c), (std::vector<i64>{1, 2, 6}));
}

TEST(Settings, LowersOnlyFp32AndNamesEachTypeOnce) {
  Settings settings;
  settings.precision = Precision::tf32;
  EXPECT_EQ(settings.elements_or({fp64, fp32, fp16, tf32}), (std::vector{fp64, tf32, fp16}));
  settings.precision = Precision::bf16;
  EXPECT_EQ(settings.elements_or({fp32}).at(0).name(), "fp32-as-bf16");
}

TEST(SampleOf, HoldsBothEndsAndSpreadsBetween) {
  EXPECT_EQ(sample_of(1, 256), (std::vector<i64>{0}));
  EXPECT_EQ(sample_of(3, 256), (std::vector<i64>{0, 1, 2}));
  const std::vector<i64> items = sample_of(10'000'000, 256);
  ASSERT_EQ(items.size(), 256U);
  EXPECT_EQ(items.front(), 0);
  EXPECT_EQ(items.back(), 9'999'999);
  EXPECT_NEAR(items[128], 5e6, 1e6);
}

class AccuracyOf : public testing::Test {
 protected:
  float* data(Matrix& matrix) { return static_cast<float*>(matrix.allocation()); }

  Matrix a_ = Matrix::random(fp32.type, {4, 4, 256}, 1);
  Matrix b_ = Matrix::random(fp32.type, {4, 4, 256}, 2);
  Matrix c_{fp32.type, {4, 4, 256}};
  GemmProblem problem_ = Product{fp32, {}, 4, 4, 4, 256}.on(data(a_), data(b_), data(c_));
};

TEST_F(AccuracyOf, CatchesOneWrongOrUnwrittenElementOnEitherSide) {
  detail::cpu::gemm(problem_, Precision::native);
  const Accuracy right = accuracy_of(problem_, Precision::native);
  EXPECT_EQ(right.fault, "");
  EXPECT_TRUE(right.enough_for_peer);
  EXPECT_GT(right.error, 0);
  for (const float wrong : {data(c_)[1000] + 1e-3F, std::nanf("")}) {
    data(c_)[1000] = wrong;
    const Accuracy accuracy = accuracy_of(problem_, Precision::native);
    EXPECT_TRUE(accuracy.fault.starts_with("C(0, 2) of item 62")) << accuracy.fault;
    EXPECT_FALSE(accuracy.enough_for_peer);
  }
}

TEST_F(AccuracyOf, LetsOnlyAPeerTruncateToTf32) {
  Matrix a = a_;
  Matrix b = b_;
  for (float* x : {data(a), data(b)}) {
    for (int i = 0; i < 4096; ++i) x[i] = std::bit_cast<float>(std::bit_cast<unsigned>(x[i]) & ~0x1fffU);
  }
  detail::cpu::gemm(Product{fp32, {}, 4, 4, 4, 256}.on(data(a), data(b), data(c_)), Precision::native);
  EXPECT_NE(accuracy_of(problem_, Precision::tf32).fault, "");
  EXPECT_TRUE(accuracy_of(problem_, Precision::tf32).enough_for_peer);
  EXPECT_FALSE(accuracy_of(problem_, Precision::native).enough_for_peer);
}

TEST(Rotation, FillsTheCacheThreeTimesWhereMemoryIsTheLimit) {
  constexpr i64 cache = 50 << 20;
  EXPECT_EQ(Rotation({bf16, tn, 256, 256, 65536}, cache).copies, 3);
  EXPECT_EQ(Rotation({bf16, tn, 8192, 128, 8192}, cache).copies, 2);
  EXPECT_EQ(Rotation({bf16, tn, 1024, 1024, 1024}, cache).copies, 1);
}

TEST(Rotation, JudgesAResultFromThePeriodAlone) {
  for (const Product& product :
       {Product{fp8, tn, 70, 9, 8192}, {int8, nt, 70, 90, 33}, {fp32, tt, 5, 90, 33, 1, true}}) {
    SCOPED_TRACE(product.name());
    const Rotation rotation(product, 1 << 20);
    const Matrix period = Matrix::random(product.element.type, {10'007, 1}, 1);
    const auto* block = static_cast<const std::byte*>(period.allocation());
    std::vector<std::byte> buffer(rotation.bytes());
    for (std::size_t i = 0; i < buffer.size(); ++i) buffer[i] = block[i % period.allocation_bytes()];
    Matrix c(product.element.output(), {product.m, product.n});
    detail::cpu::gemm(rotation.problem(buffer.data(), 1, c.allocation()), Precision::native);

    const auto fault = [&](i64 copy) {
      const auto column = [&](i64 col) { return reference::address_of(c.operand(), {0, col}); };
      return rotation.accuracy(period.operand(), copy, column).fault;
    };
    EXPECT_EQ(fault(1), "");
    EXPECT_NE(fault(0), "");
    reference::set(c.operand(), {product.m - 1, product.n - 1}, 1e6);
    const std::string place = std::to_string(product.m - 1) + ", " + std::to_string(product.n - 1);
    EXPECT_TRUE(fault(1).starts_with("in the block at (" + place)) << fault(1);
  }
}

Row row_with(const Accuracy& accuracy) {
  return make_row("gemm", {tf32, {true, false}, 10, 20, 50, 100}, Backend::inlay, 0.25, accuracy);
}

TEST(Row, IsWrittenWithEveryFieldAndReadBack) {
  Row row = row_with({0.5, "", true});
  row.suite = "batched";
  EXPECT_EQ(Json(row).dump(),
            R"({"suite":"batched","op":"gemm","type":"tf32","layout":"tn","m":10,"n":20,"k":50,"batch":100,)"
            R"("backend":"inlay","ms":0.25,"peer":null,"peer_ms":null,"percent_of_copy":null,"error":0.5,)"
            R"("peer_error":null,"fault":null,"note":""})");
  row.set_peer("cuBLAS", 1, {0.125, "", true});
  EXPECT_EQ(Json(Json(row).get<Row>()), Json(row));
}

TEST(Table, DerivesRatesAndLeavesOutEmptyColumns) {
  Row row = row_with({1e-4, "", true});
  row.percent_of_copy = 90;
  row.set_peer("cuBLAS", 0.75, {0, "", true});
  EXPECT_EQ(table_of({row, row_with({1, "C(0, 0)", false})}),
            "op    type  layout  m x n x k  batch  backend      ms  GFLOP/s  % copy    error  peer    peer "
            "ms  peer %  "
            "speedup\n"
            "gemm  tf32  tn       10x20x50    100  inlay    0.2500      8.0    90.0  1.0e-04  cuBLAS   "
            "0.7500    30.0  "
            "   3.00\n"
            "gemm  tf32  tn       10x20x50    100  inlay    0.2500      8.0            WRONG\n");
}

class RunSuites : public testing::Test {
 protected:
  RunSuites() { std::ofstream(path_) << R"({"rows": "earlier"})"; }

  bool passes(void (*run)(const Settings&, Recorder&)) {
    const Suite suite{"made-up", [](const Settings&) { return std::string(); },
                      [] { return std::string("abacus"); }, run};
    return run_suites({suite}, true, {}, path_);
  }
  Json rows() const { return Json::parse(std::ifstream(path_)).at("rows"); }

  ScratchFolder folder_;
  std::string path_ = folder_.path() / "rows.json";
};

TEST_F(RunSuites, FailsOnAWrongResultAndMarksItsRow) {
  EXPECT_TRUE(passes([](const Settings&, Recorder& recorder) { recorder.add(row_with({0, "", true})); }));
  EXPECT_FALSE(passes([](const Settings&, Recorder& recorder) { recorder.add(row_with({1, "bad", true})); }));
  EXPECT_EQ(rows().at(0).at("fault"), "bad");
}

TEST_F(RunSuites, KeepsTheRowsAroundAFailure) {
  EXPECT_FALSE(passes([](const Settings&, Recorder& recorder) {
    recorder.measure(Product{}, []() -> Row { throw Error("this row is refused"); });
    recorder.add(row_with({0, "", true}));
    throw Error("the device is lost");
  }));
  EXPECT_EQ(rows().at(0).at("suite"), "made-up");
}

TEST_F(RunSuites, LeavesTheFileAloneIfNothingWasMeasured) {
  EXPECT_FALSE(passes([](const Settings&, Recorder&) { throw Error("the device is lost"); }));
  EXPECT_EQ(rows(), "earlier");
}

}  // namespace
}  // namespace inlay::cli::bench
