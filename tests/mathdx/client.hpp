// The C API as its clients call it. A call that fails throws, with the last error.
#pragma once

#include <libcublasdx.h>

#include <map>
#include <string>
#include <vector>

namespace inlay::test {

using Integers = std::vector<long long>;
using Handles = std::vector<long long>;
using Operators = std::map<cublasdxOperatorType, Integers>;

inline constexpr long long runtime = LIBMATHDX_RUNTIME;

std::string last_error();
void must(commondxStatusType status);

/// A block's product on tensors, of 16 × 8 × 4 floats on sm_90a, but for `changes`. An empty one is left out.
cublasdxDescriptor describe(const Operators& changes = {});

// These are finalized.
cublasdxTensor tensor(cublasdxDescriptor descriptor, cublasdxTensorType type);
cublasdxTensor strided(commondxValueType type, const Integers& shape, const Integers& strides,
                       cublasdxMemorySpace space = CUBLASDX_MEMORY_SPACE_GMEM);
cublasdxTensor like(cublasdxTensor other, commondxValueType type);
struct Pipelines {
  cublasdxPipeline device;
  cublasdxPipeline tile;
};
Pipelines pipelines(cublasdxDescriptor descriptor, cublasdxTensor a, cublasdxTensor b, long long depth = 2,
                    cublasdxBlockSizeStrategy strategy = CUBLASDX_BLOCK_SIZE_STRATEGY_FIXED);

cublasdxDeviceFunction function(cublasdxDescriptor descriptor, cublasdxDeviceFunctionType type,
                                const Handles& tensors, const Handles& pipelines = {});

Integers trait(cublasdxDescriptor descriptor, cublasdxTraitType which, std::size_t count = 3);
long long trait(cublasdxTensor tensor, cublasdxTensorTrait which);
Integers trait(cublasdxPipeline pipeline, cublasdxPipelineTrait which, std::size_t count = 1);

std::string descriptor_symbol(cublasdxDescriptor descriptor);
std::string function_symbol(cublasdxDeviceFunction function);
std::string tensor_name(cublasdxTensor tensor);
std::string pipeline_name(cublasdxPipeline pipeline);

/// For sm_90a.
commondxCode new_code();
std::string lto_ir(commondxCode code);

}  // namespace inlay::test
