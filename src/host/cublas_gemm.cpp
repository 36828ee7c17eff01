#include "host/cublas_gemm.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "cuda/cublas.hpp"
#include "cuda/memory.hpp"
#include "host/finish_sums.hpp"

namespace inlay::detail {
namespace {

using cuda::BlasGemm;
using cuda::BlasMatrix;
using cuda::Operation;

/// The deepest sum of int8 products that cannot leave 32 bits. Tensor cores may saturate where we promise to
/// wrap.
constexpr i64 deepest_int8_sum = (i64{1} << 17) - 1;

bool has_types(Type a, Type b, Type c, int sm) {
  if (a != b || a.complex != c.complex) return false;
  switch (a.real) {
    case Real::fp64:
    case Real::fp32:
      return c == a;
    case Real::tf32:
      return !a.complex && c.real == Real::fp32 && sm >= 80;
    case Real::fp16:
    case Real::bf16:
      return !a.complex && (c == a || c.real == Real::fp32) && (a.real == Real::fp16 || sm >= 80);
    case Real::int8:
      return c.real == Real::int32;
    default:
      return false;
  }
}

/// `x` as a column-major matrix, if it is one.
std::optional<BlasMatrix> column_major(const Operand& x, Operation operation) {
  const bool fits = (x.rows == 1 || x.row_stride == 1) && (x.cols == 1 || x.col_stride >= x.rows);
  if (!fits || x.batch_stride < 0) return {};
  return BlasMatrix{x.data, operation, x.cols == 1 ? x.rows : x.col_stride, x.batch_stride};
}

std::optional<BlasMatrix> as_input(const Operand& x) {
  if (x.conjugated) return column_major(transposed(x), Operation::adjoint);
  const std::optional<BlasMatrix> plain = column_major(x, Operation::none);
  return plain ? plain : column_major(transposed(x), Operation::transpose);
}

bool fill_in(BlasGemm& call, const Operand& a, const Operand& b, const Operand& c) {
  const auto left = as_input(a);
  const auto right = as_input(b);
  const auto output = column_major(c, Operation::none);
  if (!left || !right || !output) return false;
  call.m = c.rows;
  call.n = c.cols;
  call.k = a.cols;
  call.a = *left;
  call.b = *right;
  call.c = *output;
  return true;
}

/// The problem as it stands, if its c is column-major.
std::optional<BlasGemm> as_direct_call(const GemmProblem& problem) {
  const auto& [alpha, a, b, beta, c, bias, activation] = problem;
  BlasGemm call;
  call.input = a.type;
  call.output = c.type;
  call.batch = c.batch;
  call.indirect = c.indirect;
  call.alpha = alpha;
  call.beta = beta;
  if (fill_in(call, a, b, c)) return call;
  return {};
}

/// A row-major c is computed as cᵀ = bᵀ·aᵀ.
std::optional<BlasGemm> as_call(const GemmProblem& problem) {
  const std::optional<BlasGemm> call = as_direct_call(problem);
  return call ? call : as_direct_call(transposed(problem));
}

/// cuBLASLt adds one tight column of c's type to every column of c.
bool has_blas_bias(const GemmProblem& problem) {
  const Operand column = vector_of(problem.bias);
  return column.type == problem.c.type && column.cols == 1 &&
         (problem.c.rows == 1 || column.row_stride == 1) &&
         reinterpret_cast<std::uintptr_t>(column.data) % 16 == 0;
}

Precision blas_precision(Type input, Precision precision, int sm) {
  if (input.real == Real::tf32) return Precision::tf32;
  return precision == Precision::bf16 && sm < 80 ? Precision::native : precision;
}

/// cuBLAS promises nothing for K = 0, and has left c unscaled. So it multiplies zeros instead.
GemmProblem with_zeros(GemmProblem problem, void* zeros) {
  const i64 depth = problem.a.type.is_integer() ? 4 : 1;
  const auto panel = [&](i64 width) { return Operand{problem.a.type, zeros, depth, width, 1, depth}; };
  problem.alpha = whole_number(1);
  problem.a = transposed(panel(problem.c.rows));
  problem.b = panel(problem.c.cols);
  return problem;
}

const char* why_not_int8(const BlasGemm& call) {
  if (!equals(call.alpha, 1) || !equals(call.beta, 0) || call.k > deepest_int8_sum) {
    return "cuBLAS is exact in int8 only with alpha = 1, beta = 0 and K below 131072";
  }
  bool fits = call.a.operation == Operation::transpose && call.b.operation == Operation::none &&
              call.m % 4 == 0 && call.k % 4 == 0;
  for (const BlasMatrix* x : {&call.a, &call.b, &call.c}) {
    fits = fits && (reinterpret_cast<std::uintptr_t>(x->data) | x->leading | x->batch_stride) % 4 == 0;
  }
  return fits ? nullptr
              : "cuBLAS takes int8 only if K is contiguous, and sizes and strides are multiples of 4";
}

const char* why_not_arrays(const GemmProblem& problem, Precision precision) {
  const auto& [alpha, a, b, beta, c, bias, activation] = problem;
  if (!a.indirect || !b.indirect || !c.indirect || a.batch != c.batch || b.batch != c.batch) {
    return "cuBLAS takes arrays of pointers only for all three operands at once";
  }
  // It cannot see these addresses, and its tensor-core kernels fault on ones that are not multiples of 16.
  const bool plain =
      a.type.real == Real::fp64 || (a.type.real == Real::fp32 && precision == Precision::native);
  return plain ? nullptr : "cuBLAS takes arrays of element-aligned pointers only in fp32 and fp64";
}

}  // namespace

const char* why_not_cublas(const GemmProblem& problem, Precision precision, int sm) {
  const auto& [alpha, a, b, beta, c, bias, activation] = problem;
  if (is_linear(problem)) {
    if (a.indirect || b.indirect || c.indirect) return "cuBLAS takes no array of pointers in a layer";
    if (a.type.is_integer()) return "cuBLAS has no layer of these types";
    return why_not_cublas({whole_number(1), a, b, {}, padded_sums(problem, c.rows, c.cols, c.batch)},
                          precision, sm);
  }
  if (!has_types(a.type, b.type, c.type, sm)) return "cuBLAS has no product of these types";
  if (a.indirect || b.indirect || c.indirect) {
    if (const char* obstacle = why_not_arrays(problem, precision)) return obstacle;
  }
  const std::optional<BlasGemm> call = as_call(a.cols == 0 ? with_zeros(problem, nullptr) : problem);
  if (call) return a.type.is_integer() ? why_not_int8(*call) : nullptr;
  return a.conjugated || b.conjugated ? "cuBLAS cannot take these strides with this conjugation"
                                      : "cuBLAS cannot take these strides";
}

bool cublas_gemm(const GemmProblem& problem, Precision precision, cuda::Device& device,
                 cuda::StreamHandle stream) {
  if (problem.a.cols == 0) {
    const i64 longest = std::max(problem.c.rows, problem.c.cols);
    const cuda::Buffer zeros(device, longest * std::max(4, problem.a.type.bytes()), stream);
    cuda::fill(zeros.data(), 0, zeros.size(), stream);
    return cublas_gemm(with_zeros(problem, zeros.data()), Precision::native, device, stream);
  }
  std::optional<BlasGemm> call = as_call(problem);
  if (!call) return false;
  call->precision = blas_precision(problem.a.type, precision, device.facts().sm);
  return cuda::cublas_gemm(*call, device, stream);
}

bool cublas_fused(const GemmProblem& problem, Precision precision, cuda::Device& device,
                  cuda::StreamHandle stream, std::size_t workspace_limit) {
  // Its GELU is the tanh form, with no stated accuracy. A batch must fit one dimension of a grid.
  constexpr i64 most_items = 65'535;
  const int sm = device.facts().sm;
  const bool relu = problem.activation == Activation::relu;
  if ((!relu && problem.activation != Activation::none) || problem.a.cols == 0 ||
      problem.c.batch > most_items || !has_types(problem.a.type, problem.b.type, problem.c.type, sm)) {
    return false;
  }
  for (const GemmProblem& form : {problem, transposed(problem)}) {
    std::optional<BlasGemm> call = as_direct_call(form);
    if (!call || (has_bias(form) && !has_blas_bias(form))) continue;
    call->precision = blas_precision(problem.a.type, precision, sm);
    return cuda::cublas_lt_gemm(*call, {form.bias.data, relu}, device, stream, workspace_limit);
  }
  return false;
}

}  // namespace inlay::detail
