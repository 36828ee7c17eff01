// Instructions that the lanes of a warp execute together.
#pragma once

#include "sim/block.hpp"

namespace inlay::detail::sim {

/// What each lane brought to an instruction.
class Lanes {
 public:
  Lanes(Mask present, const std::array<void*, warp_size>& operands)
      : present_(present), operands_(&operands) {}

  [[nodiscard]] Mask present() const { return present_; }

  template <class Operands>
  [[nodiscard]] Operands& of(int lane) const {
    return *static_cast<Operands*>((*operands_)[lane]);
  }

 private:
  Mask present_;
  const std::array<void*, warp_size>* operands_;
};

/// Lanes meet only at the same object.
struct WarpInstruction {
  const char* name;
  bool needs_whole_warp;         ///< Otherwise it goes ahead without lanes that have exited or never existed.
  void (*execute)(Lanes lanes);  ///< Called once, for all of them.
};

inline constexpr Mask all_lanes = ~Mask{0};

/// Waits until every lane of `mask` has come with the same instruction and mask, and it has been executed.
void meet(const WarpInstruction& instruction, Mask mask, void* operands);

/// The int that every lane brought. Fails the launch if they differ.
int agreed_value(Lanes lanes, const char* instruction);

inline constexpr int warpgroup_warps = 4;

/// Fails the launch unless the block holds all of the running thread's warpgroup.
void require_whole_warpgroup(const char* instruction);

}  // namespace inlay::detail::sim
