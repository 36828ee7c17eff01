#include "cli/bench/cublas.hpp"

#if INLAY_WITH_CUDA

#include <cublasLt.h>
#include <cublas_v2.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "cuda/cublas.hpp"
#include "text/text.hpp"

#define INLAY_BLAS_FUNCTIONS(X) \
  X(cublasCreate)               \
  X(cublasDestroy)              \
  X(cublasSetStream)            \
  X(cublasSetWorkspace)         \
  X(cublasSgemmStridedBatched)

#define INLAY_LT_FUNCTIONS(X)             \
  X(cublasLtCreate)                       \
  X(cublasLtDestroy)                      \
  X(cublasLtMatmulDescCreate)             \
  X(cublasLtMatmulDescDestroy)            \
  X(cublasLtMatmulDescSetAttribute)       \
  X(cublasLtMatrixLayoutCreate)           \
  X(cublasLtMatrixLayoutDestroy)          \
  X(cublasLtMatrixLayoutSetAttribute)     \
  X(cublasLtMatmulPreferenceCreate)       \
  X(cublasLtMatmulPreferenceDestroy)      \
  X(cublasLtMatmulPreferenceSetAttribute) \
  X(cublasLtMatmulAlgoGetHeuristic)       \
  X(cublasLtMatmul)

namespace inlay::cli::bench {
namespace {

constexpr std::uint64_t workspace_bytes = std::uint64_t{64} << 20;

struct Functions {
  INLAY_BLAS_FUNCTIONS(INLAY_FUNCTION_POINTER)
  INLAY_LT_FUNCTIONS(INLAY_FUNCTION_POINTER)
  // The header overloads this one, so its type must be spelled out.
  cublasStatus_t (*gemm_ex)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                            const void*, cudaDataType, int, long long, const void*, cudaDataType, int,
                            long long, const void*, void*, cudaDataType, int, long long, int,
                            cublasComputeType_t, cublasGemmAlgo_t) = nullptr;
};

Functions load_functions() {
  Functions table;
  cuda::Library library = cuda::open_cublas();
  INLAY_BLAS_FUNCTIONS(INLAY_BIND_FUNCTION)
  library.bind(table.gemm_ex, "cublasGemmStridedBatchedEx");
  if (!library.status().loaded()) throw Error(library.status().failure);
  library = cuda::open_cublas_lt();
  INLAY_LT_FUNCTIONS(INLAY_BIND_FUNCTION)
  if (!library.status().loaded()) throw Error(library.status().failure);
  return table;
}

const Functions& blas() {
  static const Functions table = load_functions();
  return table;
}

void check(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(detail::text("cuBLAS cannot {}: status {}", action, static_cast<int>(status)));
}

template <class T, class Create, class... Arguments>
std::shared_ptr<T> make_owned(cublasStatus_t (*destroy)(T*), Create create, Arguments... arguments) {
  T* object = nullptr;
  check(create(&object, arguments...), "create a handle or a descriptor");
  return {object, destroy};
}

template <class Set, class Object, class Attribute, class Value>
void set_attribute(Set set, const Object& object, Attribute attribute, Value value) {
  check(set(object.get(), attribute, &value, sizeof(value)), "set an attribute");
}

/// An operand as it is stored: column-major.
struct Stored {
  explicit Stored(const Operand& operand)
      : operation(operand.row_stride == 1 ? CUBLAS_OP_N : CUBLAS_OP_T),
        rows(static_cast<int>(operation == CUBLAS_OP_N ? operand.rows : operand.cols)),
        cols(static_cast<int>(operation == CUBLAS_OP_N ? operand.cols : operand.rows)),
        stride(operand.batch_stride),
        stride_bytes(stride * operand.type.bytes()),
        data(static_cast<std::byte*>(operand.data)) {}

  void* item(i64 index) const { return data + index * stride_bytes; }

  cublasOperation_t operation;
  int rows;
  int cols;
  i64 stride;
  i64 stride_bytes;
  std::byte* data;
};

cudaDataType data_type_of(Type type) {
  if (type.complex) return type.real == Real::fp64 ? CUDA_C_64F : CUDA_C_32F;
  if (type == fp64.type) return CUDA_R_64F;
  if (type == fp32.type) return CUDA_R_32F;
  if (type == fp8.type) return CUDA_R_8F_E4M3;
  if (type.is_integer()) return type == int8.type ? CUDA_R_8I : CUDA_R_32I;
  return type == fp16.type ? CUDA_R_16F : CUDA_R_16BF;
}

cublasComputeType_t compute_type_of(Type type, Precision precision) {
  if (type.real == Real::fp64) return CUBLAS_COMPUTE_64F;
  if (type.is_integer()) return CUBLAS_COMPUTE_32I;
  if (precision == Precision::native) return CUBLAS_COMPUTE_32F;
  if (precision == Precision::tf32) return CUBLAS_COMPUTE_32F_FAST_TF32;
  return precision == Precision::fp16 ? CUBLAS_COMPUTE_32F_FAST_16F : CUBLAS_COMPUTE_32F_FAST_16BF;
}

/// A problem in cuBLAS's terms.
struct Call {
  Call(const GemmProblem& problem, Precision precision)
      : a(problem.a),
        b(problem.b),
        c(problem.c),
        k(static_cast<int>(problem.a.cols)),
        bias(problem.bias.data),
        input(data_type_of(problem.a.type)),
        output(data_type_of(problem.c.type)),
        compute(compute_type_of(problem.c.type, precision)),
        doubles{problem.alpha.as<Complex<double>>(), problem.beta.as<Complex<double>>()},
        floats{problem.alpha.as<Complex<float>>(), problem.beta.as<Complex<float>>()},
        integers{problem.alpha.as<int>(), problem.beta.as<int>()} {}

