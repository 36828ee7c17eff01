#include "cli/trials.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "cuda/device.hpp"
#include "host/choice.hpp"
#include "host/cublas_gemm.hpp"
#include "host/operands.hpp"
#include "reference/random.hpp"
#include "reference/solve.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

using detail::Real;
using detail::Solver;
using detail::Type;
using reference::Matrix;
using reference::Order;

reference::Storage storage_for(reference::Shape shape, Order order, i64 padding) {
  const i64 length = order == Order::row_major ? shape.cols : shape.rows;
  return {.order = order, .leading = length + padding, .offset = padding, .tail = 64};
}

Matrix random_operand(Type type, reference::Shape shape, Order order, i64 padding, detail::u64 seed) {
  return Matrix::random(type, shape, seed, storage_for(shape, order, padding));
}

detail::Scalar scalar_for(Type output, double real, double imag) {
  if (output.is_integer()) return detail::erase_scalar(static_cast<int>(4 * real));
  return {real, output.complex ? imag : 0};
}

reference::Criteria criteria_for(const Trial& trial) {
  reference::Criteria criteria{.precision = trial.types.precision, .random_inputs = true};
  const Type input = trial.types.input;
  if (trial.backend != Backend::cpu && !input.is_integer() && input.bytes() == 1) criteria.sum_digits = 14;
  criteria.mantissa_bits = trial.types.mantissa_bits;
  if (criteria.mantissa_bits > 0) criteria.samples = 256;
  return criteria;
}

/// Null unless the trial's backend has no such product.
const char* why_unsupported(const Context& context, const Trial& trial, const detail::GemmProblem& problem) {
  if (trial.backend != Backend::cublas) return nullptr;
  const int sm = detail::cuda::Device::get(context.device()).facts().sm;
  return detail::why_not_cublas(problem, trial.types.precision, sm);
}

void multiply_and_judge(Context context, Trial& trial) {
  const auto& [input, output, precision, has_layers, bits] = trial.types;
  const auto& [name, m, n, k, batch, a_order, padding, scaled, activation, solver] = trial.shape;
  if (bits > 0 && detail::cuda::Device::get(context.device()).facts().sm != 90) {
    trial.detail = "emulation needs a GPU of sm_90";
    return;
  }
  const Matrix a = random_operand(input, {m, k, batch}, a_order, padding, 1);
  const Matrix b = random_operand(input, {k, n, batch}, Order::column_major, padding, 2);
  const Order c_order = activation ? Order::row_major : Order::column_major;
  const Matrix before(output, {m, n, batch}, storage_for({m, n}, c_order, padding));
  const Matrix bias = Matrix::random(output, {1, n}, 4);
  detail::GemmProblem problem{detail::erase_scalar(1), a.operand(), b.operand(), detail::erase_scalar(0),
                              before.operand()};
  if (scaled) {
    reference::fill_random(before.operand(), 3);
    problem.alpha = scalar_for(output, 0.7, -0.4);
    problem.beta = scalar_for(output, -1.3, 0.6);
  }
  if (activation) {
    problem.bias = detail::as_bias(bias.operand(), problem.c);
    problem.activation = *activation;
  }
  if (const char* reason = why_unsupported(context, trial, problem)) {
    trial.detail = reason;
    return;
  }

  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it is written through its operand
  const Matrix after = before;
  detail::GemmProblem call = problem;
  call.c = after.operand();
  const Options options{trial.backend, precision, bits};
  if (bits > 0) context.set_workspace_limit(std::size_t{2} << 30);
  if (activation) {
    const detail::Operand vector = bias.operand();
    detail::linear(context, {call.a, detail::transposed(call.b), &vector, call.c, *activation}, options);
  } else if (const Report report = detail::gemm(context, call, options); bits > 0 && !report.is_emulated) {
    trial.detail = report.reason;
    return;
  }

  trial.verdict = reference::judge(problem, after.operand(), criteria_for(trial));
  trial.result = trial.verdict.passed() && after.guards_intact() ? Result::passed : Result::failed;
  if (trial.result == Result::failed) {
    trial.detail = trial.verdict.passed() ? "memory outside C was written" : trial.verdict.worst;
  }
}

