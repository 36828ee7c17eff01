// What descriptions refuse at compile time. Pipelines, whose headers are slower to read, have their own file.

#include <inlay/dx/copy.cuh>
#include <inlay/dx/description.cuh>
#include <inlay/dx/global_tensors.hpp>
#include <inlay/dx/tiles.hpp>
#include <inlay/dx/traits.hpp>

namespace inlay::test::misuse_descriptions {

using namespace dx;

using G = decltype(Size<4, 6, 8>() + Function<function::MM>() + Block());
using S = decltype(Size<4, 6>() + Function<function::TRSM>() + Block() + BatchesPerBlock<2>());

__global__ void misuse(float* data) {
  [[maybe_unused]] const auto a = make_tensor(data, G::get_layout_gmem_a());
  [[maybe_unused]] const auto b = make_tensor(data, G::get_layout_gmem_b());
  [[maybe_unused]] const auto c = make_tensor(data, G::get_layout_gmem_c());
  [[maybe_unused]] const auto sides = make_tensor(data, S::get_layout_gmem_b());
  [[maybe_unused]] const auto batch = make_gmem_tensor_batched<dx::row_major>(data, 4, 8, 2);

#if defined(NO_ROWS)
  // error: Size needs at least one row and one column.
  Size<0, 4, 4>();
#endif
#if defined(COMPLEX_PRECISION)
  // error: Precision takes real types: add Type<type::complex> for complex numbers.
  Precision<complex<float>>();
#endif
#if defined(MIXED_PRECISION)
  // error: Precision's types are all floating-point or all integers: convert in a load transform.
  Precision<signed char, signed char, float>();
#endif
#if defined(ODD_ALIGNMENT)
  // error: An alignment must be a power of two.
  Alignment<16, 12>();
#endif
#if defined(SHORT_SM)
  // error: SM takes 100 times the compute capability, such as 900.
  SM<90>();
#endif
#if defined(HUGE_BLOCK)
  // error: A block holds 1 to 1024 threads.
  BlockDim<64, 32>();
#endif
#if defined(NO_BITS)
  // error: Ask for at least one mantissa bit, or leave RequiredMantissaBits out.
  RequiredMantissaBits<0>();
#endif
#if defined(NO_SYSTEMS)
  // error: A block solves at least one system.
  BatchesPerBlock<0>();
#endif
#if defined(TWO_SIZES)
  // error: A description takes each operator once. Arrangement and TransposeMode count as one, and so do
  // Block and Thread.
  G() + Size<4, 4, 4>();
#endif
#if defined(THREAD_WITH_BLOCK_DIM)
  // error: Under Thread, each thread has a problem of its own: drop BlockDim, BatchesPerBlock and
  // WithPipeline.
  Thread() + BlockDim<32>();
#endif
#if defined(PRODUCT_WITH_SIDE)
  // error: Side, FillMode, Diag and BatchesPerBlock describe TRSM: drop them from a product.
  G() + Side<side::right>();
#endif
#if defined(NO_EXECUTION)
  // error: To execute, a description needs Size, Function, and Block or Thread.
  (Size<4, 6, 8>() + Function<function::MM>()).execute(1, a, b, 0, c);
#endif
#if defined(NO_DEPTH)
  // error: A description needs Size<M, N, K>, or Size<M, N> and Function<function::TRSM>.
  (Size<4, 6>() + Function<function::MM>() + Block()).execute(1, a, b, 0, c);
#endif
#if defined(SHORT_LEADING_DIMENSION)
  // error: A leading dimension is at least the rows of a col_major matrix, or the columns of a row_major one.
  (G() + LeadingDimension<4, 8, 4>()).get_layout_smem_a();
#endif
#if defined(SWAPPED_OPERANDS)
  // error: A tensor's shape differs from the description's Size: check the order of the operands.
  G().execute(b, a);
#endif
#if defined(NO_TENSOR)
  // error: This operand is not a tensor: use make_tensor, or include its header in inlay/interop.
  dx::copy<G>(data, a);
#endif
#if defined(NO_LAYOUT)
  // error: make_tensor takes a pointer and a layout, such as get_layout_smem_a().
  make_tensor(data, 4);
#endif
#if defined(BATCH_AS_MATRIX)
  // error: This takes one matrix: pick it with get_batch, or t(slice, slice, i).
  G().execute(batch, b);
#endif
#if defined(MATRIX_AS_BATCH)
  // error: get_batch takes a tensor of rank 3: use make_gmem_tensor_batched.
  get_batch(a, a.layout(), 0);
#endif
#if defined(ONE_INDEX)
  // error: A tensor of rank 3 takes three indices.
  batch(0);
#endif
#if defined(TWO_INDICES)
  // error: A tensor of rank 3 takes three indices.
  batch(0, 0);
#endif
#if defined(SLICED_ITEMS)
  // error: A third index names one item of a tensor of rank 3.
  batch(0, 0, slice);
#endif
#if defined(RUN_TIME_TILE)
  // error: A tile's shape is two compile-time integers, such as a description's c_shape.
  get_tile(c, make_coord(2, 2), 0, 0);
#endif
#if defined(COPY_OF_TWO_RANKS)
  // error: A copy takes tensors of one rank: pick a matrix with get_batch, or t(slice, slice, i).
  dx::copy<G>(batch, a);
#endif
#if defined(COPY_OF_MORE_ITEMS)
  // error: The source of a copy has more items than its destination: take them with get_batch.
  dx::copy<S>(make_gmem_tensor_batched<dx::col_major>(data, 4, 6, Int<3>{}), sides);
#endif
#if defined(FOREIGN_FRAGMENT)
  // error: These fragments are arranged differently: take them all from one kind of accumulator.
  G::get_accumulator().partition_and_copy((G() + BlockDim<2>()).get_accumulator().get_results(), c);
#endif
#if defined(THIRD_MEMBER)
  // error: There is no member of that index.
  get<2>(G::a_shape);
#endif
#if defined(NINE_PARTS)
  // error: One call slices 1 to 8 parts: slice the rest in another.
  make_coord(1, 2, 3, 4, 5, 6, 7, 8, 9);
#endif
#if defined(SLICE_WITHOUT_ALIGNMENT)
  // error: Give slice a type for each part, and then an alignment and a layout or a count for each.
  shared_memory::slice<float>(data, a.layout());
#endif
#if defined(TRSM_WITH_C)
  // error: TRSM has no C: use slice_shared_memory_ab.
  slice_shared_memory<S>(data);
#endif
#if defined(TRSM_OF_ONE)
  // error: Under BatchesPerBlock, TRSM takes tensors of rank 3: use the description's layouts.
  S().execute(data, c);
#endif
#if defined(TRSM_OF_ANOTHER_TYPE)
  // error: TRSM takes Precision<float> or Precision<double>, and tensors of it: convert in a copy.
  (S() + Precision<double>()).execute(data, sides);
#endif
#if defined(INTEGER_QUOTIENT)
  // error: Complex integers have no quotient: convert them to complex<float>.
  complex<int>(1) / complex<int>(2);
#endif
}

}  // namespace inlay::test::misuse_descriptions
