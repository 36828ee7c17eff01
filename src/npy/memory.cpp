#include "npy/memory.hpp"

#include <sys/sysinfo.h>

#include "inlay/host/options.hpp"
#include "text/text.hpp"

namespace inlay::npy {

void require_memory(double bytes, std::string_view what) {
  struct sysinfo machine {};
  if (sysinfo(&machine) != 0) return;
  const double total = static_cast<double>(machine.totalram + machine.totalswap) * machine.mem_unit;
  if (bytes <= total) return;
  throw Error(detail::text("out of memory: {} need {:.1f} GiB, and this machine has {:.1f} GiB", what,
                           bytes / 0x1p30, total / 0x1p30));
}

}  // namespace inlay::npy
