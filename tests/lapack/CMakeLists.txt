inlay_add_device_test(lapack_test any_size_test.cu fixed_size_test.cu)
inlay_add_device_test(ldlt_test ldlt_test.cu)
