// LDLᴴ and its solve, with and without pivoting, judged by LAPACK's scaled residuals.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <inlay/lapack/ldlt_pivoted.cuh>
#include <inlay/launch.cuh>
#include <limits>
#include <random>
#include <utility>
#include <vector>

#include "support/device_array.hpp"

namespace inlay::test {
namespace {

using Wide = std::complex<long double>;
constexpr long double threshold = 30;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct Dense {
  Dense(int row_count, int col_count) : rows(row_count), cols(col_count), values(size_t{1} * rows * cols) {}
  Wide& operator()(int i, int j) { return values[i + j * rows]; }
  const Wide& operator()(int i, int j) const { return values[i + j * rows]; }

  Dense operator*(const Dense& other) const {
    Dense result(rows, other.cols);
    for (int j = 0; j < other.cols; ++j)
      for (int k = 0; k < cols; ++k)
        for (int i = 0; i < rows && other(k, j) != Wide{}; ++i) result(i, j) += (*this)(i, k) * other(k, j);
    return result;
  }
  Dense adjoint() const {
    Dense result(cols, rows);
    for (int j = 0; j < cols; ++j)
      for (int i = 0; i < rows; ++i) result(j, i) = std::conj((*this)(i, j));
    return result;
  }
  /// The 1-norm of the difference. NaN anywhere makes it NaN.
  long double distance(const Dense& other) const {
    long double most = 0;
    for (int j = 0; j < cols; ++j) {
      long double sum = 0;
      for (int i = 0; i < rows; ++i) sum += std::abs((*this)(i, j) - other(i, j));
      if (std::isnan(sum)) return sum;
      most = std::max(most, sum);
    }
    return most;
  }
  long double norm() const { return distance(Dense(rows, cols)); }

  int rows;
  int cols;
  std::vector<Wide> values;
};

Dense fractions(int rows, int cols, bool is_complex, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<double> draw(-1, 1);
  Dense result(rows, cols);
  for (Wide& value : result.values) value = {draw(generator), is_complex ? draw(generator) : 0};
  return result;
}

enum class Kind { dominant, dominant_scaled, kkt, indefinite, hollow, ill_conditioned, scaled, tiny };

/// The first three kinds need no pivoting.
Dense hermitian(Kind kind, int n, bool is_complex) {
  Dense a = fractions(n, n, is_complex, n + 100 * static_cast<int>(kind));
  if (kind == Kind::ill_conditioned) {
    Dense graded = a;
    for (int j = 0; j < n; ++j)
      for (int i = 0; i < n; ++i) graded(i, j) *= (j % 2 == 0 ? 1 : -1) * std::pow(1e-6L, j / (n - 0.9L));
    a = graded * a.adjoint();
  }
  const auto factor = [&](int i) {
    if (kind == Kind::tiny) return 1e-15L;
    return kind == Kind::scaled || kind == Kind::dominant_scaled ? std::pow(10.L, i * 5 % 13 - 6) : 1;
  };
  for (int j = 0; j < n; ++j) {
    a(j, j) = kind == Kind::hollow && n > 1 ? 0 : a(j, j).real();
    if (kind <= Kind::kkt) a(j, j) += (kind != Kind::kkt && j % 3 == 1 ? -1.5L : 1.5L) * (n + 1);
    for (int i = j; i < n; ++i) {
      if (kind == Kind::kkt && j >= n - n / 3) a(i, j) = 0;
      a(i, j) *= factor(i) * factor(j);
      a(j, i) = std::conj(a(i, j));
    }
  }
  return a;
}

template <class T>
T narrowed(Wide x) {
  using R = detail::RealOf<T>;
  if constexpr (detail::is_complex<T>) {
    return {static_cast<R>(x.real()), static_cast<R>(x.imag())};
  } else {
    return static_cast<R>(x.real());
  }
}

template <class T>
Wide widened(T x) {
  const auto z = convert<Complex<double>>(x);
  return {z.real, z.imag};
}

/// Each scope has its own item. A's leading dimension is n + 1, and every thread reports its info.
template <class T>
struct Problem {
  int n;
  int sides;
  T* a;
  T* b;
  int* pivots;
  int* infos;
};

template <int Threads>
__device__ auto scope_of() {
  if constexpr (Threads == 0) {
    return this_block();
  } else if constexpr (Threads == 1) {
    return this_thread();
  } else if constexpr (Threads <= 32) {
    return this_group<Threads>(InLockstep{});
  } else {
    return this_warps<Threads / 32>(static_cast<int>(1 + threadIdx.x / Threads));
  }
}

/// Only one kernel takes a run-time number of right-hand sides, which is slow to compile. The rest take two.
template <bool Pivoted, int N>
constexpr bool takes_any_sides = !Pivoted && N == 0;

/// With N = 0 the order is a run-time value.
template <class T, int Threads, bool Pivoted, bool Lower, int N>
__global__ void factor_and_solve(Problem<T> p) {
  const auto scope = scope_of<Threads>();
  const size_t item = threadIdx.x / scope.size();
  detail::Choose<N == 0, int, Int<N>> n{};
  if constexpr (N == 0) n = p.n;
  const auto whole = matrix(p.a + item * n * (n + 1), n, n, n + 1);
  const auto a = detail::Triangle<detail::Bare<decltype(whole)>, Lower, false>::of(whole);
  detail::Choose<takes_any_sides<Pivoted, N>, int, Int<2>> sides{};
  if constexpr (takes_any_sides<Pivoted, N>) sides = p.sides;
  const auto b = matrix(p.b + item * n * sides, n, sides);
  if constexpr (Pivoted) {
    const auto pivots = vector(p.pivots + item * n, n);
    p.infos[threadIdx.x] = ldlt(scope, a, pivots);
    ldlt_solve(scope, a, pivots, b);
  } else {
    p.infos[threadIdx.x] = ldlt(scope, a);
    ldlt_solve(scope, a, b);
  }
}

struct Result {
  Dense a;        ///< As rounded to the type.
  Dense factors;  ///< In the lower triangle.
  Dense b;
  Dense x;
  std::vector<int> pivots;
  int info;
  long double roundoff;
};

/// Checks what is true of any input. Scopes other than the block run several items, of which the odd ones
/// have a larger diagonal, and so other pivots.
template <class T, int Threads, bool Pivoted, bool Lower = true, int N = 0>
Result run(Dense a, int threads, int sides = 2) {
  if (!takes_any_sides<Pivoted, N>) sides = 2;
  const int n = a.rows;
  const int items = Threads == 0 ? 1 : threads / std::max(Threads, 1);
  Dense b = fractions(n, sides, detail::is_complex<T>, 7);
  std::vector<T> stored_a, stored_b;
  for (int e = 0; e < items * n * (n + 1); ++e) {
    const int i = e % (n + 1), j = e / (n + 1) % n;
    const bool is_stored = i < n && (i == j || (i > j) == Lower);
    // The diagonal's imaginary parts must be ignored.
    stored_a.push_back(
        narrowed<T>(is_stored ? a(i, j) + (i == j ? Wide(e / (n * (n + 1)) % 2 * 99, 9) : 0) : not_a_number));
  }
  for (int e = 0; e < items * n * sides; ++e) stored_b.push_back(narrowed<T>(b.values[e % (n * sides)]));
  for (Dense* m : {&a, &b})
    for (Wide& value : m->values) value = widened(narrowed<T>(value));

  const DeviceArray da(stored_a), db(stored_b);
  const DeviceArray pivots(std::vector<int>(items * n)), infos(std::vector<int>(threads, -1));
  launch(factor_and_solve<T, Threads, Pivoted, Lower, N>, {1, static_cast<unsigned>(threads)},
         {n, sides, da.data(), db.data(), pivots.data(), infos.data()});
  const auto out_a = da.to_host(), out_b = db.to_host();
  const auto all_infos = infos.to_host();
  EXPECT_EQ(all_infos, std::vector<int>(threads, all_infos[0]));

  Result result{
      a, Dense(n, n), b, b, pivots.to_host(), all_infos[0], detail::Limits<detail::RealOf<T>>::epsilon / 2};
  result.pivots.resize(Pivoted ? n : 0);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i <= n; ++i) {
      const T& value = out_a[i + j * (n + 1)];
      if (i == n || (i != j && (i > j) != Lower)) {
        EXPECT_TRUE(std::isnan(detail::real_part(value))) << "wrote outside the triangle";
      } else {
        (Lower ? result.factors(i, j) : result.factors(j, i)) =
            Lower ? widened(value) : std::conj(widened(value));
      }
    }
  }
  for (int e = 0; e < n * sides; ++e) result.x.values[e] = widened(out_b[e]);
  if (items > 2) {
    EXPECT_EQ(std::memcmp(out_b.data(), &out_b[out_b.size() / items * 2], out_b.size() / items * sizeof(T)),
              0);
  }
  return result;
}

