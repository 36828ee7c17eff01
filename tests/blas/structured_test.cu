// Products with triangular, symmetric and scaled operands, and gemv.
#include "blas/scopes.cuh"
#include "blas/structured_case.hpp"
#include "support/device_array.hpp"
#include "support/product.hpp"

namespace inlay::test {
namespace {

using Single = Complex<float>;
using Double = Complex<double>;
constexpr int all_by_rows = rows_of_a | rows_of_b | rows_of_c;
/// Shows the compiler which side is contiguous. That adds the path with wide accesses, and doubles the
/// compile time.
constexpr int wide = 8;

template <Part Which, class V>
INLAY_DEVICE auto part_of(const V& view) {
  if constexpr (Which == Part::lower) return lower(view);
  if constexpr (Which == Part::upper) return upper(view);
  if constexpr (Which == Part::unit_lower) return unit_lower(view);
  if constexpr (Which == Part::unit_upper) return unit_upper(view);
}

template <Routine R, Part Which = Part::lower, bool OnRight = false>
struct Do {
  static constexpr Call call{R, Which, OnRight};

  template <class S, class Scale, class A, class B, class C, class D>
  INLAY_DEVICE static void run(const S& s, [[maybe_unused]] Scale alpha, const A& a,
                               [[maybe_unused]] const B& b, [[maybe_unused]] Scale beta, const C& c,
                               [[maybe_unused]] const D& d) {
    if constexpr (R <= Routine::her2k) {
      update(s, alpha, a, b, beta, part_of<Which>(c), d);
    } else if constexpr (R >= Routine::trmv) {
      [[maybe_unused]] const auto x = submatrix(b, 0, 0, b.rows(), Int<1>{});
      const auto y = submatrix(c, 0, 0, c.rows(), Int<1>{});
      if constexpr (R == Routine::trmv) trmv(s, part_of<Which>(a), x, y);
      if constexpr (R == Routine::trmv_in_place) trmv(s, part_of<Which>(a), y);
      if constexpr (R == Routine::gemv) gemv(s, alpha, a, x, beta, y);
    } else if constexpr (R == Routine::trmm_in_place && OnRight) {
      trmm(s, alpha, c, part_of<Which>(a));
    } else if constexpr (R == Routine::trmm_in_place) {
      trmm(s, alpha, part_of<Which>(a), c);
    } else if constexpr (OnRight) {
      multiply(s, alpha, b, part_of<Which>(a), beta, c);
    } else {
      multiply(s, alpha, part_of<Which>(a), b, beta, c);
    }
  }

  template <class S, class Scale, class A, class B, class C, class D>
  INLAY_DEVICE static void update(const S& s, Scale alpha, const A& a, [[maybe_unused]] const B& b,
                                  Scale beta, const C& c, [[maybe_unused]] const D& d) {
    using detail::real_part;
    if constexpr (R == Routine::gemm) gemm(s, alpha, a, b, beta, c);
    if constexpr (R == Routine::scaled_gemm) gemm(s, alpha, a, scaled_rows(b, d), beta, c);
    if constexpr (R == Routine::syrk) syrk(s, alpha, a, beta, c);
    if constexpr (R == Routine::scaled_syrk) syrk(s, alpha, a, d, beta, c);
    if constexpr (R == Routine::herk) herk(s, real_part(alpha), a, real_part(beta), c);
    if constexpr (R == Routine::scaled_herk) herk(s, real_part(alpha), a, d, real_part(beta), c);
    if constexpr (R == Routine::syr2k) syr2k(s, alpha, a, b, beta, c);
    if constexpr (R == Routine::her2k) her2k(s, alpha, a, b, real_part(beta), c);
  }

