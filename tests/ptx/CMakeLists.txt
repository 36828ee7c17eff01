# nvcc's -O is for host code only, which here takes longer to optimise than to run.
set(CMAKE_CUDA_FLAGS_RELEASE -O0)

inlay_add_device_test(ptx_test ptx_test.cu)
inlay_add_device_test(hopper_test tma_test.cu wgmma_test.cu)
inlay_add_kernel_checks(kernels.cu)
inlay_add_compile_fail_tests(misuses.cu)