/// xHET01: ‖L·D·Lᴴ − P·A·Pᵀ‖ ÷ (n·‖A‖·u), with the factors read as the manual describes them.
long double factor_residual(const Result& r) {
  const int n = r.a.rows;
  Dense a = r.a, l = r.factors, d(n, n);
  for (int k = 0; k < n; ++k) {
    d(k, k) = std::exchange(l(k, k), 1);
    EXPECT_EQ(d(k, k).imag(), 0);
  }
  for (int k = 0; k < static_cast<int>(r.pivots.size()); ++k) {
    const int p = std::abs(r.pivots[k]) - 1;
    if (r.pivots[k] < 0) {
      EXPECT_EQ(r.pivots.at(k + 1), r.pivots[k]);
      d(k + 1, k) = std::exchange(l(k + 1, k), 0);
      d(k, k + 1) = std::conj(d(k + 1, k));
      ++k;
    }
    if (p < k || p >= n) return not_a_number;
    for (int t = 0; t < n; ++t) std::swap(a(k, t), a(p, t));
    for (int t = 0; t < n; ++t) std::swap(a(t, k), a(t, p));
  }
  return (l * d * l.adjoint()).distance(a) / (n * a.norm() * r.roundoff);
}

void expect_solved(const Result& r) {
  EXPECT_EQ(r.info, 0);
  EXPECT_LT(factor_residual(r), threshold);
  EXPECT_LT((r.a * r.x).distance(r.b) / (r.a.norm() * r.x.norm() * r.roundoff), threshold);  // xPOT02
}

