// The block product on swizzled tiles, which wgmma serves where they are placed for it.
#include "support/product.hpp"

namespace inlay::test {
namespace {

template <bool RowMajor, class T, int Rows, int Cols>
INLAY_DEVICE auto swizzled(unsigned char* memory) {
  if constexpr (RowMajor) {
    return matrix(reinterpret_cast<T*>(memory), swizzled_row_major<T, Rows, Cols>());
  } else {
    return matrix(reinterpret_cast<T*>(memory), swizzled_col_major<T, Rows, Cols>());
  }
}

/// The tiles start `Shift` bytes past a multiple of 1,024.
template <int M, int N, int K, int Threads, int Shift, bool Kept, class T, class C, int RowMajor>
__global__ void swizzled_product(Product<T, T, C, RowMajor> p) {
  unsigned char* memory = dynamic_shared() + (-detail::ptx::shared_address(dynamic_shared()) & 1023U) + Shift;
  const auto block = this_block<Threads>();
  const auto a = swizzled<(RowMajor & rows_of_a) != 0, T, M, K>(memory);
  const auto b = swizzled<(RowMajor & rows_of_b) != 0, T, K, N>(memory + sizeof(T) * M * K);
  using Tiles =
      detail::GemmTiling<detail::WholeProduct<detail::SumType<T, T, C>>, detail::Bare<decltype(block)>,
                         detail::Bare<decltype(a)>, decltype(transposed(b))>;
  static_assert(!INLAY_HAS_SM90A || detail::uses_wgmma<Tiles, Threads, detail::SumType<T, T, C>,
                                                       detail::Bare<decltype(a)>, decltype(transposed(b))>);
  copy_async(block, p.a.template tight<M, K>(0), a);
  copy_async(block, p.b.template tight<K, N>(0), b);
  copy_wait(block);
  if constexpr (Kept) {
    store(p.alpha, product(block, a, b), p.beta, p.c.template tight<M, N>(0));
  } else {
    gemm(block, p.alpha, a, b, p.beta, p.c.template tight<M, N>(0));
  }
}

template <int M, int N, int K, int Threads, int Shift, bool Kept, class T, class C, int RowMajor>
void check_swizzled() {
  check(swizzled_product<M, N, K, Threads, Shift, Kept, T, C, RowMajor>,
        Launch{1, Threads, 2048 + sizeof(T) * (M + N) * K}, Case(M, N, K));
}

TEST(GemmWgmma, PatchesInTurn) { check_swizzled<128, 160, 128, 128, 0, false, Half, float, rows_of_a>(); }
TEST(GemmWgmma, KStrided) { check_swizzled<64, 96, 48, 384, 0, false, BFloat16, float, rows_of_b>(); }
TEST(GemmWgmma, EightColumns) { check_swizzled<64, 8, 8, 256, 0, false, TFloat32, float, rows_of_a>(); }
TEST(GemmWgmma, AnAccumulator) { check_swizzled<128, 64, 64, 256, 0, true, signed char, int, rows_of_a>(); }
TEST(GemmWgmma, MisplacedTilesFallBack) { check_swizzled<64, 32, 64, 128, 128, true, Half, Half, 0>(); }

}  // namespace
}  // namespace inlay::test
