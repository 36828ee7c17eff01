// Copies of inputs that TMA or wgmma cannot take as they are.
#pragma once

#include <optional>

#include "host/own/signature.hpp"
#include "host/own/workspace.hpp"

namespace inlay::detail {

/// Whether TMA can take an input of a canonical problem.
bool suits_tma(const Operand& input);

/// The form that TMA and wgmma can take, with no data yet. `along_k` is the order with K contiguous.
/// Its bytes are batch × batch_stride elements.
Operand repacked_form(const Operand& input, Real value, Order along_k);

/// Enqueues the copy into `form`, whose data is in place.
void repack(const Operand& input, const Operand& form, Workspace& workspace);

}  // namespace inlay::detail
