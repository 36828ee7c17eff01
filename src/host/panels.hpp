// Overlaps the transfers of a large product with its arithmetic. The product is cut into panels, and while
// one is multiplied, the next travels to the GPU and the one before comes back. A panel of a packed operand
// is a run of its bytes, so this takes no more workspace and moves no byte twice.
#pragma once

#include "cuda/device.hpp"
#include "host/staging_plan.hpp"

namespace inlay::detail {

/// A choice of a product's operands.
struct OperandSet {
  bool a = false;
  bool b = false;
  bool c = false;
};

struct Panels {
  i64 count = 1;
  Tile step = {};              ///< The size of a panel. It is less than the product's along one axis.
  OperandSet travelling = {};  ///< Those that go a panel at a time. The others must be on the GPU throughout.
};

/// Cuts along the axis that puts the most bytes of the `staged` operands into panels, each of which then
/// moves at least `least_bytes`. There is one panel, and nothing travels in it, if no cut pays.
Panels cut_into_panels(const GemmProblem& problem, OperandSet staged, std::size_t least_bytes);

/// `resident` is `source` on the GPU, with room for the operands that travel. `multiply` enqueues a panel in
/// `stream`, or declines the first by returning false. It returns when the panels are done and sent back.
[[nodiscard]] bool multiply_in_panels(const GemmProblem& source, const GemmProblem& resident,
                                      const Panels& panels, cuda::StreamHandle stream,
                                      const std::function<bool(const GemmProblem&)>& multiply);

}  // namespace inlay::detail