  cudaDataType scale_type() const {
    return output == CUDA_R_16F || output == CUDA_R_16BF ? CUDA_R_32F : output;
  }
  const void* scalar(std::size_t index) const {
    if (compute == CUBLAS_COMPUTE_64F) return &doubles[index];
    return output == CUDA_R_32I ? static_cast<const void*>(&integers[index]) : &floats[index];
  }
  const void* alpha() const { return scalar(0); }
  const void* beta() const { return scalar(1); }

  Call with_inputs_moved(i64 bytes) const {
    Call moved = *this;
    moved.a.data += bytes;
    moved.b.data += bytes;
    return moved;
  }

  Stored a;
  Stored b;
  Stored c;
  int k;
  const void* bias;
  cudaDataType input;
  cudaDataType output;
  cublasComputeType_t compute;
  std::array<Complex<double>, 2> doubles;
  std::array<Complex<float>, 2> floats;
  std::array<int, 2> integers;
};

/// cuBLASLt's descriptors of a call. Copies share them.
struct Descriptors {
  explicit Descriptors(const Call& call)
      : operation(make_owned(blas().cublasLtMatmulDescDestroy, blas().cublasLtMatmulDescCreate, call.compute,
                             call.scale_type())),
        a(layout_of(call.a, call.input)),
        b(layout_of(call.b, call.input)),
        c(layout_of(call.c, call.output)) {
    const auto set = blas().cublasLtMatmulDescSetAttribute;
    set_attribute(set, operation, CUBLASLT_MATMUL_DESC_TRANSA, static_cast<std::int32_t>(call.a.operation));
    set_attribute(set, operation, CUBLASLT_MATMUL_DESC_TRANSB, static_cast<std::int32_t>(call.b.operation));
    if (call.bias == nullptr) return;
    set_attribute(set, operation, CUBLASLT_MATMUL_DESC_EPILOGUE, std::uint32_t{CUBLASLT_EPILOGUE_RELU_BIAS});
    set_attribute(set, operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, call.bias);
  }

  using MatrixLayout = std::shared_ptr<cublasLtMatrixLayoutOpaque_t>;

  static MatrixLayout layout_of(const Stored& matrix, cudaDataType type) {
    MatrixLayout layout = make_owned(blas().cublasLtMatrixLayoutDestroy, blas().cublasLtMatrixLayoutCreate,
                                     type, matrix.rows, matrix.cols, matrix.rows);
    set_attribute(blas().cublasLtMatrixLayoutSetAttribute, layout,
                  CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, std::int64_t{matrix.stride});
    return layout;
  }

  void set_batch(i64 count) const {
    for (const MatrixLayout* layout : {&a, &b, &c}) {
      set_attribute(blas().cublasLtMatrixLayoutSetAttribute, *layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
                    static_cast<std::int32_t>(count));
    }
  }

  std::shared_ptr<cublasLtMatmulDescOpaque_t> operation;
  MatrixLayout a;
  MatrixLayout b;
  MatrixLayout c;
};

}  // namespace

struct Cublas::State {
  cuda::StreamHandle stream;
  cuda::Buffer workspace;
  std::shared_ptr<cublasContext> handle = make_owned(blas().cublasDestroy, blas().cublasCreate);
  std::shared_ptr<cublasLtContext> lt = make_owned(blas().cublasLtDestroy, blas().cublasLtCreate);

