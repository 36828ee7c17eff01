// The ways to execute a product, in each kind of layout and type.
#include "dx/harness.cuh"

namespace inlay::test {
namespace {

using Across = dx::Arrangement<dx::col_major, dx::row_major, dx::row_major>;
using Imaginary = dx::Type<dx::type::complex>;

struct Plain {
  template <class G>
  INLAY_FN static constexpr auto layouts() {
    return dx::make_coord(G::get_layout_smem_a(), G::get_layout_smem_b());
  }
};
struct Suggested {
  template <class G>
  INLAY_FN static constexpr auto layouts() {
    return dx::make_coord(G::suggest_layout_smem_a(), G::suggest_layout_smem_b());
  }
};

/// A user's layout, which is not linear.
template <int Rows, int Cols>
struct Rotated {
  INLAY_FN constexpr Int<Rows> rows() const { return {}; }
  INLAY_FN constexpr Int<Cols> cols() const { return {}; }
  INLAY_FN constexpr int storage_size() const { return Rows * Cols; }
  INLAY_FN constexpr int operator()(int row, int col) const { return row * Cols + (row + col) % Cols; }
};
struct Custom {
  template <class G>
  INLAY_FN static constexpr auto layouts() {
    constexpr int k = dx::size_of_v_k<G>;
    constexpr int n = dx::size_of_v_n<G>;
    return dx::make_coord(Rotated<dx::size_of_v_m<G>, k>{},
                          strided(Int<k>{}, Int<n>{}, Int<2>{}, Int<2 * k + 1>{}));
  }
};

/// A block takes a product of any size through shared memory, a tile at a time. `Period` is the alignment of
/// the tiles, and decides whether wgmma can read them.
template <class G, class Layouts, int Period, class P>
__global__ void __launch_bounds__(G::max_threads_per_block) by_tiles(P p) {
  using A = detail::Bare<decltype(*p.a.data)>;
  using B = detail::Bare<decltype(*p.b.data)>;
  const auto [layout_a, layout_b] = Layouts::template layouts<G>();
  const auto [a, b] = dx::shared_memory::slice<A, B>(dynamic_shared(), Period, layout_a, Period, layout_b);
  for (int i = 0; i * G::c_shape.m0.value < p.c.rows; ++i) {
    for (int j = 0; j * G::c_shape.m1.value < p.c.cols; ++j) {
      const auto row = dx::get_tile_row(tensor_of(p.a, blockIdx.x), G::a_shape, i);
      const auto col = dx::get_tile_col(tensor_of(p.b, blockIdx.x), G::b_shape, j);
      decltype(G().execute(a, b)) sums = [] {
        if constexpr (detail::is_same<Layouts, Suggested>) {
          return G::suggest_accumulator();
        } else {
          return G::get_accumulator();
        }
      }();
      for (int step = 0; step < dx::get<2>(row.shape()); ++step) {
        dx::copy<G>(row(dx::slice, dx::slice, step), a);
        dx::copy<G>(col(dx::slice, dx::slice, step), b);
        dx::copy_wait();
        G().execute(a, b, sums);
        __syncthreads();
      }
      sums.axpby(p.alpha, p.beta, dx::get_tile(tensor_of(p.c, blockIdx.x), G::c_shape, i, j));
    }
  }
}

template <class G, class Layouts, int Period = 16, class P = Described<G>>
void check_tiles(const std::function<void(Case&)>& adjust = [](Case&) {}) {
  const auto [a, b] = Layouts::template layouts<G>();
  const unsigned bytes = dx::make_shared_storage_calculator()
                             .add(1, Period - 16)
                             .add(16, sizeof *P{}.a.data, a)
                             .add(16, Period - 16)
                             .add(16, sizeof *P{}.b.data, b)
                             .get();
  const Case one = case_of<G>(2);
  std::vector<Case> cases = sweep(4, std::max(one.m, one.k) * 3 / 2, one.n);
  cases.insert(cases.end(), {one, Case(one.m + 1, one.n + 1, one.k + 1).padded(1, 1), Case(one.m, 3, 0)});
  for (Case given : cases) {
    adjust(given);
    check(by_tiles<G, Layouts, Period, P>, {static_cast<unsigned>(given.batch), G::block_dim, bytes}, given);
  }
}

TEST(Tiles, Fp16ByWarpgroups) {
  check_tiles<BlockGemm<64, 32, 32, dx::Precision<Half, Half, float>, dx::BlockDim<128>>, Suggested, 1024>();
}

TEST(Tiles, FloatsMultipliedAsTf32) {
  using G = BlockGemm<32, 16, 8, dx::Precision<dx::tfloat32_t, dx::tfloat32_t, float>, Across>;
  check_tiles<G, Suggested, 16, Described<G, float, float>>(
      [](Case& given) { given.precision = Precision::tf32; });
}

TEST(Tiles, Fp64InTwoDimensionsOfThreads) {
  check_tiles<BlockGemm<16, 24, 8, dx::Precision<double>, dx::BlockDim<16, 4>, dx::StaticBlockDim>,
              Suggested>();
}

TEST(Tiles, IntegersUnderSuggestedLeadingDimensions) {
  using G = BlockGemm<16, 16, 32, dx::Precision<signed char, unsigned char, int>>;
  check_tiles<decltype(G() + dx::suggested_leading_dimension_of_t<G, 900>()), Plain>();
}

TEST(Tiles, DenseRowsThatShareBanks) {
  check_tiles<BlockGemm<16, 16, 96, dx::Precision<signed char, signed char, int>>, Plain>();
  check_tiles<BlockGemm<17, 9, 24, dx::BlockDim<32>>, Plain>();
  // The last step along K is a partial one.
  check_tiles<BlockGemm<17, 9, 48, dx::Precision<Half, Half, float>, dx::LeadingDimension<64, 96, 17>>,
              Plain>();
  check_tiles<BlockGemm<9, 9, 8, Imaginary>, Plain>();
}

TEST(Tiles, Fp8StoredInTheLayoutsOfFp16) {
  using G = BlockGemm<16, 8, 32, dx::Precision<Half, Float8E5M2, float>>;
  check_tiles<G, Suggested, 16, Described<G, Float8E4M3, Float8E5M2, BFloat16>>();
}

TEST(Tiles, AdjointInCustomLayoutsThatNothingDivides) {
  using Modes = dx::TransposeMode<dx::transpose_mode::conj_transposed, dx::transpose_mode::transposed>;
  check_tiles<BlockGemm<7, 5, 3, Imaginary, Modes, dx::BlockDim<5, 1, 3>>, Custom>([](Case& given) {
    given.alpha = {0.5, -2};
    given.seen_a = [](std::complex<double> x, long long, long long) { return conj(x); };
  });
}

/// Tiles stay in global memory, so those at the edges reach execute() clipped.
template <class G>
__global__ void from_edge_tiles(Described<G> p, bool in_registers) {
  const auto row = dx::get_tile_row(tensor_of(p.a, 0), G::a_shape, blockIdx.x);
  const auto col = dx::get_tile_col(tensor_of(p.b, 0), G::b_shape, blockIdx.y);
  const auto c = dx::get_tile(tensor_of(p.c, 0), G::c_shape, blockIdx.x, blockIdx.y);
  auto sums = G::get_accumulator();
  for (int step = 0; step < dx::get<2>(row.shape()); ++step) {
    const auto a = row(dx::slice, dx::slice, step);
    const auto b = col(dx::slice, dx::slice, step);
    if (in_registers) {
      G().execute(a, b, sums);
    } else {
      G().execute(p.alpha, a, b, step == 0 ? p.beta : 1, c);
      __syncthreads();
    }
  }
  if (in_registers) sums.axpby(p.alpha, p.beta, c);
}

TEST(Tiles, EdgeTilesAreOperands) {
  using G = BlockGemm<16, 8, 16, dx::Precision<Half, Half, float>>;
  for (const Case& given : sweep(6, 40, 1)) {
    // One row and one column of blocks lie outside the product.
    const dim3 grid((given.m + 31) / 16, (given.n + 15) / 8);
    for (const bool in_registers : {false, true})
      check(from_edge_tiles<G>, {grid, G::block_dim}, given, in_registers);
  }
}

enum class Call { tensors, pointers };

/// Each plane of the launch takes an item, with C in shared memory, unless it is beyond `planes`.
template <class G, Call How>
__global__ void in_shared_memory(Described<G> p, unsigned planes) {
  const unsigned plane = G::block_dim.y == 1 ? threadIdx.y : threadIdx.z;
  const unsigned item = blockIdx.x * planes + plane;
  const bool takes_part = plane < planes;
  const unsigned offset = plane * detail::round_up(dx::get_shared_storage_size<G>(), 16U);
  const auto [a, b, c] = dx::slice_shared_memory<G>(dynamic_shared<dx::byte>() + (takes_part ? offset : 0));
  const auto shared_a = dx::make_tensor(a, G::get_layout_smem_a());
  const auto shared_b = dx::make_tensor(b, G::get_layout_smem_b());
  const auto shared_c = dx::make_tensor(c, G::get_layout_smem_c());
  if (takes_part) {
    dx::copy<G, G::a_alignment>(dx::make_tensor(p.a.data + item * p.a.stride, G::get_layout_gmem_a()),
                                shared_a);
    dx::copy<G, G::b_alignment>(dx::make_tensor(p.b.data + item * p.b.stride, G::get_layout_gmem_b()),
                                shared_b);
    dx::copy<G>(tensor_of(p.c, item), shared_c);
  }
  dx::copy_wait();
  if (takes_part) {
    if constexpr (How == Call::tensors) G().execute(p.alpha, shared_a, shared_b, p.beta, shared_c);
    if constexpr (How == Call::pointers) G().execute(p.alpha, a, b, p.beta, c);
  }
  __syncthreads();
  if (takes_part) dx::copy<G>(shared_c, tensor_of(p.c, item));
}

template <class G, Call How>
void check_planes(dim3 block, unsigned planes) {
  const Launch config{2, block, planes * detail::round_up(dx::get_shared_storage_size<G>(), 16U)};
  const Case given = case_of<G>(2 * planes);
  for (const Case& scaled : {given, given.scaled(2, 0), given.scaled(0, 3)})
    check(in_shared_memory<G, How>, config, scaled, planes);
}

using Warps = BlockGemm<24, 16, 16, dx::Precision<Half>, Imaginary, dx::BlockDim<64>, dx::MaxAlignment>;
using Lanes = BlockGemm<5, 9, 7, Across, dx::LeadingDimension<6, 12, 11>, dx::BlockDim<3, 2>>;

TEST(SharedC, ExtraThreadsDoNothing) {
  check_planes<Warps, Call::tensors>(64, 1);
  check_planes<Warps, Call::tensors>(127, 1);
  check_planes<Warps, Call::tensors>({98, 2}, 1);
  check_planes<Lanes, Call::pointers>({4, 5}, 1);
}

TEST(SharedC, DenseRowsThatShareBanks) {
  check_planes<BlockGemm<16, 16, 64, dx::Precision<Half, Half, float>, dx::MaxAlignment>, Call::tensors>(32,
                                                                                                         1);
  check_planes<BlockGemm<16, 8, 16, dx::Precision<double>, dx::MaxAlignment>, Call::pointers>(32, 1);
  check_planes<BlockGemm<16, 16, 32, dx::MaxAlignment>, Call::tensors>(32, 1);
}

TEST(SharedC, EachPlaneHasItsOwnProblem) {
  check_planes<Warps, Call::tensors>({96, 3}, 3);
  check_planes<Lanes, Call::pointers>({3, 2, 4}, 3);
  check_planes<Lanes, Call::pointers>({3, 3, 2}, 2);
}

/// A is halved as it is loaded and B negated, and C is negated on both its ways.
template <class G>
__global__ void with_transforms(Described<G> p) {
  const auto halved = [](float x) { return x / 2; };
  const auto negated = [](float x) { return -x; };
  G().execute(-p.alpha, p.a.data, p.a.leading, p.b.data, p.b.leading, p.beta, p.c.data, p.c.leading, halved,
              negated, negated, negated);
}

template <class G>
__global__ void returning_transformed(Described<G> p) {
  const auto sums = G().execute(
      tensor_of(p.a, 0), tensor_of(p.b, 0), [](float x) { return x / 2; }, [](float x) { return -x; });
  sums.axpby(p.alpha, p.beta, tensor_of(p.c, 0));
}

TEST(Transforms, ApplyToLoadsAndStores) {
  Case given = case_of<Lanes>().padded(3, 1);
  given.seen_a = [](std::complex<double> x, long long, long long) { return x / 2.0; };
  given.seen_b = [](std::complex<double> x, long long, long long) { return -x; };
  check(with_transforms<Lanes>, {1, Lanes::block_dim}, given);
  check(returning_transformed<Lanes>, {1, Lanes::block_dim}, given);
}

using Alone = decltype(dx::Size<3, 4, 5>() + dx::Function<dx::function::MM>() + dx::Thread());

/// Even items take their own arrays and an accumulator, and odd ones work in global memory.
__global__ void by_threads(Described<Alone> p) {
  const unsigned item = threadIdx.x + blockDim.x * threadIdx.y;
  const auto a = dx::get_batch(dx::make_gmem_tensor_batched<dx::row_major>(p.a.data, 3, 5, p.batch),
                               Alone::get_layout_gmem_a(), item);
  if (item % 2 == 1) return Alone().execute(p.alpha, a, tensor_of(p.b, item), p.beta, tensor_of(p.c, item));
  float own[Alone::a_size];
  dx::copy<Alone>(a, dx::make_tensor(own, Alone::get_layout_smem_a()));
  Alone().execute(own, p.b.data + item * p.b.stride).axpby(p.alpha, p.beta, tensor_of(p.c, item));
}

TEST(Threads, EachHasItsOwnProduct) { check(by_threads, {1, {7, 5}}, case_of<Alone>(35)); }

// On a GPU these faults would spoil the context for every later test.
#if defined(INLAY_SIMULATED)

TEST(Faults, ABadLaunchStopsTheKernel) {
  EXPECT_ERROR("fewer threads than the description's", check_planes<Warps, Call::tensors>({32, 2}, 1));
  EXPECT_ERROR("fewer threads than the description's", check_planes<Lanes, Call::pointers>({5, 1, 2}, 1));
  EXPECT_ERROR("starts within a warp", check_planes<Warps, Call::tensors>({80, 2}, 2));
  using Exact = BlockGemm<1, 1, 1, dx::BlockDim<2>, dx::StaticBlockDim>;
  EXPECT_ERROR("must equal the description's", launch(+[] { Exact::get_accumulator(); }, {1, 3}));
}

TEST(Faults, ATensorThatDoesNotFitStopsTheKernel) {
  const Launch config{1, Lanes::block_dim};
  EXPECT_ERROR("shape differs", check(returning_transformed<Lanes>, config, Case(5, 9, 8)));
  EXPECT_ERROR("leading dimension is shorter", check(with_transforms<Lanes>, config, Case(4, 9, 7)));
  const auto crossed = [](float* data) {
    dx::get_batch(dx::make_gmem_tensor_batched<dx::col_major>(data, 3, 5, 1), Alone::get_layout_gmem_a(), 0);
  };
  float data[15] = {};
  EXPECT_ERROR("layout differs from the tensor's", launch(+crossed, {}, data));
}

#endif

}  // namespace
}  // namespace inlay::test
