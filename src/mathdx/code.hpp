// A code object: the target and options that a client chose, and the code once it is generated.
#pragma once

#include "jit/compiler.hpp"
#include "mathdx/function.hpp"

namespace inlay::detail::mathdx {

struct Code {
  Architecture target;  ///< If it is not set, that of the functions' descriptors.
  commondxCodeType type = COMMONDX_CODE_TYPE_LTO;
  Strings compiler_options;
  const jit::Code* result = nullptr;

  void set(commondxOption option, std::span<const long long> values);
  long long get(commondxOption option) const;

  /// What the compiler is to be asked. Refuses functions that clash, or that the target cannot run.
  jit::Request request_for(const std::vector<Function>& functions) const;

  /// The code, which must be generated and of this type. PTX ends in a zero.
  std::string_view image(commondxCodeType wanted) const;
};

/// Takes the compiler's time, unless a cache has the code.
const jit::Code& generate(const jit::Request& request);

}  // namespace inlay::detail::mathdx
