// Reductions and element-wise routines.
#include <cmath>
#include <limits>

#include "blas/guarded.hpp"
#include "blas/scopes.cuh"
#include "support/device_array.hpp"
#include "support/product.hpp"

namespace inlay::test {
namespace {

using Single = Complex<float>;
using Double = Complex<double>;

template <class T>
Exact exact(T x) {
  const auto z = convert<Double>(x);
  return {z.real, z.imag};
}

template <bool RowMajor, class T>
Side<T, RowMajor> uploaded(Guarded& matrix) {
  Side<T, RowMajor> side{};
  bind(side, matrix.upload());
  return side;
}

/// One thread's results, each widened exactly.
struct Reduced {
  Double dot;
  Double sum;
  double nrm2;
  double asum;
  long long iamax;
  long long unused;
};

template <class S, class X, class Y, class... Scratch>
INLAY_DEVICE Reduced reduce_all(const S& s, const X& x, const Y& y, Scratch... scratch) {
  return {convert<Double>(dot(s, conjugated(x), y, scratch...)),
          convert<Double>(sum(s, x, scratch...)),
          nrm2(s, x, scratch...),
          asum(s, x, scratch...),
          iamax(s, x, scratch...),
          0};
}

/// Each scope takes the first row of an item, which is a strided vector. Its first thread then overwrites x,
/// which needs the closing barrier.
template <class Who, class T, int Size, bool Shares>
__global__ void reductions(Side<T, false> xs, Side<T, false> ys, Reduced* results) {
  const auto scope = Who::scope();
  const int item = static_cast<int>(threadIdx.x) / scope.size();
  const auto size = [&] {
    if constexpr (Size > 0) return Int<Size>{};
    if constexpr (Size == 0) return xs.cols;
  }();
  const auto x = vector(xs[item].data(), size, xs.leading);
  const auto y = vector(ys[item].data(), size, ys.leading);
  if constexpr (Shares) {
    results[threadIdx.x] =
        reduce_all(scope, x, y, dynamic_shared<char>() + std::ptrdiff_t{item} * reduction_scratch_bytes());
  } else {
    results[threadIdx.x] = reduce_all(scope, x, y);
  }
  if (!is_team<Who> && scope.rank() == 0 && size > 0) x(0) = convert<T>(1000);
}

template <class Who, class T, int Size = 0, bool Shares = false>
struct Reductions {
  /// The results of each scope, whose threads must agree in every bit.
  static std::vector<Reduced> run(Guarded& x, Guarded& y, unsigned threads) {
    const unsigned size = Who::threads > 0 ? Who::threads : threads;
    const DeviceArray<Reduced> device(std::vector<Reduced>(threads, Reduced{}));
    launch(reductions<Who, T, Size, Shares>,
           Launch{1, threads, Shares ? threads / size * reduction_scratch_bytes() : 0}, uploaded<false, T>(x),
           uploaded<false, T>(y), device.data());
    const auto all = device.to_host();
    std::vector<Reduced> results;
    for (unsigned i = 0; i < threads; ++i) {
      if (i % size == 0) results.push_back(all[i]);
      EXPECT_EQ(bits_of(all[i]), bits_of(results.back())) << "thread " << i;
    }
    return results;
  }

  static std::string bits_of(const Reduced& results) {
    return {reinterpret_cast<const char*>(&results), sizeof results};
  }

  /// Judges random vectors times 2^exponent, and returns the bits of the first scope's results.
  static std::string check(int size, unsigned threads, int exponent = 0) {
    SCOPED_TRACE(testing::Message() << size << " elements, " << threads << " threads, 2^" << exponent);
    const Case given =
        Case(0, 0, 0, Who::threads > 0 ? static_cast<int>(threads) / Who::threads : 1).padded(size % 3, 1);
    Guarded x(detail::type_of<T>(), 1, size, false, given, 1);
    Guarded y(detail::type_of<T>(), 1, size, false, given, 2);
    for (int i = 0; i < size; ++i)
      x.set(0, i, 0, std::complex<double>(x.at(0, i)) * std::ldexp(1.0, exponent));
    const auto results = run(x, y, threads);
    for (int item = 0; item < given.batch; ++item)
      expect_reduced(x, y, size, item, results[item], detail::type_of<detail::SumType<T, T, T>>());
    return bits_of(results[0]);
  }

