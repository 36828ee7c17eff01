#include "cuda/cublas.hpp"

#include <cublasLt.h>
#include <cublas_v2.h>

#include <array>
#include <cstdint>
#include <optional>
#include <thread>
#include <vector>

#include "cuda/driver.hpp"
#include "cuda/memory.hpp"
#include "text/text.hpp"

#define INLAY_CUBLAS_FUNCTIONS(X) \
  X(cublasGetProperty)            \
  X(cublasGetStatusString)        \
  X(cublasCreate)                 \
  X(cublasSetStream)              \
  X(cublasSetMathMode)            \
  X(cublasGemmEx_64)              \
  X(cublasGemmBatchedEx_64)       \
  X(cublasGemmStridedBatchedEx_64)

// The header's Init functions are inline calls of these.
#define INLAY_CUBLAS_LT_FUNCTIONS(X)       \
  X(cublasLtMatmulDescInit_internal)       \
  X(cublasLtMatmulDescSetAttribute)        \
  X(cublasLtMatrixLayoutInit_internal)     \
  X(cublasLtMatrixLayoutSetAttribute)      \
  X(cublasLtMatmulPreferenceInit_internal) \
  X(cublasLtMatmulPreferenceSetAttribute)  \
  X(cublasLtMatmulAlgoGetHeuristic)        \
  X(cublasLtMatmul)

namespace inlay::detail::cuda {
namespace {

struct Cublas {
  INLAY_CUBLAS_FUNCTIONS(INLAY_FUNCTION_POINTER)
};

struct LoadedCublas {
  Cublas table;
  LibraryStatus status;

  LoadedCublas() {
    Library library = open_cublas();
    INLAY_CUBLAS_FUNCTIONS(INLAY_BIND_FUNCTION)
    status = library.status();
    if (!status.loaded()) return;
    table.cublasGetProperty(MAJOR_VERSION, &status.major);
    table.cublasGetProperty(MINOR_VERSION, &status.minor);
  }
};

const LoadedCublas& loaded_cublas() {
  static const LoadedCublas& once = *new LoadedCublas;
  return once;
}

const Cublas& cublas() {
  if (!loaded_cublas().status.loaded()) throw Error(loaded_cublas().status.failure);
  return loaded_cublas().table;
}

void check_blas(cublasStatus_t status, Device& device, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  std::string message = text("cuBLAS cannot {}: {}", action, cublas().cublasGetStatusString(status));
  // cublasCreate reports exhausted memory in either way.
  if (status == CUBLAS_STATUS_ALLOC_FAILED || status == CUBLAS_STATUS_NOT_INITIALIZED) {
    message += text(" (GPU {} has {} bytes of memory free)", device.ordinal(), device.free_bytes());
  }
  throw Error(message);
}

struct alignas(64) Slot {
  std::atomic<bool> taken = false;
  cublasHandle_t handle = nullptr;
};
using Slots = std::array<Slot, 64>;

/// A handle for one call. A handle holds a stream, so two threads cannot share one; and one for each thread
/// would leak with short-lived threads, and be cold when a new thread captures a graph.
class Lease {
 public:
  explicit Lease(Device& device) : device_(device) {
    static std::vector<Slots>& all = *new std::vector<Slots>(device_count());
    thread_local std::size_t last = 0;
    Slots& slots = all[device.ordinal()];
    for (std::size_t next = 0; slots[last].taken.exchange(true, std::memory_order_acquire); ++next) {
      last = next % slots.size();
      if (next >= slots.size()) std::this_thread::yield();
    }
    slot_ = &slots[last];
  }
  ~Lease() { slot_->taken.store(false, std::memory_order_release); }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  cublasHandle_t handle() {
    if (slot_->handle != nullptr) return slot_->handle;
    const RelaxedCapture relaxed;
    cublasHandle_t made = nullptr;
    check_blas(cublas().cublasCreate(&made), device_, "start");
    // Otherwise a split sum of 16-bit products may be rounded to 16 bits on the way.
    check_blas(cublas().cublasSetMathMode(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), device_,
               "set its math mode");
    return slot_->handle = made;
  }

