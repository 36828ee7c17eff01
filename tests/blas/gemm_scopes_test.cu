// Every scope and block shape, with compile-time and run-time sizes.
#include "blas/kernels.cuh"
#include "blas/scopes.cuh"
#include "support/device_array.hpp"

namespace inlay::test {
namespace {

template <class P>
void check_any_block() {
  for (const dim3 block : {dim3(1), dim3(7), dim3(33), dim3(5, 3, 7), dim3(16, 16), dim3(1024)}) {
    for (const Case& given : {Case(3, 5, 7), Case(27, 19, 9, 2), Case(32, 24, 16)}) {
      check(in_any_block<P>, Launch{static_cast<unsigned>(given.batch), block}, given);
    }
  }
}

TEST(GemmScopes, AnyBlockOnTheFmaEngine) { check_any_block<Product<float>>(); }
TEST(GemmScopes, AnyBlockOnTheMmaEngine) { check_any_block<Product<double>>(); }

template <int M, int N, int K, class P>
__global__ void fixed_in_any_block(P p) {
  gemm(this_block(), p.alpha, p.a.template tight<M, K>(blockIdx.x), p.b.template tight<K, N>(blockIdx.x),
       p.beta, p.c.template tight<M, N>(blockIdx.x));
}

TEST(GemmScopes, FixedSizesInAnyBlock) {
  for (const unsigned threads : {1, 20, 48, 256}) {
    for (const int offset : {0, 1}) {
      check(fixed_in_any_block<27, 9, 13, Product<float>>, threads, Case(27, 9, 13, 2).padded(0, offset));
      check(fixed_in_any_block<32, 24, 8, Product<float>>, threads, Case(32, 24, 8, 2).padded(0, offset));
      check(fixed_in_any_block<18, 11, 6, Product<double>>, threads, Case(18, 11, 6, 2).padded(0, offset));
    }
  }
}

/// Each scope of one block takes an item, and those past the batch leave early. The product goes to shared
/// memory, whence one thread takes it at once: that needs the closing barrier.
template <class Who, int M, int N, int K, class P>
__global__ void side_by_side(P p) {
  const auto scope = Who::scope();
  const int item = static_cast<int>(threadIdx.x) / scope.size();
  if (item >= p.batch) return;
  const auto staged = matrix<M, N>(dynamic_shared<typename P::Scale>() + item * M * N);
  gemm(scope, p.alpha, p.a.template sized<M, K>(item), p.b.template sized<K, N>(item), 0, staged);
  if (scope.rank() == 0) copy(this_thread(), staged, p.c[item]);
}

template <class Who, int M, int N, int K, class P>
void check_side_by_side(unsigned threads, int batch) {
  const Launch config{1, threads, sizeof(typename P::Scale) * batch * M * N};
  for (const int padding : {0, 1, 8}) {
    for (int order = 0; order < 3; ++order) {
      check(side_by_side<Who, M, N, K, P>, config, Case(M, N, K, batch).padded(padding).scaled(3, 0));
    }
  }
}

TEST(GemmScopes, Threads) { check_side_by_side<OneThread, 9, 10, 5, Product<double>>(40, 37); }
TEST(GemmScopes, GroupsOfTwo) { check_side_by_side<Group<2>, 3, 3, 3, Product<float>>(64, 29); }
TEST(GemmScopes, GroupsOfEight) { check_side_by_side<Group<8>, 12, 7, 8, Product<Half, Half, float>>(64, 7); }
TEST(GemmScopes, Warps) { check_side_by_side<Group<32>, 24, 17, 40, Product<Half, Half, float>>(128, 3); }
TEST(GemmScopes, PairsOfWarps) { check_side_by_side<TwoWarps, 35, 20, 6, Product<double>>(256, 3); }
TEST(GemmScopes, ABlockWithAPartialWarp) {
  check_side_by_side<WholeBlock<48>, 16, 16, 5, Product<double>>(48, 1);
}

__global__ void in_registers(Product<float> p) {
  float a[3 * 4];
  float b[4 * 2];
  float c[3 * 2];
  const auto thread = this_thread();
  copy(thread, p.a.tight<3, 4>(threadIdx.x), matrix<3, 4>(a));
  copy(thread, p.b.tight<4, 2>(threadIdx.x), matrix(b, row_major<4, 2>()));
  copy(thread, p.c.tight<3, 2>(threadIdx.x), matrix<3, 2>(c));
  gemm(thread, p.alpha, matrix<3, 4>(a), matrix(b, row_major<4, 2>()), p.beta, matrix<3, 2>(c));
  copy(thread, matrix<3, 2>(c), p.c.tight<3, 2>(threadIdx.x));
}

TEST(GemmScopes, ViewsOfAThreadsOwnArrays) { check(in_registers, Launch{1, 5}, Case(3, 2, 4, 5)); }

/// Half of the block skips the barrier that a synchronised call would deadlock at.
__global__ void without_the_closing_barrier(Product<float> p) {
  if (threadIdx.x >= 32) __barrier_sync_count(1, 64);
  gemm(unsynced(this_block()), p.alpha, p.a[0], p.b[0], p.beta, p.c[0]);
  if (threadIdx.x < 32) __barrier_sync_count(1, 64);
}

TEST(GemmScopes, UnsyncedHoldsNoBarrier) { check(without_the_closing_barrier, 64, Case(20, 20, 4)); }

/// A grid of clipped tiles, with a run-time K.
template <class P>
__global__ void by_tiles(P p) {
  const auto a = tile<32, 1024>(p.a[0], blockIdx.x, 0);
  const auto b = tile<1024, 24>(p.b[0], 0, blockIdx.y);
  gemm(this_block<64>(), p.alpha, a, b, p.beta, tile<32, 24>(p.c[0], blockIdx.x, blockIdx.y));
}

/// Whole, zero-padded inputs, and an output that ends sooner.
__global__ void into_an_edge_tile(Product<Half> p) {
  const auto a = matrix<16, 8>(dynamic_shared<Half>());
  const auto b = matrix<8, 16>(dynamic_shared<Half>() + 128);
  copy(this_warp(), p.a[0], a);
  copy(this_warp(), p.b[0], b);
  copy(this_warp(), a, tile<16, 8>(p.c[0], 1, 0));  // past the end, and so empty
  gemm(this_warp(), p.alpha, a, b, p.beta, tile<16, 16>(p.c[0], 0, 0));
}

TEST(GemmScopes, AClippedOutputShortensTheInputs) {
  check(into_an_edge_tile, Launch{1, 32, 512}, Case(11, 9, 5).padded(7));
}

TEST(GemmScopes, ClippedTiles) {
  for (const Case& given : sweep(8, 70, 4)) {
    const Launch config{dim3((given.m + 31) / 32, (given.n + 23) / 24), 64};
    check(by_tiles<Product<float>>, config, given);
    check(by_tiles<Product<Half>>, config, given);
  }
}

}  // namespace
}  // namespace inlay::test
