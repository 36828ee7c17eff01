// A device pipeline, or one block's tile of it.
#pragma once

#include <memory>

#include "mathdx/tensor.hpp"

namespace inlay::detail::mathdx {

struct Pipeline {
  Description description;
  long long depth;  ///< In tiles of the description's K.
  cublasdxBlockSizeStrategy strategy;
  /// Shared with their handles, since their options may still be set.
  std::shared_ptr<Tensor> a;
  std::shared_ptr<Tensor> b;
  bool is_tile = false;
  Strings compiler_options = {};
  bool is_finalized = false;
};

/// What a pipeline turns into.
struct Ring {
  PipelinePlan plan;
  std::string source;  ///< A detail::Pipeline.
};

/// Refuses inputs that do not multiply, and stages that do not fit.
Ring ring_of(const Pipeline& pipeline);

/// Any trait but the name.
Integers pipeline_trait(const Pipeline& pipeline, cublasdxPipelineTrait trait);
/// Pipelines of one name can take each other's place.
std::string pipeline_name(const Pipeline& pipeline);

}  // namespace inlay::detail::mathdx
