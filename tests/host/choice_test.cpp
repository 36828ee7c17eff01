#include "host/choice.hpp"

#include "host/cublas_gemm.hpp"
#include "host/harness.hpp"
#include "host/staging_plan.hpp"
#include "host/type_names.hpp"

namespace inlay::test {
namespace {

using detail::MemoryKind;

constexpr detail::Place on_host{MemoryKind::host, MemoryKind::host};

GemmProblem product(i64 m, i64 n, i64 k, i64 batch = 1, Type input = {}, Type output = {}) {
  const auto tight = [&](Type type, i64 rows, i64 cols) {
    return Operand{type, nullptr, rows, cols, 1, rows, batch, batch > 1 ? rows * cols : 0};
  };
  return {{1}, tight(input, m, k), tight(input, k, n), {0}, tight(output, m, n)};
}

const char* present() { return nullptr; }
const char* no_nvrtc() { return "no NVRTC"; }
const char* no_cublas() { return "no cuBLAS"; }
const char* never_asked() {
  ADD_FAILURE() << "a library was loaded for nothing";
  return nullptr;
}

class Choice : public testing::Test {
 protected:
  std::string outcome(Backend backend = Backend::automatic) const {
    Report report;
    const std::string error = error_of([&] { report = choose_backend(problem, {backend}, situation); });
    return error != "no error" ? error : std::string(detail::name_of(report.backend)) + ": " + report.reason;
  }

