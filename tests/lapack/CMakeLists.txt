inlay_add_device_test(lapack_test any_size_test.cu fixed_size_test.cu)
inlay_add_device_test(ldlt_test ldlt_test.cu)
inlay_add_kernel_checks(any_block.cu ARCHITECTURES 90a MAX_REGISTERS 64)
inlay_add_compile_fail_tests(misuses.cu)
