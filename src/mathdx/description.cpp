#include "mathdx/description.hpp"

#include "host/type_names.hpp"
#include "inlay/dx/suggestions.hpp"
#include "mathdx/names.hpp"
#include "mathdx/partition.hpp"
#include "mathdx/types.hpp"

namespace inlay::detail::mathdx {
namespace {

/// With these, no offset within an operand passes 31 bits.
constexpr long long longest_side = 1 << 20;
constexpr long long largest_operand = 1 << 30;

struct Counts {
  std::size_t usual;
  std::size_t other;
};

Counts counts_of(cublasdxOperatorType op) {
  switch (op) {
    case CUBLASDX_OPERATOR_PRECISION:
      return {1, 3};
    case CUBLASDX_OPERATOR_SM:
      return {1, 2};
    case CUBLASDX_OPERATOR_TRANSPOSE_MODE:
      return {2, 2};
    case CUBLASDX_OPERATOR_SIZE:
    case CUBLASDX_OPERATOR_BLOCK_DIM:
    case CUBLASDX_OPERATOR_LEADING_DIMENSION:
    case CUBLASDX_OPERATOR_ARRANGEMENT:
    case CUBLASDX_OPERATOR_ALIGNMENT:
      return {3, 3};
    default:
      return {1, 1};
  }
}

void check_range(long long value, long long least, long long most, const char* name) {
  if (value < least || value > most)
    refuse("{} takes values from {} to {}, not {}", name, least, most, value);
}

void check_value(cublasdxOperatorType op, long long value, const char* name) {
  switch (op) {
    case CUBLASDX_OPERATOR_FUNCTION:
      enumerator(cublasdxFunctionToStr, value, name);
      break;
    case CUBLASDX_OPERATOR_TYPE:
      enumerator(cublasdxTypeToStr, value, name);
      break;
    case CUBLASDX_OPERATOR_PRECISION:
      enumerator(commondxPrecisionToStr, value, name);
      break;
    case CUBLASDX_OPERATOR_EXECUTION:
      if (enumerator(commondxExecutionToStr, value, name) == COMMONDX_EXECUTION_WARP)
        refuse("a product runs in a thread or a block: for a warp, take a block of (32, 1, 1)");
      break;
    case CUBLASDX_OPERATOR_TRANSPOSE_MODE:
      enumerator(cublasdxTransposeModeToStr, value, name);
      break;
    case CUBLASDX_OPERATOR_API:
      enumerator(cublasdxApiToStr, value, name);
      break;
    case CUBLASDX_OPERATOR_ARRANGEMENT:
      enumerator(cublasdxArrangementToStr, value, name);
      break;
    case CUBLASDX_OPERATOR_SIZE:
    case CUBLASDX_OPERATOR_LEADING_DIMENSION:
      check_range(value, 1, longest_side, name);
      break;
    case CUBLASDX_OPERATOR_BLOCK_DIM:
      check_range(value, 1, 1024, name);
      break;
    case CUBLASDX_OPERATOR_ALIGNMENT:
      checked_alignment(value, {Real::int8}, name);
      break;
    case CUBLASDX_OPERATOR_STATIC_BLOCK_DIM:
    case CUBLASDX_OPERATOR_ENABLE_INPUT_STREAMING:
    case CUBLASDX_OPERATOR_WITH_PIPELINE:
      check_range(value, 0, 1, name);
      break;
    case CUBLASDX_OPERATOR_SM:
      break;
  }
}

void check_operands(const desc::Spec& spec) {
  for (int i = 0; i < 3; ++i) {
    const Type type = spec.value(i);
    if (type.is_integer() != spec.value(2).is_integer()) {
      refuse("the precisions must be all integers or all floating-point, but {} is {} and C is {}",
             operand_name(i), name_of(type), name_of(spec.value(2)));
    }
    if (spec.leading(i) < spec.length(i)) {
      refuse("the leading dimension of {} is {}, but its {} have {} elements", operand_name(i),
             spec.leading(i), spec.operands[i].order == dx::col_major ? "columns" : "rows", spec.length(i));
    }
    if (const i64 bytes = i64{spec.leading(i)} * spec.lines(i) * type.bytes(); bytes > largest_operand)
      refuse("{} has {} bytes, but a tile may have {}", operand_name(i), bytes, largest_operand);
    checked_alignment(spec.alignment(i), type, text("the alignment of {}", operand_name(i)));
  }
}

void add_topic(desc::Spec& spec, desc::Topic topic) { spec.topics |= 1U << static_cast<int>(topic); }

template <class F>
Integers for_each_operand(const F& f) {
  return {f(0), f(1), f(2)};
}

std::string crew_operators(const desc::Spec& spec) {
  const std::string execution = spec.by_thread ? "dx::Thread"
                                               : text("dx::Block, dx::BlockDim<{}, {}, {}>", spec.block[0],
                                                      spec.block[1], spec.block[2]);
  return text("dx::Function<dx::function::MM>, {}{}{}", execution,
              spec.has(desc::Topic::static_block_dim) ? ", dx::StaticBlockDim" : "",
              spec.has(desc::Topic::pipeline) ? ", dx::WithPipeline" : "");
}

/// TransposeMode alone can conjugate, and Arrangement alone can make C row-major.
std::string arrangement_operator(const desc::Spec& spec) {
  const auto order = [&](int i) {
    return spec.operands[i].order == dx::row_major ? "row_major" : "col_major";
  };
  const auto mode = [&](int i) {
    return spec.operands[i].is_conjugated            ? "conj_transposed"
           : spec.operands[i].order == dx::row_major ? "transposed"
                                                     : "non_transposed";
  };
  if (spec.operands[0].is_conjugated || spec.operands[1].is_conjugated)
    return text("dx::TransposeMode<dx::transpose_mode::{}, dx::transpose_mode::{}>", mode(0), mode(1));
  return text("dx::Arrangement<dx::{}, dx::{}, dx::{}>", order(0), order(1), order(2));
}

}  // namespace

Architecture architecture_of(std::span<const long long> values, const char* what) {
  if (values.empty() || values.size() > 2) refuse("{} takes 1 or 2 values, not {}", what, values.size());
  if (values[0] < 700 || values[0] > 9990 || values[0] % 10 != 0)
    refuse("{} is {}, but it is 100 times a compute capability of 7.0 or more, such as 900", what, values[0]);
  const int modifier =
      values.size() == 1 ? 0 : enumerator(commondxArchModifierToStr, values[1], "an SM's modifier");
  return {static_cast<int>(values[0]), static_cast<dx::sm_modifier>(modifier)};
}

int checked_alignment(long long bytes, Type element, const std::string& what) {
  if (!is_power_of_two(bytes) || bytes > 1024)
    refuse("{} is {}, but an alignment is a power of two up to 1024", what, bytes);
  if (bytes < element.bytes())
    refuse("{} is {} bytes, but an element of {} needs {}", what, bytes, name_of(element), element.bytes());
  return static_cast<int>(bytes);
}

void Descriptor::set(cublasdxOperatorType op, std::span<const long long> values) {
  const char* name = cublasdxOperatorTypeToStr(enumerator(cublasdxOperatorTypeToStr, op, "the operator"));
  const auto [usual, other] = counts_of(op);
  if (values.size() != usual && values.size() != other) {
    refuse("{} takes {} value{}, not {}", name,
           usual == other ? text("{}", usual) : text("{} or {}", usual, other), other == 1 ? "" : "s",
           values.size());
  }
  for (const long long value : values) check_value(op, value, name);
  if (op == CUBLASDX_OPERATOR_SM) architecture_of(values, name);
  if (op == CUBLASDX_OPERATOR_BLOCK_DIM && values[0] * values[1] * values[2] > 1024)
    refuse("a block has at most 1024 threads, not {} x {} x {}", values[0], values[1], values[2]);
  values_.at(op).assign(values.begin(), values.end());
}

Description Descriptor::described() const {
  for (const auto op : {CUBLASDX_OPERATOR_FUNCTION, CUBLASDX_OPERATOR_SIZE, CUBLASDX_OPERATOR_PRECISION,
                        CUBLASDX_OPERATOR_SM, CUBLASDX_OPERATOR_EXECUTION, CUBLASDX_OPERATOR_API}) {
    if (values_.at(op).empty()) refuse("the descriptor lacks {}", cublasdxOperatorTypeToStr(op));
  }
  const auto has = [&](cublasdxOperatorType op) { return !values_.at(op).empty(); };
  // The last value stands for those that were left out, and 0 for an operator that was.
  const auto get = [&](cublasdxOperatorType op, std::size_t i = 0) {
    return has(op) ? static_cast<int>(values_.at(op)[min(i, values_.at(op).size() - 1)]) : 0;
  };
  if (has(CUBLASDX_OPERATOR_ARRANGEMENT) && has(CUBLASDX_OPERATOR_TRANSPOSE_MODE))
    refuse(
        "the descriptor has both CUBLASDX_OPERATOR_ARRANGEMENT and CUBLASDX_OPERATOR_TRANSPOSE_MODE: set "
        "one");

  desc::Spec spec;
  spec.m = get(CUBLASDX_OPERATOR_SIZE, 0);
  spec.n = get(CUBLASDX_OPERATOR_SIZE, 1);
  spec.k = get(CUBLASDX_OPERATOR_SIZE, 2);
  if (get(CUBLASDX_OPERATOR_TYPE) == CUBLASDX_TYPE_COMPLEX) spec.type = dx::type::complex;
  for (int i = 0; i < 3; ++i) {
    desc::OperandSpec& operand = spec.operands[i];
    operand.precision = real_of(get(CUBLASDX_OPERATOR_PRECISION, i));
    operand.leading = get(CUBLASDX_OPERATOR_LEADING_DIMENSION, i);
    operand.alignment = get(CUBLASDX_OPERATOR_ALIGNMENT, i);
    if (has(CUBLASDX_OPERATOR_ARRANGEMENT)) {
      const bool by_rows = get(CUBLASDX_OPERATOR_ARRANGEMENT, i) == CUBLASDX_ARRANGEMENT_ROW_MAJOR;
      operand.order = by_rows ? dx::row_major : dx::col_major;
    } else if (has(CUBLASDX_OPERATOR_TRANSPOSE_MODE) && i < 2) {
      const int mode = get(CUBLASDX_OPERATOR_TRANSPOSE_MODE, i);
      operand.order = mode == CUBLASDX_TRANSPOSE_MODE_NON_TRANSPOSED ? dx::col_major : dx::row_major;
      operand.is_conjugated = mode == CUBLASDX_TRANSPOSE_MODE_CONJ_TRANSPOSED && spec.value(i).complex;
    }
  }
  check_operands(spec);

  const Architecture architecture = architecture_of(values_[CUBLASDX_OPERATOR_SM], "the SM");
  spec.sm = architecture.sm;
  spec.modifier = architecture.modifier;
  spec.by_thread = get(CUBLASDX_OPERATOR_EXECUTION) == COMMONDX_EXECUTION_THREAD;
  if (get(CUBLASDX_OPERATOR_WITH_PIPELINE) == 1) {
    if (spec.by_thread) refuse("a pipeline needs COMMONDX_EXECUTION_BLOCK");
    add_topic(spec, desc::Topic::pipeline);
  }
  if (get(CUBLASDX_OPERATOR_STATIC_BLOCK_DIM) == 1 && !spec.by_thread)
    add_topic(spec, desc::Topic::static_block_dim);
  if (has(CUBLASDX_OPERATOR_BLOCK_DIM) && !spec.by_thread) {
    for (int i = 0; i < 3; ++i) spec.block[i] = get(CUBLASDX_OPERATOR_BLOCK_DIM, i);
  } else {
    spec.block[0] = suggested_block(spec);
  }
  return {spec, static_cast<cublasdxApi>(get(CUBLASDX_OPERATOR_API)), compiler_options};
}

std::string Description::crew_source() const {
  return text("desc::List<dx::Size<{}, {}>, {}>", spec.m, spec.n, crew_operators(spec));
}

std::string Description::source() const {
  const auto precision = [&](int i) { return source_name_of({spec.operands[i].precision}); };
  return text("desc::List<dx::Size<{}, {}, {}>, dx::Precision<{}, {}, {}>, {}{}, {}>", spec.m, spec.n, spec.k,
              precision(0), precision(1), precision(2),
              spec.type == dx::type::complex ? "dx::Type<dx::type::complex>, " : "",
              arrangement_operator(spec), crew_operators(spec));
}

Integers Description::trait(cublasdxTraitType trait) const {
  switch (enumerator(cublasdxTraitTypeToStr, trait, "the trait")) {
    case CUBLASDX_TRAIT_VALUE_TYPE:
      return for_each_operand([&](int i) { return value_type_of(spec.value(i)); });
    case CUBLASDX_TRAIT_SIZE:
      return {spec.m, spec.n, spec.k};
    case CUBLASDX_TRAIT_BLOCK_SIZE:
    case CUBLASDX_TRAIT_MAX_THREADS_PER_BLOCK:
      return {threads()};
    case CUBLASDX_TRAIT_BLOCK_DIM:
      return {spec.block[0], spec.block[1], spec.block[2]};
    case CUBLASDX_TRAIT_LEADING_DIMENSION:
      return for_each_operand([&](int i) { return spec.leading(i); });
    case CUBLASDX_TRAIT_ARRANGEMENT:
      return for_each_operand([&](int i) {
        return spec.operands[i].order == dx::row_major ? CUBLASDX_ARRANGEMENT_ROW_MAJOR
                                                       : CUBLASDX_ARRANGEMENT_COL_MAJOR;
      });
    case CUBLASDX_TRAIT_ALIGNMENT:
      return for_each_operand([&](int i) { return spec.alignment(i); });
    case CUBLASDX_TRAIT_SUGGESTED_LEADING_DIMENSION:
      return for_each_operand([&](int i) { return desc::suggested_leading(spec, i, spec.sm); });
    case CUBLASDX_TRAIT_SUGGESTED_BLOCK_DIM:
      return {suggested_block(spec), 1, 1};
    case CUBLASDX_TRAIT_SYMBOL_NAME:
      break;
  }
  refuse("{} is a string", cublasdxTraitTypeToStr(trait));
}

}  // namespace inlay::detail::mathdx
