inlay_add_device_test(blas_test gemm_edges_test.cu gemm_scopes_test.cu gemm_types_test.cu gemm_views_test.cu
                      gemm_wgmma_test.cu)
inlay_add_kernel_checks(kernels.cu MAX_REGISTERS 64 KERNELS any_block)
inlay_add_kernel_checks(quickstart_float.cu ARCHITECTURES 90 MAX_REGISTERS 32)
inlay_add_kernel_checks(quickstart_double.cu ARCHITECTURES 90 MAX_REGISTERS 40)
