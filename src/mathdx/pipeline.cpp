#include "mathdx/pipeline.hpp"

#include "host/type_names.hpp"
#include "inlay/dx/pipeline_shape.hpp"
#include "inlay/linked/storage.hpp"
#include "inlay/pipeline/tensors.hpp"
#include "jit/hash.hpp"
#include "mathdx/names.hpp"
#include "mathdx/types.hpp"

namespace inlay::detail::mathdx {
namespace {

constexpr int buffer_alignment = 128;

/// What is known of A or B.
struct Input {
  Input(const desc::Spec& spec, int index, const Tensor& given)
      : tensor(given),
        is_conjugated(spec.operands[index].is_conjugated),
        pointer_alignment(given.alignment > 0 ? given.alignment : spec.alignment(index)) {
    if (tensor.space != CUBLASDX_MEMORY_SPACE_GMEM) {
      refuse("a pipeline's {} must be in CUBLASDX_MEMORY_SPACE_GMEM, not {}", operand_name(index),
             cublasdxMemorySpaceToStr(tensor.space));
    }
    side.value = spec.value(index);
    if (tensor.type.complex != side.value.complex) {
      refuse("a pipeline's {} holds {}, but the descriptor multiplies {}", operand_name(index),
             name_of(tensor.type), name_of(side.value));
    }
    side.stored = as_written(tensor.type);
    // Where both strides are 1, the descriptor's arrangement decides.
    const bool by_rows =
        tensor.strides[1] == 1 && (tensor.strides[0] != 1 || spec.operands[index].order == dx::row_major);
    side.order = by_rows ? Order::row_major : tensor.strides[0] == 1 ? Order::col_major : Order::neither;
  }

  /// Whether nothing that is known keeps TMA from it.
  bool suits_tma() const {
    const auto known = [](const Integers& values, std::size_t i, long long otherwise) {
      return i < values.size() && values[i] != LIBMATHDX_RUNTIME ? values[i] : otherwise;
    };
    constexpr long long wide = 1LL << 32;
    const KernelOperand operand{reinterpret_cast<void*>(i64{pointer_alignment}),
                                known(tensor.strides, 0, wide), known(tensor.strides, 1, wide),
                                known(tensor.strides, 2, wide)};
    const auto extent = [&](std::size_t i) { return known(tensor.shape, i, 2); };
    return tensor_shape(side, operand, extent(0), extent(1), extent(2)).data != nullptr;
  }

  /// Of every line and item. Where a stride is not known, the copies look at it when they run.
  int alignment() const {
    const int bytes = side.stored.bytes();
    int least = min(16, pointer_alignment);
    for (int i = 0; i < tensor.rank(); ++i) {
      const long long stride = tensor.strides[i];
      if (i == (side.order == Order::row_major ? 1 : 0) && side.order != Order::neither) continue;
      least = min(least, stride == LIBMATHDX_RUNTIME ? bytes : power_of_two_in(stride * bytes));
    }
    return side.order == Order::neither ? bytes : max(least, bytes);
  }

  std::string source() const {
    const char* order = side.order == Order::row_major   ? "row_major"
                        : side.order == Order::col_major ? "col_major"
                                                         : "neither";
    return text("OperandForm<{}, {}, Order::{}, Items::strided, {}, {}>", source_name_of(side.stored),
                source_name_of(side.value), order, alignment(), is_conjugated);
  }

