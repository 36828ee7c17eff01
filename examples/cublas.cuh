// A cuBLAS handle, for the examples that are timed beside cuBLAS.
#pragma once

#include <cublas_v2.h>

#include <stdexcept>

inline void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

struct Cublas {
  Cublas() { check_cublas(cublasCreate(&handle)); }
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;
  ~Cublas() { cublasDestroy(handle); }

  cublasHandle_t handle = nullptr;
};
