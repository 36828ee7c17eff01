// A descriptor's operators, and what they say once they are complete.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "inlay/compat/libcublasdx.h"
#include "inlay/dx/spec.hpp"

namespace inlay::detail::mathdx {

using Integers = std::vector<long long>;
using Strings = std::vector<std::string>;

/// Operators that agree with each other.
struct Description {
  desc::Spec spec;  ///< Its block is always set.
  cublasdxApi api;
  Strings compiler_options;

  int threads() const { return spec.block[0] * spec.block[1] * spec.block[2]; }
  bool is_pipelined() const { return spec.has(desc::Topic::pipeline); }

  /// As a desc::List, for generated code.
  std::string source() const;
  /// The same with only what decides which threads hold C.
  std::string crew_source() const;

  /// Any trait but the symbol.
  Integers trait(cublasdxTraitType trait) const;
};

class Descriptor {
 public:
  /// Refuses a wrong count before it reads `values`, and a wrong value before it changes anything.
  void set(cublasdxOperatorType op, std::span<const long long> values);

  /// Refuses operators that are missing, or that disagree.
  Description described() const;

  std::string symbol;  ///< Empty unless the client chose it.
  Strings compiler_options;

 private:
  std::array<Integers, CUBLASDX_OPERATOR_WITH_PIPELINE + 1> values_;
};

/// One or two values: 100 × the compute capability, and perhaps a modifier.
struct Architecture {
  int sm = 0;
  dx::sm_modifier modifier = dx::generic;

  bool is_sm90a() const { return sm == 900 && modifier == dx::arch_specific; }
};
Architecture architecture_of(std::span<const long long> values, const char* what);

/// Refuses what is not a power of two, or is less than an element.
int checked_alignment(long long bytes, Type element, const std::string& what);

/// "A", "B" or "C".
inline char operand_name(int index) { return static_cast<char>('A' + index); }

}  // namespace inlay::detail::mathdx
