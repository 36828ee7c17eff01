// What the host can ask of descriptions, layouts, tensors and complex numbers.
#include <inlay/compat/cublasdx/commondx.hpp>
#include <numeric>
#include <set>

#include "dx/harness.cuh"

namespace inlay::test {
namespace description_test {

using namespace dx;  // so that Precision and Side, which are also Inlay's and the harness's, need `dx::`
using dx::col_major;
using dx::row_major;
using std::is_same_v;

template <class T>
constexpr bool are(T values, long long a, long long b, long long c) {
  const auto [x, y, z] = values;
  return x == a && y == b && z == c;
}

using Least = decltype(Size<3, 5, 7>() + Function<function::MM>());
static_assert(are(size_of_v<Least>, 3, 5, 7));
static_assert(size_of_v_m<Least> == 3 && size_of_v_n<Least> == 5 && size_of_v_k<Least> == 7);
static_assert(function_of_v<Least> == function::MM && type_of_v<Least> == type::real);
static_assert(is_same_v<precision_of_a_t<Least>, float> && is_same_v<Least::c_value_type, float>);
static_assert(are(arrangement_of_v<Least>, row_major, col_major, col_major));
static_assert(transpose_mode_of_a<Least> == transpose_mode::transposed);
static_assert(transpose_mode_of_b<Least> == transpose_mode::non_transposed);
static_assert(are(leading_dimension_of_v<Least>, 7, 7, 3) && are(alignment_of_v<Least>, 4, 4, 4));
static_assert(Least::a_size == 21 && Least::b_size == 35 && Least::c_size == 15);
static_assert(Least::a_shape == make_coord(3, 7) && Least::b_shape == make_coord(7, 5));
static_assert(Least::c_shape != make_coord(5, 3) && get<1>(Least::c_shape) == 5);
static_assert(Least::block_dim.x == Least::suggested_block_dim.x && Least::block_dim.y == 1);
static_assert(Least::max_threads_per_block == Least::block_dim.x && Least::block_dim.x % 32 == 0);
static_assert(required_mantissa_bits_of_v<Least> == 0 && sm_modifier_of_v<Least> == generic);

static_assert(is_blas_v<Size<1, 1, 1>> && is_blas_v<Least> && !is_blas_v<int> && !is_blas_execution_v<Least>);
static_assert(is_blas_execution_v<decltype(Least() + Block())> && !is_complete_blas_v<Least>);
static_assert(is_complete_blas_v<decltype(Least() + SM<800>())>);
static_assert(!is_complete_blas_execution_v<decltype(Least() + SM<800>())>);

template <class G>
constexpr bool says_everything() {
  static_assert(is_complete_blas_execution_v<G> && are(size_of_v<G>, 4, 6, 8));
  static_assert(is_same_v<precision_of_a_t<G>, Half> && is_same_v<precision_of_b_t<G>, bfloat16_t>);
  static_assert(is_same_v<precision_of_c_t<G>, double> &&
                is_same_v<typename G::b_value_type, complex<bfloat16_t>>);
  static_assert(are(arrangement_of_v<G>, col_major, row_major, row_major));
  static_assert(are(leading_dimension_of_v<G>, 5, 7, 9) && G::lda == 5 && leading_dimension_of_v_c<G> == 9);
  static_assert(are(alignment_of_v<G>, 8, 4, 16) && G::b_alignment == 4 && alignment_of_v_c<G> == 16);
  static_assert(sm_of_v<G> == 900 && sm_modifier_of_v<G> == arch_specific &&
                required_mantissa_bits_of_v<G> == 20);
  static_assert(block_dim_of_v<G>.x == 8 && block_dim_of<G>::value.y == 3 && G::block_dim.z == 2);
  static_assert(G::max_threads_per_block == 48 && G::a_size == 39 && G::b_size == 55 && G::c_size == 33);
  return get_shared_storage_size_ab<G>() == 376 && get_shared_storage_size<G>() == 384 + 33 * 16;
}

template <class... Operators>
constexpr bool in_either_order() {
  using Backward = decltype(Size<4, 6, 8>() + (Operators() + ...));
  return says_everything<decltype((... + Operators()) + Size<4, 6, 8>())>() && says_everything<Backward>();
}
static_assert(
    in_either_order<BlockDim<8, 3, 2>, LeadingDimension<5, 7, 9>, Block, Type<type::complex>,
                    SM<900, arch_specific>, Alignment<8, 4, 16>, RequiredMantissaBits<20>, WithPipeline,
                    dx::Precision<Half, bfloat16_t, double>, EnableInputStreaming, StaticBlockDim,
                    Arrangement<col_major, row_major, row_major>, Function<function::MM>>());

using Adjoint =
    decltype(Least() + TransposeMode<transpose_mode::non_transposed, transpose_mode::conj_transposed>());
static_assert(are(arrangement_of_v<Adjoint>, col_major, row_major, col_major));
static_assert(transpose_mode_of_b<Adjoint> == transpose_mode::conj_transposed);

using Left = decltype(Size<3, 5>() + Function<function::TRSM>() + Thread());
static_assert(side_of_v<Left> == side::left && fill_mode_of_v<Left> == fill_mode::lower);
static_assert(diag_of_v<Left> == diag::non_unit && Left::batches_per_block == 1 && Left::block_dim.x == 1);
static_assert(Left::a_shape == make_coord(3, 3) && Left::b_shape == make_coord(3, 5));
using Right = decltype(dx::Side<side::right>() + BatchesPerBlock<4>() + FillMode<fill_mode::upper>() +
                       Diag<diag::unit>() + Size<3, 5>() + Function<function::TRSM>());
static_assert(side_of_v<Right> == side::right && fill_mode_of_v<Right> == fill_mode::upper);
static_assert(diag_of_v<Right> == diag::unit && batches_per_block_of_v<Right> == 4 &&
              size_of_v_k<Right> == 5);
static_assert(Right::a_size == 100 && Right::b_size == cosize(Right::get_layout_smem_b()));
static_assert(get_shared_storage_size<Right>() == sizeof(float) * 4 * (25 + 15));

static_assert(get_shared_storage_size<Least, Half, double, byte>() == 48 + 280 + 15);
static_assert(get_shared_storage_size<Least>(8, 9U, Int<4>{}) == 4 * (23 + 43 + 19));
static_assert(get_shared_storage_size_ab<Least>(inlay::col_major<3, 7, 4>(), Least::get_layout_smem_b()) ==
              4 * 62);
static_assert(
    make_shared_storage_calculator().add(1, 3).add(8, 2, 5).add(16, 4, Least::get_layout_smem_c()).get() ==
    92);

using Large = BlockGemm<128, 128, 64>;
static_assert(device_info<750>::shared_memory() == 64 * 1024 &&
              device_info<900>::shared_memory() == 227 * 1024);
static_assert(!is_supported_smem_restrict_v<Large, 860> && is_supported_smem_restrict_v<Large, 800>);
static_assert(is_supported_rmem_restrict_v<Large, 750> &&
              !is_supported_rmem_restrict_v<BlockGemm<128, 128, 65>, 750>);
static_assert(are(suggested_alignment_of_v<Large>, 16, 16, 16) &&
              is_same_v<suggested_alignment_of_t<Large>, MaxAlignment>);
static_assert(are(suggested_leading_dimension_of_v<Large, 900>, 68, 68, 128));
static_assert(decltype(Large() + suggested_leading_dimension_of_t<Large, 900>())::ldb == 68);

static_assert(commondx::is_floating_point_v<complex<Half>> && !commondx::is_floating_point_v<Least>);
static_assert(commondx::is_signed_integral_v<signed char> && commondx::is_unsigned_integral_v<unsigned>);
static_assert(!commondx::is_integral_v<float> && !commondx::is_signed_integral_v<byte>);

/// Whether the suggested layout differs from the plain one.
template <class Suggested, class Plain>
bool check_suggestion(const Suggested& suggested, const Plain& plain) {
  const auto [rows, cols] = suggested.shape();
  EXPECT_TRUE(plain.shape() == suggested.shape());
  EXPECT_LE(cosize(suggested), cosize(plain));
  std::set<long long> offsets;
  bool differs = false;
  for (int i = 0; i < rows * cols; ++i) {
    offsets.insert(suggested(i % rows, i / rows));
    differs |= suggested(i % rows, i / rows) != plain(i % rows, i / rows);
  }
  EXPECT_EQ(static_cast<int>(offsets.size()), rows * cols);
  EXPECT_EQ(*offsets.begin(), 0);
  EXPECT_EQ(*offsets.rbegin(), cosize(suggested) - 1);
  return differs;
}

/// Names the operands whose suggested layouts are swizzled.
template <class G>
std::string swizzled_operands() {
  return std::string(check_suggestion(G::suggest_layout_smem_a(), G::get_layout_smem_a()) ? "a" : "") +
         (check_suggestion(G::suggest_layout_smem_b(), G::get_layout_smem_b()) ? "b" : "") +
         (check_suggestion(G::suggest_layout_smem_c(), G::get_layout_smem_c()) ? "c" : "");
}

TEST(Descriptions, SuggestedLayoutsAreOneToOneAndNoLarger) {
  using Across = Arrangement<col_major, row_major>;
  EXPECT_EQ((swizzled_operands<BlockGemm<128, 24, 16, dx::Precision<Half>>>()), "abc");
  EXPECT_EQ((swizzled_operands<BlockGemm<48, 16, 8, dx::Precision<tfloat32_t>, Across>>()), "abc");
  EXPECT_EQ((swizzled_operands<BlockGemm<8, 12, 24, dx::Precision<double>, Type<type::complex>>>()), "a");
  EXPECT_EQ((swizzled_operands<BlockGemm<16, 16, 8>>()), "ab");
  EXPECT_EQ((swizzled_operands<BlockGemm<9, 7, 5, dx::Precision<Half>, LeadingDimension<8, 8, 16>>>()), "");
}

TEST(Descriptions, OnlySharedLayoutsTakeTheLeadingDimension) {
  using G = decltype(Least() + LeadingDimension<8, 9, 4>());
  EXPECT_EQ(G::get_layout_smem_a()(2, 1), 17);
  EXPECT_EQ(G::get_layout_gmem_a()(2, 1), 15);
  EXPECT_EQ(G::get_layout_gmem_b(20)(2, 1), 22);
  EXPECT_EQ(G::get_layout_smem_c(6U)(2, 4), 26);
}

TEST(Tensors, IndicesSlicesAndViewsNameTheSameElements) {
  std::vector<int> data(105);
  std::iota(data.begin(), data.end(), 0);
  const auto batch = make_gmem_tensor_batched<row_major>(data.data(), 5, 7U, 3);
  EXPECT_TRUE(are(batch.shape(), 5, 7, 3));
  EXPECT_EQ(cosize(batch.layout()), 105);
  EXPECT_EQ(batch(4, 2, 1), 65);
  EXPECT_EQ(transpose_view(batch)(2, 4, 1), 65);
  EXPECT_EQ(batch(slice, 2, 1)(4), 65);
  EXPECT_EQ(batch(4, slice, 1)(2), 65);
  auto one = batch(slice, slice, 0);
  one = batch(slice, slice, 1);
  EXPECT_EQ(one(4 + 2 * 5), 65);
  transpose_view(one)(2, 4) = -1;
  EXPECT_EQ(data[65], -1);

  using G = BlockGemm<5, 1, 7>;
  EXPECT_EQ(get_batch(batch, G::get_layout_gmem_a(), 2)(1, 3), 80);
  const complex<float> z[] = {{1, 2}, {3, 4}};
  EXPECT_TRUE(conj_transpose_view(make_gmem_tensor<col_major>(z, 2, 1))(0, 1) == complex<float>(3, -4));
}

TEST(Tensors, TilesAreClippedAtTheEdges) {
  std::vector<int> data(84);
  std::iota(data.begin(), data.end(), 0);
  const auto whole = make_gmem_tensor<col_major>(data.data(), 10, 7, 12);
  const auto shape = make_coord(Int<4>{}, Int<3>{});
  EXPECT_TRUE(get_tile(whole, shape, 2, 2).shape() == make_coord(2, 1));
  EXPECT_TRUE(get_tile(whole, shape, 3, 0).shape() == make_coord(0, 3));
  EXPECT_EQ(get_tile(whole, shape, 2, 2)(1, 0), 81);
  EXPECT_TRUE(are(get_tile_row(whole, shape, 2).shape(), 2, 3, 3));
  EXPECT_TRUE(are(get_tile_col(whole, shape, 2).shape(), 4, 1, 3));
  EXPECT_EQ(get_tile_row(whole, shape, 2)(1, 0, 2), 81);
  EXPECT_EQ(transpose_view(get_tile_row(whole, shape, 2))(0, 1, 2), 81);
  EXPECT_TRUE(get_tile_col(whole, shape, 2)(slice, slice, 2).shape() == make_coord(2, 1));
}

TEST(SharedMemory, PartsFollowEachOtherAtTheirAlignments) {
  alignas(64) byte memory[512];
  const auto offset = [&](const void* part) { return static_cast<const byte*>(part) - memory; };
  using G = decltype(Least() + Alignment<4, 16, 64>());
  const auto [a, b, c] = slice_shared_memory<G>(memory);
  EXPECT_EQ((std::vector{offset(a), offset(b), offset(c)}), (std::vector<std::ptrdiff_t>{0, 96, 256}));
  EXPECT_EQ(offset(c + G::c_size), get_shared_storage_size<G>());
  EXPECT_EQ(offset(get<1>(slice_shared_memory_ab<Least, Half, double>(memory, 9, 7))), 56);
  const auto [bytes, tensor, words] =
      shared_memory::slice<char, Half, int>(memory, 1, 3, 8, G::get_layout_smem_c(), 16U, Int<2>{});
  EXPECT_EQ((std::vector{offset(bytes), offset(&tensor(2, 1)), offset(words)}),
            (std::vector<std::ptrdiff_t>{0, 18, 48}));
}

template <class T>
void check_arithmetic() {
  using Z = complex<T>;
  const Z a(1.5, -2);
  const Z b(0.5F, 0.5F);
  EXPECT_TRUE(a + b == Z(2, -1.5) && a - b == Z(1, -2.5) && -a == Z(-1.5, 2) && a != conjugate{}(a));
  EXPECT_TRUE(a * b == Z(1.75, -0.25) && a / b == Z(-0.5, -3.5) && conjugate{}(a) == Z(1.5, 2));
  EXPECT_TRUE(a * T(2) == Z(3, -4) && 2.F * a == a * 2 && a / 2.0 == Z(0.75, -1) && a + 1 == Z(2.5, -2));
  Z z = 1;
  ((((z += a) -= b) *= b) *= 4) /= b;
  z /= T(2);
  EXPECT_TRUE(z == Z(4, -5));
  z = complex<double>(0.25, 3);
  z.real(z.imag());
  z.imag(T(7));
  EXPECT_TRUE(complex<double>(z) == complex<double>(3, 7));
}

TEST(Complex, Arithmetic) {
  check_arithmetic<Half>();
  check_arithmetic<float>();
  EXPECT_TRUE(complex<int>(2, 3) * complex<int>(4, -1) == complex<int>(11, 10));
  // Rounded to fp16, the product 33 · 63 would be 2080, and the difference 0.
  EXPECT_EQ((complex<Half>(33, 32) * complex<Half>(63, 65)).real(), -1.F);
}

}  // namespace description_test
}  // namespace inlay::test