template <class T, int Threads, bool Pivoted, bool Lower = true, int N = 0>
void sweep(std::initializer_list<int> orders, int threads = Threads == 1 || Threads > 32 ? 3 * Threads : 32) {
  for (const int n : orders) {
    for (int kind = 0; kind <= static_cast<int>(Pivoted ? Kind::tiny : Kind::kkt); ++kind) {
      SCOPED_TRACE(testing::Message() << "order " << n << ", kind " << kind << ", " << threads << " threads");
      const Dense a = hermitian(static_cast<Kind>(kind), n, detail::is_complex<T>);
      expect_solved(run<T, Threads, Pivoted, Lower, N>(a, threads, 1 + kind * kind * 3));
    }
  }
}

Dense from_rows(int n, std::initializer_list<double> values) {
  Dense a(n, n);
  std::copy(values.begin(), values.end(), a.values.begin());
  return a;
}

TEST(Ldlt, InAnyBlock) {
  for (const int threads : {1, 7, 80}) sweep<float, 0, false>({1, 2, 5, 35}, threads);
}
TEST(Ldlt, InRegisters) {
  sweep<double, 1, false, false, 5>({5});
  sweep<Complex<float>, 8, false, true, 6>({6});
  sweep<float, 0, false, true, 9>({9}, 70);
}
TEST(Ldlt, ComplexUpperInWarps) { sweep<Complex<double>, 64, false, false, 17>({17}); }

TEST(Ldlt, PivotedInAnyBlock) {
  for (const int threads : {1, 7, 80}) sweep<float, 0, true>({1, 2, 3, 12}, threads);
  sweep<float, 0, true>({37}, 64);
}
TEST(Ldlt, PivotedInThreads) { sweep<double, 1, true, true, 7>({7}); }
TEST(Ldlt, PivotedComplexUpperInGroups) { sweep<Complex<float>, 4, true, false, 9>({9}); }

