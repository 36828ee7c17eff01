// Pipelines whose fp32 or fp64 product is emulated on tensor cores.
#pragma once

#include "emulation/pipeline.cuh"
#include "emulation/prepare.hpp"
#include "pipeline.cuh"

#if !defined(__CUDACC_RTC__)

#include <cstdint>
#include <memory>

namespace inlay {

/// Asks for a product that is accurate to `Bits` fraction bits: 23 is fp32's, and 52 is fp64's.
template <int Bits>
struct MantissaBits {
  static_assert(Bits >= 1, "Ask for at least one mantissa bit, or use with_pipeline() without MantissaBits.");

  cudaStream_t stream = nullptr;           ///< The one that the kernel will run in.
  std::size_t workspace_limit = SIZE_MAX;  ///< With less than emulation_workspace(), the product is native.
};

namespace detail {

/// Memory that is taken and given back in a stream's order. It is null if there is none.
inline std::shared_ptr<void> stream_memory(std::size_t bytes, [[maybe_unused]] cudaStream_t stream) {
#if defined(INLAY_SIMULATED)
  constexpr std::align_val_t alignment{256};
  return {::operator new(bytes, alignment), [=](void* memory) { ::operator delete(memory, alignment); }};
#else
  void* memory = nullptr;
  const cudaError_t status = cudaMallocAsync(&memory, bytes, stream);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check_launch_step(status, "allocate the emulation's workspace");
  return {memory, [stream](void* taken) { cudaFreeAsync(taken, stream); }};
#endif
}

template <class T, int Planes>
struct StreamRunner {
  cudaStream_t stream;
  int multiprocessors = current_gpu().multiprocessors;

  void clear(void* memory, std::size_t bytes) const {
#if defined(INLAY_SIMULATED)
    std::memset(memory, 0, bytes);
#else
    check_launch_step(cudaMemsetAsync(memory, 0, bytes, stream), "clear the emulation's flags");
#endif
  }
  static void encode(TensorMap& map, const TensorShape& shape) { detail::encode(map, shape); }

  Launch config(const StageLaunch& how) const {
    return {how.blocks, static_cast<unsigned>(how.threads), static_cast<std::size_t>(how.shared_bytes),
            stream, static_cast<unsigned>(how.cluster)};
  }
  void scan(const StageLaunch& how, const SplitArguments& x) const {
    launch(scan_kernel<T, Planes>, config(how), x);
  }
  void split(const StageLaunch& how, const SplitArguments& x) const {
    launch(split_kernel<T, Planes>, config(how), x);
  }
  void guard(const StageLaunch& how, const PipelineArguments& pipeline, const SplitArguments& x) const {
    launch(guard_kernel<MagnitudePipeline>, config(how), {pipeline}, x);
  }
  void residues([[maybe_unused]] const StageLaunch& how, [[maybe_unused]] const PipelineArguments& pipeline,
                [[maybe_unused]] const Verdict* verdict) const {
    if constexpr (sizeof(T) == 8) launch(residue_kernel<ResiduePipeline>, config(how), {pipeline}, verdict);
  }
};

/// The native fp32 pipeline must have the threads of the one on halves.
template <int Cols, int Threads>
struct BesideHalves : PipelineShape<plane_rows, Cols> {
  static constexpr int threads = Threads;
};

template <class Shape, int Bits, class A, class B, class... C>
struct Emulation {
  using Plain = PipelineFor<Shape, 80, A, B, C...>;
  using T = typename Plain::Sum;
  static_assert(is_field<T> && !is_complex<T> && is_view<A> && is_view<B> && (is_view<C> && ...) &&
                    is_same<typename Plain::FormA::Element, T> && is_same<typename Plain::FormA::Value, T> &&
                    is_same<typename Plain::FormB::Element, T> && is_same<typename Plain::FormB::Value, T>,
                "Emulation takes one product of float by float, or of double by double: drop MantissaBits.");
  static_assert(Bits <= type_of<T>().digits(),
                "The inputs have fewer mantissa bits than that: ask for 23 or 52.");
  static constexpr Method method = method_for(type_of<T>().real, Bits);
  static_assert(
      Shape::splits == 1 && Shape::cols % 16 == 0 &&
          (method.by_residues ? Shape::rows % 16 == 0
                              : Shape::rows == plane_rows && Shape::cols <= plane_cols),
      "An emulated tile has sides that 16 divides, 128 rows in fp32, and no splits: start from 128 x 128.");

