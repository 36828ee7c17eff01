// Makes a description's pipeline, on the host. Part of dx.cuh.
#pragma once

#include "dx/pipeline.cuh"
#include "dx/pipeline_choice.cuh"
#include "emulation.cuh"

#if !defined(__CUDACC_RTC__)

namespace inlay::dx {

// NOLINTBEGIN(readability-identifier-naming): the interface fixes these names

/// Both serve execute(functor) and execute(accumulator).
enum result_storage { internal_accumulator, reusable_accumulator };

/// With fixed_blocksize, the pipeline's block has the threads of the description's block_dim.
enum blocksize_strategy { suggested_blocksize, fixed_blocksize };

enum class pipeline_error_code {
  none,
  invalid_shape,
  misaligned_input,
  wrong_architecture,
  out_of_memory,
  cuda_error
};

inline const char* pipeline_error_string(pipeline_error_code code) {
  switch (code) {
    case pipeline_error_code::none:
      return "There is no error.";
    case pipeline_error_code::invalid_shape:
      return "A needs as many columns as B has rows, as many items or one, and fewer than 2^31 tiles.";
    case pipeline_error_code::misaligned_input:
      return "The pointers and strides of A and B are not the multiples of 16 bytes that Alignment promises: "
             "pad them, or drop Alignment.";
    case pipeline_error_code::wrong_architecture:
      return "SM<900, arch_specific> needs a GPU of sm_90 and code for sm_90a: compile for that, or drop "
             "arch_specific.";
    case pipeline_error_code::out_of_memory:
      return "There is no device memory for the emulated product: drop RequiredMantissaBits.";
    case pipeline_error_code::cuda_error:
      break;
  }
  return "A call of CUDA failed: see the error's message.";
}

struct pipeline_error {
  pipeline_error_code code = pipeline_error_code::none;
  std::string message;  ///< The cause, with its numbers.
  int status = 0;       ///< A cudaError_t.

#if !defined(INLAY_SIMULATED)
  cudaError_t get_cuda_error() const { return static_cast<cudaError_t>(status); }
#endif
};

// NOLINTEND(readability-identifier-naming)

}  // namespace inlay::dx

namespace inlay::detail::desc {

struct OptionalStream {
  OptionalStream() = default;
  OptionalStream(cudaStream_t given) : stream(given), is_given(true) {}

  cudaStream_t stream = nullptr;
  bool is_given = false;
};

/// A pipeline, or the reason that there is none. It must outlive the launches of its kernels.
template <class Handle>
class Created {
 public:
  struct Pipeline {
    static constexpr unsigned buffer_alignment() { return Handle::buffer_alignment(); }
    static constexpr unsigned buffer_size() { return Handle::buffer_size(); }
    static constexpr dim3 get_block_dim() { return Handle::get_block_dim(); }
    Handle get_device_handle() const { return handle; }

    Handle handle;
    std::shared_ptr<void> memory;
    Report report;  ///< Whether the product was emulated, and if not, why.
  };

  /// `make(pipeline)` returns a code, or throws if CUDA fails.
  template <class Make>
  Created(const Handle& blank, const Make& make)
      : pipeline_{blank, nullptr, {Backend::inlay, "no mantissa bits were asked for"}} {
    try {
      error_.code = make(pipeline_);
      if (!has_value()) error_.message = dx::pipeline_error_string(error_.code);
    } catch (const CudaFailure& failure) {
      error_ = {dx::pipeline_error_code::cuda_error, failure.what(), failure.status};
    } catch (const Error& failure) {
      error_ = {dx::pipeline_error_code::invalid_shape, failure.what()};
    }
  }

  explicit operator bool() const { return has_value(); }
  bool has_value() const { return error_.code == dx::pipeline_error_code::none; }
  const dx::pipeline_error& error() const { return error_; }

  /// These throw Error if there is no pipeline.
  const Pipeline& value() const {
    if (!has_value()) throw Error(error_.message);
    return pipeline_;
  }
  const Pipeline& operator*() const { return value(); }
  const Pipeline* operator->() const { return &value(); }

