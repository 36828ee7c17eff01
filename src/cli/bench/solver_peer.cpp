#include "cli/bench/solver_peer.hpp"

#if INLAY_WITH_CUDA && __has_include(<cusolverDn.h>)

#include <cublas_v2.h>
#include <cusolverDn.h>

#include "cuda/cublas.hpp"
#include "text/text.hpp"

#define INLAY_BATCHED_BLAS_FUNCTIONS(X) \
  X(cublasCreate)                       \
  X(cublasDestroy)                      \
  X(cublasSetStream)                    \
  X(cublasStrsmBatched)                 \
  X(cublasDtrsmBatched)                 \
  X(cublasSgetrfBatched)                \
  X(cublasDgetrfBatched)                \
  X(cublasSgetrsBatched)                \
  X(cublasDgetrsBatched)

#define INLAY_SOLVER_FUNCTIONS(X) \
  X(cusolverDnCreate)             \
  X(cusolverDnDestroy)            \
  X(cusolverDnSetStream)          \
  X(cusolverDnSpotrfBatched)      \
  X(cusolverDnDpotrfBatched)      \
  X(cusolverDnSpotrsBatched)      \
  X(cusolverDnDpotrsBatched)

namespace inlay::cli::bench {
namespace {

using detail::SolveProblem;
using detail::Solver;

struct BlasTable {
  INLAY_BATCHED_BLAS_FUNCTIONS(INLAY_FUNCTION_POINTER)
};

struct SolverTable {
  INLAY_SOLVER_FUNCTIONS(INLAY_FUNCTION_POINTER)
};

const BlasTable& batched_blas() {
  static const BlasTable loaded = [] {
    BlasTable table;
    cuda::Library library = cuda::open_cublas();
    INLAY_BATCHED_BLAS_FUNCTIONS(INLAY_BIND_FUNCTION)
    if (!library.status().loaded()) throw Error(library.status().failure);
    return table;
  }();
  return loaded;
}

const SolverTable& cusolver() {
  static const SolverTable loaded = [] {
    SolverTable table;
    cuda::Library library("cuSOLVER", detail::text("libcusolver.so.{}", CUSOLVER_VER_MAJOR),
                          "INLAY_CUSOLVER_LIBRARY");
    INLAY_SOLVER_FUNCTIONS(INLAY_BIND_FUNCTION)
    if (!library.status().loaded()) throw Error(library.status().failure);
    return table;
  }();
  return loaded;
}

/// Both libraries answer 0 for success.
template <class Status, class Object, class SetStream>
std::shared_ptr<void> handle_in(cuda::StreamHandle stream, const char* library, Status (*create)(Object**),
                                Status (*destroy)(Object*), SetStream set_stream) {
  Object* object = nullptr;
  int status = create(&object);
  if (status == 0) {
    std::shared_ptr<Object> handle(object, destroy);
    status = set_stream(object, stream);
    if (status == 0) return handle;
  }
  throw Error(detail::text("{} cannot create a handle: status {}", library, status));
}

/// Consecutive items of a problem. Everything that it points to is on the device.
struct Items {
  void* handle;
  Solver routine;
  int n;
  void** a;
  void** b;
  int* pivots;
  int* info;
  int count;
};

template <class T, class Potrf, class Potrs>
bool run_cholesky(const Items& items, Potrf potrf, Potrs potrs) {
  auto* const handle = static_cast<cusolverDnHandle_t>(items.handle);
  auto** const a = reinterpret_cast<T**>(items.a);
  auto** const b = reinterpret_cast<T**>(items.b);
  const int n = items.n;
  if (potrf(handle, CUBLAS_FILL_MODE_LOWER, n, a, n, items.info, items.count) != 0) return false;
  // potrs reports a bad argument in one int on the device.
  return !has_b(items.routine) ||
         potrs(handle, CUBLAS_FILL_MODE_LOWER, n, 1, a, n, b, n, items.info, items.count) == 0;
}

template <class T, class Trsm, class Getrf, class Getrs>
bool run_blas(const Items& items, Trsm trsm, Getrf getrf, Getrs getrs) {
  auto* const handle = static_cast<cublasHandle_t>(items.handle);
  auto** const a = reinterpret_cast<T**>(items.a);
  auto** const b = reinterpret_cast<T**>(items.b);
  const int n = items.n;
  if (items.routine == Solver::trsm) {
    const T alpha = 1;
    return trsm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, n,
                &alpha, a, n, b, n, items.count) == 0;
  }
  if (getrf(handle, n, a, n, items.pivots, items.info, items.count) != 0) return false;
  int bad_argument = 0;  // getrs reports it on the host
  return !has_b(items.routine) ||
         getrs(handle, CUBLAS_OP_N, n, 1, a, n, items.pivots, b, n, &bad_argument, items.count) == 0;
}

bool run_items(const Items& items, bool is_double) {
  if (is_cholesky(items.routine)) {
    const SolverTable& f = cusolver();
    return is_double ? run_cholesky<double>(items, f.cusolverDnDpotrfBatched, f.cusolverDnDpotrsBatched)
                     : run_cholesky<float>(items, f.cusolverDnSpotrfBatched, f.cusolverDnSpotrsBatched);
  }
  const BlasTable& f = batched_blas();
  return is_double
             ? run_blas<double>(items, f.cublasDtrsmBatched, f.cublasDgetrfBatched, f.cublasDgetrsBatched)
             : run_blas<float>(items, f.cublasStrsmBatched, f.cublasSgetrfBatched, f.cublasSgetrsBatched);
}

std::string calls_of(Solver routine) {
  if (routine == Solver::trsm) return "trsmBatched";
  const std::string stem = is_cholesky(routine) ? "potr" : "getr";
  return stem + "fBatched" + (has_b(routine) ? " + " + stem + "sBatched" : "");
}

}  // namespace

