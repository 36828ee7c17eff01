// NVRTC. Compiling needs neither a GPU nor a driver.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace inlay::detail::cuda {

enum class CodeKind { cubin, ptx, lto_ir };

struct Program {
  std::string source;
  std::string instantiation;  ///< A name expression, or empty.
  std::span<const char* const> header_names;
  std::span<const char* const> header_texts;
  std::vector<std::string> options;
};

struct Code {
  std::string image;
  std::string symbol;  ///< The instantiation's mangled name.
  std::string log;     ///< The compiler's warnings and remarks.
};

/// Throws Error, with the compiler's log, if the program does not compile.
Code nvrtc_compile(const Program& program, CodeKind kind);

/// The GPUs that NVRTC compiles for, as 10 × compute capability, in rising order.
const std::vector<int>& nvrtc_targets();

}  // namespace inlay::detail::cuda