void solve_and_judge(const Context& context, Trial& trial, Solver routine) {
  const Type type = trial.types.input;
  const auto& [name, n, cols, k, batch, order, padding, scaled, activation, solver] = trial.shape;
  const Matrix a(type, {n, n, batch}, storage_for({n, n}, order, padding));
  const Matrix b = random_operand(type, {n, cols, batch}, order, padding, 2);
  if (routine == Solver::trsm) {
    reference::fill_triangular(a.operand(), {}, 1);
  } else {
    (routine == Solver::posv ? reference::fill_positive_definite : reference::fill_general)(a.operand(), 1,
                                                                                            {});
  }

  const std::array after{a, Matrix({Real::int32}, {n, 1, batch}), b};
  std::vector<int> info(batch, -1);
  const detail::SolveCall call{.routine = routine,
                               .a = after[0].operand(),
                               .pivots = after[1].operand(),
                               .b = after[2].operand(),
                               .info = detail::erase(vector(info.data(), batch))};
  detail::solve(context, call, {trial.backend});

  const reference::Residual residual =
      reference::residual_of({.routine = routine, .a = a.operand(), .b = b.operand(), .alpha = call.alpha},
                             {routine, call.a, call.pivots, call.b});
  trial.verdict = {residual.scaled / reference::Residual::threshold, residual.relative, batch, {}};
  if (has_info(routine) && std::ranges::count(info, 0) != batch) {
    trial.detail = "an info is not 0";
  } else if (!residual.passed()) {
    trial.detail = detail::text("item {} has a scaled residual of {:.3g}", residual.item, residual.scaled);
  } else if (!std::ranges::all_of(after, &Matrix::guards_intact)) {
    trial.detail = "memory outside the operands was written";
  }
  trial.result = trial.detail.empty() ? Result::passed : Result::failed;
}

}  // namespace

std::span<const TrialTypes> trial_types() {
  constexpr Type fp32{Real::fp32};
  constexpr Type complex64{Real::fp32, true};
  constexpr Type complex128{Real::fp64, true};
  static constexpr auto types = std::to_array<TrialTypes>({
      {{Real::fp64}, {Real::fp64}},
      {fp32, fp32, Precision::native, true},
      {fp32, fp32, Precision::tf32, true},
      {fp32, fp32, Precision::fp16},
      {fp32, fp32, Precision::bf16},
      {{Real::fp16}, {Real::fp16}, Precision::native, true},
      {{Real::bf16}, {Real::bf16}, Precision::native, true},
      {{Real::e4m3}, fp32},
      {{Real::e5m2}, fp32},
      {complex64, complex64},
      {complex128, complex128},
      {{Real::int8}, {Real::int32}},
      {{Real::int32}, {Real::int32}},
      {{Real::int64}, {Real::int64}},
  });
  return types;
}

std::span<const TrialShape> trial_shapes() {
  static constexpr auto shapes = std::to_array<TrialShape>({
      {"ragged", 131, 67, 45, 1, Order::column_major, 3, true},
      {"aligned", 128, 128, 64, 1, Order::row_major, 0, false},
      {"batched", 6, 5, 7, 301, Order::column_major, 0, false},
      {"deep", 20, 12, 4100, 1, Order::row_major, 4, true},
  });
  return shapes;
}

std::span<const TrialShape> layer_shapes() {
  static constexpr auto shapes = std::to_array<TrialShape>({
      {"none", 3, 40, 1032, 1, Order::row_major, 0, false, Activation::none},
      {"relu", 128, 128, 64, 1, Order::row_major, 0, false, Activation::relu},
      {"gelu", 131, 67, 45, 1, Order::column_major, 3, false, Activation::gelu},
      {"gelu_tanh", 6, 5, 7, 31, Order::row_major, 0, false, Activation::gelu_tanh},
      {"silu", 20, 12, 4100, 1, Order::row_major, 4, false, Activation::silu},
  });
  return shapes;
}

std::span<const TrialShape> solver_shapes() {
  static constexpr auto shapes = std::to_array<TrialShape>({
      {"trsm", 9, 9, 9, 301, Order::column_major, 0, false, {}, Solver::trsm},
      {"trsm", 70, 5, 70, 3, Order::row_major, 3, false, {}, Solver::trsm},
      {"posv", 9, 1, 9, 301, Order::column_major, 0, false, {}, Solver::posv},
      {"posv", 70, 5, 70, 3, Order::row_major, 3, false, {}, Solver::posv},
      {"gesv", 9, 1, 9, 301, Order::column_major, 0, false, {}, Solver::gesv},
      {"gesv", 70, 5, 70, 3, Order::row_major, 3, false, {}, Solver::gesv},
      {"inverse", 9, 9, 9, 301, Order::column_major, 0, false, {}, Solver::inverse},
      {"inverse", 70, 70, 70, 3, Order::row_major, 3, false, {}, Solver::inverse},
  });
  return shapes;
}

std::span<const EmulatedTrial> emulated_trials() {
  static constexpr auto trials = std::to_array<EmulatedTrial>({
      {{{Real::fp32}, {Real::fp32}, Precision::native, false, 23},
       {"emulated", 2043, 2045, 2047, 1, Order::row_major, 3, true}},
      {{{Real::fp64}, {Real::fp64}, Precision::native, false, 52},
       {"emulated", 4096, 4096, 4096, 1, Order::row_major, 0, false}},
  });
  return trials;
}

void run_trial(const Context& context, Trial& trial) {
  try {
    trial.shape.solver ? solve_and_judge(context, trial, *trial.shape.solver)
                       : multiply_and_judge(context, trial);
  } catch (const std::exception& error) {
    const bool declined = std::string_view(error.what()).ends_with(detail::cublas_declined_reason);
    trial.result = declined ? Result::skipped : Result::failed;
    trial.detail = declined ? detail::cublas_declined_reason : error.what();
  }
}

}  // namespace inlay::cli
