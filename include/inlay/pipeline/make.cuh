// Turns views into a pipeline's type and arguments, on the host or in a kernel.
#pragma once

#include "pipeline.cuh"

namespace inlay {
namespace detail {

/// A single matrix is a batch that repeats it.
template <class V>
INLAY_FN constexpr auto as_batch(const V& operand) {
  if constexpr (is_batch<V>) {
    return operand;
  } else {
    static_assert(is_view<V>, "An operand is a view or a batch: wrap the pointer with inlay::matrix.");
    return batched(operand, 1, Int<0>{});
  }
}

template <class Operand>
struct ChooseForm {
  using Batch = decltype(as_batch(declval<Operand>()));
  using V = decltype(declval<Batch>()[0]);
  using Layout = typename V::LayoutType;
  using Map = typename V::MapType;
  static constexpr bool conjugated = is_same<Map, Conjugation>;
  static_assert(is_strided<Layout> &&
                    (V::is_plain || conjugated || is_same<Map, Conversion<RealOf<typename V::Value>>>),
                "A pipeline takes strided views, which may be converted or conjugated but not transformed.");

  static constexpr Order order = is_one<decltype(Layout::row_stride)>   ? Order::col_major
                                 : is_one<decltype(Layout::col_stride)> ? Order::row_major
                                                                        : Order::neither;
  static constexpr int width = order == Order::col_major ? width_down<V> : width_across<V>;
  using type = OperandForm<Native<typename V::Element>, typename V::Value, order,
                           is_pointer_batch<Batch> ? Items::pointers : Items::strided,
                           min(V::alignment, width* element_bytes<V>), conjugated>;
};

template <class Operand>
INLAY_FN KernelOperand kernel_operand(const Operand& operand) {
  const auto batch = as_batch(operand);
  const auto& layout = batch.first.layout();
  if constexpr (is_pointer_batch<Bare<decltype(batch)>>) {
    return {const_cast<void*>(static_cast<const void*>(batch.pointers)), layout.row_stride, layout.col_stride,
            batch.count == 1 ? 0 : 1};
  } else {
    return {const_cast<void*>(static_cast<const void*>(batch.first.data())), layout.row_stride,
            layout.col_stride, batch.count == 1 ? 0 : static_cast<i64>(batch.stride)};
  }
}

/// Fills in everything but the maps, and returns what is wrong, or null.
template <class P, class A, class B, class... C>
INLAY_FN const char* describe_pipeline(PipelineArguments& arguments, int splits, const A& a, const B& b,
                                       const C&... c) {
  constexpr PipelineRequest request = P::request;
  constexpr PipelinePlan plan = P::plan;
  const auto left = as_batch(a);
  const auto right = as_batch(b);
  arguments = {};
  arguments.a = kernel_operand(a);
  arguments.b = kernel_operand(b);
  ((arguments.c = kernel_operand(c)), ...);
  arguments.m = left.first.rows();
  arguments.n = right.first.cols();
  arguments.k = left.first.cols();
  arguments.batch = left.count == 1 ? right.count : left.count;
  if (min(min(arguments.m, arguments.n), min(arguments.k, arguments.batch)) < 0)
    return "an extent is negative";
  if (arguments.k != right.first.rows()) return "A's columns differ from B's rows";
  if (right.count != arguments.batch && right.count != 1) return "A and B are batches of different sizes";
  if (splits < 1) return "K cannot be split in fewer than one part";
  if (!make_schedule(arguments, request, plan, splits)) return "there are 2^31 tiles or more";
  if (((as_batch(c).first.rows() != arguments.m || as_batch(c).first.cols() != arguments.n) || ...)) {
    return "C must have A's rows and B's columns";
  }
  if (((as_batch(c).count != arguments.batch * splits) || ...))
    return "C needs an item for each item and split";
  return nullptr;
}

/// The same in a kernel, and the maps too. False if anything is wrong.
template <class P, class... Operands>
INLAY_DEVICE bool build_arguments(PipelineArguments& arguments, int splits, const Operands&... operands) {
  constexpr PipelineRequest request = P::request;
  constexpr PipelinePlan plan = P::plan;
  if (describe_pipeline<P>(arguments, splits, operands...) != nullptr) return false;
  const PipelineTensors tensors = tensors_of(arguments, request, plan);
  arguments.built_on_device = true;
  arguments.has_c_map = tensors.c.data != nullptr;
  if constexpr (plan.by_tma) {
    if (tensors.a.data != nullptr) ptx::tensor_map_build(&arguments.a_map, tensors.a);
    if (tensors.b.data != nullptr) ptx::tensor_map_build(&arguments.b_map, tensors.b);
    if (tensors.c.data != nullptr) ptx::tensor_map_build(&arguments.c_map, tensors.c);
  }
  return tensors.inputs_fit;
}

inline constexpr char unfit_for_tma[] =
    "TMA needs the pointers and strides of A and B to be positive multiples of 16 bytes: pad them, or use "
    "target 80";

}  // namespace detail

/// The type of the pipeline for views or batches of these types: A, B and perhaps C.
template <class Shape, int Sm, class... Operands>
using PipelineFor = detail::Pipeline<Shape, Sm, typename detail::ChooseForm<detail::Bare<Operands>>::type...>;

/// One thread makes a pipeline in global memory, for later kernels. False if make_pipeline() would throw.
template <class Shape, int Sm, class... Forms, class... Operands>
[[nodiscard]] INLAY_DEVICE bool build_pipeline(detail::Pipeline<Shape, Sm, Forms...>* pipeline,
                                               const Operands&... operands) {
  using namespace detail;
  using P = PipelineFor<Shape, Sm, Operands...>;
  static_assert(is_same<P, Pipeline<Shape, Sm, Forms...>>,
                "These operands need another type of pipeline: name it with inlay::PipelineFor.");
  return build_arguments<P>(pipeline->arguments, Shape::splits, operands...);
}

}  // namespace inlay
