// Compiles instantiations of the embedded device headers, through a cache in memory and one on disk.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "cuda/nvrtc.hpp"

namespace inlay::detail::jit {

using cuda::Code;
using cuda::CodeKind;

struct Target {
  int sm = 0;  ///< 10 × the compute capability. 90 means sm_90a, unless `portable`.
  CodeKind kind = CodeKind::cubin;
  bool portable = false;  ///< Whether later GPUs must be able to run the code.
};

/// A cubin for the device if the compiler knows it, else PTX for the newest older GPU that it knows.
Target target_for(int sm, std::span<const int> known);

struct Request {
  std::string header;  ///< As a user includes it: "inlay/kernels/batched_gemm.cuh".
  std::string
      instantiation;  ///< The kernel to keep, as in "inlay::detail::some_kernel<float, 4>"; may be empty.
  Target target;
  std::string definitions = {};           ///< Source that follows the header.
  std::vector<std::string> options = {};  ///< More of NVRTC's options.
};

/// The result lives as long as the program. Threads that ask for the same code share one compilation.
const Code& compile(const Request& request);

/// $INLAY_CACHE_DIR, else $XDG_CACHE_HOME/inlay, else $HOME/.cache/inlay; empty if none of them is set.
std::filesystem::path cache_directory();

/// How this process came by its code.
struct Statistics {
  long compiled = 0;
  long read_from_disk = 0;
};
Statistics statistics();

}  // namespace inlay::detail::jit
