#include "host/solve_arguments.hpp"

#include <algorithm>
#include <limits>

#include "host/choice.hpp"
#include "host/type_names.hpp"
#include "host/validate.hpp"

namespace inlay::detail {
namespace {

/// Whether one `a` may serve the whole batch.
bool reads_factor(Solver routine) { return !has_info(routine); }

void check_ints(const SolveArgument& x) {
  if (x.operand.type == Type{Real::int32}) return;
  refuse("{} is {}, but must be int32", x.name, name_of(x.operand.type));
}

void check_matrix(const SolveArgument& matrix) {
  const Operand& a = matrix.operand;
  if (a.type.real != Real::fp32 && a.type.real != Real::fp64) {
    refuse("{} is {}, but must be fp32, fp64 or a complex form of those", matrix.name, name_of(a.type));
  }
  if (a.rows != a.cols) refuse("{} is {}x{}, but must be square", matrix.name, a.rows, a.cols);
}

void check_batch(const SolveArgument& x, const SolveArgument& output, bool may_be_shared) {
  const i64 batch = x.operand.batch;
  if (batch == output.operand.batch || (batch == 1 && may_be_shared)) return;
  refuse("{} has a batch of {} and {} of {}: they must be equal{}", x.name, batch, output.name,
         output.operand.batch, may_be_shared ? text(", or {}'s must be 1", x.name) : "");
}

void check_solution(const SolveCall& call, const SolveArgument& a, const SolveArgument& b) {
  const Operand& x = b.operand;
  const i64 n = a.operand.rows;
  if (x.type != a.operand.type) {
    refuse("{} is {} and {} is {}: they must have one type", a.name, name_of(a.operand.type), b.name,
           name_of(x.type));
  }
  if (call.routine == Solver::inverse && (x.rows != n || x.cols != n)) {
    refuse("a is {0}x{0} and out is {1}x{2}: they must have one shape", n, x.rows, x.cols);
  }
  const Operand sides = call.is_right ? transposed(x) : x;
  if (sides.rows != n) {
    refuse("{0} is {1}x{1} and b is {2}x{3}: b must have {1} {4}", a.name, n, x.rows, x.cols,
           call.is_right ? "columns" : "rows");
  }
  if (constexpr int most = std::numeric_limits<int>::max(); sides.cols > most) {
    refuse("b has {} right-hand sides, and the most is {}", sides.cols, most);
  }
  check_batch(a, b, reads_factor(call.routine));
}

/// A row or a column of ints, as a column.
Operand checked_vector(const SolveArgument& x, i64 length, const char* each, const char* owner) {
  check_ints(x);
  const Operand column = x.operand.cols == 1 ? x.operand : transposed(x.operand);
  if (column.rows != length || column.cols != 1) {
    refuse("{} is {}x{}, but must be a vector of {}, with an entry for each {} of {}", x.name, x.operand.rows,
           x.operand.cols, length, each, owner);
  }
  return column;
}

template <class R>
void check_floor(double value) {
  if (!(value > 0)) refuse("the pivot floor is {}, but must be positive", value);
  if (value < Limits<R>::least_normal || value > Limits<R>::largest) {
    refuse("the pivot floor is {}, but must lie between {:.3g} and {:.3g} in {}", value,
           Limits<R>::least_normal, Limits<R>::largest, name_of(type_of<R>()));
  }
}

/// Calls `check(output, other)` once for each pair of operands that must share no element.
template <class Check>
void for_each_pair(const SolveArguments& arguments, const Check& check) {
  for (std::size_t later = 1; later < arguments.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      const SolveArgument& x = arguments[later];
      const SolveArgument& y = arguments[earlier];
      if (is_empty(x.operand) || is_empty(y.operand) || !(x.is_written || y.is_written)) continue;
      x.is_written ? check(x, y) : check(y, x);
    }
  }
}

SolveArguments arguments_of(const SolveCall& call) {
  const Solver routine = call.routine;
  const bool reads_lu = has_pivots(routine) && reads_factor(routine);
  return {{{reads_lu ? "lu" : "a", call.a, writes_a(routine)},
           {"pivots", has_pivots(routine) ? call.pivots : no_operand, writes_a(routine)},
           {routine == Solver::inverse ? "out" : "b", has_b(routine) ? call.b : no_operand, true},
           {"info", has_info(routine) ? call.info : no_operand, true}}};
}

}  // namespace

const char* name_of(Solver routine) {
  constexpr std::array names{"trsm", "potrf",  "potrs", "posv", "getrf", "getrs", "getrs_transposed",
                             "gesv", "inverse"};
  return names.at(static_cast<std::size_t>(routine));
}

