// OpenBLAS as a peer, loaded at run time.
#pragma once

#include <memory>
#include <string>

#include "cli/bench/product.hpp"
#include "cli/bench/timing.hpp"
#include "cpu/machine.hpp"

namespace inlay::cli::bench {

class OpenBlas {
 public:
  /// Loads $INLAY_OPENBLAS_LIBRARY, or else the system's. It runs on its best kernels for `isa`, even on a
  /// CPU that it does not know; `portable` leaves it its best for this CPU. Only one may be alive at a time.
  /// Throws Error if it is absent, or cannot use those kernels or that many threads.
  OpenBlas(detail::cpu::Isa isa, int threads);

  /// Such as "0.3.21 Haswell".
  std::string description() const;

  /// For tight fp32 or fp64 operands. One product runs on OpenBLAS's threads, and a batch as a loop of
  /// one-thread calls on OpenMP's. The work is valid until the next is prepared.
  Work prepare(const GemmProblem& problem) const;

 private:
  template <class T>
  using Gemm = void(int order, int transpose_a, int transpose_b, int m, int n, int k, T alpha, const T* a,
                    int lda, const T* b, int ldb, T beta, T* c, int ldc);

  void load();
  template <class Function>
  Function* find(const char* symbol) const;
  std::string core() const;

  int threads_;
  std::shared_ptr<void> library_;
  Gemm<float>* sgemm_ = nullptr;
  Gemm<double>* dgemm_ = nullptr;
};

}  // namespace inlay::cli::bench
