#include "mathdx/client.hpp"

#include <stdexcept>

namespace inlay::test {
namespace {

template <class Trait>
std::string string_trait(commondxStatusType (*get_size)(long long, Trait, size_t*),
                         commondxStatusType (*get)(long long, Trait, size_t, char*), long long handle,
                         Trait which) {
  size_t size = 0;
  must(get_size(handle, which, &size));
  std::string value(size, '?');
  must(get(handle, which, size, value.data()));
  if (value.find('\0') != size - 1) throw std::runtime_error("a string's size is not exact");
  value.pop_back();
  return value;
}

cublasdxTensor finalized(cublasdxTensor made) {
  must(cublasdxFinalizeTensors(1, &made));
  return made;
}

}  // namespace

std::string last_error() {
  size_t size = 0;
  commondxStatusType status = COMMONDX_SUCCESS;
  commondxGetLastErrorStrSize(&size);
  std::string cause(size, '\0');
  commondxGetLastErrorStr(&status, size, cause.data());
  cause.pop_back();
  return cause;
}

void must(commondxStatusType status) {
  if (status != COMMONDX_SUCCESS)
    throw std::runtime_error(commondxStatusToStr(status) + (": " + last_error()));
}

cublasdxDescriptor describe(const Operators& changes) {
  Operators all = changes;
  all.insert({{CUBLASDX_OPERATOR_FUNCTION, {CUBLASDX_FUNCTION_MM}},
              {CUBLASDX_OPERATOR_EXECUTION, {COMMONDX_EXECUTION_BLOCK}},
              {CUBLASDX_OPERATOR_API, {CUBLASDX_API_TENSORS}},
              {CUBLASDX_OPERATOR_PRECISION, {COMMONDX_PRECISION_F32}},
              {CUBLASDX_OPERATOR_SM, {900, COMMONDX_ARCH_MODIFIER_ARCH_SPECIFIC}},
              {CUBLASDX_OPERATOR_SIZE, {16, 8, 4}}});
  cublasdxDescriptor made = 0;
  must(cublasdxCreateDescriptor(&made));
  for (const auto& [op, values] : all) {
    if (values.size() == 1) must(cublasdxSetOperatorInt64(made, op, values[0]));
    if (values.size() > 1) must(cublasdxSetOperatorInt64s(made, op, values.size(), values.data()));
  }
  return made;
}

cublasdxTensor tensor(cublasdxDescriptor descriptor, cublasdxTensorType type) {
  cublasdxTensor made = 0;
  must(cublasdxCreateTensor(descriptor, type, &made));
  return finalized(made);
}

cublasdxTensor strided(commondxValueType type, const Integers& shape, const Integers& strides,
                       cublasdxMemorySpace space) {
  cublasdxTensor made = 0;
  must(cublasdxCreateTensorStrided(space, type, nullptr, static_cast<long long>(shape.size()), shape.data(),
                                   strides.data(), &made));
  return finalized(made);
}

cublasdxTensor like(cublasdxTensor other, commondxValueType type) {
  cublasdxTensor made = 0;
  must(cublasdxMakeTensorLike(other, type, &made));
  return finalized(made);
}

Pipelines pipelines(cublasdxDescriptor descriptor, cublasdxTensor a, cublasdxTensor b, long long depth,
                    cublasdxBlockSizeStrategy strategy) {
  Pipelines made{};
  must(cublasdxCreateDevicePipeline(descriptor, CUBLASDX_DEVICE_PIPELINE_SUGGESTED, depth, strategy, a, b,
                                    &made.device));
  must(cublasdxFinalizePipelines(1, &made.device));
  must(cublasdxCreateTilePipeline(descriptor, CUBLASDX_TILE_PIPELINE_DEFAULT, made.device, &made.tile));
  must(cublasdxFinalize(1, &a, 1, &made.tile));
  return made;
}

cublasdxDeviceFunction function(cublasdxDescriptor descriptor, cublasdxDeviceFunctionType type,
                                const Handles& tensors, const Handles& pipelines) {
  cublasdxDeviceFunction made = 0;
  must(pipelines.empty()
           ? cublasdxCreateDeviceFunction(descriptor, type, tensors.size(), tensors.data(), &made)
           : cublasdxCreateDeviceFunctionWithPipelines(descriptor, type, tensors.size(), tensors.data(),
                                                       pipelines.size(), pipelines.data(), &made));
  return made;
}

Integers trait(cublasdxDescriptor descriptor, cublasdxTraitType which, std::size_t count) {
  Integers values(count);
  must(count == 1 ? cublasdxGetTraitInt64(descriptor, which, values.data())
                  : cublasdxGetTraitInt64s(descriptor, which, count, values.data()));
  return values;
}

long long trait(cublasdxTensor tensor, cublasdxTensorTrait which) {
  long long value = 0;
  must(cublasdxGetTensorTraitInt64(tensor, which, &value));
  return value;
}

Integers trait(cublasdxPipeline pipeline, cublasdxPipelineTrait which, std::size_t count) {
  Integers values(count);
  must(count == 1 ? cublasdxGetPipelineTraitInt64(pipeline, which, values.data())
                  : cublasdxGetPipelineTraitInt64s(pipeline, which, count, values.data()));
  return values;
}

std::string descriptor_symbol(cublasdxDescriptor descriptor) {
  return string_trait(cublasdxGetTraitStrSize, cublasdxGetTraitStr, descriptor, CUBLASDX_TRAIT_SYMBOL_NAME);
}
std::string function_symbol(cublasdxDeviceFunction function) {
  return string_trait(cublasdxGetDeviceFunctionTraitStrSize, cublasdxGetDeviceFunctionTraitStr, function,
                      CUBLASDX_DEVICE_FUNCTION_TRAIT_SYMBOL);
}
std::string tensor_name(cublasdxTensor tensor) {
  return string_trait(cublasdxGetTensorTraitStrSize, cublasdxGetTensorTraitStr, tensor,
                      CUBLASDX_TENSOR_TRAIT_OPAQUE_NAME);
}
std::string pipeline_name(cublasdxPipeline pipeline) {
  return string_trait(cublasdxGetPipelineTraitStrSize, cublasdxGetPipelineTraitStr, pipeline,
                      CUBLASDX_PIPELINE_TRAIT_OPAQUE_NAME);
}

commondxCode new_code() {
  const Integers target{900, COMMONDX_ARCH_MODIFIER_ARCH_SPECIFIC};
  commondxCode code = 0;
  must(commondxCreateCode(&code));
  must(commondxSetCodeOptionInt64s(code, COMMONDX_OPTION_TARGET_SM, target.size(), target.data()));
  return code;
}

std::string lto_ir(commondxCode code) {
  size_t size = 0;
  must(commondxGetCodeLTOIRSize(code, &size));
  std::string image(size, '\0');
  must(commondxGetCodeLTOIR(code, size, image.data()));
  return image;
}

}  // namespace inlay::test
