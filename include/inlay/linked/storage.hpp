// The storage that the C API's clients give a tile pipeline.
#pragma once

namespace inlay::detail::linked {

/// It serves every kind of ring. What one leaves unused costs nothing once the functions are inlined.
inline constexpr int tile_pipeline_bytes = 96;
inline constexpr int tile_pipeline_alignment = 16;

}  // namespace inlay::detail::linked
