// The last step of a layer whose product was computed apart.
#pragma once

#include "cuda/device.hpp"
#include "host/operands.hpp"

namespace inlay::detail {

/// The layout that finish_sums reads, with no data yet: c's order, with lines padded to 16 bytes. It takes
/// batch × batch_stride elements.
inline Operand padded_sums(const GemmProblem& problem, i64 rows, i64 cols, i64 batch) {
  const Type type = sum_type(problem.a.type, problem.b.type, problem.c.type);
  const bool by_rows = runs_along_rows(problem.c);
  const i64 leading = round_up<i64>(by_rows ? cols : rows, 16 / type.bytes());
  return {type,
          nullptr,
          rows,
          cols,
          by_rows ? leading : 1,
          by_rows ? 1 : leading,
          batch,
          leading * (by_rows ? rows : cols)};
}

/// Enqueues c = activation(alpha·sums + beta·c + bias), in device memory. The sums are real, and c is no
/// array of pointers. It needs NVRTC, and the device's context to be current.
void finish_sums(const Operand& sums, const GemmProblem& problem, cuda::Device& device,
                 cuda::StreamHandle stream);

}  // namespace inlay::detail
