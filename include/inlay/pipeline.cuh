// Pipelines: a kernel's blocks multiply matrices of any size in global memory, and hand each tile to an
// epilogue.
#pragma once

#include "inlay.cuh"
#include "pipeline/make.cuh"

#if !defined(__CUDACC_RTC__)

#include <cstring>

#include "host/tensor_map.hpp"
#include "launch.cuh"

namespace inlay {
namespace detail {

struct CurrentGpu {
  int sm = INLAY_SM;
  int multiprocessors = 2;  // in the simulator, so that blocks take several tiles
};

#if defined(INLAY_SIMULATED)

inline CurrentGpu current_gpu() { return {}; }
template <class>
bool runs_sm90a_code() {
  return INLAY_HAS_SM90A;
}
inline void encode(TensorMap& map, const TensorShape& shape) { std::memcpy(&map, &shape, sizeof shape); }

#else

inline CurrentGpu current_gpu() {
  int device = 0;
  check_launch_step(cudaGetDevice(&device), "find the current device");
  const auto read = [&](cudaDeviceAttr attribute) {
    int value = 0;
    check_launch_step(cudaDeviceGetAttribute(&value, attribute, device), "describe the current device");
    return value;
  };
  return {10 * read(cudaDevAttrComputeCapabilityMajor) + read(cudaDevAttrComputeCapabilityMinor),
          read(cudaDevAttrMultiProcessorCount)};
}

/// Is never launched. Its bounds tell which of this file's targets the current GPU was given.
template <class>
static __global__ void __launch_bounds__(INLAY_HAS_SM90A ? 64 : 32) target_probe() {}

template <class Tag>
static bool runs_sm90a_code() {
  cudaFuncAttributes attributes{};
  check_launch_step(cudaFuncGetAttributes(&attributes, target_probe<Tag>),
                    "find code for the current device");
  return attributes.maxThreadsPerBlock == 64;
}

inline void encode(TensorMap& map, const TensorShape& shape) {
  static const auto encoder = [] {
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    check_launch_step(
        cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault),
        "find the driver's encoder of tensor maps");
#endif
    if (function == nullptr) throw Error("a pipeline for target 90 needs CUDA 12.5 or later");
    return reinterpret_cast<TensorMapEncoder>(function);
  }();
  int device = 0;
  check_launch_step(cudaGetDevice(&device), "find the current device");
  check_launch_step(cudaSetDevice(device), "use the current device");  // a new thread has no context yet
  encode_tensor_map(encoder, map, shape);
}

#endif

/// Describes the operands in `pipeline`, and returns what remains to be encoded.
template <class P, class A, class B, class... C>
PipelineTensors describe_or_throw(P& pipeline, int splits, const A& a, const B& b, const C&... c) {
  if (const char* fault = describe_pipeline<P>(pipeline.arguments, splits, a, b, c...)) {
    const auto text = [](const auto& batch) {
      return std::to_string(batch.count) + " of " + std::to_string(static_cast<i64>(batch.first.rows())) +
             " x " + std::to_string(static_cast<i64>(batch.first.cols()));
    };
    throw Error(((std::string("cannot make a pipeline: ") + fault + "; A is " + text(as_batch(a)) +
                  ", B is " + text(as_batch(b))) +
                 ... + (", C is " + text(as_batch(c)))));
  }
  return tensors_of(pipeline.arguments, P::request, P::plan);
}

template <class P>
void encode_or_throw(P& pipeline, const PipelineTensors& tensors) {
  if (!tensors.inputs_fit) throw Error(std::string("cannot make a pipeline: ") + unfit_for_tma);
  encode_maps(pipeline.arguments, tensors, encode);
}

}  // namespace detail

/// The pipeline for a·b, and for tile.store() into c if that is given. Each is a view or a batch in device
/// memory. It owns nothing, and is passed to its kernel as a `const __grid_constant__` parameter.
template <class Shape, int Sm, class... Operands>
auto make_pipeline(const Operands&... operands) {
  PipelineFor<Shape, Sm, Operands...> pipeline;
  detail::encode_or_throw(pipeline, detail::describe_or_throw(pipeline, Shape::splits, operands...));
  return pipeline;
}

/// Calls use(pipeline) with the fastest target that the current GPU, the compiler's flags and the operands
/// allow.
template <class Shape, class Use, class... Operands>
void with_pipeline(const Use& use, const Operands&... operands) {
  const int sm = detail::current_gpu().sm;
  if (sm == 90 && detail::runs_sm90a_code<Shape>()) {
    PipelineFor<Shape, 90, Operands...> pipeline;
    const auto tensors = detail::describe_or_throw(pipeline, Shape::splits, operands...);
    if (tensors.inputs_fit) {
      detail::encode_or_throw(pipeline, tensors);
      return use(pipeline);
    }
  }
  if (sm >= 80) return use(make_pipeline<Shape, 80>(operands...));
  use(make_pipeline<Shape, 75>(operands...));
}

/// The launch for a kernel that calls pipeline.for_each_tile().
template <class Shape, int Sm, class... Forms>
Launch launch_for(const detail::Pipeline<Shape, Sm, Forms...>& pipeline, cudaStream_t stream = nullptr) {
  using P = detail::Pipeline<Shape, Sm, Forms...>;
  const int multiprocessors = detail::current_gpu().multiprocessors;
  return {detail::grid_size(pipeline.arguments.schedule, P::plan, multiprocessors, P::blocks), P::threads,
          P::shared_bytes, stream, static_cast<unsigned>(P::plan.cluster.size())};
}

}  // namespace inlay

#endif
