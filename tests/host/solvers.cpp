// What the solvers do on both of their backends.
#include <cmath>
#include <cstring>
#include <limits>

#include "host/operands.hpp"
#include "host/solve_harness.hpp"

namespace inlay::test {
namespace {

/// A std::vector's copy in the backend's memory.
template <class T>
class Mirror {
 public:
  Mirror(const Context& context, Memory memory, std::vector<T> values)
      : context_(context),
        memory_(memory),
        values_(std::move(values)),
        copy_(allocate(context, memory, bytes())) {
    write(context, memory, data(), values_.data(), bytes());
  }

  T* data() const { return static_cast<T*>(copy_.get()); }
  const std::vector<T>& fetch() {
    read(context_, memory_, values_.data(), data(), bytes());
    return values_;
  }

 private:
  std::size_t bytes() const { return values_.size() * sizeof(T); }

  Context context_;
  Memory memory_;
  std::vector<T> values_;
  std::shared_ptr<void> copy_;
};

TEST_P(SolverTable, IsRight) {
  const auto& [backend, given] = GetParam();
  if (backend != Backend::cpu) require_gpu();
  if (IsSkipped() || HasFatalFailure()) return;
  expect_solved(backend == Backend::cpu ? Context::cpu() : Context(), backend, given);
}

TEST_P(EverySolver, EmptyProblemsSucceedAndStillSetInfo) {
  for (const Solver routine : all_solvers) {
    SCOPED_TRACE(static_cast<int>(routine));
    SolveCase given = SolveCase{.routine = routine, .n = 0}.in(home());
    check(given);
    given.info.storage.batch_stride = 2;
    check(given);
    check(SolveCase{.routine = routine, .batch = 0}.in(home()));
  }
}

TEST_P(EverySolver, WithNoRightHandSidesItStillFactors) {
  for (const Solver routine : {Solver::posv, Solver::gesv}) {
    check(SolveCase{.routine = routine, .cols = 0, .failing = {2}}.in(home()));
  }
  for (const Solver routine : {Solver::trsm, Solver::potrs, Solver::getrs}) {
    check(SolveCase{.routine = routine, .cols = 0}.in(home()));
  }
}

TEST_P(EverySolver, ManyRightHandSides) {
  check(SolveCase{.n = 20, .cols = 2500, .batch = 3, .failing = {1}}.in(home()));
  check(SolveCase{.routine = Solver::trsm, .n = 3, .cols = 100'000, .batch = 1, .is_right = true}.in(home()));
}

TEST_P(EverySolver, AnAlphaOfZeroReadsNothing) {
  const Solve solve(SolveCase{.routine = Solver::trsm, .alpha = {0}}.in(home()));
  const Matrix b = solve.run(context(), GetParam()).b;
  const auto* elements = static_cast<const float*>(b.allocation());
  EXPECT_EQ(std::count(elements, elements + 90, 0), 9 * 2 * 5);
}

TEST_P(EverySolver, CholeskyOfALeadingPartLeavesTheRest) {
  std::vector<double> wanted(25, 0);
  for (std::size_t i = 0; i < 25; i += 6) wanted[i] = 2;
  Mirror a(context(), home(), wanted);
  Mirror<int> info(context(), home(), {-1});
  potrf(context(), lower(matrix(a.data(), 4, 4, 5)), vector<1>(info.data()), options());
  const std::vector<double>& factor = a.fetch();
  for (std::size_t i = 0; i < 25; ++i)
    EXPECT_DOUBLE_EQ(factor[i], i % 6 == 0 && i < 24 ? std::sqrt(2.0) : wanted[i]) << i;
  EXPECT_EQ(info.fetch()[0], 0);
}

TEST_P(EverySolver, APivotFloorKeepsANearlyIndefiniteSystemFinite) {
  // A rank of 1 at a norm of 1e8 swallows the diagonal of 3e-4, so every pivot after the first is zero.
  constexpr int n = 6;
  std::vector<float> matrices(std::size_t{n} * n, 0x1p24F);
  for (std::size_t i = 0; i < matrices.size(); i += n + 1) matrices[i] += 3e-4F;
  for (const bool has_floor : {false, true}) {
    Mirror a(context(), home(), matrices);
    Mirror b(context(), home(), std::vector<float>(n, 1));
    Mirror<int> info(context(), home(), {-1});
    const auto triangle = upper(matrix<n, n>(a.data()));
    if (has_floor) {
      posv(context(), triangle, vector<n>(b.data()), vector<1>(info.data()), PivotFloor{16}, options());
      for (const float x : a.fetch()) EXPECT_TRUE(std::isfinite(x));
      for (const float x : b.fetch()) EXPECT_LT(std::abs(x), 1e-3);
      EXPECT_FLOAT_EQ(a.fetch().back(), 4);
    } else {
      posv(context(), triangle, vector<n>(b.data()), vector<1>(info.data()), options());
      EXPECT_EQ(b.fetch(), std::vector<float>(n, 1));
    }
    EXPECT_EQ(info.fetch()[0], has_floor ? 0 : 2);
  }
}

TEST_P(EverySolver, PivotsOutOfRangeAreSkipped) {
  // The factors are those of the identity.
  Mirror<float> lu(context(), home(), {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  Mirror<int> pivots(context(), home(), {0, 3, 5, std::numeric_limits<int>::min()});
  Mirror<float> b(context(), home(), {9, 1, 2, 3, 4, 9});
  getrs(context(), matrix<4, 4>(lu.data()), vector<4>(pivots.data()), vector<4>(b.data() + 1), options());
  EXPECT_EQ(b.fetch(), (std::vector<float>{9, 1, 3, 2, 4, 9}));
}

TEST_P(EverySolver, AnInverseTakesABatchStrideOfZero) {
  constexpr int count = 70;
  Mirror<float> a(context(), home(), {1, 2, 2, 2});
  Mirror out(context(), home(), std::vector<float>(std::size_t{4} * count));
  Mirror info(context(), home(), std::vector<int>(count, -1));
  inverse(context(), batched(matrix<2, 2>(a.data()), count, 0), batched(matrix<2, 2>(out.data()), count),
          vector(info.data(), count), options());
  std::vector<float> wanted;
  for (int item = 0; item < count; ++item) wanted.insert(wanted.end(), {-1, 1, 1, -0.5});
  EXPECT_EQ(out.fetch(), wanted);
  EXPECT_EQ(info.fetch(), std::vector<int>(count, 0));
}

void expect_bits_independent_of_batch(const Context& context, Backend backend, const SolveCase& given) {
  const Solve solve(given);
  const SolveOperands together = solve.run(context, backend);
  solve.judge(together);
  const SolveOperands apart = solve.run(context, backend, [&](const SolveCall& whole) {
    // Pieces of 1, 2, 4 and so on.
    for (i64 first = 0; first < given.batch; first = 2 * first + 1) {
      SolveCall part = whole;
      for (Operand* x : {&part.a, &part.pivots, &part.b}) {
        x->data = detail::start_of(*x, first);
        x->batch = std::min(first + 1, given.batch - first);
      }
      part.info.data = static_cast<int*>(whole.info.data) + first;
      part.info.rows = part.a.batch;
      detail::solve(context, part, {backend});
    }
  });
  EXPECT_TRUE(have_same_bytes(together.a, apart.a));
  EXPECT_TRUE(have_same_bytes(together.pivots, apart.pivots));
  EXPECT_TRUE(have_same_bytes(together.b, apart.b));
}

TEST_P(EverySolver, ASmallItemsBitsDependOnNeitherTheBatchNorItsPlace) {
  expect_bits_independent_of_batch(context(), GetParam(), SolveCase{.batch = 3000}.in(home()));
}

TEST_P(EverySolver, AMiddlingItemsBitsDependOnNeitherTheBatchNorItsPlace) {
  expect_bits_independent_of_batch(context(), GetParam(),
                                   SolveCase{.routine = Solver::posv, .n = 36, .batch = 40}.in(home()));
}

TEST_P(EverySolver, ALargeItemsBitsDependOnNeitherTheBatchNorItsPlace) {
  expect_bits_independent_of_batch(context(), GetParam(),
                                   SolveCase{.type = {Real::fp64}, .n = 200, .batch = 3}.in(home()));
}

TEST_P(EverySolver, EveryItemOfALongBatch) {
  // The matrix swaps the two unknowns and scales them, so the solution is exact. Every 1,000th is singular.
  const auto value = [](i64 index) { return static_cast<float>(index % 8191) + 0.25F; };
  for (const i64 batch : {65'535, 65'536, 10'000'000}) {
    std::vector<float> all(6 * batch, 0);
    for (i64 i = 0; i < batch; ++i) {
      all[6 * i + 1] = i % 1000 == 999 ? 0 : 2;
      all[6 * i + 2] = 0.5F;
      all[6 * i + 4] = value(i);
      all[6 * i + 5] = value(i + 1);
    }
    Mirror floats(context(), home(), std::move(all));
    Mirror ints(context(), home(), std::vector<int>(3 * batch, -1));
    gesv(context(), batched(matrix<2, 2>(floats.data()), batch, 6),
         batched(vector<2>(ints.data() + batch), batch), batched(vector<2>(floats.data() + 4), batch, 6),
         vector(ints.data(), batch), options());

    const float* x = floats.fetch().data() + 4;
    const int* info = ints.fetch().data();
    i64 wrong = 0;
    for (i64 i = 0; i < batch; ++i, x += 6) {
      wrong += i % 1000 == 999 ? info[i] != 1 || x[0] != value(i) || x[1] != value(i + 1)
                               : info[i] != 0 || x[0] != value(i + 1) / 2 || x[1] != value(i) * 2;
    }
    EXPECT_EQ(wrong, 0) << "in a batch of " << batch;
  }
}

TEST_P(EverySolver, OffsetsPastTwoBillion) {
  constexpr i64 far = (i64{1} << 30) + 1024;
  const auto memory = allocate(context(), home(), (2 * far + 1024) * 4);
  for (const i64 batch : {1, 3}) {
    const Solve solve({.n = 3, .cols = 3, .batch = batch});
    // The call's operands are on the host. Each column goes to its far place, and then comes back.
    solve.judge(solve.run(context(), GetParam(), [&](const SolveCall& near) {
      SolveCall spread = near;
      int* start = static_cast<int*>(memory.get());
      for (Operand* x : {&spread.a, &spread.pivots, &spread.b, &spread.info}) {
        x->data = start += 64;
        x->col_stride = batch == 1 ? far : 8;
        x->batch_stride = far;
      }
      const auto move = [&](const auto& copy) {
        for (const auto member : {&SolveCall::a, &SolveCall::pivots, &SolveCall::b, &SolveCall::info}) {
          const Operand& x = near.*member;
          for (i64 i = 0; i < x.cols * x.batch; ++i) {
            const reference::Position at{0, i % x.cols, i / x.cols};
            copy(reference::address_of(x, at), reference::address_of(spread.*member, at), 4 * x.rows);
          }
        }
      };
      move([&](void* tight, void* distant, i64 bytes) { write(context(), home(), distant, tight, bytes); });
      detail::solve(context(), spread, options());
      move([&](void* tight, void* distant, i64 bytes) { read(context(), home(), tight, distant, bytes); });
    }));
  }
}

}  // namespace
}  // namespace inlay::test
