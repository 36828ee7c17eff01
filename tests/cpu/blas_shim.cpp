// The Fortran BLAS's four GEMMs on Inlay's CPU backend, to be preloaded into Netlib's testers.
//
// At exit it prints how many products Inlay computed. With INLAY_SHIM_SPOILS set, it spoils their results.
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <inlay/host.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): the tester's own
extern "C" void xerbla_(const char* routine, const int* argument, std::size_t length);

namespace {

using inlay::detail::erase_scalar;
using inlay::detail::Operand;

struct Count {
  int products = 0;
  ~Count() { std::printf("Inlay computed %d products\n", products); }
} count;

struct Stored {
  int operation;  ///< 'N', 'T' or 'C'.
  int rows;       ///< After the operation.
  int cols;
  int leading;

  bool is_known() const { return operation == 'N' || operation == 'T' || operation == 'C'; }
  bool fits() const { return leading >= std::max(1, operation == 'N' ? rows : cols); }

  template <class T>
  Operand at(T* data) const {
    Operand x{inlay::detail::type_of<T>(), data, rows, cols, 1, leading};
    if (operation != 'N') std::swap(x.row_stride, x.col_stride);
    x.conjugated = operation == 'C' && x.type.complex;
    return x;
  }
};

/// The position of the first bad argument, or 0.
int first_fault(const Stored& a, const Stored& b, const Stored& c) {
  if (!a.is_known()) return 1;
  if (!b.is_known()) return 2;
  if (c.rows < 0) return 3;
  if (c.cols < 0) return 4;
  if (a.cols < 0) return 5;
  if (!a.fits()) return 8;
  if (!b.fits()) return 10;
  return c.fits() ? 0 : 13;
}

void multiply(const inlay::detail::GemmProblem& problem) {
  const inlay::Report report = inlay::detail::gemm(inlay::Context::cpu(), problem, {});
  if (report.backend == inlay::Backend::cpu) ++count.products;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INLAY_GEMM(symbol, name, T)                                                                   \
  extern "C" INLAY_EXPORT void symbol(const char* op_a, const char* op_b, const int* m, const int* n, \
                                      const int* k, const T* alpha, T* a, const int* lda, T* b,       \
                                      const int* ldb, const T* beta, T* c, const int* ldc) {          \
    const Stored left{std::toupper(*op_a), *m, *k, *lda};                                             \
    const Stored right{std::toupper(*op_b), *k, *n, *ldb};                                            \
    const Stored output{'N', *m, *n, *ldc};                                                           \
    if (const int fault = first_fault(left, right, output)) return xerbla_(name, &fault, 6);          \
    multiply({erase_scalar(*alpha), left.at(a), right.at(b), erase_scalar(*beta), output.at(c)});     \
    if (*m > 0 && *n > 0 && std::getenv("INLAY_SHIM_SPOILS") != nullptr) *c = inlay::convert<T>(100); \
  }
// NOLINTEND(bugprone-macro-parentheses)

INLAY_GEMM(sgemm_, "SGEMM ", float)
INLAY_GEMM(dgemm_, "DGEMM ", double)
INLAY_GEMM(cgemm_, "CGEMM ", inlay::Complex<float>)
INLAY_GEMM(zgemm_, "ZGEMM ", inlay::Complex<double>)
