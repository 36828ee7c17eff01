#include "mathdx/tensor.hpp"

#include <algorithm>

#include "host/type_names.hpp"
#include "inlay/dx/suggestions.hpp"
#include "jit/hash.hpp"
#include "mathdx/names.hpp"

namespace inlay::detail::mathdx {
namespace {

constexpr long long longest_extent = unbounded - 2048;
constexpr long long largest_tensor = 1LL << 48;
constexpr int register_alignment = 16;

long count_runtime(const Integers& values) { return std::ranges::count(values, LIBMATHDX_RUNTIME); }

/// Each value as an Int, or as the next element of `array`.
Strings integer_sources(const Integers& values, const std::string& array) {
  Strings sources;
  int next = 0;
  for (const long long value : values)
    sources.push_back(value == LIBMATHDX_RUNTIME ? text("{}[{}]", array, next++)
                                                 : text("Int<{}>{{}}", value));
  return sources;
}

const char* space_source(cublasdxMemorySpace space) {
  if (space == CUBLASDX_MEMORY_SPACE_SMEM) return "Space::shared";
  return space == CUBLASDX_MEMORY_SPACE_GMEM ? "Space::global" : "Space::generic";
}

/// In a double, which no product of extents and strides overflows.
double span_in_bytes(const Tensor& tensor) {
  double last = 0;
  double count = 1;
  for (int i = 0; i < tensor.rank(); ++i) {
    const double extent = tensor.shape[i] == LIBMATHDX_RUNTIME ? 1 : tensor.shape[i];
    if (tensor.strides[i] != LIBMATHDX_RUNTIME) last += (extent - 1) * tensor.strides[i];
    count *= extent;
  }
  const double elements = count == 0                          ? 0
                          : count_runtime(tensor.strides) > 0 ? max(count, last + 1)
                                                              : last + 1;
  return elements * tensor.type.bytes();
}

Tensor with_checked_size(const Tensor& tensor, int sm = 90) {
  const bool is_shared = tensor.space == CUBLASDX_MEMORY_SPACE_SMEM;
  const long long most = is_shared ? shared_capacity(sm) : largest_tensor;
  if (!tensor.partition && span_in_bytes(tensor) > most) {
    refuse("a tensor of {} in {} needs {} bytes, but {} has at most {}", shape_text(tensor.shape),
           name_of(tensor.type), text("{:.0f}", span_in_bytes(tensor)),
           is_shared ? "a block's shared memory" : "a tensor", most);
  }
  return tensor;
}

Tensor operand_tensor(const desc::Spec& spec, int i, cublasdxMemorySpace space, long long leading) {
  const bool by_rows = spec.operands[i].order == dx::row_major;
  return {space,
          spec.value(i),
          {spec.rows(i), spec.cols(i)},
          by_rows ? Integers{leading, 1} : Integers{1, leading}};
}

Tensor staged_tensor(const desc::Spec& spec, int i, long long leading) {
  Tensor tensor = operand_tensor(
      spec, i, spec.by_thread ? CUBLASDX_MEMORY_SPACE_ANY : CUBLASDX_MEMORY_SPACE_SMEM, leading);
  tensor.alignment = spec.operands[i].alignment;
  return tensor;
}

Tensor shared_tensor(const desc::Spec& spec, int i, bool is_suggested) {
  const int piece = is_suggested ? desc::swizzle_piece(spec, i) : 0;
  Tensor tensor = staged_tensor(spec, i, piece > 0 ? spec.length(i) : spec.leading(i));
  if (piece > 0) {
    tensor.swizzle =
        text("Swizzled<{}, {}, {}, {}>{{}}", spec.length(i), spec.lines(i), tensor.type.bytes(), piece);
    if (spec.operands[i].order == dx::row_major) tensor.swizzle = text("transpose({})", tensor.swizzle);
  }
  return with_checked_size(tensor, spec.sm / 10);
}

Tensor register_tensor(const Description& description, bool is_accumulator) {
  Tensor tensor = operand_tensor(description.spec, 2, CUBLASDX_MEMORY_SPACE_RMEM, 0);
  tensor.partition = partition_of(description);
  if (is_accumulator) tensor.sum = description.spec.sum();
  return tensor;
}

}  // namespace

std::string shape_text(const Integers& shape) {
  std::string result;
  for (const long long extent : shape)
    result += (result.empty() ? "" : " x ") + (extent == LIBMATHDX_RUNTIME ? "?" : std::to_string(extent));
  return result;
}

Tensor described_tensor(const Description& description, cublasdxTensorType kind) {
  const desc::Spec& spec = description.spec;
  switch (enumerator(cublasdxTensorTypeToStr, kind, "the tensor type")) {
    case CUBLASDX_TENSOR_SMEM_A:
    case CUBLASDX_TENSOR_SMEM_B:
    case CUBLASDX_TENSOR_SMEM_C:
      return shared_tensor(spec, kind - CUBLASDX_TENSOR_SMEM_A, false);
    case CUBLASDX_TENSOR_SUGGESTED_SMEM_A:
    case CUBLASDX_TENSOR_SUGGESTED_SMEM_B:
    case CUBLASDX_TENSOR_SUGGESTED_SMEM_C:
      return shared_tensor(spec, kind - CUBLASDX_TENSOR_SUGGESTED_SMEM_A, true);
    case CUBLASDX_TENSOR_GMEM_A:
    case CUBLASDX_TENSOR_GMEM_B:
    case CUBLASDX_TENSOR_GMEM_C:
      return operand_tensor(spec, kind - CUBLASDX_TENSOR_GMEM_A, CUBLASDX_MEMORY_SPACE_GMEM,
                            LIBMATHDX_RUNTIME);
    case CUBLASDX_TENSOR_RMEM_C:
    case CUBLASDX_TENSOR_SUGGESTED_RMEM_C:
      return register_tensor(description, false);
    case CUBLASDX_TENSOR_ACCUMULATOR_C:
    case CUBLASDX_TENSOR_SUGGESTED_ACCUMULATOR_C:
      break;
  }
  return register_tensor(description, true);
}

Tensor pointed_tensor(const desc::Spec& spec, int index, bool has_dynamic_leading) {
  return staged_tensor(spec, index, has_dynamic_leading ? LIBMATHDX_RUNTIME : spec.leading(index));
}

Tensor strided_tensor(cublasdxMemorySpace space, Type type, std::span<const long long> shape,
                      std::span<const long long> strides) {
  Tensor tensor{enumerator(cublasdxMemorySpaceToStr, space, "the memory space"),
                type,
                {shape.begin(), shape.end()},
                {strides.begin(), strides.end()}};
  const auto check = [](const Integers& values, const char* what, long long most) {
    for (const long long value : values) {
      if (value != LIBMATHDX_RUNTIME && (value < 0 || value > most))
        refuse("{} is {}, but it must be from 0 to {}, or LIBMATHDX_RUNTIME", what, value, most);
    }
  };
  check(tensor.shape, "an extent", longest_extent);
  check(tensor.strides, "a stride", largest_tensor);
  if (tensor.rank() == 1) {
    tensor.shape.push_back(1);
    tensor.strides.push_back(0);
  }
  return with_checked_size(tensor);
}

Tensor tensor_like(const Tensor& other, Type type) {
  if (other.sum && type != other.type)
    refuse("an accumulator has only its own type, {}: make the tensor like a fragment", name_of(other.type));
  Tensor tensor = other;
  tensor.type = type;
  if (type != other.type) tensor.alignment = 0;
  tensor.is_finalized = false;
  return with_checked_size(tensor);
}

long long Tensor::storage_bytes() const {
  return partition ? i64{partition->count} * stored().bytes() : static_cast<long long>(span_in_bytes(*this));
}

long long Tensor::trait(cublasdxTensorTrait trait) const {
  switch (enumerator(cublasdxTensorTraitToStr, trait, "the trait")) {
    case CUBLASDX_TENSOR_TRAIT_STORAGE_BYTES:
      return storage_bytes();
    case CUBLASDX_TENSOR_TRAIT_ALIGNMENT_BYTES:
      return max(alignment, partition ? register_alignment : type.bytes());
    case CUBLASDX_TENSOR_TRAIT_UID:
      return static_cast<long long>(jit::hash_of(name()) >> 1);
    case CUBLASDX_TENSOR_TRAIT_LOGICAL_SIZE: {
      if (partition) return partition->count;
      long long size = 1;
      for (const long long extent : shape) {
        if (extent == LIBMATHDX_RUNTIME || __builtin_mul_overflow(size, extent, &size))
          refuse("a tensor of {} has no logical size that can be given here", shape_text(shape));
      }
      return size;
    }
    case CUBLASDX_TENSOR_TRAIT_MEMORY_SPACE:
      return space;
    case CUBLASDX_TENSOR_TRAIT_OPAQUE_NAME:
      break;
  }
  refuse("{} is a string", cublasdxTensorTraitToStr(trait));
}

std::string Tensor::name() const {
  const char* place = sum ? "accumulator" : partition ? "fragment" : cublasdxMemorySpaceToStr(space);
  return text("{} of {} in {}, form {:016x}", place, shape_text(shape), name_of(type),
              jit::hash_of(source("")));
}

std::string Tensor::struct_name() const {
  return text("libmathdx_tensor_{}s_{}s", count_runtime(strides), count_runtime(shape));
}

std::string Tensor::struct_source() const {
  const auto member = [](const char* array, long count) {
    return count == 0 ? "" : text(" long long {}[{}];", array, count);
  };
  return text("struct {} {{ void* ptr;{}{} }};", struct_name(), member("shapes", count_runtime(shape)),
              member("strides", count_runtime(strides)));
}

std::string Tensor::registers_source() const {
  return text("InRegisters<{}, {}>", source_name_of(stored()), partition->source);
}

std::string Tensor::source(const std::string& variable, const std::string& promise) const {
  if (partition) return text("{}{{{}.ptr}}", registers_source(), variable);
  const Strings extents = integer_sources(shape, variable + ".shapes");
  const Strings steps = integer_sources(strides, variable + ".strides");
  return text(
      "in_memory<{}, {}, {}>({}.ptr, {}{})", source_name_of(type), space_source(space),
      text("max({0}, {1} != 0 ? {1} : {2})", type.bytes(), promise, alignment), variable,
      swizzle.empty() ? text("strided({}, {}, {}, {})", extents[0], extents[1], steps[0], steps[1]) : swizzle,
      rank() == 3 ? text(", {}, {}", extents[2], steps[2]) : "");
}

std::string Tensor::input_source(const std::string& variable, const std::string& promise) const {
  // wgmma reads a swizzled tensor as it is. A copy into one has rounded its values.
  const bool may_be_unrounded = type.real == Real::tf32 && swizzle.empty() && !partition;
  return may_be_unrounded ? text("as_floats({})", source(variable, promise)) : source(variable, promise);
}

}  // namespace inlay::detail::mathdx
