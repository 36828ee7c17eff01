// Which elements of C each thread holds. It follows from a descriptor's operators alone, since clients size
// their accumulators before they have a pipeline, and mix the tensors of equal descriptors.
#pragma once

#include <optional>
#include <string>

#include "inlay/pipeline/plan.hpp"
#include "mathdx/description.hpp"

namespace inlay::detail::mathdx {

struct Partition {
  int count = 0;       ///< In each thread.
  std::string crew;    ///< Description::crew_source().
  std::string source;  ///< A linked::Partition. Equal partitions have equal sources.
  bool suits_wgmma_ring = false;
};

/// Refuses a C that does not fit in registers.
Partition partition_of(const Description& description);

/// The threads of a descriptor that names none.
int suggested_block(const desc::Spec& spec);

/// Whether the request's ring would hold the descriptor's own accumulator, on wgmma.
bool runs_wgmma(const PipelineRequest& request, int consumers);

/// For inputs in the descriptor's own types and arrangement, under a block of `threads`.
PipelineRequest pipeline_request(const desc::Spec& spec, int threads);

}  // namespace inlay::detail::mathdx