 private:
  Pipeline pipeline_;
  dx::pipeline_error error_;
};

template <class D, class P, class A, class B>
auto create_native(const A& a, const B& b) {
  using Code = dx::pipeline_error_code;
  return Created<DevicePipeline<D, P>>({}, [&](auto& made) {
    if (P::uses_tma && (current_gpu().sm != 90 || !runs_sm90a_code<D>())) return Code::wrong_architecture;
    const PipelineTensors tensors = describe_or_throw(made.handle.pipeline, 1, a, b);
    if (!tensors.inputs_fit) return Code::misaligned_input;
    encode_or_throw(made.handle.pipeline, tensors);
    return Code::none;
  });
}

struct StoreTile {
  template <class Tile, class Sums>
  INLAY_DEVICE void operator()(const Tile& tile, const Sums& sums) const {
    tile.store(sums);
  }
};

template <class P>
__global__ void __launch_bounds__(P::threads, P::blocks) store_product(const __grid_constant__ P pipeline) {
  pipeline.for_each_tile(dynamic_shared(), StoreTile{});
}

/// The whole product is computed now, by the tile that suits emulation, and the caller's kernel reads it.
/// Without a stream, the product is waited for, and so is the device before its memory is freed.
template <class D, bool HasOwnThreads, class A, class B>
auto create_emulated(const A& a, const B& b, OptionalStream given) {
  using T = Native<typename Operand<D, 2>::Value>;
  static_assert(is_view<A> && is_view<B> && is_same<T, typename ChooseForm<A>::V::Value>,
                "RequiredMantissaBits takes one product in Precision<float> or Precision<double>: drop it.");
  constexpr dx::arrangement order = Operand<D, 2>::order;
  const i64 length = order == dx::col_major ? i64{a.rows()} : i64{b.cols()};
  const i64 lines = order == dx::col_major ? i64{b.cols()} : i64{a.rows()};
  const auto leading = multiple_of<4>(round_up<i64>(length, 4));
  const auto product_at = [&](void* memory) {
    return aligned<16>(
        in_global(matrix(static_cast<T*>(memory), arranged<order>(i64{a.rows()}, i64{b.cols()}, leading))));
  };
  constexpr int threads = HasOwnThreads                                   ? Block<D>::threads
                          : D::spec.m * D::spec.n * sizeof(T) > 32 * 1024 ? 512
                                                                          : 256;
  using Handle = DevicePipeline<D, Finished<D, decltype(product_at(nullptr)), threads>>;

  return Created<Handle>({{product_at(nullptr)}}, [&](auto& made) {
    PipelineFor<PipelineShape<128, 128>, 80, A, B> checked;
    describe_or_throw(checked, 1, a, b);
    made.report.reason = "the product is empty";
    if (length == 0 || lines == 0) return dx::pipeline_error_code::none;
    cudaStream_t stream = given.stream;
    const auto memory = stream_memory(leading * lines * sizeof(T), stream);
    if (!memory) return dx::pipeline_error_code::out_of_memory;
    made.handle.pipeline.product = product_at(memory.get());
    made.report = inlay::with_pipeline<PipelineShape<128, sizeof(T) == 4 ? plane_cols : 128>>(
        MantissaBits<D::spec.mantissa_bits>{stream},
        [&](auto pipeline) {
          launch(store_product<decltype(pipeline)>, launch_for(pipeline, stream), pipeline);
        },
        a, b, made.handle.pipeline.product);
    made.memory = memory;
#if !defined(INLAY_SIMULATED)
    if (!given.is_given) {
      check_launch_step(cudaStreamSynchronize(stream), "compute the emulated product");
      made.memory = {memory.get(), [memory](void* /*product*/) { cudaDeviceSynchronize(); }};
    }
#endif
    return dx::pipeline_error_code::none;
  });
}

template <class Description, int Stages, bool HasOwnThreads, class A, class B>
auto create(const A& a, const B& b, [[maybe_unused]] OptionalStream stream) {
  using D = typename Description::Operators;
  static_assert(!D::spec.is_solve() && !D::spec.by_thread && D::spec.k > 0 && D::spec.has(Topic::sm),
                "A pipeline's description is a block's product, with Size<M, N, K> and SM.");
  static_assert(Stages >= 0, "A pipeline's depth cannot be negative: leave it out for the library's choice.");
  const auto left = pipeline_input<D, 0>(a);
  const auto right = pipeline_input<D, 1>(b);
  if constexpr (D::spec.mantissa_bits > 0) {
    return create_emulated<D, HasOwnThreads>(left, right, stream);
  } else {
    using Choice = ChoosePipeline<D, Stages, HasOwnThreads, Bare<decltype(left)>, Bare<decltype(right)>>;
    return create_native<D, typename Choice::type>(left, right);
  }
}

}  // namespace inlay::detail::desc

namespace inlay::dx {

/// The pipeline for a·b, which are tensors of rank 2 or 3 in device memory. A stream matters only under
/// RequiredMantissaBits. `Depth` counts tiles of the description's K, and bounds the shared memory.
template <int Depth, class Description, result_storage = internal_accumulator,
          blocksize_strategy Threads = suggested_blocksize, class A, class B>
auto suggest_pipeline(const A& a, const B& b, detail::desc::OptionalStream stream = {}) {
  return detail::desc::create<Description, Depth, Threads == fixed_blocksize>(a, b, stream);
}

/// The same, as deep as suits the target.
template <class Description, result_storage Storage = internal_accumulator,
          blocksize_strategy Threads = suggested_blocksize, class A, class B>
auto suggest_pipeline(const A& a, const B& b, detail::desc::OptionalStream stream = {}) {
  return dx::suggest_pipeline<0, Description, Storage, Threads>(a, b, stream);
}

/// The same. A stage's layouts are the library's, whatever is given for them.
template <int Depth, class Description, result_storage Storage = internal_accumulator,
          blocksize_strategy Threads = suggested_blocksize, class A, class LayoutA, class B, class LayoutB>
auto make_pipeline(const A& a, const LayoutA& /*layout_a*/, const B& b, const LayoutB& /*layout_b*/,
                   detail::desc::OptionalStream stream = {}) {
  return dx::suggest_pipeline<Depth, Description, Storage, Threads>(a, b, stream);
}

}  // namespace inlay::dx

#endif
