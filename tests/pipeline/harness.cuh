// Runs a pipeline's kernel on a random product.
#pragma once

#include <inlay/pipeline.cuh>

#include "support/product.hpp"

namespace inlay::test {

/// The kernel that users write.
template <class P>
__global__ void __launch_bounds__(P::threads, P::blocks) multiply(const __grid_constant__ P pipeline) {
  pipeline.for_each_tile(dynamic_shared(), [](const auto& tile, const auto& sums) { tile.store(sums); });
}

template <class T, bool RowMajor>
auto batch_of(const detail::Operand& x) {
  T* data = static_cast<T*>(x.data);
  if constexpr (RowMajor) {
    return batched(matrix(data, row_major(x.rows, x.cols, x.row_stride)), x.batch, x.batch_stride);
  } else {
    return batched(matrix(data, col_major(x.rows, x.cols, x.col_stride)), x.batch, x.batch_stride);
  }
}

/// Judges run(a, b, c), which must leave c = a·b.
template <class A, class B, class C, int RowMajor, class Run>
void check_batches(const Case& given, const Run& run) {
  const Form form{detail::type_of<A>(), detail::type_of<B>(), detail::type_of<C>(), RowMajor};
  check_product(form, given.scaled(1, 0), [&](const detail::GemmProblem& p) {
    run(batch_of<const A, (RowMajor & rows_of_a) != 0>(p.a),
        batch_of<const B, (RowMajor & rows_of_b) != 0>(p.b), batch_of<C, (RowMajor & rows_of_c) != 0>(p.c));
  });
}

/// Ragged edges, several tiles for each block, and K from nothing to more than the ring holds. Every side is
/// a multiple of 16, as TMA needs of tight lines.
inline std::vector<Case> aligned_cases() {
  return {Case(16, 16, 16), Case(208, 304, 48), Case(80, 48, 624, 3), Case(32, 16, 0), Case(0, 16, 16)};
}

/// Sides of any length, in lines that are padded to 16 elements.
inline Case ragged_case() { return Case(77, 141, 93, 2).padded(3); }

/// Tests of target 90, which a GPU may lack.
class Hopper : public testing::Test {
  void SetUp() override {
    if (!detail::runs_sm90a_code<void>()) GTEST_SKIP() << "This needs a GPU of sm_90, and code for sm_90a.";
  }
};

}  // namespace inlay::test
