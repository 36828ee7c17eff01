// Checks what a device function is given, and writes it.
#pragma once

#include "mathdx/function.hpp"
#include "mathdx/pipeline.hpp"

namespace inlay::detail::mathdx {

struct FunctionRequest {
  cublasdxDeviceFunctionType type;
  std::optional<Description> description;
  std::vector<Tensor> tensors;
  std::vector<Pipeline> pipelines;

  const char* name() const { return cublasdxDeviceFunctionTypeToStr(type); }
  /// Refuses other counts.
  void expect(std::size_t tensor_count, std::size_t pipeline_count) const;
  /// These refuse anything else.
  const Tensor& accumulator() const;
  const Pipeline& tile() const;
};

Function define(const FunctionRequest& request);

/// Those of define()'s functions that take a pipeline.
Function define_on_pipelines(const FunctionRequest& request);

/// The one function of a descriptor that has a pointer API.
Function define_on_pointers(const Descriptor& descriptor);

/// Adds a tensor to a function's parameters.
void take(Function& function, const Tensor& tensor, const char* name);

}  // namespace inlay::detail::mathdx
