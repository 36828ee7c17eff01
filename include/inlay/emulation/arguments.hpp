// What the stages of an emulated product are given.
#pragma once

#include "plan.hpp"

namespace inlay::detail {

/// One input, as lines along K, and its parts in the workspace.
struct EmulatedInput {
  const void* data;
  i64 line_stride;
  i64 depth_stride;
  int lines;
  int groups;         ///< Of lines that are to be split. 0 if the planes hold them already.
  i64 plane_stride;   ///< In bytes, between residues.
  int* exponents;     ///< Each line is scaled by 2 to this power.
  float* allowances;  ///< The bound holds where two lines' sum is at most their magnitudes' product.
  u8* magnitudes;     ///< In e5m2, rounded down.
  u8* planes;
};

struct SplitArguments {
  EmulatedInput a;
  EmulatedInput b;
  Verdict* verdict;
  int k;
  int depth;
  int bits;
  bool keeps_magnitudes;  ///< Even if these inputs need none: a later one may.
};

/// What turns the planes' products into sums of the declared type.
struct Rescaling {
  const Verdict* verdict;
  const int* row_exponents;
  const int* col_exponents;
  const u8* residues;  ///< Their lines run the same way as the output's.
  i64 leading;
  i64 plane_stride;
  int splits;
};

/// The members of an EmulatedPipeline.
struct EmulatedArguments {
  PipelineArguments native;
  PipelineArguments halves;
  Rescaling rescaling;
};

/// The pipelines over planes: of magnitudes, of residues, and of halves with a caller's tile and output.
enum class PlaneProduct { magnitudes, residues, halves };

INLAY_FN constexpr PipelineRequest plane_request(PlaneProduct product, int cols = plane_cols,
                                                 const PipelineSide* output = nullptr) {
  const Type input{product == PlaneProduct::magnitudes ? Real::e5m2
                   : product == PlaneProduct::residues ? Real::uint8
                                                       : Real::fp16};
  PipelineRequest request{};
  request.a = {input, input, Order::row_major};
  request.b = {input, input, Order::col_major};
  request.c = {{Real::int32}, {Real::int32}};
  if (product == PlaneProduct::residues) request.c = {input, input, Order::row_major};
  if (output != nullptr) request.c = *output;
  request.has_output = product == PlaneProduct::residues || output != nullptr;
  request.sm = 90;
  request.rows = plane_rows;
  request.cols = cols;
  request.promotes = product == PlaneProduct::halves;
#if !defined(INLAY_SIMULATED)
  if (product == PlaneProduct::residues) request.cluster.down = 2;
#endif
  return request;
}

}  // namespace inlay::detail