  template <int Sm>
  static constexpr int threads_of = PipelineFor<BesideHalves<Shape::cols, 0>, Sm, A, B, C...>::threads;
  template <int Sm>
  static auto native_type() {
    constexpr int threads = plan_pipeline(plane_request(PlaneProduct::halves)).threads;
    if constexpr (method.by_residues) {
      return Identity<PipelineFor<Shape, Sm, A, B, C...>>{};
    } else {
      return Identity<
          PipelineFor<BesideHalves<Shape::cols, threads_of<Sm> == threads ? 0 : threads>, Sm, A, B, C...>>{};
    }
  }

  /// Null if emulation should run.
  static const char* obstacle(i64 m, i64 n, i64 k, std::size_t limit) {
    const CurrentGpu gpu = current_gpu();
    if (gpu.sm != 90 || !runs_sm90a_code<Shape>())
      return "emulation needs a GPU of sm_90, and code for sm_90a";
    if (!is_in_range(m, n, k)) return "the shape is beyond emulation's range";
    const double time =
        splitting_time(method, m + n, k) + multiplying_time(method, m, n, k, gpu.multiprocessors);
    if (!beats_native(time, m, n, k)) return "emulation would be slower at this shape";
    return static_cast<std::size_t>(EmulationLayout(method, m, n, k).bytes) > limit
               ? "emulation needs more workspace than the limit"
               : nullptr;
  }

  /// Emulates a product that is not empty, whatever its size. False if there is no memory.
  template <int Sm = 90, class Use>
  static bool run(cudaStream_t stream, const Use& use, const A& a, const B& b, const C&... c) {
    using Native = typename decltype(native_type<Sm>())::type;
    Native native;
    const PipelineTensors tensors = describe_or_throw(native, 1, a, b, c...);
    if constexpr (Sm == 90) {
      if (!tensors.inputs_fit) return run<80>(stream, use, a, b, c...);
    }
    encode_or_throw(native, tensors);
    const EmulationLayout layout(method, a.rows(), b.cols(), a.cols());
    const auto workspace = stream_memory(layout.bytes, stream);
    if (!workspace) return false;
    StreamRunner<T, method.planes> runner{stream};
    const EmulatedArguments arguments =
        Preparation(runner, layout, workspace.get()).run(native.arguments, Native::request);
    use(EmulatedPipeline<Native, method.planes>{native, {arguments.halves}, arguments.rescaling});
    return true;
  }
};

}  // namespace detail

/// The device memory that with_pipeline() borrows to emulate a·b.
template <int Bits, class A, class B>
std::size_t emulation_workspace(const A& a, const B& b) {
  constexpr auto method = detail::method_for(detail::type_of<typename A::Value>().real, Bits);
  return detail::EmulationLayout(method, a.rows(), b.cols(), a.cols()).bytes;
}

/// with_pipeline(), emulated where that is faster. It enqueues the emulation's first stages, calls
/// use(pipeline), which must launch in the same stream, and then frees the workspace in that stream's order.
template <class Shape, int Bits, class Use, class A, class B, class... C>
Report with_pipeline(const MantissaBits<Bits>& wish, const Use& use, const A& a, const B& b, const C&... c) {
  using How = detail::Emulation<Shape, Bits, A, B, C...>;
  const char* obstacle = How::obstacle(a.rows(), b.cols(), a.cols(), wish.workspace_limit);
  if (obstacle == nullptr && How::run(wish.stream, use, a, b, c...))
    return {Backend::inlay, "mantissa bits were asked for", true};
  with_pipeline<Shape>(use, a, b, c...);
  return {Backend::inlay, obstacle != nullptr ? obstacle : "there is no memory for emulation's workspace"};
}

template <class Native, int Planes>
Launch launch_for(const detail::EmulatedPipeline<Native, Planes>& pipeline, cudaStream_t stream = nullptr) {
  using P = detail::EmulatedPipeline<Native, Planes>;
  Launch config = P::by_residues ? launch_for(pipeline.native, stream) : launch_for(pipeline.halves, stream);
  config.shared_bytes = P::shared_bytes;
  return config;
}

}  // namespace inlay

#endif