TEST(Ldlt, FactorsHaveTheSameBitsInAnyScope) {
  const Dense a = hermitian(Kind::dominant, 9, false);
  const auto plain = run<float, 0, false>(a, 1).factors.values;
  for (const int threads : {5, 32, 100})
    EXPECT_EQ((run<float, 0, false, true, 9>(a, threads).factors.values), plain);
  const Dense hollow = hermitian(Kind::hollow, 21, false);
  const Result first = run<float, 0, true>(hollow, 1);
  for (const int threads : {5, 32, 100}) {
    const Result other = run<float, 0, true>(hollow, threads);
    EXPECT_EQ(other.factors.values, first.factors.values);
    EXPECT_EQ(other.pivots, first.pivots);
  }
}

TEST(Ldlt, TakesEachOfBunchAndKaufmansBranches) {
  const auto pivots = [](const Dense& a) { return run<float, 0, true>(a, 40).pivots; };
  EXPECT_EQ(pivots(from_rows(2, {1, 1, 1, 5})), (std::vector{1, 2}));
  EXPECT_EQ(pivots(from_rows(3, {0.5, 1, 0, 1, 0, 9, 0, 9, 0}))[0], 1);  // small, but the row is larger still
  EXPECT_EQ(pivots(from_rows(2, {0.1, 1, 1, 5})), (std::vector{2, 2}));
  EXPECT_EQ(pivots(from_rows(3, {0, 0, 1, 0, 2, 0, 1, 0, 0})), (std::vector{-3, -3, 3}));
}

TEST(Ldlt, ReportsTheFirstBadPivot) {
  const Dense singular = from_rows(4, {2, 4, 2, 0, 4, 8, 4, 0, 2, 4, 3, 0, 0, 0, 0, 0});
  EXPECT_EQ((run<float, 0, false>(singular, 70).info), 2);
  const Result completed = run<float, 0, true>(singular, 70);
  EXPECT_EQ(completed.info, 2);
  EXPECT_LT(factor_residual(completed), threshold);

  Dense a = hermitian(Kind::dominant, 9, false);
  a(6, 3) = a(3, 6) = not_a_number;
  for (const int threads : {3, 70}) {
    EXPECT_EQ((run<float, 0, false, true, 9>(a, threads).info), 7);
    EXPECT_EQ((run<float, 0, true>(a, threads).info), 7);
  }
}

/// Both tiles are clipped to 3 × 2, so the order is 2.
__global__ void solve_clipped(float* a, float* b, int* pivots) {
  const auto scope = this_thread();
  const auto plain = lower(tile<4, 4>(matrix(a, 3, 2), 0, 0));
  const auto hollow = lower(tile<4, 4>(matrix(a + 6, 3, 2), 0, 0));
  pivots[4] = ldlt(scope, plain) + ldlt(scope, hollow, vector<4>(pivots));
  ldlt_solve(scope, plain, vector<4>(b));
  ldlt_solve(scope, hollow, vector<4>(pivots), vector<4>(b + 4));
}

TEST(Ldlt, AClippedTileShortensTheOtherOperands) {
  const DeviceArray a(std::vector<float>{2, 4, 7, 7, 4, 7, 0, 2, 7, 7, 0, 7});
  const DeviceArray b(std::vector<float>{10, 12, 7, 7, 4, 2, 7, 7});
  const DeviceArray pivots(std::vector<int>(5, 1));
  launch(solve_clipped, {1, 1}, a.data(), b.data(), pivots.data());
  EXPECT_EQ(a.to_host(), (std::vector<float>{2, 2, 7, 7, -4, 7, 0, 2, 7, 7, 0, 7}));
  EXPECT_EQ(b.to_host(), (std::vector<float>{1, 2, 7, 7, 1, 2, 7, 7}));
  EXPECT_EQ(pivots.to_host(), (std::vector{-2, -2, 1, 1, 0}));
}

TEST(Ldlt, OrderZero) {
  EXPECT_EQ((run<float, 0, false>(Dense(0, 0), 33).info), 0);
  EXPECT_EQ((run<float, 0, true>(Dense(0, 0), 33).info), 0);
}

}  // namespace
}  // namespace inlay::test
