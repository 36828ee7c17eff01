// The translation of GLASS's levels 1 to 3, its solvers and glass::nvidia: flags, conventions, and what each
// call leaves in its buffers. The routines behind them have their own tests.
#include "cases.cuh"
#include "glass-nvidia.cuh"

namespace glass::nvidia::block {
DEFINE_NVIDIA_GEMM_BLOCKDIM(2, 3, 4, 64)
}

// NOLINTBEGIN(readability-identifier-naming): the kernels are named after their tests
namespace inlay::test {
namespace {

using glass::Diag;
using glass::FillMode;
using glass::nvidia::layout;

static_assert(glass::inv_pivoted_scratch_bytes<double>(5) == 16 * sizeof(double));
static_assert(glass::reduce_fast_scratch_bytes<float>(33) == 2 * sizeof(float));
static_assert(glass::iamax_fast_scratch_bytes<double>(96) == 5 * sizeof(double));
static_assert(glass_gemm_dispatch_smem(4, 6) == 80 * sizeof(float) && glass_gemm_dispatch_smem(32, 1) == 0);
static_assert(glass::nvidia::gemm_threads<float, 2, 3, 4, 64>() == 64);
static_assert(glass::nvidia::gemm_batched_1d_threads<float, 2, 3, 4, 5, 6>() == 30);
static_assert(glass::nvidia::block::posv_scratch_bytes<double, 8, 1>() > 0);

// clang-format off
CASE(GlassElements, Vectors, any_block, (),
     (glass::axpby(9, 2.f, m.a, 3.f, m.b, m.c); glass::copy<float, 9>(2.f, m.a, m.c + 10);
      glass::scal(9, 3.f, m.a + 10); glass::swap(9, m.a + 20, m.b + 20); glass::set_const(9, 4.f, m.c + 20);
      glass::copy(9, m.a, m.c + 30); glass::rot(9, m.a + 40, m.b + 40, 0.6f, 0.8f)),
     (for (int i = 0; i < 9; ++i) {
       m.c[i] = 2 * in.a[i] + 3 * in.b[i], m.c[10 + i] = 2 * in.a[i], m.a[10 + i] *= 3;
       m.a[20 + i] = in.b[20 + i], m.b[20 + i] = in.a[20 + i], m.c[20 + i] = 4, m.c[30 + i] = in.a[i];
       m.a[40 + i] = 0.6f * in.a[40 + i] + 0.8f * in.b[40 + i];
       m.b[40 + i] = 0.6f * in.b[40 + i] - 0.8f * in.a[40 + i];
     }))
CASE(GlassElements, ClipAndRotg, one_thread,
     (set(m.a, {-5, 0.5f, 5, not_a_number}); set(m.b, {0, 0, 0, 0}); set(m.c, {1, 1, 1, 1})),
     (glass::clip(4, m.a, m.b, m.c); glass::rotg(3.f, -4.f, m.c[5], m.c[6], m.c[7])),
     (set(m.a, {0, 0.5f, 1, 1}); set(m.c + 5, {-0.6f, 0.8f, -5})))
CASE(GlassElements, Matrices, any_block, (),
     (glass::transpose(2, 3, m.a, m.c); glass::transpose<float, 3>(m.a + 10); glass::symmetrize(3, m.a + 20);
      glass::set_identity(3, m.a + 30); glass::add_identity_partial(3, m.a + 40, 2.f, 2);
      glass::add_identity<float, 3>(m.a + 50, 2.f); glass::axpy_strided<float, 2, 3, 4>(2.f, m.a, m.b);
      glass::copy_strided<float, 2, 3, 4, 3>(2.f, m.a, m.b + 20)),
     (for_each(2, 3, [&](int i, int j) {
        m.c[j + 3 * i] = in.a[i + 2 * j], m.b[i + 4 * j] += 2 * in.a[i + 2 * j];
        m.b[20 + i + 4 * j] = 2 * in.a[i + 3 * j];
      });
      for_each(3, 3, [&](int i, int j) {
        const int at = i + 3 * j, mirror = j + 3 * i;
        m.a[10 + at] = in.a[10 + mirror], m.a[20 + at] = (in.a[20 + at] + in.a[20 + mirror]) / 2;
        m.a[30 + at] = i == j, m.a[40 + at] += i == j && i < 2 ? 2 : 0, m.a[50 + at] += i == j ? 2 : 0;
      })))
CASE(GlassElements, ThreadsKeepTheirElements, any_block, (),
     (glass::set_identity<float, false>(3, m.a); glass::add_identity<float, false>(3, m.a, 2.f);
      glass::copy<float, 9, false>(m.a, m.b); glass::add_identity_partial<float, 3, 2>(m.b, 4.f)),
     (set(m.a, {3, 0, 0, 0, 3, 0, 0, 0, 3}); set(m.b, {7, 0, 0, 0, 7, 0, 0, 0, 3})))

CASE(GlassReductions, BlocksStoreTheirResult, any_block, (),
     (glass::dot_fast(40, m.a, m.b, m.c, m.c + 9); glass::vector_norm<float, 40>(m.a, m.c + 1);
      glass::dot_strided_coalesced<float, 5, 2, 3>(m.a, m.b, m.c + 2, m.c + 9);
      glass::dot<float, 40>(m.a, m.b); glass::reduce(37, m.a); glass::asum_fast(9, m.a + 40, m.c + 9);
      glass::nrm2_lowmem(9, m.a + 50); glass::infnorm(1, m.a + 60)),
     (m.b[0] = m.c[0] = sum_of(40, [&](int k) { return in.a[k] * in.b[k]; });
      m.c[1] = std::sqrt(sum_of(40, [&](int k) { return in.a[k] * in.a[k]; }));
      m.c[2] = sum_of(5, [&](int k) { return in.a[2L * k] * in.b[3L * k]; });
      m.a[0] = sum_of(37, [&](int k) { return in.a[k]; });
      m.a[40] = sum_of(9, [&](int k) { return std::abs(in.a[40 + k]); });
      m.a[50] = std::sqrt(sum_of(9, [&](int k) { return in.a[50 + k] * in.a[50 + k]; }));
      m.a[60] = std::abs(in.a[60])))
CASE(GlassReductions, IamaxPassesOverNan, any_block, (m.a[0] = not_a_number, m.a[35] = -3, m.a[38] = 3),
     (glass::iamax(40, m.a, m.indices(), m.c, m.b);
      glass::iamax_lowmem<float, 1>(m.a, m.indices() + 1, m.c + 1)),
     (set(m.ints, {35, 0}); set(m.c, {3, 0})))
CASE(GlassReductions, InfnormKeepsNanIfNothingElseIsLeft, any_block,
     (set(m.a, {not_a_number, not_a_number, not_a_number, -3, not_a_number, 0, -2, not_a_number})),
     (for (int i = 0; i < 8; i += 2) glass::infnorm(2, m.a + i)),
     (m.a[2] = 3, m.a[4] = 0, m.a[6] = 2))
CASE(GlassReductions, AnEmptyVectorIsNotWritten, any_block, (m.ints[0] = 0),
     (const unsigned n = m.indices()[0]; glass::reduce(n, m.a); glass::reduce_lowmem(n, m.a + 1);
      glass::dot(n, m.a, m.b); glass::infnorm(n, m.c)),
     ())
CASE(GlassReductions, ValuesOfABlocksThreads, any_block, (),
     (__shared__ float scratch[3]; const auto block = this_block();
      const float mean = glass::reduce_fast(2.f * block.rank() + 1, scratch) / (block.size() * block.size());
      const float stored_mean = scratch[0] / (block.size() * block.size());
      block.sync();
      const float least = glass::reduce_fast_min(0.5f + block.size() - block.rank(), scratch);
      if (block.rank() == block.size() - 1)
        m.c[0] = mean, m.c[1] = least, m.c[2] = stored_mean, m.c[3] = scratch[0]),
     (set(m.c, {1, 1.5f, 1, 1.5f})))
CASE(GlassReductions, WarpsReturnTheirResult, one_warp, (set(m.a, {3, -4})),
     (const float lane = threadIdx.x;
      m.c[threadIdx.x] = glass::warp::nrm2(2, m.a) + 10 * glass::warp::asum<float, 2>(m.a) +
                         100 * glass::warp::dot(2, m.a, m.a) + 1000 * glass::block::warp::iamax(2, m.a);
      m.b[threadIdx.x] = glass::warp::reduce(lane) +
                         glass::warp::reduce_max(lane) * glass::warp::reduce_min(-lane)),
     (for (int i = 0; i < 32; ++i) m.c[i] = 5 + 70 + 2500 + 1000, m.b[i] = 496 - 31 * 31))
// Three runs, for each of the simulator's orders.
CASE(GlassReductions, ALaneMayWriteItsElementJustBefore, (std::vector<dim3>{32, 32, 32}), (),
     (const unsigned lane = threadIdx.x; const float value = lane == 0 ? 3 : -4;
      if (lane < 2) m.a[lane] = value;
      m.c[lane] = glass::warp::nrm2<float, 2>(m.a);
      if (lane < 2) m.a[2 + lane] = value;
      m.c[lane] += 10 * glass::warp::asum<float, 2>(m.a + 2);
      if (lane < 2) m.a[4 + lane] = value;
      m.c[lane] += 100 * glass::warp::dot<float, 2>(m.a + 4, m.a + 4);
      if (lane < 2) m.a[6 + lane] = value;
      m.c[lane] += 1000 * glass::warp::iamax<float, 2>(m.a + 6)),
     (set(m.a, {3, -4, 3, -4, 3, -4, 3, -4}); for (int i = 0; i < 32; ++i) m.c[i] = 5 + 70 + 2500 + 1000))

CASE(GlassProducts, Strided, any_block, (),
     (glass::gemm_strided<float, 2, 3, 4, 5, 6>(2.f, m.a, m.b, m.c);
      glass::gemv_strided<float, 2, 4, 5>(2.f, m.a, m.b, 3.f, m.c + 10);
      glass::ger(2, 3, 2.f, m.a, m.b, m.c + 20);
      glass::dimm<float, true>(2, 3, 2.f, m.a, m.c + 30, m.c + 30)),
     (for_each(2, 3, [&](int i, int j) {
       m.c[i + 2 * j] = 2 * sum_of(4, [&](int k) { return in.a[i + 5 * k] * in.b[k + 6 * j]; });
       m.c[10 + i] = m.c[i] + 3 * in.c[10 + i];
       m.c[20 + i + 2 * j] += 2 * in.a[i] * in.b[j], m.c[30 + i + 2 * j] *= 2 * in.a[j];
     })))
CASE(GlassProducts, RankUpdates, any_block, (),
     (glass::syrk<float, 3, 2, FillMode::Upper, true, true>(2.f, m.a, 3.f, m.c);
      glass::syr2k<float, 3, 2>(2.f, m.a, m.b, 3.f, m.c + 10);
      glass::syrk_reduced<float, 2, 3, true>(1.f, m.a, m.c + 20)),
     (for_each(3, 3, [&](int i, int j) {
       const auto times = [&](const float* x, const float* y) {
         return sum_of(2, [&](int k) { return x[i + 3 * k] * y[j + 3 * k]; });
       };
       if (i <= j) m.c[3 * i + j] = 2 * times(in.a, in.a) + 3 * in.c[3 * i + j];
       m.c[10 + i + 3 * j] = 2 * (times(in.a, in.b) + times(in.b, in.a)) + 3 * in.c[10 + i + 3 * j];
       m.c[20 + i + 3 * j] = sum_of(2, [&](int k) { return in.a[k + 2 * i] * in.a[k + 2 * j]; });
     })))
CASE(GlassProducts, Triangles, any_block, (set(m.a, {2, not_a_number, 3, 5}); set(m.b, {1, 2, 3, 4, 1, 2})),
     (glass::symm<float, 2, 2, FillMode::Upper>(2.f, m.a, m.b, m.c);
      glass::trmm<float, 2, 2, FillMode::Upper, Diag::Unit, true>(2.f, m.a, m.b, m.c + 4);
      glass::trmv<float, 2, FillMode::Upper>(m.a, static_cast<const float*>(m.b), m.c + 8);
      glass::trmv<float, 2, FillMode::Upper>(m.a, m.b + 4, m.c + 10);
      glass::trsm<float, 2, 2, FillMode::Upper, Diag::NonUnit, true>(m.a, m.b)),
     (set(m.c, {16, 26, 36, 58, 2, 10, 6, 26, 8, 10, 8, 10}); set(m.b, {0.5f, 0.1f, 1.5f, -0.1f, 8, 10})))
CASE(GlassProducts, SegmentsAndIndices, any_block, (set(m.ints, {8, 0, 1, 0, 0, 0, 4, 4})),
     (glass::gemv_segmented<float, 2, 3, 4, true, true>(2, m.ints, m.ints + 2, m.ints, m.a, m.b, m.c,
                                                        2.f, 3.f, m.ints + 6, m.b, m.a);
      glass::gemm_batched_indexed<float, 2, true>(2, m.ints, m.ints + 2, m.ints + 2, m.a, m.b, m.c + 20);
      glass::gemv_segmented<float, 1, 1, 1, false, false, true>(2, m.ints + 6, m.ints + 6, m.ints + 4, m.a,
                                                                m.b, m.c + 30, 2.f)),
     (for_each(3, 2, [&](int i, int s) {
        float& y = m.c[in.ints[s] + i];
        y = 3 * y + in.a[s] * in.b[4 + i] +
            2 * sum_of(2, [&](int k) { return in.a[in.ints[s] + k + 4 * i] * in.b[in.ints[2 + s] + k]; });
      });
      for_each(4, 2, [&](int e, int s) {
        const int a = 4 * in.ints[s] + e % 2 * 2, b = 4 * in.ints[2 + s] + e / 2 * 2;
        m.c[20 + 4 * in.ints[2 + s] + e] = sum_of(2, [&](int k) { return in.a[a + k] * in.b[b + k]; });
      });
      m.c[30] += 4 * in.a[4] * in.b[4]))

// [4 2; 2 10] = L·Lᵀ with L = [2 0; 1 3], and it takes (1, 2) to (8, 22).
CASE(GlassCholesky, Regularized, any_block,
     (set(m.a, {3, 2, 7, 9, 2, 2, 7, 5}); set(m.b, {8, 22, 8, 22, 16, 44, 8, 22})),
     (glass::posv<float, 2, 1, true, true>(m.a, m.b, 1.f, m.ints);
      glass::posv<float, 2, 2, true, false, true>(m.a + 4, m.b + 2, 1.f, m.ints + 1);
      glass::potrs<float, 2>(m.a, m.b + 6)),
     (set(m.a, {2, 1, 7, 3, 2, 1, 7, 3}); set(m.b, {1, 2, 1, 2, 2, 4, 1, 2}); m.ints[0] = 0))
CASE(GlassCholesky, FailureLeavesNan, one_warp, (set(m.a, {4, 2, 7, -1, 4, 2, 7, -1})),
     (glass::warp::posv<float, 2>(m.a, m.b); glass::warp::potrf<float, 2, true>(m.a + 4, m.ints)),
     (set(m.a, {2, 1, 7, not_a_number, 2, 1, 7, not_a_number});
      m.b[0] = m.b[1] = not_a_number, m.ints[0] = 1))
CASE(GlassLu, PivotsCountFromZero, any_block, (set(m.a, {1, 2, 3, 4}); set(m.b, {7, 10, 5, 11})),
     (glass::gesv<float, 2, 1, true>(m.a, m.indices(), m.b, m.ints + 2);
      glass::getrs<float, 2, 1, true>(m.a, m.indices(), m.b + 2);
      glass::laswp<float>(m.indices(), 0, 1, m.c)),
     (set(m.a, {2, 0.5f, 4, 1}); set(m.b, {1, 2, 1, 2}); set(m.ints, {1, 1, 0});
      set(m.c, {in.c[1], in.c[0]})))
CASE(GlassLu, Failures, any_block, (set(m.a, {1, 2, 2, 4, not_a_number})),
     (glass::gesv<float, 2, 1, true>(m.a, m.indices(), m.b, m.ints + 2);
      glass::getrf<float, 1, true>(m.a + 4, m.indices() + 3, m.ints + 4)),
     (set(m.a, {2, 0.5f, 4, 0}); m.b[0] = m.b[1] = not_a_number; set(m.ints, {1, 1, 1, 0, 1})))
CASE(GlassLdlt, PivotsAndInertia, any_block, (set(m.a, {0, 0, 1, 7, 2, 0, 7, 7, 0}); set(m.b, {3, 4, 1})),
     (glass::ldlt<float, 3, true>(m.a, m.c, true, m.ints, m.ints + 3, m.ints + 4);
      glass::ldlt_solve<float, 3>(m.a, m.b, m.ints)),
     (set(m.a, {0, 1, 0, 7, 0, 0, 7, 7, 2}); set(m.b, {1, 2, 3}); set(m.ints, {-3, -3, 2, 0, 2, 1, 0})))
CASE(GlassLdlt, ABlockWithNanHasNoSigns, any_block, (set(m.a, {0, 0, 1, 7, 2, 0, 7, 7, not_a_number})),
     (glass::ldlt<float, 3, true>(m.a, m.c, true, m.ints, m.ints + 3, m.ints + 4)),
     (set(m.a, {0, 1, not_a_number, 7, not_a_number, not_a_number, 7, 7, not_a_number});
      set(m.ints, {-3, -3, 2, 1, 0, 0, 3})))
CASE(GlassLdlt, InAThread, one_thread, (set(m.a, {2, 4, 7, 5}); set(m.b, {10, 14})),
     (glass::thread::ldlt<float, 2, true>(m.a, m.ints, m.ints + 1);
      glass::thread::ldlt_solve<float, 2>(m.a, m.b)),
     (set(m.a, {2, 2, 7, -3}); set(m.b, {1, 2}); set(m.ints, {0, 1, 1, 0})))
CASE(GlassInverse, Buffers, any_block,
     (set(m.a, {1, 2, 3, 4, 1, 0, 0, 1}); set(m.b, {0, 2, 4, 0, 1, 0, 0, 1}); set(m.c, {1, 2, 3, 4})),
     (__shared__ float scratch[glass::inv_pivoted_scratch_bytes<float>(2) / sizeof(float)];
      glass::inv<float, 2>(m.a, scratch); glass::inv_pivoted<float, 2>(m.b, scratch);
      glass::inv_dense<float, 2>(m.c, m.c + 4, scratch)),
     (set(m.a, {1, 0, 0, 1, -2, 1, 1.5f, -0.5f}); set(m.b, {1, 0, 0, 1, 0, 0.25f, 0.5f, 0});
      set(m.c, {-2, 1, 1.5f, -0.5f, -2, 1, 1.5f, -0.5f})))

CASE(GlassNvidia, Products, (std::vector<dim3>{12, 40}), (),
     (glass::nvidia::gemm<float, 2, 3, 4, 0, layout::row_major>(2.f, m.a, m.b, 0.f, m.c, nullptr);
      glass::nvidia::gemm_strided_batched_1d<float, 2, 3, 4, 2, 6, 13, 7, layout::row_major>(
          2.f, m.a, m.b, 0.f, m.c + 10);
      glass::nvidia::gemv<float, 2, 4, 0, layout::row_major>(2.f, m.a, m.b, 0.f, m.c + 30, nullptr);
      glass::nvidia::dot<float, 4>(m.a, m.b, m.c + 32, m.c + 33)),
     (for_each(6, 2, [&](int e, int item) {
        const int a = e % 2 * 4, b = 13 * item + e / 2 * 4;
        m.c[10 + 7 * item + e] = 2 * sum_of(4, [&](int k) { return in.a[a + k] * in.b[b + k]; });
        m.c[e] = m.c[10 + e];
      });
      set(m.c + 30, {m.c[0], m.c[1], m.c[0] / 2})))
CASE(GlassNvidia, Solvers, any_block, (set(m.a, {1, 2, 3, 4, 4, 2, 7, 10}); set(m.b, {7, 10, 1, 3.5f})),
     (glass::nvidia::gesv_no_pivot<float, 2, 1>(m.a, m.b, nullptr);
      glass::nvidia::potrf<float, 2>(m.a + 4, nullptr);
      glass::nvidia::trsm<float, 2, 1>(2.f, m.a + 4, m.b + 2, nullptr)),
     (set(m.a, {1, 2, 3, -2, 2, 1, 7, 3}); set(m.b, {1, 2, 1, 2})))

// nvcc takes long over solvers of run-time order, and tests/lapack has it compile them.
#if defined(INLAY_SIMULATED)
CASE(GlassSeveral, Matrices, any_block,
     (set(m.a, {4, 2, 7, 10, 9}); set(m.b, {1, 2, 3, 4, 1, 0, 0, 1, 4, 1})),
     (glass::potrf(2, 1, 2, m.a, m.a + 4); glass::inv(2, 1, 2, m.b, m.b + 8, m.c)),
     (set(m.a, {2, 1, 7, 3, 3}); set(m.b, {1, 0, 0, 1, -2, 1, 1.5f, -0.5f, 1, 0.25f})))
#endif
// clang-format on

}  // namespace
}  // namespace inlay::test
// NOLINTEND(readability-identifier-naming)
