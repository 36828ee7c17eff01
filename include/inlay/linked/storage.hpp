// The storage that the C API's clients give pipelines.
#pragma once

namespace inlay::detail::linked {

/// A device pipeline. Its arguments have one count of items for both inputs, so their own follow.
template <class Arguments>
struct Counted {
  Arguments arguments;
  long long items[2];
};

/// It serves every kind of ring. What one leaves unused costs nothing once the functions are inlined.
inline constexpr int tile_pipeline_bytes = 96;
inline constexpr int tile_pipeline_alignment = 16;

}  // namespace inlay::detail::linked
