// Describes a pipeline's operands to TMA, and says which it cannot take.
#pragma once

#include "plan.hpp"

namespace inlay::detail {

/// A shape with no box yet. Its `data` is null if TMA cannot take the operand.
INLAY_FN TensorShape tensor_shape(const PipelineSide& side, const KernelOperand& operand, i64 rows, i64 cols,
                                  i64 batch) {
  const bool by_rows = side.order == Order::row_major;
  const i64 bytes = side.stored.bytes();
  const i64 length = by_rows ? cols : rows;
  const i64 lines = by_rows ? rows : cols;
  const i64 items = operand.batch_stride == 0 ? 1 : batch;
  const i64 line = lines == 1 ? round_up<i64>(length * bytes, 16)
                              : (by_rows ? operand.row_stride : operand.col_stride) * bytes;
  const i64 item = items == 1 ? line : operand.batch_stride * bytes;
  const bool aligned = (reinterpret_cast<u64>(operand.data) | line | item) % 16 == 0;
  // A box may start a tile past the last element, and its position must still be an int.
  const bool in_range = max(max(length, lines), items) < unbounded - 1024 && max(line, item) < i64{1} << 40 &&
                        min(min(length, lines), item) > 0 && line >= length * bytes;
  if (!suits_tma(side) || !aligned || !in_range) return {};
  return {operand.data,
          static_cast<u32>(length),
          static_cast<u32>(lines),
          static_cast<u32>(items),
          static_cast<u64>(line),
          static_cast<u64>(item),
          static_cast<u32>(bytes),
          0,
          0,
          false,
          false};
}

/// Each block of a cluster loads an equal share of a part's lines.
INLAY_FN TensorShape as_input(TensorShape shape, const PipelineSide& side, const StagePart& part,
                              bool swizzles, int sharers) {
  shape.box_length = part.leading;
  shape.box_lines = part.lines / sharers;
  shape.swizzles = swizzles;
  shape.rounds_to_tf32 = tma_rounds(side);
  return shape;
}

/// The output leaves in pieces of 16 rows. Lines must end on 16 bytes, or a store would pass their end.
INLAY_FN TensorShape as_output(TensorShape shape, const PipelineSide& side) {
  if (shape.length * shape.element_bytes % 16 != 0) return {};
  const u32 cols = line_bytes / side.stored.bytes();
  shape.swizzles = side.order == Order::row_major;
  shape.box_length = shape.swizzles ? cols : 16;
  shape.box_lines = shape.swizzles ? 16 : cols;
  return shape;
}

/// The tensors that a pipeline needs maps of. The others have no `data`.
struct PipelineTensors {
  TensorShape a{};
  TensorShape b{};
  TensorShape c{};
  bool inputs_fit = true;
};

/// `arguments` has its schedule.
INLAY_FN PipelineTensors tensors_of(const PipelineArguments& arguments, const PipelineRequest& request,
                                    const PipelinePlan& plan) {
  PipelineTensors tensors;
  if (!plan.by_tma || arguments.schedule.count == 0) return tensors;
  if (plan.pieces > 0) {
    const i64 items = arguments.batch * arguments.schedule.splits;
    tensors.c = as_output(tensor_shape(request.c, arguments.c, arguments.m, arguments.n, items), request.c);
  }
  if (arguments.k == 0) return tensors;
  tensors.a = as_input(tensor_shape(request.a, arguments.a, arguments.m, arguments.k, arguments.batch),
                       request.a, plan.a, plan.by_wgmma, plan.cluster.across);
  tensors.b = as_input(tensor_shape(request.b, arguments.b, arguments.k, arguments.n, arguments.batch),
                       request.b, plan.b, plan.by_wgmma, plan.cluster.down);
  const bool is_wide = min(arguments.m, arguments.n) > 2048;
  tensors.a.is_reused = is_wide && plan.a.along_k;
  tensors.b.is_reused = is_wide && plan.b.along_k;
  tensors.inputs_fit = tensors.a.data != nullptr && tensors.b.data != nullptr;
  return tensors;
}

#if !defined(__CUDACC_RTC__)
/// Makes the maps, on the host.
inline void encode_maps(PipelineArguments& arguments, const PipelineTensors& tensors,
                        void (*encode)(TensorMap&, const TensorShape&)) {
  arguments.has_c_map = tensors.c.data != nullptr;
  if (tensors.a.data != nullptr) encode(arguments.a_map, tensors.a);
  if (tensors.b.data != nullptr) encode(arguments.b_map, tensors.b);
  if (tensors.c.data != nullptr) encode(arguments.c_map, tensors.c);
}
#endif

}  // namespace inlay::detail
