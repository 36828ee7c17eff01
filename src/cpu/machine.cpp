#include "cpu/machine.hpp"

#include <unistd.h>

#include <cstdlib>
#include <inlay/host/options.hpp>
#include <string>

#include "cpu/kernels.hpp"

namespace inlay::detail::cpu {

const char* name_of(Isa isa) {
  static constexpr std::array<const char*, all_isas.size()> names{"portable", "avx2", "avx512"};
  return names.at(static_cast<std::size_t>(isa));
}

const KernelSet* kernels_of(Isa isa) {
  static const std::array sets{portable_kernels(), avx2_kernels(), avx512_kernels()};
  return sets.at(static_cast<std::size_t>(isa));
}

bool is_supported(Isa isa) { return kernels_of(isa) != nullptr; }

Isa best_isa(std::string_view cap) {
  Isa best = Isa::portable;
  for (const Isa isa : all_isas) {
    if (is_supported(isa)) best = isa;
    if (cap == name_of(isa)) return best;
  }
  if (cap.empty()) return best;
  throw Error("INLAY_CPU_ISA is \"" + std::string(cap) + "\", but must be portable, avx2 or avx512");
}

Isa chosen_isa() {
  static const Isa isa = [] {
    const char* cap = std::getenv("INLAY_CPU_ISA");
    return best_isa(cap != nullptr ? cap : "");
  }();
  return isa;
}

long level2_cache_bytes() {
#if defined(_SC_LEVEL2_CACHE_SIZE)
  static const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (bytes > 0) return bytes;
#endif
  return 512L << 10;
}

}  // namespace inlay::detail::cpu
