// Where our kernels beat cuBLAS. The figures are a fit to timings of both on an H100.
#include <cmath>

#include "host/operands.hpp"
#include "host/own/batched.hpp"
#include "host/own/pipelined.hpp"
#include "host/own/repack.hpp"
#include "host/own_gemm.hpp"

namespace inlay::detail {
namespace {

/// cuBLAS on aligned operands, as a launch and then the slower of arithmetic and memory.
struct Rival {
  double launch_us;
  double products_per_us;
  double bytes_per_us;
  i64 padding = 0;  ///< What its few tiles waste, as rows and columns.
};

Rival rival_for(const GemmProblem& problem, Precision precision) {
  const Real input = problem.a.type.real;
  if (input == Real::fp64) return {4.8, 3.2e7, 2.8e6};
  if (input == Real::fp32 && precision == Precision::native) return {16, 2.5e7, 1.6e6};
  if (input == Real::int8) return {8.2, 5.8e8, 2.2e6};
  // Its fast kernels need TMA, and for TF32 an input in which K is contiguous.
  const bool is_aligned = suits_tma(problem.a) && suits_tma(problem.b);
  if (problem.a.type.bytes() == 2) return {5.3, is_aligned ? 3.9e8 : 7e7, 2.6e6};
  const bool along_k = problem.a.col_stride == 1 || problem.b.row_stride == 1;
  return {6.5, !is_aligned ? 6.2e7 : along_k ? 2.27e8 : 1.5e8, 2.6e6, 290};
}

double cublas_microseconds(const GemmProblem& problem, Precision precision) {
  const Rival rival = rival_for(problem, precision);
  const auto count = [&](i64 rows, i64 cols) {
    return static_cast<double>(rows) * static_cast<double>(cols) * static_cast<double>(problem.c.batch);
  };
  const double results = count(problem.c.rows, problem.c.cols);
  const double bytes = count(problem.c.rows + problem.c.cols, problem.a.cols) * problem.a.type.bytes() +
                       results * problem.c.type.bytes();
  const double arithmetic = count(problem.c.rows + rival.padding, problem.c.cols + rival.padding) *
                            static_cast<double>(problem.a.cols) / rival.products_per_us;
  const double memory = bytes / rival.bytes_per_us;
  const double time =
      rival.launch_us + std::cbrt(arithmetic * arithmetic * arithmetic + memory * memory * memory);
  if (!is_linear(problem)) return time;
  // It has fewer kernels with an epilogue, and none that we can use for the other activations.
  const double second_pass = 3 + 8 * results / rival.bytes_per_us;
  return 1.1 * time + (problem.activation > Activation::relu ? second_pass : 0);
}

/// One block takes a whole small product, which is slow only if few blocks run and each must load much in
/// narrow pieces.
bool small_kernel_is_faster(const GemmProblem& problem) {
  return problem.c.batch >= 200 || problem.a.cols <= 16 ||
         (problem.a.cols <= 128 && suits_tma(problem.a) && suits_tma(problem.b));
}

}  // namespace

bool own_gemm_is_faster(const GemmProblem& problem, Precision precision, const cuda::DeviceFacts& facts) {
  if (is_small(problem, facts)) return small_kernel_is_faster(problem);
  if (facts.sm != 90 || problem.c.type.complex || problem.a.cols == 0) return false;
  const Forecast own = forecast_pipelined(problem, precision, facts);
  // Without TMA, the pipeline loses about a fifth of its speed.
  const double time = own.microseconds * (own.by_tma ? 1 : 1.25);
  return time < cublas_microseconds(problem, precision);
}

}  // namespace inlay::detail