SolveArguments validated(const SolveCall& call, const Options& options) {
  check_options(options);
  if (options.backend == Backend::cublas) refuse_backend(Backend::cublas, "it has only gemm and linear");
  if (options.precision != Precision::native) {
    refuse("precision {} is for products: a solver keeps its operands' precision",
           name_of(options.precision));
  }
  if (options.mantissa_bits != 0) {
    refuse("mantissa_bits is {}, but is for products: a solver keeps its operands' precision",
           options.mantissa_bits);
  }
  SolveArguments arguments = arguments_of(call);
  auto& [a, pivots, b, info] = arguments;
  for (const SolveArgument& x : arguments) check_operand(x.name, x.operand);
  check_matrix(a);
  const SolveArgument& output = has_b(call.routine) ? b : a;
  if (has_b(call.routine)) check_solution(call, a, b);
  if (has_pivots(call.routine)) {
    pivots.operand = checked_vector(pivots, a.operand.rows, "row", a.name);
    check_batch(pivots, output, reads_factor(call.routine));
  }
  if (has_info(call.routine)) info.operand = checked_vector(info, a.operand.batch, "item", a.name);
  check_scalar("alpha", call.alpha, a.name, a.operand.type);
  if (call.floor != nullptr) {
    (a.operand.type.real == Real::fp32 ? check_floor<float> : check_floor<double>)(call.floor->value);
  }

  for (const SolveArgument& x : arguments) {
    if (x.is_written && !is_empty(x.operand)) check_output(x.name, x.operand);
  }
  for_each_pair(arguments, [](const SolveArgument& x, const SolveArgument& y) {
    if (!x.operand.indirect && !y.operand.indirect) check_apart(x.name, x.operand, y.name, y.operand);
  });
  return arguments;
}

void locate(SolveArguments& arguments, int device, bool capturing) {
  for (SolveArgument& x : arguments) {
    if (!is_empty(x.operand)) x.place = place_of(x.name, x.operand, device, capturing);
  }
}

void inspect_arrays(SolveArguments& arguments, int device, bool read_managed) {
  const auto can_see = [&](const SolveArgument& x) {
    return !is_empty(x.operand) && is_visible(x.operand, x.place, read_managed);
  };
  for (SolveArgument& x : arguments) {
    if (!can_see(x) || !x.operand.indirect) continue;
    inspect_array(x.name, x.operand, x.place, device);
    if (x.is_written) validate_distinct(x.name, x.operand);
  }
  for_each_pair(arguments, [&](const SolveArgument& x, const SolveArgument& y) {
    if (can_see(x) && can_see(y)) validate_apart(x.name, x.operand, y.name, y.operand);
  });
  for (SolveArgument& x : arguments) {
    if (can_see(x)) unwrap_array(x.operand, x.place);
  }
}

bool touches_host(const SolveArguments& arguments) {
  return std::ranges::any_of(arguments, &Place::touches_host, &SolveArgument::place);
}

const char* first_in(MemoryKind kind, const SolveArguments& arguments) {
  for (const SolveArgument& x : arguments) {
    if (!is_empty(x.operand) && x.place.elements == kind) return x.name;
  }
  return nullptr;
}

SolveProblem reduced(const SolveCall& call, const SolveArguments& arguments) {
  SolveProblem problem{call.routine, arguments[0].operand, arguments[1].operand, arguments[2].operand,
                       arguments[3].operand};
  auto& [routine, a, pivots, b, info, is_lower, is_unit, alpha, pivot_floor] = problem;
  alpha = call.alpha;
  if (call.floor != nullptr) pivot_floor = call.floor->value;
  if (has_info(routine))
    info = {info.type, info.data, 1, 1, 1, 1, info.rows, info.rows > 1 ? info.row_stride : 0};
  if (a.rows == 0) return {Solver::potrf, {.type = a.type, .batch = a.batch}, no_operand, no_operand, info};

  if (routine == Solver::trsm) {
    is_lower = call.is_lower != call.is_right;
    is_unit = call.is_unit;
    if (call.is_right) {  // x·a = b is aᵀ·xᵀ = bᵀ
      a = transposed(a);
      b = transposed(b);
    }
  } else if (is_cholesky(routine) && !call.is_lower) {  // aᵀ holds the lower triangle of A's conjugate
    a = transposed(a);
    a.conjugated = !a.conjugated;
  }
  if (std::exchange(a.conjugated, false)) {  // conjugate both sides of the equation
    b.conjugated = !b.conjugated;
    alpha.imag = -alpha.imag;
  }
  b.conjugated = b.conjugated && b.type.complex;

  for (Operand* x : {&a, &pivots}) {
    if (reads_factor(routine) && !x->indirect && x->batch_stride == 0) x->batch = min<i64>(x->batch, 1);
  }
  for (Operand* x : {&a, &pivots, &b}) {
    if (x->indirect || x->batch == 1) x->batch_stride = 0;
  }
  return writes_a(routine) && b.cols == 0 ? factorization_of(problem) : problem;
}

}  // namespace inlay::detail
