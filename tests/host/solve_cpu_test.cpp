// The solvers' public forms and their refusals, and the sweep that only the CPU can afford.
#include <omp.h>

#include <complex>
#include <limits>

#include "host/solve_harness.hpp"

namespace inlay::test {
namespace {

INSTANTIATE_TEST_SUITE_P(On, EverySolver, testing::Values(Backend::cpu), backend_name);
INSTANTIATE_TEST_SUITE_P(On, SolverTable, testing::ValuesIn(solver_table(Backend::cpu)), row_name);

TEST(CpuSolvers, EveryRoutineAndTypeInManyForms) {
  detail::u64 seed = 1000;
  for (const Solver routine : all_solvers) {
    for (const Type type : solver_types) {
      for (i64 n = 1; n <= 40 && !HasFailure(); ++n) {
        SCOPED_TRACE(++seed);
        expect_solved(Context::cpu(), Backend::automatic,
                      varied({routine, type, n, 1, 1 + n % 3}, Memory::host, seed));
      }
    }
  }
}

TEST(CpuSolvers, TheBitsDoNotDependOnTheThreads) {
  const int threads = omp_get_max_threads();
  const Solve solve({.n = 40, .cols = 900, .batch = 7, .failing = {4}});
  omp_set_num_threads(1);
  const SolveOperands alone = solve.run(Context::cpu(), Backend::cpu);
  omp_set_num_threads(5);
  const SolveOperands together = solve.run(Context::cpu(), Backend::cpu);
  omp_set_num_threads(threads);
  solve.judge(together);
  EXPECT_TRUE(have_same_bytes(alone.a, together.a) && have_same_bytes(alone.b, together.b));
}

class PublicSolvers : public testing::Test {
 protected:
  using Z = std::complex<double>;

  auto a() { return matrix(numbers_.a.data(), row_major(2, 2)); }
  auto b() { return vector<2>(numbers_.b.data()); }
  auto pivots() { return vector<2>(ints_.data()); }
  auto info() { return vector<1>(&ints_[2]); }

  void expect_b(Z first, Z second) {
    EXPECT_LT(std::abs(b()(0) - first) + std::abs(b()(1) - second), 1e-14) << b()(0) << b()(1);
    numbers_.b = Numbers{}.b;
  }

  const Context cpu = Context::cpu();

