// cuBLAS's GEMM, in its own terms: column-major matrices and leading dimensions.
#pragma once

#include "cuda/device.hpp"
#include "cuda/library.hpp"
#include "inlay/core/arithmetic.hpp"
#include "inlay/host/operand.hpp"
#include "inlay/host/options.hpp"

namespace inlay::detail::cuda {

enum class Operation { none, transpose, adjoint };

struct BlasMatrix {
  void* data = nullptr;
  Operation operation = Operation::none;
  i64 leading = 1;
  i64 batch_stride = 0;
};

struct BlasGemm {
  Type input;
  Type output;
  Precision precision = Precision::native;
  i64 m = 0;
  i64 n = 0;
  i64 k = 0;
  i64 batch = 1;
  bool indirect = false;  ///< Whether each `data` is an array of pointers.
  Scalar alpha;
  Scalar beta;
  BlasMatrix a;
  BlasMatrix b;
  BlasMatrix c;
};

/// Enqueues the product, with the device's context current. False if cuBLAS answers that it does not support
/// it, and then nothing was enqueued.
[[nodiscard]] bool cublas_gemm(const BlasGemm& call, Device& device, StreamHandle stream);

/// What follows the product: max(x + bias, 0), or a part of that.
struct BlasEpilogue {
  const void* bias = nullptr;  ///< A tight column of the output's type, or null.
  bool relu = false;
};

/// The same on cuBLASLt, for strided operands. False too if that library or its workspace cannot be had.
[[nodiscard]] bool cublas_lt_gemm(const BlasGemm& call, const BlasEpilogue& epilogue, Device& device,
                                  StreamHandle stream, std::size_t workspace_limit);

// Open the libraries, for binding more of their functions: see INLAY_BIND_FUNCTION.
Library open_cublas();
Library open_cublas_lt();

}  // namespace inlay::detail::cuda
