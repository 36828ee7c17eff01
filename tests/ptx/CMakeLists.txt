inlay_add_device_test(ptx_test ptx_test.cu)
inlay_add_device_test(hopper_test tma_test.cu wgmma_test.cu)
inlay_add_kernel_checks(kernels.cu)
inlay_add_compile_fail_tests(misuses.cu)