  static Reduced of(const std::vector<double>& values, unsigned threads) {
    const auto size = static_cast<int>(values.size());
    Guarded x(detail::type_of<T>(), 1, size, false, Case(0, 0, 0), 1);
    Guarded y(detail::type_of<T>(), 1, size, false, Case(0, 0, 0), 1);
    for (int i = 0; i < size; ++i) {
      x.set(0, i, 0, values[i]);
      y.set(0, i, 0, values[i]);
    }
    return run(x, y, threads)[0];
  }

  static void expect_reduced(const Guarded& x, const Guarded& y, int size, int item, const Reduced& found,
                             detail::Type type) {
    Terms products;
    Terms elements;
    Terms squares;
    Terms magnitudes;
    int largest_at = -1;
    long double largest = -1;
    for (int i = 0; i < size; ++i) {
      const Exact value = x.at(0, i, item);
      const long double magnitude = std::abs(value.real()) + std::abs(value.imag());
      products.add(std::conj(value) * y.at(0, i, item));
      elements.add(value);
      squares.add(std::norm(value));
      magnitudes.add(magnitude);
      if (magnitude > largest) largest_at = i;
      largest = std::max(largest, magnitude);
    }
    const long double norm = std::sqrt(squares.size);
    EXPECT_TRUE(products.allows(exact(found.dot), type)) << exact(found.dot) << products.value;
    EXPECT_TRUE(elements.allows(exact(found.sum), type)) << exact(found.sum) << elements.value;
    EXPECT_TRUE((Terms{norm, norm, size}.allows(found.nrm2, type))) << found.nrm2 << " " << norm;
    EXPECT_TRUE(magnitudes.allows(found.asum, type)) << found.asum << magnitudes.value;
    EXPECT_EQ(found.iamax, largest_at);
  }
};

using Floats = Reductions<AnyBlock, float>;
using SharedDoubles = Reductions<AnyBlock, Double, 0, true>;

TEST(Reductions, HaveTheSameBitsInAnyBlock) {
  for (const int size : {0, 1, 5, 32, 77, 300}) {
    const std::string bits = Floats::check(size, 32);
    for (const unsigned threads : {1, 7, 31, 33, 100}) EXPECT_EQ(Floats::check(size, threads), bits);
    EXPECT_EQ((Reductions<WholeBlock<1>, float>::check(size, 1)), bits);
  }
  EXPECT_EQ(Floats::check(77, 1024), Floats::check(77, 2));
}

TEST(Reductions, ShareAVectorThroughScratch) {
  for (const int size : {0, 3, 129, 4200}) {
    const std::string bits = SharedDoubles::check(size, 32);
    for (const unsigned threads : {3, 80}) EXPECT_EQ(SharedDoubles::check(size, threads), bits);
  }
  Reductions<TwoWarps, float, 700, true>::check(700, 128);
}

TEST(Reductions, RunInEveryScope) {
  Reductions<OneThread, Single, 6>::check(6, 3);
  Reductions<Group<4>, BFloat16>::check(21, 40);
  Reductions<Group<32>, double, 6>::check(6, 64);
  Reductions<Team<48>, float, 40>::check(40, 96);
}

TEST(Reductions, SumNarrowTypesInFloat) {
  const Reduced ones = Reductions<Group<4>, BFloat16>::of(std::vector<double>(512, 1), 4);
  EXPECT_EQ(ones.dot.real, 512);
  EXPECT_EQ(ones.sum.real, 512);
  EXPECT_EQ(ones.asum, 512);
}

TEST(Reductions, Nrm2NeitherOverflowsNorUnderflows) {
  // Each threshold falls among the elements at one of these scales.
  for (const int exponent : {-110, -75, -61, -55, -50, 48, 70, 118}) Floats::check(40, 33, exponent);
  for (const int exponent : {-990, -600, -509, -300, 481, 600, 1015}) SharedDoubles::check(40, 33, exponent);
  EXPECT_EQ(Floats::of({0x3p-149, 0x4p-149}, 32).nrm2, 0x5p-149);
  EXPECT_EQ(Floats::of({0x3p125, 0x1p-100, 1, -0x4p125}, 32).nrm2, 0x5p125);
  EXPECT_EQ(Floats::of({1, -INFINITY, 0x1p-100}, 32).nrm2, INFINITY);
  for (const double other : {0x1p-100, 1.0, 0x1p100, HUGE_VAL})
    EXPECT_TRUE(std::isnan(Floats::of({other, NAN}, 32).nrm2));
}

TEST(Reductions, IamaxTakesTheFirstAndFollowsBlasOnNan) {
  std::vector<double> ties(70, 1);
  ties[9] = ties[66] = -2;
  ties[40] = ties[41] = 2;
  for (const unsigned threads : {3, 32}) {
    EXPECT_EQ(Floats::of(ties, threads).iamax, 9);
    EXPECT_EQ(Floats::of({0, 0, 0}, threads).iamax, 0);
    EXPECT_EQ(Floats::of({1, NAN, 3, NAN}, threads).iamax, 2);
    EXPECT_EQ(Floats::of({NAN, INFINITY, NAN}, threads).iamax, 0);
  }
}

enum class Step { axpby, axpy, scal, swap, rot, ger };

/// y is seen conjugated, and lies by rows. ger takes its vectors from x's first column and row.
template <class Who, class T, class Scale>
__global__ void elementwise(Step step, Scale alpha, Side<T, false> xs, Scale beta, Side<T, true> ys) {
  const auto s = Who::scope();
  const int item = static_cast<int>(threadIdx.x) / s.size();
  const auto x = xs[item];
  const auto y = conjugated(ys[item]);
  if (step == Step::axpby) axpby(s, alpha, x, beta, y);
  if (step == Step::axpy) axpy(s, alpha, x, y, x);
  if (step == Step::scal) scal(s, alpha, y);
  if (step == Step::swap) swap(s, x, y);
  if (step == Step::rot) rot(s, x, y, detail::real_part(alpha), beta);
  if (step == Step::ger) ger(s, alpha, vector(x.data(), x.rows()), vector(x.data(), x.cols(), xs.leading), y);
}

/// What a step makes of x and of the conjugate of y, at one position.
std::pair<std::optional<Terms>, std::optional<Terms>> stepped(Step step, Exact alpha, Exact x, Exact beta,
                                                              Exact y, Exact outer) {
  const auto term = [](Exact factor, Exact value) { return factor == 0.0L ? 0 : factor * value; };
  switch (step) {
    case Step::axpby:
      return {{}, Terms{}.add(term(alpha, x)).add(term(beta, y))};
    case Step::axpy:
      return {Terms{}.add(term(alpha, x)).add(y), {}};
    case Step::scal:
      return {{}, Terms{}.add(alpha * y)};
    case Step::swap:
      return {Terms{y}, Terms{x}};
    case Step::rot:
      return {Terms{}.add(alpha.real() * x).add(beta * y),
              Terms{}.add(alpha.real() * y).add(-std::conj(beta) * x)};
    default:
      return {{}, Terms{}.add(term(alpha, outer)).add(y)};
  }
}

template <class Who, class T>
void check_step(Step step, Case given, unsigned threads) {
  using Scale = detail::SumType<T, T, T>;
  SCOPED_TRACE(testing::Message() << "step " << static_cast<int>(step) << ", " << given.m << " x "
                                  << given.n);
  given.batch = Who::threads > 0 ? static_cast<int>(threads) / Who::threads : 1;
  const auto alpha = detail::erase_scalar(given.alpha).as<Scale>();
  const auto beta = detail::erase_scalar(given.beta).as<Scale>();
  Guarded x(detail::type_of<T>(), given.m, given.n, false, given, 1);
  Guarded y(detail::type_of<T>(), given.m, given.n, true, given, 2);
  x.poison_where([&](int, int) { return given.alpha == 0.0; });
  y.poison_where([&](int, int) { return given.beta == 0.0; });
  launch(elementwise<Who, T, Scale>, Launch{1, threads}, step, alpha, uploaded<false, T>(x), beta,
         uploaded<true, T>(y));
  const auto both = [&](int i, int j, int item) {
    return stepped(step, exact(alpha), x.at(i, j, item), exact(beta), std::conj(y.at(i, j, item)),
                   x.at(i, 0, item) * x.at(0, j, item));
  };
  x.expect([&](int i, int j, int item) { return both(i, j, item).first; });
  y.expect([&](int i, int j, int item) {
    auto terms = both(i, j, item).second;
    if (terms) terms->value = std::conj(terms->value);
    return terms;
  });
}

template <class Who, class T>
void check_steps(unsigned threads) {
  for (const Step step : {Step::axpby, Step::axpy, Step::scal, Step::swap, Step::rot, Step::ger}) {
    for (const Case& given : {Case(13, 7, 0).padded(2, 1), Case(70, 1, 0), Case(0, 3, 0), Case(3, 0, 0)})
      check_step<Who, T>(step, given.scaled({0.75, -1.5}, {-0.5, 0.25}), threads);
  }
  for (const Step step : {Step::axpby, Step::axpy, Step::ger})
    check_step<Who, T>(step, Case(5, 4, 0).scaled(0, 2), threads);
  check_step<Who, T>(Step::axpby, Case(5, 4, 0).scaled(2, 0), threads);
  check_step<Who, T>(Step::axpby, Case(5, 4, 0).scaled(0, 0), threads);
}

TEST(Elementwise, InAnyBlock) {
  for (const unsigned threads : {1, 45}) check_steps<AnyBlock, Single>(threads);
}
TEST(Elementwise, InTeams) { check_steps<Team<6>, Half>(12); }

template <class T>
__global__ void make_rotation(T a, T b, Rotation<T>* rotation) {
  *rotation = rotg(a, b);
}

template <class T>
Rotation<T> check_rotg(T a, T b) {
  SCOPED_TRACE(testing::Message() << exact(a) << exact(b));
  const DeviceArray<Rotation<T>> device(std::vector<Rotation<T>>(1));
  launch(make_rotation<T>, Launch{1, 1}, a, b, device.data());
  const Rotation<T> g = device.to_host()[0];
  const long double slack = 8 * std::numeric_limits<detail::RealOf<T>>::epsilon();
  const long double length = std::hypot(std::abs(exact(a)), std::abs(exact(b)));
  EXPECT_LE(std::abs(std::norm(exact(g.c)) + std::norm(exact(g.s)) - 1), slack);
  EXPECT_LE(std::abs(exact(g.c) * exact(a) + exact(g.s) * exact(b) - exact(g.r)), slack * length);
  EXPECT_LE(std::abs(exact(g.c) * exact(b) - std::conj(exact(g.s)) * exact(a)), slack * length);
  return g;
}

TEST(Rotg, ZeroesTheSecondElementAtAnyScale) {
  for (const int first : {-120, -41, -39, 0, 41, 126}) {
    for (const int second : {-125, -40, 0, 39, 126}) {
      const float a = std::ldexp(0.7F, first);
      const float b = std::ldexp(-0.9F, second);
      check_rotg(a, b);
      check_rotg(std::ldexp(0.7, 8 * first), std::ldexp(0.9, 8 * second));
      EXPECT_GE(check_rotg(Single{-a, a / 3}, Single{b / 5, b}).c, 0);
    }
  }
}

TEST(Rotg, HasTheSignsOfBlas) {
  EXPECT_EQ(check_rotg(-4.0, 3.0).r, -5);
  EXPECT_EQ(check_rotg(-3.0, 4.0).r, 5);
  EXPECT_EQ(check_rotg(-3.0, 0.0).c, 1);
  EXPECT_EQ(check_rotg(0.0, -3.0).s, 1);
  EXPECT_EQ(check_rotg(0.0, 0.0).c, 1);
  EXPECT_EQ(check_rotg(Single{}, Single{3, -4}).r, (Single{5, 0}));
}

}  // namespace
}  // namespace inlay::test
