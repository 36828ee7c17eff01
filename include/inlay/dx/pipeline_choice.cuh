// Which of Inlay's pipelines serves a description.
#pragma once

#include "../pipeline/make.cuh"
#include "accumulator.cuh"
#include "operand.cuh"
#include "pipeline.cuh"
#include "pipeline_shape.hpp"

namespace inlay::detail::desc {

/// The view or batch that a pipeline takes for a tensor of rank 2 or 3.
template <class D, int I, class T>
INLAY_FN auto pipeline_input(const T& operand) {
  const auto tensor = as_tensor(operand);
  const auto view = in_precision<D, I>(as_described<D, I>(tensor.view));
  if constexpr (decltype(tensor)::has_items) {
    return batched(view, tensor.items.count, tensor.items.stride);
  } else {
    return view;
  }
}

template <class D, int Stages, bool HasOwnThreads, class A, class B>
struct ChoosePipeline {
  using FormA = typename ChooseForm<A>::type;
  using FormB = typename ChooseForm<B>::type;
  using FormC = AbsentOutput<Native<typename Operand<D, 2>::Value>>;
  static constexpr int target = target_of(D::spec);

  static constexpr TileShape shape =
      choose_shape({{D::spec.m, D::spec.n, 0, 0, HasOwnThreads ? Block<D>::threads : 0},
                    side_of<FormA>(),
                    side_of<FormB>(),
                    side_of<FormC>(),
                    false,
                    target},
                   D::spec.k, Stages, D::spec.sm / 10);
  using type = Pipeline<DescribedShape<shape.rows, shape.cols, shape.step, shape.depth, shape.threads>,
                        target, FormA, FormB, FormC>;
};

/// Stands for a pipeline whose product is in memory already, as an emulated one is.
template <class D, class Product, int Threads>
struct Finished {
  static constexpr int threads = Threads;
  static constexpr int shared_bytes = 0;
  static constexpr bool uses_tma = false;
  static constexpr PipelinePlan plan{false, false, 0, 0, Threads};

  Product product;

  INLAY_DEVICE Finished open(void* /*shared*/) const { return *this; }
  INLAY_DEVICE void close() const {}

  /// In the tensor cores' arrangement, which reads whole sectors from a matrix of either order.
  INLAY_DEVICE auto accumulator() const {
    using T = typename Product::Value;
    const Choose<sizeof(T) == 8, T, Half>* const none = nullptr;
    return inlay::accumulator<T>(this_block<Threads>(), matrix(none, row_major<D::spec.m, 16>()),
                                 matrix<16, D::spec.n>(none));
  }

  template <class Sums>
  INLAY_DEVICE void accumulate(Sums& sums, const Aim& aim) const {
    const auto part =
        results_of<D>(sums).make_partition_and_copy(tile<D::spec.m, D::spec.n>(product, aim.row, aim.col));
    constexpr int cols = decltype(sums.held)::Cols::count;
    sums.held = map_fragment(
        sums.held, [&](typename Sums::Value sum, int i, int j) { return sum + part(i * cols + j); });
  }
};

}  // namespace inlay::detail::desc