  bool gemm_ex(const Call& call, i64 first, i64 count) const {
    const auto& [a, b, c] = std::tie(call.a, call.b, call.c);
    return blas().gemm_ex(handle.get(), a.operation, b.operation, c.rows, c.cols, call.k, call.alpha(),
                          a.item(first), call.input, a.rows, a.stride, b.item(first), call.input, b.rows,
                          b.stride, call.beta(), c.item(first), call.output, c.rows, c.stride,
                          static_cast<int>(count), call.compute,
                          CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS;
  }

  std::vector<cublasLtMatmulHeuristicResult_t> heuristics(const Descriptors& shape, i64 count) const {
    const auto preference =
        make_owned(blas().cublasLtMatmulPreferenceDestroy, blas().cublasLtMatmulPreferenceCreate);
    set_attribute(blas().cublasLtMatmulPreferenceSetAttribute, preference,
                  CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
    shape.set_batch(count);
    std::vector<cublasLtMatmulHeuristicResult_t> results(8);
    int found = 0;
    const cublasStatus_t status = blas().cublasLtMatmulAlgoGetHeuristic(
        lt.get(), shape.operation.get(), shape.a.get(), shape.b.get(), shape.c.get(), shape.c.get(),
        preference.get(), static_cast<int>(results.size()), results.data(), &found);
    results.resize(status == CUBLAS_STATUS_SUCCESS ? found : 0);
    return results;
  }

  bool matmul(const Call& call, const Descriptors& shape, const cublasLtMatmulAlgo_t& algorithm, i64 first,
              i64 count) const {
    shape.set_batch(count);
    return blas().cublasLtMatmul(lt.get(), shape.operation.get(), call.alpha(), call.a.item(first),
                                 shape.a.get(), call.b.item(first), shape.b.get(), call.beta(),
                                 call.c.item(first), shape.c.get(), call.c.item(first), shape.c.get(),
                                 &algorithm, workspace.data(), workspace.size(),
                                 stream) == CUBLAS_STATUS_SUCCESS;
  }
};

Cublas::Cublas(const Gpu& gpu) : state_(new State{gpu.stream(), gpu.allocate(workspace_bytes)}) {
  // In this order: setting the stream resets the workspace.
  check(blas().cublasSetStream(state_->handle.get(), gpu.stream()), "take a stream");
  check(blas().cublasSetWorkspace(state_->handle.get(), state_->workspace.data(), workspace_bytes),
        "take a workspace");
}

std::vector<Variant> Cublas::variants(const GemmProblem& problem, Precision precision) const {
  // A call of this many items lasts milliseconds, so nothing is gained by trusting the library with more.
  constexpr i64 most_items = i64{1} << 23;
  const i64 batch = problem.c.batch;
  std::vector<i64> chunks{std::min(batch, most_items)};
  if (batch > grid_items) chunks.push_back(grid_items);

  const State* state = state_.get();
  const Call call(problem, precision);
  const Descriptors shape(call);
  std::vector<Variant> variants;
  for (const i64 chunk : chunks) {
    variants.push_back(in_chunks("cuBLAS", "GemmStridedBatchedEx", batch, chunk,
                                 [=](i64 first, i64 count) { return state->gemm_ex(call, first, count); }));
    int rank = 0;
    for (const cublasLtMatmulHeuristicResult_t& result : state->heuristics(shape, chunk)) {
      variants.push_back(in_chunks(
          "cuBLASLt", detail::text("heuristic {}", ++rank), batch, chunk,
          [=](i64 first, i64 count) { return state->matmul(call, shape, result.algo, first, count); }));
    }
  }
  return variants;
}

std::vector<Variant> Cublas::single_variants(const GemmProblem& problem, Precision precision,
                                             const std::function<i64()>& next_offset) const {
  const State* state = state_.get();
  const Call call(problem, precision);
  const Descriptors shape(call);
  const auto next = [=] { return call.with_inputs_moved(next_offset()); };
  std::vector<Variant> variants;
  for (const cublasLtMatmulHeuristicResult_t& result : state->heuristics(shape, 1)) {
    variants.push_back({"cuBLASLt", detail::text("heuristic {}", variants.size() + 1),
                        [=](i64) { return state->matmul(next(), shape, result.algo, 0, 1); }});
  }
  if (call.bias == nullptr && problem.a.type != fp8.type) {
    variants.push_back({"cuBLAS", "GemmStridedBatchedEx", [=](i64) { return state->gemm_ex(next(), 0, 1); }});
  }
  return variants;
}

Work Cublas::sgemm_strided_batched(const GemmProblem& problem) const {
  return [sgemm = blas().cublasSgemmStridedBatched, handle = state_->handle.get(),
          call = Call(problem, Precision::native), batch = static_cast<int>(problem.c.batch)] {
    const auto& [a, b, c] = std::tie(call.a, call.b, call.c);
    check(sgemm(handle, a.operation, b.operation, c.rows, c.cols, call.k, &call.floats[0].real,
                static_cast<const float*>(a.item(0)), a.rows, a.stride, static_cast<const float*>(b.item(0)),
                b.rows, b.stride, &call.floats[1].real, static_cast<float*>(c.item(0)), c.rows, c.stride,
                batch),
          "multiply");
  };
}

}  // namespace inlay::cli::bench

#else

namespace inlay::cli::bench {

Cublas::Cublas(const Gpu&) { throw Error("Inlay was built without CUDA"); }
std::vector<Variant> Cublas::variants(const GemmProblem&, Precision) const { return {}; }
std::vector<Variant> Cublas::single_variants(const GemmProblem&, Precision,
                                             const std::function<i64()>&) const {
  return {};
}
Work Cublas::sgemm_strided_batched(const GemmProblem&) const { return {}; }

}  // namespace inlay::cli::bench

#endif
