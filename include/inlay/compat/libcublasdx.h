/* The C API: describes a product at run time, and generates its device functions as LTO-IR or PTX.
 * Every function may be called from any thread, and handles may be destroyed in any order. */
#ifndef INLAY_COMPAT_LIBCUBLASDX_H
#define INLAY_COMPAT_LIBCUBLASDX_H

/* NOLINTBEGIN(readability-identifier-naming, modernize-*): it is C, and the interface fixes its names */
#include "libcommondx.h"

/** An extent or a stride that the kernel gives. */
#define LIBMATHDX_RUNTIME (-0x7fffffffffffffffLL - 1)
/** As many stages as fit, and pay. */
#define LIBMATHDX_MAX_PIPELINE_DEPTH 0x7fffffffffffffffLL
/** In place of a descriptor, for a device function that needs none. */
#define LIBMATHDX_NONE (-1LL)

#ifdef __cplusplus
extern "C" {
#endif

typedef long long int cublasdxDescriptor;
typedef long long int cublasdxTensor;
typedef long long int cublasdxPipeline;
typedef long long int cublasdxDeviceFunction;

LIBMATHDX_ENUM(cublasdxApi_t){
    CUBLASDX_API_SMEM = 0,
    CUBLASDX_API_SMEM_DYNAMIC_LD = 1,
    CUBLASDX_API_TENSORS = 2,
} cublasdxApi;

LIBMATHDX_ENUM(cublasdxType_t){
    CUBLASDX_TYPE_REAL = 0,
    CUBLASDX_TYPE_COMPLEX = 1,
} cublasdxType;

LIBMATHDX_ENUM(cublasdxTransposeMode_t){
    CUBLASDX_TRANSPOSE_MODE_NON_TRANSPOSED = 0,
    CUBLASDX_TRANSPOSE_MODE_TRANSPOSED = 1,
    CUBLASDX_TRANSPOSE_MODE_CONJ_TRANSPOSED = 2,
} cublasdxTransposeMode;

LIBMATHDX_ENUM(cublasdxArrangement_t){
    CUBLASDX_ARRANGEMENT_COL_MAJOR = 0,
    CUBLASDX_ARRANGEMENT_ROW_MAJOR = 1,
} cublasdxArrangement;

LIBMATHDX_ENUM(cublasdxFunction_t){
    CUBLASDX_FUNCTION_MM = 0,
} cublasdxFunction;

LIBMATHDX_ENUM(cublasdxOperatorType_t){
    CUBLASDX_OPERATOR_FUNCTION = 0,
    CUBLASDX_OPERATOR_SIZE = 1,
    CUBLASDX_OPERATOR_TYPE = 2,
    CUBLASDX_OPERATOR_PRECISION = 3,
    CUBLASDX_OPERATOR_SM = 4,
    CUBLASDX_OPERATOR_EXECUTION = 5,
    CUBLASDX_OPERATOR_BLOCK_DIM = 6,
    CUBLASDX_OPERATOR_LEADING_DIMENSION = 7,
    CUBLASDX_OPERATOR_TRANSPOSE_MODE = 8,
    CUBLASDX_OPERATOR_API = 9,
    CUBLASDX_OPERATOR_ARRANGEMENT = 10,
    CUBLASDX_OPERATOR_ALIGNMENT = 11,
    CUBLASDX_OPERATOR_STATIC_BLOCK_DIM = 12,
    CUBLASDX_OPERATOR_ENABLE_INPUT_STREAMING = 13,
    CUBLASDX_OPERATOR_WITH_PIPELINE = 14,
} cublasdxOperatorType;

LIBMATHDX_ENUM(cublasdxTraitType_t){
    CUBLASDX_TRAIT_VALUE_TYPE = 0,
    CUBLASDX_TRAIT_SIZE = 1,
    CUBLASDX_TRAIT_BLOCK_SIZE = 2,
    CUBLASDX_TRAIT_BLOCK_DIM = 3,
    CUBLASDX_TRAIT_LEADING_DIMENSION = 4,
    CUBLASDX_TRAIT_SYMBOL_NAME = 5,
    CUBLASDX_TRAIT_ARRANGEMENT = 6,
    CUBLASDX_TRAIT_ALIGNMENT = 7,
    CUBLASDX_TRAIT_SUGGESTED_LEADING_DIMENSION = 8,
    CUBLASDX_TRAIT_SUGGESTED_BLOCK_DIM = 9,
    CUBLASDX_TRAIT_MAX_THREADS_PER_BLOCK = 10,
} cublasdxTraitType;

LIBMATHDX_ENUM(cublasdxMemorySpace_t){
    CUBLASDX_MEMORY_SPACE_RMEM = 0,
    CUBLASDX_MEMORY_SPACE_SMEM = 1,
    CUBLASDX_MEMORY_SPACE_GMEM = 2,
    CUBLASDX_MEMORY_SPACE_ANY = 3,
} cublasdxMemorySpace;

LIBMATHDX_ENUM(cublasdxTensorType_t){
    CUBLASDX_TENSOR_SMEM_A = 0,
    CUBLASDX_TENSOR_SMEM_B = 1,
    CUBLASDX_TENSOR_SMEM_C = 2,
    CUBLASDX_TENSOR_SUGGESTED_SMEM_A = 3,
    CUBLASDX_TENSOR_SUGGESTED_SMEM_B = 4,
    CUBLASDX_TENSOR_SUGGESTED_SMEM_C = 5,
    CUBLASDX_TENSOR_SUGGESTED_RMEM_C = 6,
    CUBLASDX_TENSOR_GMEM_A = 7,
    CUBLASDX_TENSOR_GMEM_B = 8,
    CUBLASDX_TENSOR_GMEM_C = 9,
    CUBLASDX_TENSOR_SUGGESTED_ACCUMULATOR_C = 10,
    CUBLASDX_TENSOR_RMEM_C = 11,
    CUBLASDX_TENSOR_ACCUMULATOR_C = 12,
} cublasdxTensorType;

LIBMATHDX_ENUM(cublasdxTensorOption_t){
    CUBLASDX_TENSOR_OPTION_ALIGNMENT_BYTES = 0,
} cublasdxTensorOption;

LIBMATHDX_ENUM(cublasdxTensorTrait_t){
    CUBLASDX_TENSOR_TRAIT_STORAGE_BYTES = 0, CUBLASDX_TENSOR_TRAIT_ALIGNMENT_BYTES = 1,
    CUBLASDX_TENSOR_TRAIT_UID = 2,           CUBLASDX_TENSOR_TRAIT_OPAQUE_NAME = 4,
    CUBLASDX_TENSOR_TRAIT_LOGICAL_SIZE = 5,  CUBLASDX_TENSOR_TRAIT_MEMORY_SPACE = 6,
} cublasdxTensorTrait;

LIBMATHDX_ENUM(cublasdxDevicePipelineType_t){
    CUBLASDX_DEVICE_PIPELINE_SUGGESTED = 0,
} cublasdxDevicePipelineType;

LIBMATHDX_ENUM(cublasdxTilePipelineType_t){
    CUBLASDX_TILE_PIPELINE_DEFAULT = 0,
} cublasdxTilePipelineType;

LIBMATHDX_ENUM(cublasdxBlockSizeStrategy_t){
    CUBLASDX_BLOCK_SIZE_STRATEGY_HEURISTIC = 0,
    CUBLASDX_BLOCK_SIZE_STRATEGY_FIXED = 1,
} cublasdxBlockSizeStrategy;

LIBMATHDX_ENUM(cublasdxPipelineTrait_t){
    CUBLASDX_PIPELINE_TRAIT_STORAGE_BYTES = 0, CUBLASDX_PIPELINE_TRAIT_STORAGE_ALIGNMENT_BYTES = 1,
    CUBLASDX_PIPELINE_TRAIT_BUFFER_SIZE = 2,   CUBLASDX_PIPELINE_TRAIT_BUFFER_ALIGNMENT_BYTES = 3,
    CUBLASDX_PIPELINE_TRAIT_OPAQUE_NAME = 4,   CUBLASDX_PIPELINE_TRAIT_BLOCK_DIM = 5,
} cublasdxPipelineTrait;

LIBMATHDX_ENUM(cublasdxDeviceFunctionType_t){
    CUBLASDX_DEVICE_FUNCTION_EXECUTE = 0,
    CUBLASDX_DEVICE_FUNCTION_COPY = 1,
    CUBLASDX_DEVICE_FUNCTION_COPY_WAIT = 2,
    CUBLASDX_DEVICE_FUNCTION_CLEAR = 3,
    CUBLASDX_DEVICE_FUNCTION_AXPBY = 4,
    CUBLASDX_DEVICE_FUNCTION_MAP_IDX2CRD = 5,
    CUBLASDX_DEVICE_FUNCTION_MAP_IDX2CRD_PARTITIONER = 6,
    CUBLASDX_DEVICE_FUNCTION_MAP_CRD2IDX = 7,
    CUBLASDX_DEVICE_FUNCTION_IS_THREAD_ACTIVE = 8,
    CUBLASDX_DEVICE_FUNCTION_IS_PREDICATED = 9,
    CUBLASDX_DEVICE_FUNCTION_IS_INDEX_IN_BOUNDS = 10,
    CUBLASDX_DEVICE_FUNCTION_CREATE = 11,
    CUBLASDX_DEVICE_FUNCTION_DESTROY = 12,
    CUBLASDX_DEVICE_FUNCTION_RESET = 13,
    CUBLASDX_DEVICE_FUNCTION_EPILOGUE = 14,
    CUBLASDX_DEVICE_FUNCTION_FINISH_ACCUMULATION = 15,
} cublasdxDeviceFunctionType;

LIBMATHDX_ENUM(cublasdxDeviceFunctionOption_t){
    CUBLASDX_DEVICE_FUNCTION_OPTION_SYMBOL_NAME = 0,
    CUBLASDX_DEVICE_FUNCTION_OPTION_COPY_ALIGNMENT = 1,
    CUBLASDX_DEVICE_FUNCTION_OPTION_CALLBACK = 2,
    CUBLASDX_DEVICE_FUNCTION_OPTION_NUM_THREADS = 3,
} cublasdxDeviceFunctionOption;

LIBMATHDX_ENUM(cublasdxDeviceFunctionTrait_t){
    CUBLASDX_DEVICE_FUNCTION_TRAIT_SYMBOL = 1,
} cublasdxDeviceFunctionTrait;

LIBMATHDX_API commondxStatusType cublasdxGetVersion(int* major, int* minor, int* patch);

/* Descriptors */
LIBMATHDX_API commondxStatusType cublasdxCreateDescriptor(cublasdxDescriptor* handle);
LIBMATHDX_API commondxStatusType cublasdxDestroyDescriptor(cublasdxDescriptor handle);
LIBMATHDX_API commondxStatusType cublasdxSetOperatorInt64(cublasdxDescriptor handle, cublasdxOperatorType op,
                                                          long long int value);
LIBMATHDX_API commondxStatusType cublasdxSetOperatorInt64s(cublasdxDescriptor handle, cublasdxOperatorType op,
                                                           size_t count, const long long int* array);
LIBMATHDX_API commondxStatusType cublasdxSetOptionStr(cublasdxDescriptor handle, commondxOption option,
                                                      const char* value);
LIBMATHDX_API commondxStatusType cublasdxSetOptionStrs(cublasdxDescriptor handle, commondxOption option,
                                                       size_t count, const char** values);
LIBMATHDX_API commondxStatusType cublasdxGetTraitInt64(cublasdxDescriptor handle, cublasdxTraitType trait,
                                                       long long int* value);
LIBMATHDX_API commondxStatusType cublasdxGetTraitInt64s(cublasdxDescriptor handle, cublasdxTraitType trait,
                                                        size_t count, long long int* array);
LIBMATHDX_API commondxStatusType cublasdxGetTraitCommondxDataTypes(cublasdxDescriptor handle,
                                                                   cublasdxTraitType trait, size_t count,
                                                                   commondxValueType* array);
LIBMATHDX_API commondxStatusType cublasdxGetTraitStrSize(cublasdxDescriptor handle, cublasdxTraitType trait,
                                                         size_t* size);
LIBMATHDX_API commondxStatusType cublasdxGetTraitStr(cublasdxDescriptor handle, cublasdxTraitType trait,
                                                     size_t size, char* value);

/* The function of a pointer API: into a code object, or for the descriptor's own SM */
LIBMATHDX_API commondxStatusType cublasdxFinalizeCode(commondxCode code, cublasdxDescriptor handle);
LIBMATHDX_API commondxStatusType cublasdxGetLTOIRSize(cublasdxDescriptor handle, size_t* lto_size);
LIBMATHDX_API commondxStatusType cublasdxGetLTOIR(cublasdxDescriptor handle, size_t size, void* lto);

/* Tensors. Their options come before they are finalized, and their traits after. */
LIBMATHDX_API commondxStatusType cublasdxCreateTensor(cublasdxDescriptor handle,
                                                      cublasdxTensorType tensor_type, cublasdxTensor* tensor);
LIBMATHDX_API commondxStatusType cublasdxCreateTensorStrided(cublasdxMemorySpace memory_space,
                                                             commondxValueType value_type, void* ptr,
                                                             long long int rank, const long long int* shape,
                                                             const long long int* stride,
                                                             cublasdxTensor* tensor);
LIBMATHDX_API commondxStatusType cublasdxMakeTensorLike(cublasdxTensor input, commondxValueType value_type,
                                                        cublasdxTensor* output);
LIBMATHDX_API commondxStatusType cublasdxDestroyTensor(cublasdxTensor tensor);
LIBMATHDX_API commondxStatusType cublasdxSetTensorOptionInt64(cublasdxTensor tensor,
                                                              cublasdxTensorOption option,
                                                              long long int value);
LIBMATHDX_API commondxStatusType cublasdxSetTensorOptionStr(cublasdxTensor tensor, commondxOption option,
                                                            const char* value);
LIBMATHDX_API commondxStatusType cublasdxSetTensorOptionStrs(cublasdxTensor tensor, commondxOption option,
                                                             size_t count, const char** values);
LIBMATHDX_API commondxStatusType cublasdxFinalizeTensors(size_t count, const cublasdxTensor* array);
LIBMATHDX_API commondxStatusType cublasdxGetTensorTraitInt64(cublasdxTensor tensor, cublasdxTensorTrait trait,
                                                             long long int* value);
LIBMATHDX_API commondxStatusType cublasdxGetTensorTraitStrSize(cublasdxTensor tensor,
                                                               cublasdxTensorTrait trait, size_t* size);
LIBMATHDX_API commondxStatusType cublasdxGetTensorTraitStr(cublasdxTensor tensor, cublasdxTensorTrait trait,
                                                           size_t size, char* value);

/* Pipelines, likewise */
LIBMATHDX_API commondxStatusType cublasdxCreateDevicePipeline(
    cublasdxDescriptor handle, cublasdxDevicePipelineType device_pipeline_type, long long int pipeline_depth,
    cublasdxBlockSizeStrategy block_size_strategy, cublasdxTensor tensor_a, cublasdxTensor tensor_b,
    cublasdxPipeline* device_pipeline);
LIBMATHDX_API commondxStatusType cublasdxCreateTilePipeline(cublasdxDescriptor handle,
                                                            cublasdxTilePipelineType tile_pipeline_type,
                                                            cublasdxPipeline device_pipeline,
                                                            cublasdxPipeline* tile_pipeline);
LIBMATHDX_API commondxStatusType cublasdxDestroyPipeline(cublasdxPipeline pipeline);
LIBMATHDX_API commondxStatusType cublasdxSetPipelineOptionStr(cublasdxPipeline pipeline,
                                                              commondxOption option, const char* value);
LIBMATHDX_API commondxStatusType cublasdxSetPipelineOptionStrs(cublasdxPipeline pipeline,
                                                               commondxOption option, size_t count,
                                                               const char** values);
LIBMATHDX_API commondxStatusType cublasdxFinalizePipelines(size_t count, const cublasdxPipeline* array);
LIBMATHDX_API commondxStatusType cublasdxFinalize(size_t tensor_count, const cublasdxTensor* tensors,
                                                  size_t pipeline_count, const cublasdxPipeline* pipelines);
LIBMATHDX_API commondxStatusType cublasdxGetPipelineTraitInt64(cublasdxPipeline pipeline,
                                                               cublasdxPipelineTrait trait,
                                                               long long int* value);
LIBMATHDX_API commondxStatusType cublasdxGetPipelineTraitInt64s(cublasdxPipeline pipeline,
                                                                cublasdxPipelineTrait trait, size_t count,
                                                                long long int* array);
LIBMATHDX_API commondxStatusType cublasdxGetPipelineTraitStrSize(cublasdxPipeline pipeline,
                                                                 cublasdxPipelineTrait trait, size_t* size);
LIBMATHDX_API commondxStatusType cublasdxGetPipelineTraitStr(cublasdxPipeline pipeline,
                                                             cublasdxPipelineTrait trait, size_t size,
                                                             char* value);

/* Device functions. A symbol follows from the code, so ask for it after setting the options. */
LIBMATHDX_API commondxStatusType cublasdxCreateDeviceFunction(cublasdxDescriptor handle,
                                                              cublasdxDeviceFunctionType device_function_type,
                                                              size_t count, const cublasdxTensor* array,
                                                              cublasdxDeviceFunction* device_function);
LIBMATHDX_API commondxStatusType cublasdxCreateDeviceFunctionWithPipelines(
    cublasdxDescriptor handle, cublasdxDeviceFunctionType device_function_type, size_t tensor_count,
    const cublasdxTensor* tensors, size_t pipeline_count, const cublasdxPipeline* pipelines,
    cublasdxDeviceFunction* device_function);
LIBMATHDX_API commondxStatusType cublasdxDestroyDeviceFunction(cublasdxDeviceFunction device_function);
LIBMATHDX_API commondxStatusType cublasdxSetDeviceFunctionOptionInt64(cublasdxDeviceFunction function,
                                                                      cublasdxDeviceFunctionOption option,
                                                                      long long int opt);
LIBMATHDX_API commondxStatusType cublasdxSetDeviceFunctionOptionStr(cublasdxDeviceFunction function,
                                                                    cublasdxDeviceFunctionOption option,
                                                                    const char* opt);
LIBMATHDX_API commondxStatusType cublasdxGetDeviceFunctionTraitStrSize(cublasdxDeviceFunction device_function,
                                                                       cublasdxDeviceFunctionTrait trait,
                                                                       size_t* size);
LIBMATHDX_API commondxStatusType cublasdxGetDeviceFunctionTraitStr(cublasdxDeviceFunction device_function,
                                                                   cublasdxDeviceFunctionTrait trait,
                                                                   size_t size, char* value);
LIBMATHDX_API commondxStatusType cublasdxFinalizeDeviceFunctions(commondxCode code, size_t count,
                                                                 const cublasdxDeviceFunction* array);

/* Each gives the enumerator's name, or "UNKNOWN". */
LIBMATHDX_API const char* cublasdxApiToStr(cublasdxApi value);
LIBMATHDX_API const char* cublasdxTypeToStr(cublasdxType value);
LIBMATHDX_API const char* cublasdxTransposeModeToStr(cublasdxTransposeMode value);
LIBMATHDX_API const char* cublasdxArrangementToStr(cublasdxArrangement value);
LIBMATHDX_API const char* cublasdxFunctionToStr(cublasdxFunction value);
LIBMATHDX_API const char* cublasdxOperatorTypeToStr(cublasdxOperatorType value);
LIBMATHDX_API const char* cublasdxTraitTypeToStr(cublasdxTraitType value);
LIBMATHDX_API const char* cublasdxMemorySpaceToStr(cublasdxMemorySpace value);
LIBMATHDX_API const char* cublasdxTensorTypeToStr(cublasdxTensorType value);
LIBMATHDX_API const char* cublasdxTensorOptionToStr(cublasdxTensorOption value);
LIBMATHDX_API const char* cublasdxTensorTraitToStr(cublasdxTensorTrait value);
LIBMATHDX_API const char* cublasdxDevicePipelineTypeToStr(cublasdxDevicePipelineType value);
LIBMATHDX_API const char* cublasdxTilePipelineTypeToStr(cublasdxTilePipelineType value);
LIBMATHDX_API const char* cublasdxBlockSizeStrategyToStr(cublasdxBlockSizeStrategy value);
LIBMATHDX_API const char* cublasdxPipelineTraitToStr(cublasdxPipelineTrait value);
LIBMATHDX_API const char* cublasdxDeviceFunctionTypeToStr(cublasdxDeviceFunctionType value);
LIBMATHDX_API const char* cublasdxDeviceFunctionOptionToStr(cublasdxDeviceFunctionOption value);
LIBMATHDX_API const char* cublasdxDeviceFunctionTraitToStr(cublasdxDeviceFunctionTrait value);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(readability-identifier-naming, modernize-*) */
#endif
