// A naive column-major GEMM with cuBLAS's argument checks. It keeps none of the promises that cuBLAS does not
// make: it reads A and B when alpha is 0, and does nothing when K is 0.
// cuBLASLt adds its bias and its ReLU, which loses NaN.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <inlay/core/arithmetic.hpp>
#include <new>

#include "host/fake/machine.hpp"

struct cublasContext {  // NOLINT(readability-identifier-naming)
  cudaStream_t stream = nullptr;
  int math = CUBLAS_DEFAULT_MATH;
  int device = inlay::fake::current_device();
};

namespace inlay::fake {
namespace {

using Number = Complex<double>;

struct Element {
  int bytes;
  Number (*load)(const void*, int64_t);
  void (*store)(void*, int64_t, Number);
};

template <class T>
Element element() {
  return {sizeof(T),
          [](const void* data, int64_t i) { return convert<Number>(static_cast<const T*>(data)[i]); },
          [](void* data, int64_t i, Number x) {
            if constexpr (detail::is_complex<T>) {
              static_cast<T*>(data)[i] = convert<T>(x);
            } else {
              static_cast<T*>(data)[i] = convert<T>(x.real);
            }
          }};
}

Element element_of(cudaDataType type) {
  if (type == CUDA_R_64F) return element<double>();
  if (type == CUDA_R_32F) return element<float>();
  if (type == CUDA_C_64F) return element<Complex<double>>();
  if (type == CUDA_C_32F) return element<Complex<float>>();
  if (type == CUDA_R_16F) return element<Half>();
  if (type == CUDA_R_16BF) return element<BFloat16>();
  return type == CUDA_R_8I ? element<signed char>() : element<int>();
}

struct Matrix {
  const void* data;
  cudaDataType type;
  cublasOperation_t operation;
  int64_t rows;  ///< After the operation.
  int64_t cols;
  int64_t leading;
  int64_t stride;
  bool indirect;
  Element element = element_of(type);

  bool is_valid() const { return leading >= std::max<int64_t>(1, operation == CUBLAS_OP_N ? rows : cols); }
  int64_t offset(int64_t row, int64_t col) const {
    return operation == CUBLAS_OP_N ? row + col * leading : col + row * leading;
  }
  void* item(int64_t index) const {
    const void* start = indirect ? *static_cast<void**>(resolve(static_cast<void* const*>(data) + index, 8))
                                 : static_cast<const char*>(data) + index * stride * element.bytes;
    return resolve(start, (offset(rows - 1, cols - 1) + 1) * element.bytes);
  }
  Number load(const void* start, int64_t row, int64_t col) const {
    const Number x = element.load(start, offset(row, col));
    return operation == CUBLAS_OP_C ? conj(x) : x;
  }
};

struct Epilogue {
  uint32_t kind = CUBLASLT_EPILOGUE_DEFAULT;
  const void* bias = nullptr;

