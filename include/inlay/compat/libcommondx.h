/* What the parts of the C API share: types, statuses, the last error, and objects that hold generated code.
 */
#ifndef INLAY_COMPAT_LIBCOMMONDX_H
#define INLAY_COMPAT_LIBCOMMONDX_H

/* NOLINTBEGIN(readability-identifier-naming, modernize-*, bugprone-macro-parentheses): C, with fixed names */
#include <stddef.h>

#define LIBMATHDX_API __attribute__((visibility("default")))

/* In C++ too, an enumeration may hold any int, so that a wrong value gets a status. */
#ifdef __cplusplus
#define LIBMATHDX_ENUM(tag) typedef enum tag : int
#else
#define LIBMATHDX_ENUM(tag) typedef enum tag
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef long long int commondxCode;

/** R is real and C complex. A complex value is aligned to its whole size. */
LIBMATHDX_ENUM(commondxValueType_t){
    COMMONDX_R_8F_E5M2 = 0, COMMONDX_C_8F_E5M2 = 1, COMMONDX_R_8F_E4M3 = 2, COMMONDX_C_8F_E4M3 = 3,
    COMMONDX_R_16BF = 4,    COMMONDX_C_16BF = 5,    COMMONDX_R_16F2 = 6,    COMMONDX_R_16F = 7,
    COMMONDX_C_16F = 8,     COMMONDX_C_16F2 = 9,    COMMONDX_R_32TF = 10,   COMMONDX_C_32TF = 11,
    COMMONDX_R_32F = 12,    COMMONDX_C_32F = 13,    COMMONDX_R_64F = 14,    COMMONDX_C_64F = 15,
    COMMONDX_R_8I = 16,     COMMONDX_C_8I = 17,     COMMONDX_R_16I = 18,    COMMONDX_C_16I = 19,
    COMMONDX_R_32I = 20,    COMMONDX_C_32I = 21,    COMMONDX_R_64I = 22,    COMMONDX_C_64I = 23,
    COMMONDX_R_8UI = 24,    COMMONDX_C_8UI = 25,    COMMONDX_R_16UI = 26,   COMMONDX_C_16UI = 27,
    COMMONDX_R_32UI = 28,   COMMONDX_C_32UI = 29,   COMMONDX_R_64UI = 30,   COMMONDX_C_64UI = 31,
} commondxValueType;

LIBMATHDX_ENUM(commondxStatusType_t){
    COMMONDX_SUCCESS = 0,           COMMONDX_INVALID_VALUE = 1, COMMONDX_INTERNAL_ERROR = 2,
    COMMONDX_COMPILATION_ERROR = 3, COMMONDX_CUFFT_ERROR = 4,
} commondxStatusType;

LIBMATHDX_ENUM(commondxPrecision_t){
    COMMONDX_PRECISION_F8_E5M2 = 0, COMMONDX_PRECISION_F8_E4M3 = 1, COMMONDX_PRECISION_BF16 = 2,
    COMMONDX_PRECISION_F16 = 3,     COMMONDX_PRECISION_TF32 = 4,    COMMONDX_PRECISION_F32 = 5,
    COMMONDX_PRECISION_F64 = 6,     COMMONDX_PRECISION_I8 = 7,      COMMONDX_PRECISION_I16 = 8,
    COMMONDX_PRECISION_I32 = 9,     COMMONDX_PRECISION_I64 = 10,    COMMONDX_PRECISION_UI8 = 11,
    COMMONDX_PRECISION_UI16 = 12,   COMMONDX_PRECISION_UI32 = 13,   COMMONDX_PRECISION_UI64 = 14,
} commondxPrecision;

LIBMATHDX_ENUM(commondxArchModifier_t){
    COMMONDX_ARCH_MODIFIER_GENERIC = 0,
    COMMONDX_ARCH_MODIFIER_ARCH_SPECIFIC = 1,
    COMMONDX_ARCH_MODIFIER_FAMILY_SPECIFIC = 2,
} commondxArchModifier;

