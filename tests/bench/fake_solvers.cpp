#include "bench/fake_solvers.hpp"

#include <cublas_v2.h>
#include <cuda.h>
#include <cusolverDn.h>
#include <dlfcn.h>

#include <cstdlib>
#include <vector>

#include "reference/textbook.hpp"

namespace inlay::fake {
namespace {

using detail::i64;
using detail::Operand;
using detail::Real;
using detail::Solver;

double now = 0;
CUstream_st* library_stream = nullptr;

Operand ints(const int* data, i64 rows, i64 batch) {
  return {{Real::int32}, const_cast<int*>(data), rows, 1, 1, rows, batch, rows};
}

template <class T>
Operand matrices(const T* const* pointers, i64 rows, i64 cols, i64 leading, i64 batch) {
  return {detail::type_of<T>(), const_cast<T**>(pointers), rows, cols, 1, leading, batch, 0, true};
}

/// `items` keeps the pointers of an indirect result.
void reach(Operand& operand, std::vector<void*>& items) {
  if (operand.batch == 0) return;
  const std::size_t item_bytes = operand.rows * operand.cols * operand.type.bytes();
  operand.data = resolve(operand.data, operand.batch * (operand.indirect ? sizeof(void*) : item_bytes));
  if (!operand.indirect) return;
  for (i64 i = 0; i < operand.batch; ++i)
    items.push_back(resolve(static_cast<void**>(operand.data)[i], item_bytes));
  operand.data = static_cast<void*>(items.data());
}

template <class Status>
Status call(const detail::SolveProblem& problem) {
  solve(library_stream, problem, 3);
  return {};
}

}  // namespace

void install_solvers() {
  Dl_info self{};
  dladdr(&now, &self);
  for (const char* name : {"INLAY_DRIVER_LIBRARY", "INLAY_CUBLAS_LIBRARY", "INLAY_CUSOLVER_LIBRARY"}) {
    setenv(name, self.dli_fname, 1);
  }
}

void solve(CUstream_st* stream, const detail::SolveProblem& problem, double milliseconds) {
  enqueue(stream, [reached = problem, milliseconds]() mutable {
    std::vector<void*> a;
    std::vector<void*> b;
    reach(reached.a, a);
    for (Operand* operand : {&reached.b, &reached.pivots, &reached.info}) reach(*operand, b);
    reference::textbook_solve(reached);
    now += milliseconds;
  });
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// bugprone-macro-parentheses)
extern "C" {

CUresult cuEventCreate(CUevent* event, unsigned) {
  *event = reinterpret_cast<CUevent>(new double);
  return CUDA_SUCCESS;
}
CUresult cuEventDestroy(CUevent event) {
  delete reinterpret_cast<double*>(event);
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  enqueue(stream, [event] { *reinterpret_cast<double*>(event) = now; });
  return CUDA_SUCCESS;
}
CUresult cuEventSynchronize(CUevent) { return CUDA_SUCCESS; }
CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent stop) {
  *ms = static_cast<float>(*reinterpret_cast<double*>(stop) - *reinterpret_cast<double*>(start));
  return CUDA_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t*) { return {}; }
cublasStatus_t cublasDestroy(cublasHandle_t) { return {}; }
cublasStatus_t cublasSetStream(cublasHandle_t, cudaStream_t stream) {
  library_stream = stream;
  return {};
}
cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t*) { return {}; }
cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t) { return {}; }
cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t, cudaStream_t stream) {
  library_stream = stream;
  return {};
}

#define INLAY_FAKE_SOLVERS(S, T)                                                                             \
  cublasStatus_t cublas##S##trsmBatched(                                                                     \
      cublasHandle_t, cublasSideMode_t, cublasFillMode_t fill, cublasOperation_t, cublasDiagType_t diagonal, \
      int m, int n, const T*, const T* const* a, int lda, T* const* b, int ldb, int count) {                 \
    return call<cublasStatus_t>({.routine = Solver::trsm,                                                    \
                                 .a = matrices(a, m, m, lda, count),                                         \
                                 .b = matrices(b, m, n, ldb, count),                                         \
                                 .is_lower = fill == CUBLAS_FILL_MODE_LOWER,                                 \
                                 .is_unit = diagonal == CUBLAS_DIAG_UNIT});                                  \
  }                                                                                                          \
  cublasStatus_t cublas##S##getrfBatched(cublasHandle_t, int n, T* const* a, int lda, int* pivots,           \
                                         int* info, int count) {                                             \
    return call<cublasStatus_t>({Solver::getrf, matrices(a, n, n, lda, count), ints(pivots, n, count),       \
                                 detail::no_operand, ints(info, 1, count)});                                 \
  }                                                                                                          \
  cublasStatus_t cublas##S##getrsBatched(cublasHandle_t, cublasOperation_t, int n, int sides,                \
                                         const T* const* a, int lda, const int* pivots, T* const* b,         \
                                         int ldb, int* info, int count) {                                    \
    *info = 0;                                                                                               \
    return call<cublasStatus_t>({Solver::getrs, matrices(a, n, n, lda, count), ints(pivots, n, count),       \
                                 matrices(b, n, sides, ldb, count)});                                        \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##S##potrfBatched(cusolverDnHandle_t, cublasFillMode_t, int n, T** a, int lda,  \
                                               int* info, int count) {                                       \
    return call<cusolverStatus_t>(                                                                           \
        {.routine = Solver::potrf, .a = matrices(a, n, n, lda, count), .info = ints(info, 1, count)});       \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##S##potrsBatched(cusolverDnHandle_t, cublasFillMode_t, int n, int sides,       \
                                               T** a, int lda, T** b, int ldb, int* info, int count) {       \
    resolve(info, sizeof(int));                                                                              \
    return call<cusolverStatus_t>({.routine = Solver::potrs,                                                 \
                                   .a = matrices(a, n, n, lda, count),                                       \
                                   .b = matrices(b, n, sides, ldb, count)});                                 \
  }

INLAY_FAKE_SOLVERS(S, float)
INLAY_FAKE_SOLVERS(D, double)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// bugprone-macro-parentheses)

}  // namespace inlay::fake