 private:
  Device& device_;
  Slot* slot_;
};

cudaDataType data_type(Type type) {
  switch (type.real) {
    case Real::fp64:
      return type.complex ? CUDA_C_64F : CUDA_R_64F;
    case Real::fp32:
    case Real::tf32:
      return type.complex ? CUDA_C_32F : CUDA_R_32F;
    case Real::fp16:
      return CUDA_R_16F;
    case Real::bf16:
      return CUDA_R_16BF;
    case Real::int8:
      return CUDA_R_8I;
    case Real::int32:
      return CUDA_R_32I;
    default:
      throw Error("cuBLAS has no such element type");
  }
}

cublasComputeType_t compute_type(const BlasGemm& call) {
  if (call.output.real == Real::fp64) return CUBLAS_COMPUTE_64F;
  if (call.output.real == Real::int32) return CUBLAS_COMPUTE_32I;
  if (call.precision == Precision::fp16) return CUBLAS_COMPUTE_32F_FAST_16F;
  if (call.precision == Precision::bf16) return CUBLAS_COMPUTE_32F_FAST_16BF;
  return call.precision == Precision::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

cublasOperation_t operation_of(const BlasMatrix& matrix) {
  if (matrix.operation == Operation::none) return CUBLAS_OP_N;
  return matrix.operation == Operation::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}

/// Alpha or beta in the compute type. A real product reads only the first part of a complex value.
union Factor {
  Complex<double> wide;
  Complex<float> narrow;
  int integer;
};

Factor factor_of(const Scalar& scalar, cublasComputeType_t compute) {
  if (compute == CUBLAS_COMPUTE_64F) return {.wide = scalar.as<Complex<double>>()};
  if (compute == CUBLAS_COMPUTE_32I) return {.integer = scalar.as<int>()};
  return {.narrow = scalar.as<Complex<float>>()};
}

cublasStatus_t enqueue(cublasHandle_t handle, const BlasGemm& call) {
  const Cublas& api = cublas();
  const cublasComputeType_t compute = compute_type(call);
  const Factor alpha = factor_of(call.alpha, compute);
  const Factor beta = factor_of(call.beta, compute);
  const cudaDataType input = data_type(call.input);
  const cudaDataType output = data_type(call.output);
  const BlasMatrix& a = call.a;
  const BlasMatrix& b = call.b;
  const BlasMatrix& c = call.c;
  if (call.indirect) {
    return api.cublasGemmBatchedEx_64(
        handle, operation_of(a), operation_of(b), call.m, call.n, call.k, &alpha, static_cast<void**>(a.data),
        input, a.leading, static_cast<void**>(b.data), input, b.leading, &beta, static_cast<void**>(c.data),
        output, c.leading, call.batch, compute, CUBLAS_GEMM_DEFAULT);
  }
  if (call.batch == 1) {
    return api.cublasGemmEx_64(handle, operation_of(a), operation_of(b), call.m, call.n, call.k, &alpha,
                               a.data, input, a.leading, b.data, input, b.leading, &beta, c.data, output,
                               c.leading, compute, CUBLAS_GEMM_DEFAULT);
  }
  return api.cublasGemmStridedBatchedEx_64(handle, operation_of(a), operation_of(b), call.m, call.n, call.k,
                                           &alpha, a.data, input, a.leading, a.batch_stride, b.data, input,
                                           b.leading, b.batch_stride, &beta, c.data, output, c.leading,
                                           c.batch_stride, call.batch, compute, CUBLAS_GEMM_DEFAULT);
}

struct CublasLt {
  INLAY_CUBLAS_LT_FUNCTIONS(INLAY_FUNCTION_POINTER)
};

std::optional<CublasLt> load_lt() {
  CublasLt table;
  Library library = open_cublas_lt();
  INLAY_CUBLAS_LT_FUNCTIONS(INLAY_BIND_FUNCTION)
  return library.status().loaded() ? std::optional(table) : std::nullopt;
}

/// A call in cuBLASLt's terms. Its descriptors need no destruction.
class LtDescriptors {
 public:
  LtDescriptors(const CublasLt& api, const BlasGemm& call, const BlasEpilogue& epilogue,
                std::uint64_t workspace_limit)
      : api_(api), batch_(static_cast<std::int32_t>(call.batch)) {
    const cudaDataType scale = call.output.real == Real::fp64 ? CUDA_R_64F : CUDA_R_32F;
    note(api.cublasLtMatmulDescInit_internal(&operation, sizeof operation, compute_type(call), scale));
    const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
      note(api.cublasLtMatmulDescSetAttribute(&operation, attribute, &value, sizeof value));
    };
    set(CUBLASLT_MATMUL_DESC_TRANSA, static_cast<std::int32_t>(operation_of(call.a)));
    set(CUBLASLT_MATMUL_DESC_TRANSB, static_cast<std::int32_t>(operation_of(call.b)));
    const cublasLtEpilogue_t biased = epilogue.relu ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_BIAS;
    const cublasLtEpilogue_t unbiased = epilogue.relu ? CUBLASLT_EPILOGUE_RELU : CUBLASLT_EPILOGUE_DEFAULT;
    set(CUBLASLT_MATMUL_DESC_EPILOGUE,
        static_cast<std::uint32_t>(epilogue.bias != nullptr ? biased : unbiased));
    if (epilogue.bias != nullptr) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, epilogue.bias);

    note(api.cublasLtMatmulPreferenceInit_internal(&preference, sizeof preference));
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_limit);
    // The other schemes round the parts of a split sum to the output's type.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, describe(a, call.a, call.input, call.m, call.k));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, describe(b, call.b, call.input, call.k, call.n));
    const std::uint32_t alignment = describe(c, call.c, call.output, call.m, call.n);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment);
  }

  bool accepted() const { return accepted_; }

  cublasLtMatmulDescOpaque_t operation{};
  cublasLtMatmulPreferenceOpaque_t preference{};
  cublasLtMatrixLayoutOpaque_t a{};
  cublasLtMatrixLayoutOpaque_t b{};
  cublasLtMatrixLayoutOpaque_t c{};

 private:
  void note(cublasStatus_t status) { accepted_ = accepted_ && status == CUBLAS_STATUS_SUCCESS; }

  template <class T>
  void prefer(cublasLtMatmulPreferenceAttributes_t attribute, T value) {
    note(api_.cublasLtMatmulPreferenceSetAttribute(&preference, attribute, &value, sizeof value));
  }

  /// Returns the alignment of every column, which the heuristics cannot see.
  std::uint32_t describe(cublasLtMatrixLayoutOpaque_t& layout, const BlasMatrix& matrix, Type type, i64 rows,
                         i64 cols) {
    if (matrix.operation != Operation::none) std::swap(rows, cols);
    note(api_.cublasLtMatrixLayoutInit_internal(&layout, sizeof layout, data_type(type), rows, cols,
                                                matrix.leading));
    const auto set = [&](cublasLtMatrixLayoutAttribute_t attribute, auto value) {
      note(api_.cublasLtMatrixLayoutSetAttribute(&layout, attribute, &value, sizeof value));
    };
    set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch_);
    set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, std::int64_t{matrix.batch_stride});
    const auto address = static_cast<i64>(address_of(matrix.data));
    return power_of_two_in(address | (matrix.leading | matrix.batch_stride) * type.bytes() | 256);
  }

  const CublasLt& api_;
  std::int32_t batch_;
  bool accepted_ = true;
};

}  // namespace