LIBMATHDX_ENUM(commondxOption_t){
    COMMONDX_OPTION_SYMBOL_NAME = 0,      COMMONDX_OPTION_TARGET_SM = 1,
    COMMONDX_OPTION_CODE_CONTAINER = 2,   COMMONDX_OPTION_CODE_ISA = 3,
    COMMONDX_OPTION_EXTRA_NVRTC_ARGS = 4, COMMONDX_OPTION_TARGET_CODE = 5,
    COMMONDX_OPTION_EXTRA_NVTRC_ARGS = 4, /* an older spelling */
} commondxOption;

LIBMATHDX_ENUM(commondxExecution_t){
    COMMONDX_EXECUTION_THREAD = 0,
    COMMONDX_EXECUTION_BLOCK = 1,
    COMMONDX_EXECUTION_WARP = 2,
} commondxExecution;

LIBMATHDX_ENUM(commondxCodeContainer_t){
    COMMONDX_CODE_CONTAINER_LTOIR = 0,
    COMMONDX_CODE_CONTAINER_FATBIN = 1,
    COMMONDX_CODE_CONTAINER_PTX = 2,
} commondxCodeContainer;

LIBMATHDX_ENUM(commondxCodeType_t){
    COMMONDX_CODE_TYPE_LTO = 0,
    COMMONDX_CODE_TYPE_PTX = 1,
} commondxCodeType;

/* A string's size counts its closing zero. The last error is the calling thread's, and outlasts successes. */
LIBMATHDX_API commondxStatusType commondxGetLastErrorStrSize(size_t* size);
LIBMATHDX_API commondxStatusType commondxGetLastErrorStr(commondxStatusType* code, size_t size, char* value);

LIBMATHDX_API commondxStatusType commondxCreateCode(commondxCode* code);
LIBMATHDX_API commondxStatusType commondxDestroyCode(commondxCode code);

LIBMATHDX_API commondxStatusType commondxSetCodeOptionInt64(commondxCode code, commondxOption option,
                                                            long long int value);
LIBMATHDX_API commondxStatusType commondxSetCodeOptionInt64s(commondxCode code, commondxOption option,
                                                             size_t count, const long long int* values);
LIBMATHDX_API commondxStatusType commondxSetCodeOptionStr(commondxCode code, commondxOption option,
                                                          const char* value);
LIBMATHDX_API commondxStatusType commondxSetCodeOptionStrs(commondxCode code, commondxOption option,
                                                           size_t count, const char** values);
LIBMATHDX_API commondxStatusType commondxGetCodeOptionInt64(commondxCode code, commondxOption option,
                                                            long long int* value);
/* It gives one value for each LTO-IR, and there is always one of those. */
LIBMATHDX_API commondxStatusType commondxGetCodeOptionsInt64s(commondxCode code, commondxOption option,
                                                              size_t size, long long int* array);

LIBMATHDX_API commondxStatusType commondxGetCodeLTOIRSize(commondxCode code, size_t* size);
LIBMATHDX_API commondxStatusType commondxGetCodeLTOIR(commondxCode code, size_t size, void* out);
LIBMATHDX_API commondxStatusType commondxGetCodeNumLTOIRs(commondxCode code, size_t* size);
LIBMATHDX_API commondxStatusType commondxGetCodeLTOIRSizes(commondxCode code, size_t size, size_t* out);
LIBMATHDX_API commondxStatusType commondxGetCodeLTOIRs(commondxCode code, size_t size, void** out);
LIBMATHDX_API commondxStatusType commondxGetCodePTXSize(commondxCode code, size_t* size);
LIBMATHDX_API commondxStatusType commondxGetCodePTX(commondxCode code, size_t size, void* out);

/* Each gives the enumerator's name, or "UNKNOWN". */
LIBMATHDX_API const char* commondxValueTypeToStr(commondxValueType value);
LIBMATHDX_API const char* commondxStatusToStr(commondxStatusType value);
LIBMATHDX_API const char* commondxPrecisionToStr(commondxPrecision value);
LIBMATHDX_API const char* commondxArchModifierToStr(commondxArchModifier value);
LIBMATHDX_API const char* commondxOptionToStr(commondxOption value);
LIBMATHDX_API const char* commondxExecutionToStr(commondxExecution value);
LIBMATHDX_API const char* commondxCodeContainerToStr(commondxCodeContainer value);
LIBMATHDX_API const char* commondxCodeTypeToStr(commondxCodeType value);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(readability-identifier-naming, modernize-*, bugprone-macro-parentheses) */
#endif
