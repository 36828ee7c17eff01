// A tensor's type: what the device functions that take it are compiled to know.
#pragma once

#include <optional>

#include "mathdx/partition.hpp"

namespace inlay::detail::mathdx {

struct Tensor {
  cublasdxMemorySpace space = CUBLASDX_MEMORY_SPACE_ANY;
  Type type;
  Integers shape;     ///< Rows, columns and perhaps items. A vector has one column.
  Integers strides;   ///< Like the shape, they may be LIBMATHDX_RUNTIME.
  int alignment = 0;  ///< Of the pointer; 0 if no more than an element's is promised.

  std::string swizzle = {};                 ///< If not empty, the layout that stands for the strides.
  std::optional<Partition> partition = {};  ///< Of a fragment or an accumulator.
  std::optional<Type> sum = {};             ///< What an accumulator holds in place of `type`.

  Strings compiler_options = {};
  bool is_finalized = false;

  int rank() const { return static_cast<int>(shape.size()); }
  Type stored() const { return sum.value_or(type); }
  bool is_private() const { return space == CUBLASDX_MEMORY_SPACE_RMEM; }

  /// With a run-time extent or stride, it is the least that the tensor can need.
  long long storage_bytes() const;
  /// Any trait but the name.
  long long trait(cublasdxTensorTrait trait) const;
  /// Tensors of one name can take each other's place.
  std::string name() const;

  /// The struct that kernels pass, and its definition.
  std::string struct_name() const;
  std::string struct_source() const;

  /// The type of a tensor that has a partition.
  std::string registers_source() const;
  /// The tensor in a variable of that struct. A copy's promise of alignment, unless 0, replaces the tensor's.
  std::string source(const std::string& variable, const std::string& promise = "0") const;
  /// The same for one that is only read.
  std::string input_source(const std::string& variable, const std::string& promise = "0") const;
};

Tensor described_tensor(const Description& description, cublasdxTensorType kind);
/// What a pointer API takes for A (0), B (1) or C (2).
Tensor pointed_tensor(const desc::Spec& spec, int index, bool has_dynamic_leading);
Tensor strided_tensor(cublasdxMemorySpace space, Type type, std::span<const long long> shape,
                      std::span<const long long> strides);
Tensor tensor_like(const Tensor& other, Type type);

inline constexpr long long highest_rank = 3;

/// As in "64 x ? x 2".
std::string shape_text(const Integers& shape);

}  // namespace inlay::detail::mathdx
