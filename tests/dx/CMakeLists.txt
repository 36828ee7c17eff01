inlay_add_device_test(dx_test description_test.cu gemm_test.cu accumulator_test.cu trsm_test.cu pipeline_test.cu)
inlay_add_compile_fail_tests(misuses.cu)
inlay_add_compile_fail_tests(pipeline_misuses.cu)
inlay_add_kernel_checks(kernels.cu ARCHITECTURES 80 90a MAX_REGISTERS 64 KERNELS full_block)
inlay_add_script_test(project.cublasdx_alone compat_alone.py ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu
                      --nvcc=${CMAKE_CUDA_COMPILER} --nvrtc=${CUDA_nvrtc_LIBRARY})
