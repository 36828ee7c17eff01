// Which of Inlay's pipelines serves a description.
#pragma once

#include "../pipeline/make.cuh"
#include "accumulator.cuh"
#include "operand.cuh"

namespace inlay::dx {

/// Programs reckon a stage as a tile of A, a tile of B and one of these.
struct pipeline_stage_scratch_t {  // NOLINT(readability-identifier-naming)
  byte bytes[384];
};

}  // namespace inlay::dx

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

/// TMA is taken only where the description promises the alignment that it needs.
template <class D>
INLAY_FN constexpr int target_of() {
  if (D::spec.sm < 800) return 75;
  const bool is_aligned = min(Operand<D, 0>::promised, Operand<D, 1>::promised) >= 16;
  return D::spec.sm == 900 && D::spec.modifier == dx::arch_specific && is_aligned ? 90 : 80;
}

template <int Rows, int Cols, int Step, int Depth, int Threads>
struct DescribedShape : PipelineShape<Rows, Cols> {
  static constexpr int step = Step;
  static constexpr int depth = Depth;
  static constexpr int threads = Threads;
};

/// `stages` is a depth in tiles of the description's K, or 0. The result needs no more shared memory than
/// programs reckon for that depth, if two of its own stages fit in it.
INLAY_FN constexpr TileShape choose_shape(PipelineRequest request, int k, int stages, int sm) {
  PipelinePlan plan = plan_pipeline(request);
  // Beside a loading warpgroup a thread has 168 registers, and only wgmma's operands take none of them.
  if (request.threads == 0 && plan.by_wgmma && request.rows > 3 * wgmma_rows)
    request.threads = 2 * request.rows;
  if (request.threads == 0 && !plan.by_wgmma && sum_registers(request, plan) > 96)
    request.threads = plan.consumers;
  const int widest = max(request.a.stored.bytes(), request.b.stored.bytes());
  if (is_power_of_two(k) && k * widest >= 32 && k * widest < line_bytes) request.step = k;
  if (stages == 0) return request;

  const int stage = k * (request.rows * request.a.stored.bytes() + request.cols * request.b.stored.bytes());
  const i64 reckoned = i64{stages} * (stage + static_cast<int>(sizeof(dx::pipeline_stage_scratch_t))) + 32;
  const i64 room = min<i64>(reckoned, shared_capacity(sm));
  // cp.async gains nothing from more stages than cover its latency.
  for (request.depth = plan_pipeline(request).by_tma ? most_stages : 4; request.depth > 2; --request.depth) {
    plan = plan_pipeline(request);
    if (plan.shared_bytes <= room) break;
  }
  return request;
}

template <class D, int Stages, bool HasOwnThreads, class A, class B>
struct ChoosePipeline {
  using FormA = typename ChooseForm<A>::type;
  using FormB = typename ChooseForm<B>::type;
  using FormC = AbsentOutput<Native<typename Operand<D, 2>::Value>>;
  static constexpr int target = target_of<D>();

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