  Number operator()(Number x, const Matrix& c, int64_t row) const {
    if ((kind & CUBLASLT_EPILOGUE_BIAS) != 0)
      x = x + c.element.load(resolve(bias, c.rows * c.element.bytes), row);
    return (kind & CUBLASLT_EPILOGUE_RELU) != 0 ? Number{std::fmax(x.real, 0.0), 0} : x;
  }
};

void multiply(Number alpha, const Matrix& a, const Matrix& b, Number beta, const Matrix& c, int64_t index,
              Epilogue epilogue) {
  const void* left = a.item(index);
  const void* right = b.item(index);
  void* output = c.item(index);
  for (int64_t col = 0; col < c.cols; ++col) {
    for (int64_t row = 0; row < c.rows; ++row) {
      Number sum{};
      for (int64_t i = 0; i < a.cols; ++i) sum = sum + a.load(left, row, i) * b.load(right, i, col);
      const Number kept = beta == Number{} ? Number{} : beta * c.load(output, row, col);
      const bool is_spoilt = row == col && row == state().cublas_spoilt_diagonal;
      c.element.store(output, c.offset(row, col),
                      is_spoilt ? Number{1000, 0} : epilogue(alpha * sum + kept, c, row));
    }
  }
}

bool has_types(cudaDataType input, cudaDataType output, cublasComputeType_t compute) {
  if (compute == CUBLAS_COMPUTE_64F) return input == output && (input == CUDA_R_64F || input == CUDA_C_64F);
  if (compute == CUBLAS_COMPUTE_32I) return input == CUDA_R_8I && output == CUDA_R_32I;
  if (input == CUDA_R_32F || input == CUDA_C_32F) return input == output;
  return compute == CUBLAS_COMPUTE_32F && (input == CUDA_R_16F || input == CUDA_R_16BF) &&
         (output == input || output == CUDA_R_32F);
}

cublasStatus_t submit(cublasHandle_t handle, const void* alpha, const Matrix& a, const Matrix& b,
                      const void* beta, const Matrix& c, int64_t batch, cublasComputeType_t compute,
                      Epilogue epilogue = {}) {
  if (handle->device != current_device()) return CUBLAS_STATUS_EXECUTION_FAILED;
  if (!a.is_valid() || !b.is_valid() || !c.is_valid()) return CUBLAS_STATUS_INVALID_VALUE;
  if (handle->math != CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) return CUBLAS_STATUS_INVALID_VALUE;
  if (a.type != b.type || !has_types(a.type, c.type, compute)) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (++state().cublas_calls > state().cublas_calls_to_accept) {
    return state().cublas_refusal != 0 ? static_cast<cublasStatus_t>(state().cublas_refusal)
                                       : CUBLAS_STATUS_NOT_SUPPORTED;
  }
  state().last_compute_type = compute;
  if (a.cols == 0 || state().drops_work) return CUBLAS_STATUS_SUCCESS;
  const Element scale = element_of(c.element.bytes == 2 ? CUDA_R_32F : c.type);
  enqueue(handle->stream,
          [=, first = Number{state().cublas_gain, 0} * scale.load(alpha, 0), second = scale.load(beta, 0)] {
            for (int64_t index = 0; index < batch; ++index) multiply(first, a, b, second, c, index, epilogue);
          });
  return CUBLAS_STATUS_SUCCESS;
}

// What cuBLASLt's opaque descriptors hold.

struct Operation {
  cublasComputeType_t compute;
  cublasOperation_t a = CUBLAS_OP_N;
  cublasOperation_t b = CUBLAS_OP_N;
  Epilogue epilogue = {};
};

struct Layout {
  cudaDataType type;
  int64_t rows;
  int64_t cols;
  int64_t leading;
  int32_t batch = 1;
  int64_t stride = 0;

