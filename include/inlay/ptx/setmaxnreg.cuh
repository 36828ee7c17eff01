// setmaxnreg: a warpgroup gives registers up, or takes those that another gave up.
// Every thread of the warpgroup calls it, in a branch that never rejoins the other warpgroups'.
#pragma once

#include "../core/traits.hpp"

namespace inlay::detail::ptx {

/// `Count` is each thread's new number of registers: a multiple of 8, from 24 to 256.
template <int Count>
INLAY_DEVICE void lower_registers() {
#if defined(INLAY_SIMULATED)
  sim::set_register_count(Count);
#else
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
#endif
}

template <int Count>
INLAY_DEVICE void raise_registers() {
#if defined(INLAY_SIMULATED)
  sim::set_register_count(Count);
#else
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
#endif
}

}  // namespace inlay::detail::ptx
