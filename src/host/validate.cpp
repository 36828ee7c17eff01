#include "host/validate.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "host/overlap.hpp"
#include "host/type_names.hpp"
#include "text/text.hpp"

namespace inlay::detail {
namespace {

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

bool is_usable(const void* pointer, int alignment) {
  return pointer != nullptr && (address_of(pointer) & (alignment - 1)) == 0;
}

[[noreturn]] void refuse_pointer(const std::string& name, const void* pointer, int alignment) {
  if (pointer == nullptr) refuse("{} is a null pointer", name);
  refuse("{} is at {:#x}, which is not aligned to {} bytes", name, address_of(pointer), alignment);
}

/// `b` is the caller's.
void check_shapes(const Operand& a, const Operand& b, const Operand& c, const Names& names) {
  const Operand factor = names.b_is_transposed ? transposed(b) : b;
  if (a.cols != factor.rows) {
    refuse("{0} is {1}x{2} and {3} is {4}x{5}: {0}'s columns must equal {3}'s {6}", names.a, a.rows, a.cols,
           names.b, b.rows, b.cols, names.b_is_transposed ? "columns" : "rows");
  }
  if (c.rows != a.rows || c.cols != factor.cols) {
    refuse("{} is {}x{}, but the product of {} and {}{} is {}x{}", names.c, c.rows, c.cols, names.a, names.b,
           names.b_is_transposed ? " transposed" : "", a.rows, factor.cols);
  }
}

void check_input(const char* name, const Operand& x, const char* c_name, const Operand& c,
                 Precision precision) {
  if (x.batch != 1 && x.batch != c.batch) {
    refuse("{0} has a batch of {1} and {2} of {3}: they must be equal, or {0}'s must be 1", name, x.batch,
           c_name, c.batch);
  }
  if (x.type.complex && !c.type.complex) {
    refuse("{} is {}, so {} must be complex, not {}", name, name_of(x.type), c_name, name_of(c.type));
  }
  if (!x.type.is_integer() && c.type.is_integer()) {
    refuse("{} is {}, so {} must be floating-point, not {}", name, name_of(x.type), c_name, name_of(c.type));
  }
  if (precision != Precision::native && x.type.real != Real::fp32) {
    refuse("precision {} is for fp32 inputs, and {} is {}", name_of(precision), name, name_of(x.type));
  }
}

void check_real(const char* name, const Operand& x) {
  if (x.type.complex) refuse("{} is {}, but must be real", name, name_of(x.type));
}

const char* verb_for(Overlap overlap) { return overlap == Overlap::certain ? "overlaps" : "may overlap"; }

using Starts = std::vector<void*>;

Starts sorted_starts(const Operand& x) {
  Starts starts(pointers_of(x), pointers_of(x) + x.batch);
  if (!std::is_sorted(starts.begin(), starts.end(), std::less{})) {
    std::sort(starts.begin(), starts.end(), std::less{});
  }
  return starts;
}

/// How many of its neighbours in address order an item is compared with, where their spans meet. Comparing
/// all of a million interleaved items would take hours.
i64 neighbour_limit(i64 items) { return std::max<i64>(4, (i64{1} << 22) / items); }

}  // namespace

void check_operand(const char* name, const Operand& x) {
  const int bytes = x.type.bytes();
  if (bytes == 0) refuse("{} has the unknown element type {}", name, static_cast<int>(x.type.real));
  if (x.type.complex && x.type.is_integer()) {
    refuse("{} is {}, and complex integers are not supported", name, name_of(x.type));
  }
  if (x.rows < 0 || x.cols < 0) refuse("{} is {}x{}, and a size cannot be negative", name, x.rows, x.cols);
  if (x.batch < 0) refuse("{} has a batch of {}, which cannot be negative", name, x.batch);
  if (is_empty(x)) return;

  const int alignment = x.indirect ? static_cast<int>(sizeof(void*)) : host_alignment(x.type);
  if (!is_usable(x.data, alignment)) refuse_pointer(name, x.data, alignment);

  const auto real = [](i64 n) { return static_cast<double>(n); };
  const auto reach = [&](i64 stride, i64 count) { return std::abs(real(stride)) * real(count - 1); };
  const double span = reach(x.row_stride, x.rows) + reach(x.col_stride, x.cols) +
                      reach(x.indirect ? 0 : x.batch_stride, x.batch);
  if (std::max(span, real(x.rows) * real(x.cols) * real(x.batch)) * bytes >= real(largest_span)) {
    refuse("{} is larger than any memory: {} of {}x{} with row, column and batch strides {}, {} and {}", name,
           x.batch, x.rows, x.cols, x.row_stride, x.col_stride, x.batch_stride);
  }
}

void check_scalar(const char* name, const Scalar& x, const char* output_name, Type output) {
  if (x.imag != 0 && !output.complex) {
    refuse("{} has the imaginary part {}, but {} is {}", name, x.imag, output_name, name_of(output));
  }
  if (output.is_integer() && !x.is_integer && !(std::trunc(x.real) == x.real && std::abs(x.real) < 0x1p63)) {
    refuse("{} is {}, but must be an integer as {} is {}", name, x.real, output_name, name_of(output));
  }
}

void check_options(const Options& options) {
  if (static_cast<std::size_t>(options.backend) >= all_backends.size()) {
    refuse("there is no backend {}", static_cast<int>(options.backend));
  }
  if (static_cast<std::size_t>(options.precision) >= all_precisions.size()) {
    refuse("there is no precision {}", static_cast<int>(options.precision));
  }
  if (options.mantissa_bits < 0) refuse("mantissa_bits is {}, and cannot be negative", options.mantissa_bits);
  if (options.mantissa_bits > 0 && options.precision != Precision::native) {
    refuse("{} mantissa bits cannot be combined with precision {}: give one or the other",
           options.mantissa_bits, name_of(options.precision));
  }
}

void check_mantissa_bits(int bits, Type input) {
  // The leading bit may be counted: 24 means the same as 23.
  if (bits <= input.digits()) return;
  refuse("{} mantissa bits are required, but {} inputs have only {}", bits, name_of(input),
         input.digits() - (input.is_integer() ? 0 : 1));
}

void check_output(const char* name, const Operand& x) {
  const Overlap found = overlap_within(x.indirect ? matrix_at(x, nullptr) : x);
  if (found == Overlap::none) return;
  refuse("{} {} itself: it is {} of {}x{} with row, column and batch strides {}, {} and {}", name,
         verb_for(found), x.batch, x.rows, x.cols, x.row_stride, x.col_stride, x.batch_stride);
}

void check_apart(const char* c_name, const Operand& c, const char* name, const Operand& input) {
  const Overlap found = overlap_between(c, input);
  if (found == Overlap::none) return;
  refuse("{} ({}x{} at {:#x}) {} {} ({}x{} at {:#x})", c_name, c.rows, c.cols, address_of(c.data),
         verb_for(found), name, input.rows, input.cols, address_of(input.data));
}

void validate(const GemmProblem& problem, const Options& options, const Names& names) {
  const Operand& a = problem.a;
  const Operand b = names.b_is_transposed ? transposed(problem.b) : problem.b;
  const Operand& c = problem.c;
  check_options(options);
  check_operand(names.a, a);
  check_operand(names.b, b);
  check_operand(names.c, c);
  check_shapes(a, b, c, names);
  check_input(names.a, a, names.c, c, options.precision);
  check_input(names.b, b, names.c, c, options.precision);
  check_mantissa_bits(options.mantissa_bits, a.type.digits() >= b.type.digits() ? a.type : b.type);
  check_scalar("alpha", problem.alpha, names.c, c.type);
  check_scalar("beta", problem.beta, names.c, c.type);
  if (is_empty(c)) return;

  check_output(names.c, c);
  if (c.indirect || a.cols == 0) return;
  if (!a.indirect) check_apart(names.c, c, names.a, a);
  if (!b.indirect) check_apart(names.c, c, names.b, b);
}

GemmProblem validated(const LinearProblem& layer, const Options& options) {
  const auto& [x, w, bias, y, activation] = layer;
  if (activation < Activation::none || activation > Activation::silu) {
    refuse("there is no activation {}", static_cast<int>(activation));
  }
  if (y.type.complex || y.type.is_integer())
    refuse("y is {}, but must be real floating-point", name_of(y.type));
  check_real("x", x);
  check_real("w", w);
  GemmProblem problem{whole_number(1), x, transposed(w), whole_number(0), y, {}, activation};
  validate(problem, options, linear_names);
  if (bias == nullptr) return problem;

  check_operand("bias", *bias);
  check_real("bias", *bias);
  const Operand row = bias->cols == 1 ? transposed(*bias) : *bias;
  if (row.rows != 1 || row.cols != y.cols) {
    refuse("bias is {}x{}, but must be a vector of {}, as w has that many rows", bias->rows, bias->cols,
           y.cols);
  }
  if (!is_empty(y) && !y.indirect) check_apart("y", y, "bias", *bias);
  problem.bias = as_bias(row, y);
  return problem;
}

void validate_pointers(const char* name, const Operand& x, int alignment) {
  if (!x.indirect && !is_usable(x.data, alignment)) refuse_pointer(name, x.data, alignment);
  for (i64 i = 0; x.indirect && i < x.batch; ++i) {
    if (!is_usable(start_of(x, i), alignment))
      refuse_pointer(text("{}[{}]", name, i), start_of(x, i), alignment);
  }
}

void validate_distinct(const char* name, const Operand& c) {
  const Starts starts = sorted_starts(c);
  const Span span = span_of(matrix_at(c, nullptr));
  const i64 limit = neighbour_limit(c.batch);
  for (i64 i = 0; i < c.batch; ++i) {
    for (i64 j = i + 1; j < std::min(c.batch, i + 1 + limit); ++j) {
      if (address_of(starts[j]) - address_of(starts[i]) >= static_cast<u64>(span.end - span.begin)) break;
      const Overlap found = overlap_between(matrix_at(c, starts[i]), matrix_at(c, starts[j]));
      if (found == Overlap::none) continue;
      refuse("{} {} itself: it has {}x{} items at {:#x} and {:#x}", name, verb_for(found), c.rows, c.cols,
             address_of(starts[i]), address_of(starts[j]));
    }
  }
}

void validate_apart(const char* c_name, const Operand& c, const char* name, const Operand& input) {
  if (!c.indirect || !input.indirect) {
    for (i64 i = 0; c.indirect && i < c.batch; ++i)
      check_apart(c_name, matrix_at(c, start_of(c, i)), name, input);
    for (i64 i = 0; input.indirect && i < input.batch; ++i) {
      check_apart(c_name, c, name, matrix_at(input, start_of(input, i)));
    }
    return;
  }
  const Starts starts = sorted_starts(c);
  const Span c_span = span_of(matrix_at(c, nullptr));
  const Span input_span = span_of(matrix_at(input, nullptr));
  const i64 limit = neighbour_limit(c.batch);
  for (i64 i = 0; i < input.batch; ++i) {
    const Operand item = matrix_at(input, start_of(input, i));
    const auto compare = [&](i64 j) {
      const auto distance = static_cast<i64>(address_of(starts[j]) - address_of(item.data));
      if (distance >= input_span.end - c_span.begin || distance <= input_span.begin - c_span.end)
        return false;
      check_apart(c_name, matrix_at(c, starts[j]), name, item);
      return true;
    };
    const i64 next = std::lower_bound(starts.begin(), starts.end(), item.data, std::less{}) - starts.begin();
    for (i64 j = next; j < std::min(c.batch, next + limit) && compare(j);) ++j;
    for (i64 j = next - 1; j >= std::max<i64>(0, next - limit) && compare(j);) --j;
  }
}

GemmProblem simplified(const GemmProblem& original) {
  GemmProblem problem = copy_of(original);
  auto& [alpha, a, b, beta, c, bias, activation] = problem;
  if (c.conjugated && c.type.complex) {  // conjugate both sides of the equation
    a.conjugated = !a.conjugated;
    b.conjugated = !b.conjugated;
    alpha.imag = -alpha.imag;
    beta.imag = -beta.imag;
  }
  c.conjugated = false;
  if (equals(alpha, 0) || a.cols == 0) {
    alpha = whole_number(0);
    a = packed_at({.type = a.type, .rows = a.rows}, nullptr);
    b = packed_at({.type = b.type, .cols = b.cols}, nullptr);
  }
  for (Operand* x : {&a, &b, &c}) {
    x->conjugated = x->conjugated && x->type.complex;
    if (!x->indirect && x->batch_stride == 0) x->batch = 1;
    if (x->indirect || x->batch == 1) x->batch_stride = 0;
  }
  for (Scalar* x : {&alpha, &beta}) {
    if (c.type.is_integer() && !x->is_integer) *x = whole_number(static_cast<i64>(x->real));
  }
  return problem;
}

}  // namespace inlay::detail