  GemmProblem problem = product(512, 512, 512);
  detail::Situation situation{.sm = 90, .placement = {}, .no_nvrtc = never_asked, .no_cublas = never_asked};
};

TEST_F(Choice, CublasIsTheDefault) {
  situation.no_cublas = present;
  EXPECT_EQ(outcome(), "cublas: cuBLAS is the default at this shape");
  situation.placement = {on_host, on_host, on_host};
  EXPECT_EQ(outcome(), "cublas: cuBLAS is the default at this shape");
}

TEST_F(Choice, OursWhereItIsFasterOrCublasCannot) {
  situation.no_nvrtc = present;
  situation.own_is_faster = true;
  EXPECT_EQ(outcome(), "inlay: Inlay's kernel is faster than cuBLAS at this shape");
  situation.own_is_faster = false;
  situation.cublas_declined = detail::cublas_declined_reason;
  EXPECT_EQ(outcome(), "inlay: cuBLAS answered that it does not support the product");
  situation.cublas_declined = nullptr;
  problem.a.type = {Real::fp16};
  EXPECT_EQ(outcome(), "inlay: cuBLAS has no product of these types");
}

TEST_F(Choice, TinyHostProductsStayOnTheCpu) {
  problem = product(8, 8, 8, 100);
  situation.own_is_faster = true;
  situation.placement = {on_host, on_host, on_host};
  EXPECT_EQ(outcome(), "cpu: the product is too small to pay for its transfers");
  situation.placement.b = {MemoryKind::managed, MemoryKind::managed};
  situation.no_nvrtc = present;
  EXPECT_TRUE(outcome().starts_with("inlay: "));
}

TEST_F(Choice, MissingLibraries) {
  situation.no_cublas = no_cublas;
  situation.no_nvrtc = present;
  EXPECT_EQ(outcome(), "inlay: no cuBLAS");
  situation.no_nvrtc = no_nvrtc;
  EXPECT_EQ(outcome(), "no backend can run: c is in device memory; no NVRTC; no cuBLAS");
  situation.no_cublas = present;
  situation.own_is_faster = true;
  EXPECT_EQ(outcome(), "cublas: no NVRTC");

  situation = {
      .sm = 90, .placement = {on_host, on_host, on_host}, .no_nvrtc = never_asked, .no_cublas = no_cublas};
  EXPECT_EQ(outcome(), "cpu: no cuBLAS");
  situation.no_gpu = "no driver";
  EXPECT_EQ(outcome(), "cpu: no driver");
}

TEST_F(Choice, ADemandIsMetOrRefused) {
  situation.no_nvrtc = present;
  EXPECT_EQ(outcome(Backend::inlay), "inlay: it was asked for");
  EXPECT_EQ(outcome(Backend::cpu), "the cpu backend cannot run: c is in device memory");
  situation.no_nvrtc = no_nvrtc;
  situation.no_cublas = no_cublas;
  EXPECT_EQ(outcome(Backend::inlay), "the inlay backend cannot run: no NVRTC");
  EXPECT_EQ(outcome(Backend::cublas), "the cublas backend cannot run: no cuBLAS");
}

bool cublas_takes(const GemmProblem& problem, Precision precision = Precision::native, int sm = 90) {
  return detail::why_not_cublas(problem, precision, sm) == nullptr;
}

TEST(CublasRules, Bf16NeedsSm80) {
  const GemmProblem problem = product(8, 8, 8, 1, {Real::bf16}, {Real::bf16});
  EXPECT_TRUE(cublas_takes(problem, Precision::native, 80));
  EXPECT_FALSE(cublas_takes(problem, Precision::native, 75));
}

TEST(CublasRules, Int8) {
  const auto tn = [](i64 m, i64 k) {
    GemmProblem problem = product(m, 8, k, 1, {Real::int8}, {Real::int32});
    problem.a.row_stride = k;
    problem.a.col_stride = 1;
    return problem;
  };
  EXPECT_TRUE(cublas_takes(tn(8, 131068)));
  EXPECT_FALSE(cublas_takes(tn(8, 131072)));
  EXPECT_FALSE(cublas_takes(tn(6, 8)));
  EXPECT_FALSE(cublas_takes(tn(8, 6)));
  EXPECT_FALSE(cublas_takes(product(8, 8, 8, 1, {Real::int8}, {Real::int32})));
  GemmProblem shifted = tn(8, 8);
  shifted.b.data = reinterpret_cast<void*>(258);
  EXPECT_FALSE(cublas_takes(shifted));
}

TEST(CublasRules, ArraysOfPointersStayOffTensorCores) {
  GemmProblem problem = product(8, 8, 8, 3);
  problem.a.indirect = problem.b.indirect = problem.c.indirect = true;
  EXPECT_TRUE(cublas_takes(problem));
  EXPECT_FALSE(cublas_takes(problem, Precision::tf32));
  problem.a.type = problem.b.type = {Real::fp16};
  EXPECT_FALSE(cublas_takes(problem));
}

TEST(StagingPlan, CutsTheBatchThenPanelsThenTheDepth) {
  const auto tile = [](const GemmProblem& problem, const detail::Placement& placement) {
    constexpr std::size_t limit = 1 << 30;
    const detail::StagingPlan plan = plan_staging(problem, placement, {limit});
    EXPECT_LE(plan.bytes, limit);
    return std::vector<i64>{plan.tile.items, plan.tile.m, plan.tile.n, plan.tile.k};
  };
  const detail::Placement host{on_host, on_host, on_host};
  EXPECT_EQ(tile(product(8, 8, 8, 1000), host), (std::vector<i64>{1000, 8, 8, 8}));
  EXPECT_EQ(tile(product(8, 8, 8, 4'000'000), host), (std::vector<i64>{1'333'334, 8, 8, 8}));
  EXPECT_EQ(tile(product(65536, 65536, 4096, 2), host), (std::vector<i64>{1, 8192, 16384, 4096}));
  EXPECT_EQ(tile(product(65536, 65536, 4096), {on_host, {}, {}}), (std::vector<i64>{1, 65536, 65536, 4096}));
  EXPECT_EQ(tile(product(64, 64, 1 << 26), host), (std::vector<i64>{1, 64, 64, 1 << 20}));
  EXPECT_EQ(error_of([&] { plan_staging(product(8, 8, 8), host, {100}); }),
            "the workspace limit is 100 bytes, and at least 1024 are needed");
}

TEST(Names, ParseWhatTheyPrint) {
  for (const Backend x : detail::all_backends) EXPECT_EQ(detail::parse_backend(detail::name_of(x)), x);
  for (const Precision x : detail::all_precisions) EXPECT_EQ(detail::parse_precision(detail::name_of(x)), x);
  EXPECT_EQ(detail::parse_backend("cuBLAS"), Backend::cublas);
  EXPECT_EQ(detail::parse_precision("FP32"), Precision::native);
  EXPECT_FALSE(detail::parse_precision("fp3"));
  EXPECT_EQ(source_name_of(Type{Real::fp16, true}), "inlay::Complex<inlay::Half>");
}

}  // namespace
}  // namespace inlay::test