  const Tensor& tensor;
  bool is_conjugated;
  int pointer_alignment;
  PipelineSide side;
};

void check_depths(const Tensor& a, const Tensor& b) {
  if (a.shape[1] != b.shape[0] && a.shape[1] != LIBMATHDX_RUNTIME && b.shape[0] != LIBMATHDX_RUNTIME)
    refuse("A is {} and B is {}: A needs as many columns as B has rows", shape_text(a.shape),
           shape_text(b.shape));
}

}  // namespace

Ring ring_of(const Pipeline& pipeline) {
  const desc::Spec& spec = pipeline.description.spec;
  if (!pipeline.description.is_pipelined())
    refuse("a pipeline's descriptor needs CUBLASDX_OPERATOR_WITH_PIPELINE");
  const Input a(spec, 0, *pipeline.a);
  const Input b(spec, 1, *pipeline.b);
  check_depths(a.tensor, b.tensor);

  const int consumers = pipeline.description.threads();
  PipelineRequest request = pipeline_request(spec, consumers);
  request.a = a.side;
  request.b = b.side;
  const bool by_wgmma = partition_of(pipeline.description).suits_wgmma_ring && a.suits_tma() &&
                        b.suits_tma() && runs_wgmma(request, consumers);
  if (!by_wgmma) request.sm = min(request.sm, 80);
  if (by_wgmma && pipeline.strategy == CUBLASDX_BLOCK_SIZE_STRATEGY_HEURISTIC) {
    PipelineRequest with_loader = request;
    with_loader.threads += warpgroup_size;
    // Beside a loading warpgroup, an epilogue has too few registers for more sums than these.
    if (runs_wgmma(with_loader, consumers) && spec.n / 2 + 40 <= entry_registers(with_loader.threads, 1))
      request = with_loader;
  }

  const int stages = pipeline.depth > 0 ? static_cast<int>(min<i64>(pipeline.depth, 1024)) : 1024;
  static_cast<TileShape&>(request) = desc::choose_shape(request, spec.k, stages, spec.sm / 10);
  const PipelinePlan plan = plan_pipeline(request);
  const int capacity = static_cast<int>(shared_capacity(spec.sm / 10));
  if (!stages_fit(request, plan) || plan.shared_bytes > capacity) {
    refuse("two stages of a {} x {} tile need {} bytes of shared memory, but SM {} has {}", spec.m, spec.n,
           plan.shared_bytes, spec.sm, capacity);
  }
  return {plan, text("Pipeline<desc::DescribedShape<{}, {}, {}, {}, {}>, {}, {}, {}, AbsentOutput<{}>>",
                     request.rows, request.cols, request.step, request.depth, request.threads, request.sm,
                     a.source(), b.source(), source_name_of(spec.value(2)))};
}

Integers pipeline_trait(const Pipeline& pipeline, cublasdxPipelineTrait trait) {
  switch (enumerator(cublasdxPipelineTraitToStr, trait, "the trait")) {
    case CUBLASDX_PIPELINE_TRAIT_STORAGE_BYTES:
      return {pipeline.is_tile ? linked::tile_pipeline_bytes
                               : int{sizeof(linked::Counted<PipelineArguments>)}};
    case CUBLASDX_PIPELINE_TRAIT_STORAGE_ALIGNMENT_BYTES:
      return {pipeline.is_tile ? linked::tile_pipeline_alignment : int{alignof(PipelineArguments)}};
    case CUBLASDX_PIPELINE_TRAIT_BUFFER_SIZE:
      return {ring_of(pipeline).plan.shared_bytes};
    case CUBLASDX_PIPELINE_TRAIT_BUFFER_ALIGNMENT_BYTES:
      return {buffer_alignment};
    case CUBLASDX_PIPELINE_TRAIT_BLOCK_DIM:
      return {ring_of(pipeline).plan.threads, 1, 1};
    case CUBLASDX_PIPELINE_TRAIT_OPAQUE_NAME:
      break;
  }
  refuse("{} is a string", cublasdxPipelineTraitToStr(trait));
}

std::string pipeline_name(const Pipeline& pipeline) {
  const Ring ring = ring_of(pipeline);
  return text("{} pipeline of {} stages by {}, form {:016x}", pipeline.is_tile ? "tile" : "device",
              ring.plan.depth, ring.plan.by_wgmma ? "TMA and wgmma" : "cp.async",
              jit::hash_of(ring.source + pipeline.description.crew_source() + pipeline.a->name() +
                           pipeline.b->name()));
}

}  // namespace inlay::detail::mathdx