  Matrix at(const void* data, cublasOperation_t operation) const {
    const bool plain = operation == CUBLAS_OP_N;
    return {data, type, operation, plain ? rows : cols, plain ? cols : rows, leading, stride, false};
  }
};

/// It is also the algorithm that the heuristics give.
struct Preference {
  uint64_t workspace = 0;
  uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
  uint32_t a_alignment = 256;
  uint32_t b_alignment = 256;
  uint32_t c_alignment = 256;
  uint32_t d_alignment = 256;
};

template <class T, class Opaque>
T& inside(const Opaque* opaque) {
  static_assert(sizeof(T) <= sizeof(Opaque));
  return *std::launder(reinterpret_cast<T*>(const_cast<Opaque*>(opaque)));
}

template <class T>
cublasStatus_t assign(T& field, const void* value, size_t bytes) {
  if (bytes != sizeof(T)) return CUBLAS_STATUS_INVALID_VALUE;
  std::memcpy(&field, value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value) {
  state().cublas_loads += property == MAJOR_VERSION;
  *value = 1;
  return CUBLAS_STATUS_SUCCESS;
}
const char* cublasGetStatusString(cublasStatus_t) { return "the fake cuBLAS failed"; }

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (current_device() < 0 || state().memory_bytes == 0) return CUBLAS_STATUS_NOT_INITIALIZED;
  ++state().cublas_handles;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->math = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int64_t m, int64_t n, int64_t k,
    const void* alpha, const void* a, cudaDataType type_a, int64_t lda, long long stride_a, const void* b,
    cudaDataType type_b, int64_t ldb, long long stride_b, const void* beta, void* c, cudaDataType type_c,
    int64_t ldc, long long stride_c, int64_t batch, cublasComputeType_t compute, cublasGemmAlgo_t) {
  return submit(handle, alpha, {a, type_a, op_a, m, k, lda, stride_a, false},
                {b, type_b, op_b, k, n, ldb, stride_b, false}, beta,
                {c, type_c, CUBLAS_OP_N, m, n, ldc, stride_c, false}, batch, compute);
}

cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                               int64_t m, int64_t n, int64_t k, const void* alpha, const void* a,
                               cudaDataType type_a, int64_t lda, const void* b, cudaDataType type_b,
                               int64_t ldb, const void* beta, void* c, cudaDataType type_c, int64_t ldc,
                               cublasComputeType_t compute, cublasGemmAlgo_t) {
  return submit(handle, alpha, {a, type_a, op_a, m, k, lda, 0, false}, {b, type_b, op_b, k, n, ldb, 0, false},
                beta, {c, type_c, CUBLAS_OP_N, m, n, ldc, 0, false}, 1, compute);
}

cublasStatus_t cublasGemmBatchedEx_64(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                                      int64_t m, int64_t n, int64_t k, const void* alpha,
                                      const void* const a[], cudaDataType type_a, int64_t lda,
                                      const void* const b[], cudaDataType type_b, int64_t ldb,
                                      const void* beta, void* const c[], cudaDataType type_c, int64_t ldc,
                                      int64_t batch, cublasComputeType_t compute, cublasGemmAlgo_t) {
  return submit(handle, alpha, {a, type_a, op_a, m, k, lda, 0, true}, {b, type_b, op_b, k, n, ldb, 0, true},
                beta, {c, type_c, CUBLAS_OP_N, m, n, ldc, 0, true}, batch, compute);
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t desc, size_t, cublasComputeType_t compute,
                                               cudaDataType_t) {
  new (desc) Operation{compute};
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t desc,
                                              cublasLtMatmulDescAttributes_t attribute, const void* value,
                                              size_t bytes) {
  auto& operation = inside<Operation>(desc);
  if (attribute == CUBLASLT_MATMUL_DESC_TRANSA) return assign(operation.a, value, bytes);
  if (attribute == CUBLASLT_MATMUL_DESC_TRANSB) return assign(operation.b, value, bytes);
  if (attribute == CUBLASLT_MATMUL_DESC_EPILOGUE) return assign(operation.epilogue.kind, value, bytes);
  if (attribute == CUBLASLT_MATMUL_DESC_BIAS_POINTER) return assign(operation.epilogue.bias, value, bytes);
  return CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, size_t, cudaDataType type,
                                                 uint64_t rows, uint64_t cols, int64_t leading) {
  new (layout) Layout{type, static_cast<int64_t>(rows), static_cast<int64_t>(cols), leading};
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute, const void* value,
                                                size_t bytes) {
  if (attribute == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)
    return assign(inside<Layout>(layout).batch, value, bytes);
  if (attribute != CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET) return CUBLAS_STATUS_INVALID_VALUE;
  return assign(inside<Layout>(layout).stride, value, bytes);
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t preference, size_t) {
  new (preference) Preference;
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void* value, size_t bytes) {
  auto& wish = inside<Preference>(preference);
  if (attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) return assign(wish.workspace, value, bytes);
  if (attribute == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) return assign(wish.reductions, value, bytes);
  if (attribute == CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES) return assign(wish.a_alignment, value, bytes);
  if (attribute == CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES) return assign(wish.b_alignment, value, bytes);
  if (attribute == CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES) return assign(wish.c_alignment, value, bytes);
  if (attribute == CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES) return assign(wish.d_alignment, value, bytes);
  return CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t, cublasLtMatrixLayout_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatrixLayout_t, cublasLtMatmulPreference_t preference,
                                              int, cublasLtMatmulHeuristicResult_t results[], int* found) {
  results[0].workspaceSize = (new (&results[0].algo) Preference(inside<Preference>(preference)))->workspace;
  *found = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc, const void* alpha,
                              const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
                              cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
                              cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t,
                              const cublasLtMatmulAlgo_t* algorithm, void*, size_t workspace,
                              cudaStream_t stream) {
  const auto& operation = inside<Operation>(desc);
  const auto& promised = inside<Preference>(algorithm);
  const auto offset = [](const void* data, uint32_t alignment) {
    return reinterpret_cast<uintptr_t>(data) % alignment;
  };
  if (c != d || workspace < promised.workspace ||
      promised.reductions != CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE ||
      offset(a, promised.a_alignment) + offset(b, promised.b_alignment) + offset(c, promised.c_alignment) +
              offset(d, promised.d_alignment) !=
          0) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  ++state().fused_calls;
  cublasContext context = *reinterpret_cast<cublasHandle_t>(handle);
  context.stream = stream;
  const auto& output = inside<Layout>(c_layout);
  return submit(&context, alpha, inside<Layout>(a_layout).at(a, operation.a),
                inside<Layout>(b_layout).at(b, operation.b), beta, output.at(c, CUBLAS_OP_N), output.batch,
                operation.compute, operation.epilogue);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace inlay::fake