std::vector<Variant> SolverPeer::variants(const SolveProblem& problem) {
  const Solver routine = problem.routine;
  const char* library = is_cholesky(routine) ? "cuSOLVER" : "cuBLAS";
  if (is_cholesky(routine) && !solver_) {
    const SolverTable& f = cusolver();
    solver_ =
        handle_in(gpu_.stream(), library, f.cusolverDnCreate, f.cusolverDnDestroy, f.cusolverDnSetStream);
  } else if (!is_cholesky(routine) && !blas_) {
    const BlasTable& f = batched_blas();
    blas_ = handle_in(gpu_.stream(), library, f.cublasCreate, f.cublasDestroy, f.cublasSetStream);
  }

  const i64 batch = problem.a.batch;
  std::vector<void*> pointers;
  pointers.reserve(batch + problem.b.batch);
  for (const Operand& operand : {problem.a, problem.b}) {
    const i64 step = operand.batch_stride * operand.type.bytes();
    for (i64 i = 0; i < operand.batch; ++i)
      pointers.push_back(static_cast<std::byte*>(operand.data) + i * step);
  }
  const std::size_t bytes = pointers.size() * sizeof(void*);
  gpu_.reserve(pointers_, static_cast<i64>(bytes));
  cuda::copy_to_device(pointers_.data(), static_cast<const void*>(pointers.data()), bytes, gpu_.stream());
  gpu_.synchronize();

  void* const handle = (is_cholesky(routine) ? solver_ : blas_).get();
  void** const a = static_cast<void**>(pointers_.data());
  const auto call = [=](i64 first, i64 count) {
    const auto ints = [first](const Operand& operand) {
      return static_cast<int*>(operand.data) + first * operand.batch_stride;
    };
    return run_items({handle, routine, static_cast<int>(problem.a.rows), a + first,
                      has_b(routine) ? a + batch + first : nullptr, ints(problem.pivots), ints(problem.info),
                      static_cast<int>(count)},
                     problem.a.type == fp64.type);
  };
  std::vector<Variant> result{in_chunks(library, calls_of(routine), batch, batch, call)};
  if (batch > grid_items) result.push_back(in_chunks(library, calls_of(routine), batch, grid_items, call));
  return result;
}

}  // namespace inlay::cli::bench

#else

namespace inlay::cli::bench {

std::vector<Variant> SolverPeer::variants(const detail::SolveProblem&) {
  throw Error("Inlay was built without cuSOLVER's header");
}

}  // namespace inlay::cli::bench

#endif
