// The order of an emulated product's stages, for whoever can launch them.
#pragma once

#include "../pipeline/schedule.hpp"
#include "../pipeline/tensors.hpp"
#include "arguments.hpp"

#if !defined(__CUDACC_RTC__)

namespace inlay::detail {

struct StageLaunch {
  u32 blocks;
  int threads;
  int shared_bytes = 0;
  int cluster = 1;
};

/// Runs every stage but the last, and makes that one's arguments. `Runner` enqueues them in order: it has
/// clear(pointer, bytes), a static encode(map, shape), `multiprocessors`, and scan, split, guard and
/// residues, each of which takes a StageLaunch and its kernel's arguments.
template <class Runner>
class Preparation {
 public:
  Preparation(Runner& runner, const EmulationLayout& layout, void* workspace)
      : runner_(runner), layout_(layout), workspace_(static_cast<u8*>(workspace)) {}

  /// `native` describes one product, which `request` is for. Unless `has_new_a`, the workspace holds its A
  /// from the run before, which said that it `keeps_a`.
  EmulatedArguments run(const PipelineArguments& native, const PipelineRequest& request,
                        bool has_new_a = true, bool keeps_a = false) {
    auto* verdict = reinterpret_cast<Verdict*>(workspace_);
    SplitArguments split{input(layout_.a, native.a.data, native.a.row_stride, native.a.col_stride, native.m),
                         input(layout_.b, native.b.data, native.b.col_stride, native.b.row_stride, native.n),
                         verdict,
                         static_cast<int>(native.k),
                         static_cast<int>(layout_.depth),
                         layout_.method.bits,
                         keeps_a};
    if (!has_new_a) split.a.groups = 0;
    const u32 groups = split.a.groups + split.b.groups;
    const int kept = has_new_a ? 0 : sizeof(Verdict::Input);
    runner_.clear(workspace_ + kept, sizeof(Verdict) - kept);
    runner_.scan(StageLaunch{groups, scan_threads}, split);
    runner_.split(StageLaunch{groups * static_cast<u32>(layout_.depth / split_depth), split_threads}, split);

    const PipelineRequest guard = plane_request(PlaneProduct::magnitudes);
    const PipelineArguments sizes =
        describe(guard, {{split.a.magnitudes, native.m}, {split.b.magnitudes, native.n}, layout_.depth});
    runner_.guard(launch_of(guard, sizes), sizes, split);

    EmulatedArguments result{
        native, {}, {verdict, split.a.exponents, split.b.exponents, nullptr, 0, 0, layout_.splits}};
    if (layout_.method.by_residues) {
      const bool by_rows = request.c.order != Order::col_major;
      multiply_residues(by_rows ? split.a : split.b, by_rows ? split.b : split.a, result.rescaling);
    } else {
      result.halves = describe(halves_request(request), {{split.a.planes, native.m},
                                                         {split.b.planes, native.n},
                                                         layout_.depth * layout_.method.planes,
                                                         native.c});
    }
    return result;
  }

  StageLaunch launch_of(const PipelineRequest& request, const PipelineArguments& arguments) const {
    const PipelinePlan plan = plan_pipeline(request);
    return {grid_size(arguments.schedule, plan, runner_.multiprocessors, request.blocks), plan.threads,
            plan.shared_bytes, plan.cluster.size()};
  }

  /// For the last stage.
  StageLaunch launch_of(const PipelineRequest& request, const EmulatedArguments& arguments) const {
    StageLaunch native = launch_of(request, arguments.native);
    if (layout_.method.by_residues) return native;
    const StageLaunch halves = launch_of(halves_request(request), arguments.halves);
    return {halves.blocks, halves.threads, max(halves.shared_bytes, native.shared_bytes), halves.cluster};
  }

 private:
  struct Planes {
    u8* data;
    i64 lines;
    i64 stride = 0;
  };
  struct Product {
    Planes a;
    Planes b;
    i64 k;
    KernelOperand c = {};
    int items = 1;
    int splits = 1;
  };

  static PipelineRequest halves_request(const PipelineRequest& native) {
    return plane_request(PlaneProduct::halves, native.cols, native.has_output ? &native.c : nullptr);
  }

  EmulatedInput input(const InputLayout& parts, const void* data, i64 line_stride, i64 depth_stride,
                      i64 lines) const {
    return {data,
            line_stride,
            depth_stride,
            static_cast<int>(lines),
            static_cast<int>(ceil_div<i64>(lines, line_group)),
            parts.lines * layout_.depth,
            reinterpret_cast<int*>(workspace_ + parts.exponents),
            reinterpret_cast<float*>(workspace_ + parts.allowances),
            workspace_ + parts.magnitudes,
            workspace_ + parts.planes};
  }

  PipelineArguments describe(const PipelineRequest& request, const Product& product) const {
    PipelineArguments arguments{};
    arguments.a = {product.a.data, product.k, 1, product.a.stride};
    arguments.b = {product.b.data, 1, product.k, product.b.stride};
    arguments.c = product.c;
    arguments.m = product.a.lines;
    arguments.n = product.b.lines;
    arguments.k = product.k;
    arguments.batch = product.items;
    const PipelinePlan plan = plan_pipeline(request);
    make_schedule(arguments, request, plan, product.splits);
    encode_maps(arguments, tensors_of(arguments, request, plan), Runner::encode);
    return arguments;
  }

  /// The padding of the lines takes part, so that TMA can store the product and runs of it can be loaded.
  void multiply_residues(const EmulatedInput& down, const EmulatedInput& across, Rescaling& rescaling) const {
    const i64 m = round_up<i64>(down.lines, line_group);
    const i64 n = round_up<i64>(across.lines, line_group);
    u8* residues = workspace_ + layout_.residues;
    rescaling.residues = residues;
    rescaling.leading = n;
    rescaling.plane_stride = m * n;
    const PipelineRequest request = plane_request(PlaneProduct::residues);
    const PipelineArguments arguments = describe(request, {{down.planes, m, down.plane_stride},
                                                           {across.planes, n, across.plane_stride},
                                                           layout_.depth,
                                                           {residues, n, 1, m * n},
                                                           layout_.method.planes,
                                                           layout_.splits});
    runner_.residues(launch_of(request, arguments), arguments, rescaling.verdict);
  }

  Runner& runner_;
  EmulationLayout layout_;
  u8* workspace_;
};

}  // namespace inlay::detail

#endif
