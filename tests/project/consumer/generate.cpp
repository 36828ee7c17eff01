#include <libcublasdx.h>

#include <cstdio>

int main() {
  const long long size[] = {32, 32, 32};
  cublasdxDescriptor gemm = 0;
  cublasdxCreateDescriptor(&gemm);
  cublasdxSetOperatorInt64(gemm, CUBLASDX_OPERATOR_FUNCTION, CUBLASDX_FUNCTION_MM);
  cublasdxSetOperatorInt64(gemm, CUBLASDX_OPERATOR_EXECUTION, COMMONDX_EXECUTION_BLOCK);
  cublasdxSetOperatorInt64(gemm, CUBLASDX_OPERATOR_API, CUBLASDX_API_SMEM);
  cublasdxSetOperatorInt64(gemm, CUBLASDX_OPERATOR_PRECISION, COMMONDX_PRECISION_F32);
  cublasdxSetOperatorInt64(gemm, CUBLASDX_OPERATOR_SM, 900);
  cublasdxSetOperatorInt64s(gemm, CUBLASDX_OPERATOR_SIZE, 3, size);
  cublasdxSetOptionStr(gemm, COMMONDX_OPTION_SYMBOL_NAME, "my_gemm");

  size_t bytes = 0;
  const commondxStatusType status = cublasdxGetLTOIRSize(gemm, &bytes);
  std::printf("%s %zu\n", commondxStatusToStr(status), bytes);
  return cublasdxDestroyDescriptor(gemm);
}
