// The entry points for tensors and for pipelines.
#include "mathdx/entry.hpp"
#include "mathdx/types.hpp"

namespace inlay::detail::mathdx {
namespace {

template <class T>
T& unfinalized(const Handles& handles, long long handle) {
  T& object = handles.get<T>(handle);
  if (object.is_finalized) refuse("the option comes too late: {} is finalized, or in use", handle);
  return object;
}

template <class T>
const T& finalized(const Handles& handles, long long handle) {
  const T& object = handles.get<T>(handle);
  if (!object.is_finalized) refuse("{} has no traits until it is finalized", handle);
  return object;
}

template <class T>
void set_compiler_options(long long handle, commondxOption option, size_t count, const char* const* values) {
  add_compiler_options(unfinalized<T>(Handles(), handle).compiler_options, option, strings_of(values, count));
}

std::string name_of_tensor(cublasdxTensor tensor, cublasdxTensorTrait trait) {
  if (enumerator(cublasdxTensorTraitToStr, trait, "the trait") != CUBLASDX_TENSOR_TRAIT_OPAQUE_NAME)
    refuse("{} is not a string", cublasdxTensorTraitToStr(trait));
  return finalized<Tensor>(Handles(), tensor).name();
}

std::string name_of_pipeline(cublasdxPipeline pipeline, cublasdxPipelineTrait trait) {
  if (enumerator(cublasdxPipelineTraitToStr, trait, "the trait") != CUBLASDX_PIPELINE_TRAIT_OPAQUE_NAME)
    refuse("{} is not a string", cublasdxPipelineTraitToStr(trait));
  return pipeline_name(finalized<Pipeline>(Handles(), pipeline));
}

void give_pipeline_trait(cublasdxPipeline pipeline, cublasdxPipelineTrait trait, size_t count,
                         long long* out) {
  give_integers(pipeline_trait(finalized<Pipeline>(Handles(), pipeline), trait), count, out,
                cublasdxPipelineTraitToStr(trait));
}

}  // namespace

void finalize(const Handles& handles, std::span<const cublasdxTensor> tensors,
              std::span<const cublasdxPipeline> pipelines) {
  std::vector<bool*> marks;
  for (const cublasdxTensor tensor : tensors) marks.push_back(&handles.get<Tensor>(tensor).is_finalized);
  for (const cublasdxPipeline handle : pipelines) {
    auto& pipeline = handles.get<Pipeline>(handle);
    marks.insert(marks.end(), {&pipeline.is_finalized, &pipeline.a->is_finalized, &pipeline.b->is_finalized});
  }
  for (bool* mark : marks) *mark = true;
}

extern "C" {

commondxStatusType cublasdxCreateTensor(cublasdxDescriptor handle, cublasdxTensorType tensor_type,
                                        cublasdxTensor* tensor) {
  return guarded([&] {
    const Description description = Handles().get<Descriptor>(handle).described();
    create(tensor, described_tensor(description, tensor_type));
  });
}
commondxStatusType cublasdxCreateTensorStrided(cublasdxMemorySpace memory_space, commondxValueType value_type,
                                               void* ptr, long long rank, const long long* shape,
                                               const long long* stride, cublasdxTensor* tensor) {
  return guarded([&] {
    if (ptr != nullptr) refuse("'ptr' must be null: the kernel gives a tensor its pointer");
    if (rank < 1 || rank > highest_rank)
      refuse("a tensor's rank is from 1 to {}, not {}", highest_rank, rank);
    create(tensor, strided_tensor(memory_space, type_of_value(value_type), array_of(shape, rank, "shape"),
                                  array_of(stride, rank, "stride")));
  });
}
commondxStatusType cublasdxMakeTensorLike(cublasdxTensor input, commondxValueType value_type,
                                          cublasdxTensor* output) {
  return guarded([&] {
    const Tensor other = Handles().get<Tensor>(input);
    create(output, tensor_like(other, type_of_value(value_type)));
  });
}
commondxStatusType cublasdxDestroyTensor(cublasdxTensor tensor) {
  return guarded([&] { Handles().remove<Tensor>(tensor); });
}

commondxStatusType cublasdxSetTensorOptionInt64(cublasdxTensor tensor, cublasdxTensorOption option,
                                                long long value) {
  return guarded([&] {
    const Handles handles;
    auto& object = unfinalized<Tensor>(handles, tensor);
    const char* name = cublasdxTensorOptionToStr(enumerator(cublasdxTensorOptionToStr, option, "the option"));
    object.alignment = checked_alignment(value, object.stored(), name);
  });
}
commondxStatusType cublasdxSetTensorOptionStr(cublasdxTensor tensor, commondxOption option,
                                              const char* value) {
  return guarded([&] { set_compiler_options<Tensor>(tensor, option, 1, &value); });
}
commondxStatusType cublasdxSetTensorOptionStrs(cublasdxTensor tensor, commondxOption option, size_t count,
                                               const char** values) {
  return guarded([&] { set_compiler_options<Tensor>(tensor, option, count, values); });
}

commondxStatusType cublasdxFinalizeTensors(size_t count, const cublasdxTensor* array) {
  return guarded([&] { finalize(Handles(), array_of(array, count, "array"), {}); });
}
commondxStatusType cublasdxFinalizePipelines(size_t count, const cublasdxPipeline* array) {
  return guarded([&] { finalize(Handles(), {}, array_of(array, count, "array")); });
}
commondxStatusType cublasdxFinalize(size_t tensor_count, const cublasdxTensor* tensors, size_t pipeline_count,
                                    const cublasdxPipeline* pipelines) {
  return guarded([&] {
    finalize(Handles(), array_of(tensors, tensor_count, "tensors"),
             array_of(pipelines, pipeline_count, "pipelines"));
  });
}

commondxStatusType cublasdxGetTensorTraitInt64(cublasdxTensor tensor, cublasdxTensorTrait trait,
                                               long long* value) {
  return guarded([&] { required(value, "value") = finalized<Tensor>(Handles(), tensor).trait(trait); });
}
commondxStatusType cublasdxGetTensorTraitStrSize(cublasdxTensor tensor, cublasdxTensorTrait trait,
                                                 size_t* size) {
  return guarded([&] { required(size, "size") = name_of_tensor(tensor, trait).size() + 1; });
}
commondxStatusType cublasdxGetTensorTraitStr(cublasdxTensor tensor, cublasdxTensorTrait trait, size_t size,
                                             char* value) {
  return guarded([&] { give_string(name_of_tensor(tensor, trait), size, value); });
}

commondxStatusType cublasdxCreateDevicePipeline(cublasdxDescriptor handle,
                                                cublasdxDevicePipelineType device_pipeline_type,
                                                long long pipeline_depth,
                                                cublasdxBlockSizeStrategy block_size_strategy,
                                                cublasdxTensor tensor_a, cublasdxTensor tensor_b,
                                                cublasdxPipeline* device_pipeline) {
  return guarded([&] {
    cublasdxPipeline& made = required(device_pipeline, "device_pipeline");
    enumerator(cublasdxDevicePipelineTypeToStr, device_pipeline_type, "the device pipeline's type");
    Handles handles;
    const Pipeline pipeline{handles.get<Descriptor>(handle).described(), pipeline_depth,
                            enumerator(cublasdxBlockSizeStrategyToStr, block_size_strategy, "the strategy"),
                            handles.share<Tensor>(tensor_a), handles.share<Tensor>(tensor_b)};
    ring_of(pipeline);
    made = handles.add(pipeline);
  });
}
commondxStatusType cublasdxCreateTilePipeline(cublasdxDescriptor handle,
                                              cublasdxTilePipelineType tile_pipeline_type,
                                              cublasdxPipeline device_pipeline,
                                              cublasdxPipeline* tile_pipeline) {
  return guarded([&] {
    cublasdxPipeline& made = required(tile_pipeline, "tile_pipeline");
    enumerator(cublasdxTilePipelineTypeToStr, tile_pipeline_type, "the tile pipeline's type");
    Handles handles;
    Pipeline pipeline = handles.get<Pipeline>(device_pipeline);
    if (pipeline.is_tile) refuse("{} is a tile pipeline, not a device pipeline", device_pipeline);
    if (handles.get<Descriptor>(handle).described().source() != pipeline.description.source())
      refuse("descriptor {} differs from the one that made device pipeline {}", handle, device_pipeline);
    pipeline.is_tile = true;
    pipeline.is_finalized = false;
    made = handles.add(pipeline);
  });
}
commondxStatusType cublasdxDestroyPipeline(cublasdxPipeline pipeline) {
  return guarded([&] { Handles().remove<Pipeline>(pipeline); });
}

commondxStatusType cublasdxSetPipelineOptionStr(cublasdxPipeline pipeline, commondxOption option,
                                                const char* value) {
  return guarded([&] { set_compiler_options<Pipeline>(pipeline, option, 1, &value); });
}
commondxStatusType cublasdxSetPipelineOptionStrs(cublasdxPipeline pipeline, commondxOption option,
                                                 size_t count, const char** values) {
  return guarded([&] { set_compiler_options<Pipeline>(pipeline, option, count, values); });
}

commondxStatusType cublasdxGetPipelineTraitInt64(cublasdxPipeline pipeline, cublasdxPipelineTrait trait,
                                                 long long* value) {
  return guarded([&] { give_pipeline_trait(pipeline, trait, 1, value); });
}
commondxStatusType cublasdxGetPipelineTraitInt64s(cublasdxPipeline pipeline, cublasdxPipelineTrait trait,
                                                  size_t count, long long* array) {
  return guarded([&] { give_pipeline_trait(pipeline, trait, count, array); });
}
commondxStatusType cublasdxGetPipelineTraitStrSize(cublasdxPipeline pipeline, cublasdxPipelineTrait trait,
                                                   size_t* size) {
  return guarded([&] { required(size, "size") = name_of_pipeline(pipeline, trait).size() + 1; });
}
commondxStatusType cublasdxGetPipelineTraitStr(cublasdxPipeline pipeline, cublasdxPipelineTrait trait,
                                               size_t size, char* value) {
  return guarded([&] { give_string(name_of_pipeline(pipeline, trait), size, value); });
}

}  // extern "C"
}  // namespace inlay::detail::mathdx