  template <class S, class Scale, class A, class B, class C>
  INLAY_DEVICE static void multiply(const S& s, Scale alpha, const A& a, const B& b,
                                    [[maybe_unused]] Scale beta, const C& c) {
    if constexpr (R == Routine::symm) symm(s, alpha, a, b, beta, c);
    if constexpr (R == Routine::hemm) hemm(s, alpha, a, b, beta, c);
    if constexpr (R == Routine::trmm) trmm(s, alpha, a, b, c);
  }
};

template <int Known>
INLAY_DEVICE auto extent([[maybe_unused]] int given) {
  if constexpr (Known > 0) return Int<Known>{};
  if constexpr (Known == 0) return given;
}

/// An item, with those of its extents that are not 0 here known to the compiler.
template <int Layouts, int Rows = 0, int Cols = 0, class T, bool RowMajor>
INLAY_DEVICE auto view_of(const Side<T, RowMajor>& side, int item) {
  const auto view = side.view(item, extent<Rows>(side.rows), extent<Cols>(side.cols), side.leading);
  if constexpr ((Layouts & wide) != 0) {
    return view;
  } else {
    return matrix(view.data(),
                  strided(view.rows(), view.cols(), +view.layout().row_stride, +view.layout().col_stride));
  }
}

/// Each scope of one block takes an item. Its last thread then copies all of c, which needs the closing
/// barrier.
template <class What, class Who, int Layouts, int M, int N, class P, class Real, class C>
__global__ void structured(P p, Side<const Real, false> d, C* seen) {
  const auto scope = Who::scope();
  const int item = static_cast<int>(threadIdx.x) / scope.size();
  const auto c = view_of<Layouts, M, N>(p.c, item);
  What::run(scope, p.alpha, view_of<Layouts>(p.a, item), view_of<Layouts>(p.b, item), p.beta, c,
            vector(d[item].data(), d.rows));
  if (is_team<Who>) __syncthreads();
  if (scope.rank() < scope.size() - 1) return;
  for (int i = 0; i < c.rows() * c.cols(); ++i) {
    const C* element = &c(i % c.rows(), i / c.rows());
    seen[element - p.c.data] = *element;
  }
}

/// Holds the kernel for one routine, scope, pair of types and set of layouts. M and N are c's compile-time
/// extents.
template <class What, class Who, class In, class Out = In, int Layouts = 0, int M = 0, int N = 0>
struct Tested {
  static std::vector<Exact> check(const Case& given, unsigned threads, bool has_infinity = false) {
    using Real = detail::RealOf<In>;
    using P = Product<In, In, Out, Layouts & all_by_rows>;
    Case items = given;
    items.batch = Who::threads > 0 ? static_cast<int>(threads) / Who::threads : 1;
    const Form form{detail::type_of<In>(), detail::type_of<In>(), detail::type_of<Out>(),
                    Layouts & all_by_rows};
    SCOPED_TRACE(threads);
    return check_structured(What::call, form, items, has_infinity, [&](const StructuredProblem& problem) {
      P p{};
      bind(p.a, problem.product.a);
      bind(p.b, problem.product.b);
      bind(p.c, problem.product.c);
      p.alpha = problem.product.alpha.as<typename P::Scale>();
      p.beta = problem.product.beta.as<typename P::Scale>();
      Side<const Real, false> d{};
      bind(d, problem.d);
      launch(structured<What, Who, Layouts, M, N, P, Real, Out>, Launch{1, threads}, p, d,
             static_cast<Out*>(problem.seen.data));
    });
  }

  /// Narrow and wide accesses, tall and wide outputs, and each operand that must not be read.
  static void sweep(unsigned threads) {
    const auto shaped = [](int m, int n, int k) {
      return Case(M > 0 ? M : m, N > 0 ? N : n, k).scaled({1.5, -0.5}, {-2, 0.25});
    };
    const auto as_given = [](const Case& given) {
      return detail::is_integer<Out> ? given.scaled(3, -2) : given;
    };
    for (const Case& given :
         {shaped(37, 22, 7).padded(1, 1), shaped(24, 40, 20).padded(8), shaped(5, 3, 2),
          shaped(32, 16, 8).scaled(2, 0), shaped(19, 21, 3).scaled(-1, 0), shaped(18, 9, 4).scaled(0, 2),
          shaped(9, 9, 0), shaped(0, 4, 3), shaped(4, 0, 3)}) {
      check(as_given(given), threads);
    }
  }