Library open_cublas() {
  return {"cuBLAS", text("libcublas.so.{}", CUBLAS_VER_MAJOR), "INLAY_CUBLAS_LIBRARY"};
}

Library open_cublas_lt() {
  return {"cuBLASLt", text("libcublasLt.so.{}", CUBLAS_VER_MAJOR), "INLAY_CUBLASLT_LIBRARY"};
}

const LibraryStatus& cublas_status() { return loaded_cublas().status; }

bool cublas_gemm(const BlasGemm& call, Device& device, StreamHandle stream) {
  Lease lease(device);
  cublasHandle_t handle = lease.handle();
  check_blas(cublas().cublasSetStream(handle, stream), device, "use the stream");
  const cublasStatus_t status = enqueue(handle, call);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) return false;
  check_blas(status, device, "multiply");
  return true;
}

bool cublas_lt_gemm(const BlasGemm& call, const BlasEpilogue& epilogue, Device& device, StreamHandle stream,
                    std::size_t workspace_limit) {
  static const std::optional<CublasLt> api = load_lt();
  if (!api) return false;
  LtDescriptors shape(*api, call, epilogue, workspace_limit);
  if (!shape.accepted()) return false;

  // A handle of cuBLAS is documented to serve as one of cuBLASLt.
  Lease lease(device);
  auto* const handle = reinterpret_cast<cublasLtHandle_t>(lease.handle());
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  const cublasStatus_t search = api->cublasLtMatmulAlgoGetHeuristic(
      handle, &shape.operation, &shape.a, &shape.b, &shape.c, &shape.c, &shape.preference, 1, &best, &found);
  if (search != CUBLAS_STATUS_SUCCESS || found == 0) return false;
  const Buffer workspace = Buffer::if_possible(device, best.workspaceSize, stream);
  if (workspace.size() < best.workspaceSize) return false;

  const Factor alpha = factor_of(call.alpha, compute_type(call));
  const Factor beta = factor_of(call.beta, compute_type(call));
  const cublasStatus_t status = api->cublasLtMatmul(
      handle, &shape.operation, &alpha, call.a.data, &shape.a, call.b.data, &shape.b, &beta, call.c.data,
      &shape.c, call.c.data, &shape.c, &best.algo, workspace.data(), workspace.size(), stream);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) return false;
  check_blas(status, device, "multiply");
  return true;
}

}  // namespace inlay::detail::cuda
