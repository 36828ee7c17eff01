// Products of any size, on a pipeline.
#pragma once

#include <optional>
#include <string>

#include "host/own/finish.hpp"
#include "host/own/tile_choice.hpp"

namespace inlay::detail {

/// What one gemm_kernel is compiled for.
struct PipelinedSignature {
  OperandSignature a;
  OperandSignature b;
  OperandSignature c;
  FinishSignature finish;
  TileShape tile;
  int target = 0;

  PipelineRequest request() const;
  std::string definitions() const;
  std::string pipeline() const;
  std::string instantiation() const;
};

/// `problem` is canonical. The tile is not chosen yet.
PipelinedSignature pipelined_signature(const GemmProblem& problem, Precision precision, int sm);

/// For a canonical problem, whose c has an item for each split.
PipelineArguments pipeline_arguments(const PipelineRequest& request, const GemmProblem& problem,
                                     int splits = 1);

struct Forecast {
  double microseconds;  ///< On an H100, with ample workspace.
  bool by_tma;
};

Forecast forecast_pipelined(const GemmProblem& given, Precision precision, const cuda::DeviceFacts& facts);

/// Enqueues any problem. Tests and tuning may impose the tile.
void pipelined_gemm(const GemmProblem& given, Precision precision, cuda::Device& device,
                    cuda::StreamHandle stream, std::size_t workspace_limit,
                    const std::optional<TileChoice>& imposed = {});

}  // namespace inlay::detail
