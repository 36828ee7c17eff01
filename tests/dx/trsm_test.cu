// Triangular solves, by blocks and by threads.
#include <inlay/kernels/arguments.hpp>

#include "dx/harness.cuh"
#include "support/solve_case.hpp"

namespace inlay::test {
namespace {

using dx::diag;
using dx::fill_mode;
using dx::side;

/// The harness makes systems T·X = Y. A description on the right sees them transposed, as Xᵀ·Tᵀ = Yᵀ, and so
/// the harness's columns are its rows.
template <unsigned Order, unsigned Sides, side Where, fill_mode Fill, diag Kind, class... More>
using Solve = decltype((
    (dx::Size<(Where == side::left ? Order : Sides), (Where == side::left ? Sides : Order)>() +
     dx::Function<dx::function::TRSM>() + dx::Side<Where>() + dx::FillMode<Fill>() + dx::Diag<Kind>()) +
    ... + More()));

template <class S>
inline constexpr bool is_left = dx::side_of_v<S> == side::left;

template <dx::arrangement Order>
using Both = dx::Arrangement<Order, Order>;

template <class S, class Extent>
INLAY_DEVICE auto systems_of(const detail::KernelOperand& x, Extent shape, long long count) {
  return dx::make_gmem_tensor_batched<dx::arrangement_of_v_b<S>>(
      static_cast<typename S::a_value_type*>(x.data), shape.m0.value, shape.m1.value, count);
}

enum class Passed { as_tensors, as_pointers, as_adjoint };

/// With as_adjoint, shared memory holds A's adjoint, and execute() gets a view that undoes it.
template <class S, Passed How>
__global__ void solve_in_block(detail::SystemArguments x) {
  const long long first = static_cast<long long>(blockIdx.x) * S::batches_per_block;
  const auto global_a = dx::get_batch(systems_of<S>(x.a, S::a_shape, x.batch), S::get_layout_gmem_a(), first);
  const auto global_b = dx::get_batch(systems_of<S>(x.b, S::b_shape, x.batch), S::get_layout_gmem_b(), first);
  const auto [memory_a, memory_b] = dx::slice_shared_memory_ab<S>(dynamic_shared());
  const auto a = dx::make_tensor(memory_a, S::get_layout_smem_a());
  const auto b = dx::make_tensor(memory_b, S::get_layout_smem_b());
  if constexpr (How == Passed::as_adjoint) {
    dx::copy<S>(dx::conj_transpose_view(global_a), a);
  } else {
    dx::copy<S>(global_a, a);
  }
  dx::copy<S>(global_b, b);
  dx::copy_wait();
  if constexpr (How == Passed::as_tensors) S().execute(a, b);
  if constexpr (How == Passed::as_pointers) S().execute(memory_a, memory_b);
  if constexpr (How == Passed::as_adjoint) S().execute(dx::conj_transpose_view(a), b);
  __syncthreads();
  dx::copy<S>(b, global_b);
}

/// Blocks or threads work in global memory, where a short last block has no systems beyond its own.
template <class S>
__global__ void solve_in_place(detail::SystemArguments x) {
  const long long first = S::block_dim.x == 1 ? threadIdx.x : blockIdx.x * S::batches_per_block;
  S().execute(dx::get_batch(systems_of<S>(x.a, S::a_shape, x.batch), S::get_layout_gmem_a(), first),
              dx::get_batch(systems_of<S>(x.b, S::b_shape, x.batch), S::get_layout_gmem_b(), first));
}

/// Each plane of the launch takes a system, whose lines are padded.
template <class S>
__global__ void solve_padded(detail::SystemArguments x) {
  using T = typename S::a_value_type;
  S().execute(static_cast<const T*>(x.a.data) + threadIdx.y * x.a.batch_stride, x.a.col_stride,
              static_cast<T*>(x.b.data) + threadIdx.y * x.b.batch_stride, x.b.col_stride);
}

template <class S>
void check_systems(void (*kernel)(detail::SystemArguments), unsigned grid, dim3 block, int items,
                   int padding = 0) {
  const SolveForm form{Solver::trsm, detail::type_of<typename S::a_value_type>(),
                       (dx::arrangement_of_v_b<S> == dx::row_major) == is_left<S>,
                       (dx::fill_mode_of_v<S> == fill_mode::lower) == is_left<S>,
                       dx::diag_of_v<S> == diag::unit};
  SolveCase given(dx::size_of_v_k<S>, is_left<S> ? dx::size_of_v_n<S> : dx::size_of_v_m<S>, items);
  given.alpha = 1;
  given.padding = padding;
  check_solve(form, given, [&](const detail::SystemArguments& x) {
    launch(kernel, {grid, block, dx::get_shared_storage_size<S>()}, x);
  });
}

/// Two whole blocks and one of a single system, with and without extra threads.
template <class S>
void check_blocks(void (*kernel)(detail::SystemArguments)) {
  for (const unsigned extra : {0, 37})
    check_systems<S>(kernel, 3, S::block_dim.x + extra, 2 * S::batches_per_block + 1);
}

TEST(Trsm, WarpsShareTheColumnsOfOneSystem) {
  using S = Solve<7, 11, side::left, fill_mode::lower, diag::non_unit, dx::Block, dx::BlockDim<128>,
                  Both<dx::col_major>, dx::LeadingDimension<9, 8>>;
  check_blocks<S>(solve_in_block<S, Passed::as_pointers>);
}

TEST(Trsm, GroupsOfLanesTakeComplexSystemsThroughAView) {
  using S = Solve<5, 3, side::right, fill_mode::upper, diag::non_unit, dx::Block, dx::BatchesPerBlock<5>,
                  dx::BlockDim<44>, Both<dx::col_major>, dx::Type<dx::type::complex>>;
  check_blocks<S>(solve_in_block<S, Passed::as_adjoint>);
}

TEST(Trsm, ALargeSystemGoesByPanels) {
  using S = Solve<42, 6, side::right, fill_mode::lower, diag::unit, dx::Block, dx::BatchesPerBlock<2>,
                  dx::BlockDim<64>, Both<dx::row_major>, dx::MaxAlignment>;
  check_blocks<S>(solve_in_block<S, Passed::as_tensors>);
}

TEST(Trsm, SystemsMayOutnumberThreads) {
  using S = Solve<3, 2, side::left, fill_mode::upper, diag::unit, dx::Block, dx::BatchesPerBlock<7>,
                  dx::BlockDim<3>, Both<dx::row_major>>;
  check_blocks<S>(solve_in_place<S>);
#if defined(INLAY_SIMULATED)
  const auto all_at_once = [](detail::SystemArguments x) {
    S().execute(systems_of<S>(x.a, S::a_shape, x.batch), systems_of<S>(x.b, S::b_shape, x.batch));
  };
  EXPECT_ERROR("more systems than BatchesPerBlock", check_systems<S>(all_at_once, 1, 3, 8));
#endif
}

TEST(Trsm, EachPlaneHasItsOwnSystem) {
  using S = Solve<6, 2, side::left, fill_mode::upper, diag::non_unit, dx::Block, dx::BlockDim<8>,
                  Both<dx::col_major>, dx::Precision<double>>;
  check_systems<S>(solve_padded<S>, 1, {8, 5}, 5, 3);
#if defined(INLAY_SIMULATED)
  EXPECT_ERROR("starts within a warp", check_systems<S>(solve_padded<S>, 1, {12, 2}, 2));
#endif
}

template <side Where, fill_mode Fill, diag Kind>
void check_threads() {
  using S = Solve<3, 2, Where, Fill, Kind, dx::Thread, Both<dx::col_major>>;
  check_systems<S>(solve_in_place<S>, 1, 35, 35);
}

/// With those above, they make every side, fill and diagonal.
TEST(Trsm, EachThreadHasItsOwnSystem) {
  check_threads<side::left, fill_mode::lower, diag::unit>();
  check_threads<side::right, fill_mode::lower, diag::non_unit>();
  check_threads<side::right, fill_mode::upper, diag::unit>();
}

}  // namespace
}  // namespace inlay::test