 private:
  /// A = Uᴴ·U for U = [2, 2i; 0, 1], and b = A·[1; i]. They are aligned only as std::complex needs.
  struct alignas(16) Numbers {
    double padding = 0;
    std::array<Z, 4> a{{4, {0, 4}, {0, -4}, 5}};
    std::array<Z, 2> b{{0, {0, 1}}};
  } numbers_;
  std::array<int, 3> ints_{-1, -1, -1};
};

TEST_F(PublicSolvers, Cholesky) {
  posv(cpu, upper(a()), b(), info());
  expect_b(1, {0, 1});
  EXPECT_EQ(a()(0, 1), Z(0, 2));
  potrs(cpu, upper(a()), b());
  expect_b(1, {0, 1});
  trsm(cpu, Z(0, 2), upper(a()), b());
  expect_b({0, 2}, -2);
  trsm(cpu, 3, transposed(b()), unit_lower(a()));
  expect_b(-12, {0, 3});
}

TEST_F(PublicSolvers, Lu) {
  std::array<Z, 4> out{};
  inverse(cpu, a(), matrix<2, 2>(out.data()), info());
  EXPECT_EQ(out, (std::array<Z, 4>{{1.25, {0, 1}, {0, -1}, 1}}));
  gesv(cpu, a(), pivots(), b(), info());
  expect_b(1, {0, 1});
  getrs(cpu, a(), pivots(), b());
  expect_b(1, {0, 1});
  getrs_transposed(cpu, a(), pivots(), b());
  expect_b(-1, {0, 1});
  getrs_transposed(cpu, conjugated(a()), pivots(), b());
  expect_b(1, {0, 1});
  EXPECT_EQ(info()(0), 0);
}

/// The refusal of a call on five 9×9 systems with two right-hand sides, after `spoil`. Nothing may be
/// written.
std::string refusal_of(Solver routine, const std::function<void(SolveCall&)>& spoil, Options options = {}) {
  return error_of([&] {
    Solve({routine}).run(Context::cpu(), Backend::cpu, [&](SolveCall& call) {
      spoil(call);
      detail::solve(Context::cpu(), call, options);
    });
  });
}

#define INLAY_EXPECT_REFUSAL(routine, spoil, words)                                            \
  {                                                                                            \
    const std::string error = refusal_of(Solver::routine, [&](SolveCall& call) { (spoil); });  \
    EXPECT_TRUE(error.starts_with(#routine ": ") && error.find(words) != error.npos) << error; \
  }

TEST(SolverValidation, Shapes) {
  INLAY_EXPECT_REFUSAL(getrf, call.a.cols = 8, "a is 9x8, but must be square");
  INLAY_EXPECT_REFUSAL(getrs, call.b.rows = 8, "lu is 9x9 and b is 8x2: b must have 9 rows");
  INLAY_EXPECT_REFUSAL(trsm, call.is_right = true, "a is 9x9 and b is 9x2: b must have 9 columns");
  INLAY_EXPECT_REFUSAL(inverse, call.b.cols = 8, "a is 9x9 and out is 9x8: they must have one shape");
  INLAY_EXPECT_REFUSAL(potrs, call.b.cols = -1, "b is 9x-1, and a size cannot be negative");
  INLAY_EXPECT_REFUSAL(potrs, call.b.cols = i64{1} << 31, "b has 2147483648 right-hand sides");
  INLAY_EXPECT_REFUSAL(gesv, call.pivots.rows = 8, "pivots is 8x1, but must be a vector of 9");
  INLAY_EXPECT_REFUSAL(potrf, call.info.rows = 4,
                       "info is 4x1, but must be a vector of 5, with an entry for each item of a");
}

TEST(SolverValidation, Batches) {
  INLAY_EXPECT_REFUSAL(posv, call.a.batch = 1, "a has a batch of 1 and b of 5: they must be equal");
  INLAY_EXPECT_REFUSAL(potrs, call.a.batch = 2,
                       "a has a batch of 2 and b of 5: they must be equal, or a's must be 1");
  INLAY_EXPECT_REFUSAL(getrf, call.pivots.batch = 1, "pivots has a batch of 1 and a of 5");
}

TEST(SolverValidation, TypesAndValues) {
  INLAY_EXPECT_REFUSAL(potrf, call.a.type = {Real::fp16}, "a is fp16, but must be fp32, fp64 or");
  INLAY_EXPECT_REFUSAL(gesv, call.b.type = {Real::fp64}, "a is fp32 and b is fp64: they must have one type");
  INLAY_EXPECT_REFUSAL(getrf, call.pivots.type = {Real::int16}, "pivots is int16, but must be int32");
  INLAY_EXPECT_REFUSAL(trsm, call.alpha.imag = 2, "alpha has the imaginary part 2, but a is fp32");
  INLAY_EXPECT_REFUSAL(gesv, call.info.data = nullptr, "info is a null pointer");
  for (const PivotFloor floor : {PivotFloor{0}, {-1}, {std::numeric_limits<double>::quiet_NaN()}}) {
    INLAY_EXPECT_REFUSAL(potrf, call.floor = &floor, ", but must be positive");
  }
  for (const PivotFloor floor : {PivotFloor{1e-60}, {1e60}}) {
    INLAY_EXPECT_REFUSAL(posv, call.floor = &floor, "but must lie between 1.18e-38 and 3.4e+38 in fp32");
  }
}

TEST(SolverValidation, Options) {
  const auto refusal = [](Options options) {
    return refusal_of(
        Solver::gesv, [](SolveCall&) {}, options);
  };
  EXPECT_EQ(refusal({Backend::cublas}), "gesv: the cublas backend cannot run: it has only gemm and linear");
  EXPECT_EQ(refusal({Backend::inlay}), "gesv: the inlay backend cannot run: the context is the CPU's");
  EXPECT_TRUE(refusal({.precision = Precision::tf32}).starts_with("gesv: precision tf32 is for products"));
  EXPECT_TRUE(refusal({.mantissa_bits = 23}).starts_with("gesv: mantissa_bits is 23, but is for products"));
}

TEST(SolverValidation, Overlap) {
  INLAY_EXPECT_REFUSAL(inverse, call.b.data = call.a.data, ") overlaps a (9x9 at 0x");
  INLAY_EXPECT_REFUSAL(getrs, call.pivots.data = call.b.data, ") overlaps pivots (9x1 at 0x");
  INLAY_EXPECT_REFUSAL(getrf, call.info.data = call.pivots.data, "info (5x1 at 0x");
  INLAY_EXPECT_REFUSAL(potrf, call.a.batch_stride = 0, "a overlaps itself");
  INLAY_EXPECT_REFUSAL(gesv, call.pivots.batch_stride = 8, "pivots overlaps itself");
  INLAY_EXPECT_REFUSAL(posv, call.info.row_stride = 0, "info overlaps itself");
  EXPECT_EQ(
      refusal_of(Solver::getrs, [](SolveCall& call) { call.a.batch_stride = call.pivots.batch_stride = 0; }),
      "no error");
}

TEST(SolverValidation, ArraysOfPointers) {
  std::array<void*, 5> pointers{};
  // The items of b through an array, but for the last.
  const auto point = [&](SolveCall& call, void* last) {
    for (std::size_t i = 0; i < 4; ++i) pointers[i] = static_cast<float*>(call.b.data) + 18 * i;
    pointers[4] = last;
    call.b.data = pointers.data();
    call.b.indirect = true;
  };
  INLAY_EXPECT_REFUSAL(gesv, point(call, nullptr), "b[4] is a null pointer");
  INLAY_EXPECT_REFUSAL(gesv, point(call, call.b.data), "b overlaps itself");
  INLAY_EXPECT_REFUSAL(gesv, point(call, call.a.data), ") overlaps a (9x9 at 0x");
}

}  // namespace
}  // namespace inlay::test