  /// One thread, a partial warp alone, and one beside whole warps. FMA gives the same bits in any.
  static void sweep_blocks() {
    for (const unsigned threads : {1, 20, 80}) sweep(threads);
    const auto results = check(Case(48, 44, 4), 1024);
    if (sizeof(In) == sizeof(float)) {
      EXPECT_EQ(check(Case(48, 44, 4), 3), results);
    }
  }
};

using Warp = Group<32>;

TEST(TriangleOutput, AnyBlockOnTheFmaEngine) {
  Tested<Do<Routine::gemm>, AnyBlock, float, float, wide | rows_of_b>::sweep_blocks();
}
TEST(TriangleOutput, AnyBlockOnTheMmaEngine) {
  Tested<Do<Routine::gemm, Part::upper>, AnyBlock, double>::sweep_blocks();
}
TEST(TriangleOutput, TheSimulatorsUpdateInWarps) {
  using Update = Tested<Do<Routine::scaled_gemm>, Warp, float, float, wide | rows_of_a, 27, 27>;
  Update::sweep(64);
  Update::check(Case(27, 27, 200), 32);
}
TEST(TriangleOutput, WideRunsAlongRows) {
  Tested<Do<Routine::scaled_gemm>, AnyBlock, float, float, wide | rows_of_b | rows_of_c, 88, 88>::sweep(40);
}
TEST(TriangleOutput, IntegersInTeams) {
  Tested<Do<Routine::gemm, Part::upper>, Team<3>, signed char, int, 0, 3, 5>::sweep(6);
}

TEST(RankUpdate, SyrkRoundsNarrowTypesOnce) {
  Tested<Do<Routine::syrk>, AnyBlock, Half, Half, rows_of_a, 40, 40>::sweep(64);
}
TEST(RankUpdate, ScaledSyrkInThreads) {
  Tested<Do<Routine::scaled_syrk, Part::upper>, OneThread, Single, Single, 0, 5, 5>::sweep(2);
}
TEST(RankUpdate, Herk) {
  Tested<Do<Routine::herk, Part::upper>, Group<4>, Single, Single, 0, 3, 3>::sweep(8);
}
TEST(RankUpdate, ScaledHerk) {
  Tested<Do<Routine::scaled_herk>, TwoWarps, Double, Double, 0, 17, 17>::sweep(128);
}
TEST(RankUpdate, Syr2k) {
  Tested<Do<Routine::syr2k, Part::upper>, WholeBlock<48>, float, float, rows_of_b, 9, 9>::sweep(48);
}
TEST(RankUpdate, Her2k) {
  Tested<Do<Routine::her2k, Part::upper>, AnyBlock, Single, Single, 0, 22, 22>::sweep(40);
}

TEST(Symmetric, SymmOnTheRight) { Tested<Do<Routine::symm, Part::lower, true>, AnyBlock, double>::sweep(40); }
TEST(Symmetric, HemmOnTheLeft) {
  Tested<Do<Routine::hemm, Part::upper>, AnyBlock, Single, Single, rows_of_a, 11, 6>::sweep(33);
}

template <class Product>
void check_triangular_in_blocks() {
  Product::sweep_blocks();
  for (const Case& given : {Case(5, 3, 0), Case(37, 30, 0), Case(40, 24, 0)}) Product::check(given, 32, true);
}

TEST(Triangular, InPlaceOnTheFmaEngine) {
  check_triangular_in_blocks<Tested<Do<Routine::trmm_in_place>, AnyBlock, float, float, wide>>();
}
TEST(Triangular, InPlaceOnTheMmaEngine) {
  check_triangular_in_blocks<Tested<Do<Routine::trmm_in_place, Part::unit_lower, true>, AnyBlock, double>>();
}
TEST(Triangular, InPlaceInThreads) {
  Tested<Do<Routine::trmm_in_place, Part::upper>, OneThread, Double, Double, 0, 7, 3>::sweep(2);
}
TEST(Triangular, OutOfPlaceInWarps) {
  Tested<Do<Routine::trmm, Part::upper, true>, Warp, Half, float, all_by_rows, 8, 40>::sweep(64);
}
TEST(Triangular, VectorsInTeams) {
  Tested<Do<Routine::trmv, Part::unit_upper>, Team<5>, Single, Single, 0, 11>::sweep(10);
}
TEST(Triangular, VectorsInPlace) {
  check_triangular_in_blocks<Tested<Do<Routine::trmv_in_place, Part::unit_lower>, AnyBlock, float>>();
}

/// Every fourth group's views allow wide accesses, which changes its tiling.
__global__ void multiply_in_lockstep(const float* ones, float* data) {
  const auto group = this_group<2>(InLockstep{});
  const auto b = matrix<16, 16>(data + threadIdx.x / 2 * 257UL);
  trmm(group, 1, lower(matrix<16, 16>(ones)), b);
  const float total = sum(group, vector<256>(b.data()));
  if (group.rank() == 0) b.data()[256] = total;
}

TEST(Triangular, InPlaceInLockstepGroupsOfMixedAlignment) {
  const std::vector<float> values(std::size_t{16} * 257, 1);
  const DeviceArray<float> ones(values);
  const DeviceArray<float> data(values);
  launch(multiply_in_lockstep, {1, 32}, ones.data(), data.data());
  const std::vector<float> result = data.to_host();
  for (int group = 0; group < 16; ++group) EXPECT_EQ(result[group * 257 + 256], 16 * 136) << group;
}

TEST(Gemv, FewLongRowsAndManyShortOnes) {
  using ByRows = Tested<Do<Routine::gemv>, AnyBlock, float, float, wide | rows_of_a>;
  using ByColumns = Tested<Do<Routine::gemv>, Group<8>, double>;
  for (const Case& given : {Case(3, 1, 1000), Case(8, 1, 64).scaled(2, 0), Case(2, 1, 70).scaled(0, 2),
                            Case(0, 1, 99), Case(140, 1, 8), Case(131, 1, 5).padded(1)}) {
    EXPECT_EQ(ByRows::check(given, 5), ByRows::check(given, 80));
    ByColumns::check(given, 16);
  }
}

TEST(TriangleOutput, PlansAboutHalfTheWorkInOneRound) {
  for (const auto& [n, threads] : {std::pair{27, 32}, {35, 32}, {64, 128}}) {
    const detail::PlanSide side{{}, n};
    const detail::Plan plan = detail::plan_compact({{side, side, {}, threads, 90}, true});
    EXPECT_LE(detail::lower_patches(n, n, plan.rows, plan.cols), threads);
    EXPECT_LE(plan.rows * plan.cols * threads, 0.71 * n * n);
  }
}

TEST(ScaledViews, FollowTranspositionSlicingAndConjugation) {
  const std::vector<Half> halves(12, convert<Half>(3));
  const std::vector<float> factors{1024.5F, 0, 2, 0, 5, 0, 7};
  const auto d = vector<4>(factors.data(), 2);
  EXPECT_EQ(scaled_rows(matrix<4, 3>(halves.data()), d)(0, 2), 3073.5F);
  EXPECT_EQ(submatrix(transposed(scaled_rows(matrix<4, 3>(halves.data()), d)), 1, 2, 2, 2)(0, 1), 21);
  EXPECT_EQ(transposed(submatrix(scaled_cols(matrix<3, 4>(halves.data()), d), 2, 1, 1, 3))(1, 0), 15);
  const Single z{1, 2};
  EXPECT_EQ(conjugated(scaled_cols(matrix<1, 1>(&z), vector<1>(&z)))(0, 0), (Single{-3, -4}));
}

TEST(ScaledViews, AClippedTileOfFactorsShortensTheView) {
  const std::vector<float> values{1, 2, 3, 4, 5, 6, 7, 8};
  const auto scaled = scaled_cols(matrix<2, 4>(values.data()), tile<4, 1>(vector<7>(values.data()), 1, 0));
  EXPECT_EQ(static_cast<int>(scaled.cols()), 3);
  EXPECT_EQ(scaled(1, 2), 42);
}

/// Adds 10 to what lies below the diagonal, and 100 to what lies above.
struct ByPosition {
  INLAY_FN int operator()(int x, int row, int col) const {
    return x + (row > col ? 10 : row < col ? 100 : 0);
  }
};

/// The last column of `a` starts past 2³¹.
__global__ void far_apart(signed char* memory, int leading, int* out) {
  const auto block = this_block();
  const auto a = matrix<4, 4>(memory, leading);
  const auto first_row = vector<4>(memory, leading);
  if (threadIdx.x < 16) a(threadIdx.x % 4, threadIdx.x / 4) = static_cast<signed char>(threadIdx.x % 3);
  block.sync();
  scal(block, 2, a);
  const int squares = dot(block, first_row, first_row);
  symm(block, 1, upper(transformed(a, ByPosition{})), first_row, 0, vector<4>(out + 1));
  trmv(block, upper(a), first_row, vector<4>(out + 5));
  syrk(block, 1, first_row, 0, lower(matrix<4, 4>(memory + 4, leading)));
  if (threadIdx.x > 0) return;
  out[0] = squares;
  out[9] = memory[4 + 3 + 3LL * leading] + memory[4 + 2 + 2LL * leading];
}

TEST(Structured, OffsetsPastTwoToTheThirtyOneAndMapsThatSeeStoredPositions) {
  constexpr int leading = 0x30000000;
  const DeviceBytes memory(nullptr, std::size_t{3} * leading + 8);
  const DeviceArray<int> out{std::vector<int>(10)};
  launch(far_apart, {1, 16}, static_cast<signed char*>(memory.data()), leading, out.data());
  // The rows of `a` are (0 2 4 0), (2 4 0 2), (4 0 2 4) and (0 2 4 0).
  EXPECT_EQ(out.to_host(), (std::vector<int>{20, 620, 408, 208, 620, 20, 8, 8, 0, 16}));
}

}  // namespace
}  // namespace inlay::test
