// The entry points for descriptors and for device functions.
#include "mathdx/definitions.hpp"
#include "mathdx/entry.hpp"

namespace inlay::detail::mathdx {
namespace {

void set_operator(cublasdxDescriptor handle, cublasdxOperatorType op, size_t count, const long long* values) {
  Handles().get<Descriptor>(handle).set(op, array_of(values, count, "array"));
}

void set_descriptor_option(cublasdxDescriptor handle, commondxOption option, size_t count,
                           const char* const* values) {
  const Handles handles;
  auto& descriptor = handles.get<Descriptor>(handle);
  if (option != COMMONDX_OPTION_SYMBOL_NAME)
    return add_compiler_options(descriptor.compiler_options, option, strings_of(values, count));
  if (count != 1) refuse("COMMONDX_OPTION_SYMBOL_NAME takes 1 string, not {}", count);
  descriptor.symbol = checked_identifier(strings_of(values, 1)[0], "the symbol");
}

template <class T>
void give_trait(cublasdxDescriptor handle, cublasdxTraitType trait, size_t count, T* out) {
  give_integers(Handles().get<Descriptor>(handle).described().trait(trait), count, out,
                cublasdxTraitTypeToStr(trait));
}

Function function_of(cublasdxDescriptor handle) {
  return define_on_pointers(Handles().get<Descriptor>(handle));
}

std::string descriptor_symbol(cublasdxDescriptor handle, cublasdxTraitType trait) {
  const Descriptor descriptor = Handles().get<Descriptor>(handle);
  if (enumerator(cublasdxTraitTypeToStr, trait, "the trait") != CUBLASDX_TRAIT_SYMBOL_NAME)
    refuse("{} is not a string", cublasdxTraitTypeToStr(trait));
  return descriptor.symbol.empty() ? define_on_pointers(descriptor).symbol() : descriptor.symbol;
}

const std::string& own_lto_ir(cublasdxDescriptor handle) {
  return generate(Code().request_for({function_of(handle)})).image;
}

/// The tensors and pipelines are finalized, if the client has not done that.
void create_function(cublasdxDescriptor descriptor, cublasdxDeviceFunctionType type,
                     std::span<const cublasdxTensor> tensors, std::span<const cublasdxPipeline> pipelines,
                     cublasdxDeviceFunction* out) {
  cublasdxDeviceFunction& made = required(out, "device_function");
  Handles handles;
  FunctionRequest request{type, {}, {}, {}};
  if (descriptor > 0) request.description = handles.get<Descriptor>(descriptor).described();
  for (const cublasdxTensor tensor : tensors) request.tensors.push_back(handles.get<Tensor>(tensor));
  for (const cublasdxPipeline pipeline : pipelines)
    request.pipelines.push_back(handles.get<Pipeline>(pipeline));
  made = handles.add(define(request));
  finalize(handles, tensors, pipelines);
}

std::string function_symbol(cublasdxDeviceFunction function, cublasdxDeviceFunctionTrait trait) {
  enumerator(cublasdxDeviceFunctionTraitToStr, trait, "the trait");
  return Handles().get<Function>(function).symbol();
}

}  // namespace

extern "C" {

commondxStatusType cublasdxCreateDescriptor(cublasdxDescriptor* handle) {
  return guarded([&] { create(handle, Descriptor{}); });
}
commondxStatusType cublasdxDestroyDescriptor(cublasdxDescriptor handle) {
  return guarded([&] { Handles().remove<Descriptor>(handle); });
}

commondxStatusType cublasdxSetOperatorInt64(cublasdxDescriptor handle, cublasdxOperatorType op,
                                            long long value) {
  return guarded([&] { set_operator(handle, op, 1, &value); });
}
commondxStatusType cublasdxSetOperatorInt64s(cublasdxDescriptor handle, cublasdxOperatorType op, size_t count,
                                             const long long* array) {
  return guarded([&] { set_operator(handle, op, count, array); });
}
commondxStatusType cublasdxSetOptionStr(cublasdxDescriptor handle, commondxOption option, const char* value) {
  return guarded([&] { set_descriptor_option(handle, option, 1, &value); });
}
commondxStatusType cublasdxSetOptionStrs(cublasdxDescriptor handle, commondxOption option, size_t count,
                                         const char** values) {
  return guarded([&] { set_descriptor_option(handle, option, count, values); });
}

commondxStatusType cublasdxGetTraitInt64(cublasdxDescriptor handle, cublasdxTraitType trait,
                                         long long* value) {
  return guarded([&] { give_trait(handle, trait, 1, value); });
}
commondxStatusType cublasdxGetTraitInt64s(cublasdxDescriptor handle, cublasdxTraitType trait, size_t count,
                                          long long* array) {
  return guarded([&] { give_trait(handle, trait, count, array); });
}
commondxStatusType cublasdxGetTraitCommondxDataTypes(cublasdxDescriptor handle, cublasdxTraitType trait,
                                                     size_t count, commondxValueType* array) {
  return guarded([&] {
    if (enumerator(cublasdxTraitTypeToStr, trait, "the trait") != CUBLASDX_TRAIT_VALUE_TYPE)
      refuse("{} holds no value types", cublasdxTraitTypeToStr(trait));
    give_trait(handle, trait, count, array);
  });
}
commondxStatusType cublasdxGetTraitStrSize(cublasdxDescriptor handle, cublasdxTraitType trait, size_t* size) {
  return guarded([&] { required(size, "size") = descriptor_symbol(handle, trait).size() + 1; });
}
commondxStatusType cublasdxGetTraitStr(cublasdxDescriptor handle, cublasdxTraitType trait, size_t size,
                                       char* value) {
  return guarded([&] { give_string(descriptor_symbol(handle, trait), size, value); });
}

commondxStatusType cublasdxFinalizeCode(commondxCode code, cublasdxDescriptor handle) {
  return guarded([&] { finalize_into(code, {function_of(handle)}); });
}
commondxStatusType cublasdxGetLTOIRSize(cublasdxDescriptor handle, size_t* lto_size) {
  return guarded([&] {
    size_t& size = required(lto_size, "lto_size");
    size = own_lto_ir(handle).size();
  });
}
commondxStatusType cublasdxGetLTOIR(cublasdxDescriptor handle, size_t size, void* lto) {
  return guarded([&] {
    required(static_cast<char*>(lto), "lto");
    give_bytes(own_lto_ir(handle), size, lto);
  });
}

commondxStatusType cublasdxCreateDeviceFunction(cublasdxDescriptor handle,
                                                cublasdxDeviceFunctionType device_function_type, size_t count,
                                                const cublasdxTensor* array,
                                                cublasdxDeviceFunction* device_function) {
  return guarded([&] {
    create_function(handle, device_function_type, array_of(array, count, "array", 3), {}, device_function);
  });
}
commondxStatusType cublasdxCreateDeviceFunctionWithPipelines(
    cublasdxDescriptor handle, cublasdxDeviceFunctionType device_function_type, size_t tensor_count,
    const cublasdxTensor* tensors, size_t pipeline_count, const cublasdxPipeline* pipelines,
    cublasdxDeviceFunction* device_function) {
  return guarded([&] {
    create_function(handle, device_function_type, array_of(tensors, tensor_count, "tensors", 3),
                    array_of(pipelines, pipeline_count, "pipelines", 2), device_function);
  });
}
commondxStatusType cublasdxDestroyDeviceFunction(cublasdxDeviceFunction device_function) {
  return guarded([&] { Handles().remove<Function>(device_function); });
}

commondxStatusType cublasdxSetDeviceFunctionOptionInt64(cublasdxDeviceFunction function,
                                                        cublasdxDeviceFunctionOption option, long long opt) {
  return guarded([&] { Handles().get<Function>(function).set(option, opt); });
}
commondxStatusType cublasdxSetDeviceFunctionOptionStr(cublasdxDeviceFunction function,
                                                      cublasdxDeviceFunctionOption option, const char* opt) {
  return guarded([&] { Handles().get<Function>(function).set(option, strings_of(&opt, 1)[0]); });
}
commondxStatusType cublasdxGetDeviceFunctionTraitStrSize(cublasdxDeviceFunction device_function,
                                                         cublasdxDeviceFunctionTrait trait, size_t* size) {
  return guarded([&] { required(size, "size") = function_symbol(device_function, trait).size() + 1; });
}
commondxStatusType cublasdxGetDeviceFunctionTraitStr(cublasdxDeviceFunction device_function,
                                                     cublasdxDeviceFunctionTrait trait, size_t size,
                                                     char* value) {
  return guarded([&] { give_string(function_symbol(device_function, trait), size, value); });
}

commondxStatusType cublasdxFinalizeDeviceFunctions(commondxCode code, size_t count,
                                                   const cublasdxDeviceFunction* array) {
  return guarded([&] {
    std::vector<Function> functions;
    for (const cublasdxDeviceFunction handle : array_of(array, count, "array"))
      functions.push_back(Handles().get<Function>(handle));
    finalize_into(code, functions);
  });
}

}  // extern "C"
}  // namespace inlay::detail::mathdx
