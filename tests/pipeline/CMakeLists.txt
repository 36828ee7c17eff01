inlay_add_device_test(pipeline_test for_each_tile_test.cu ring_test.cu)
inlay_add_compile_fail_tests(misuses.cu)
inlay_add_kernel_checks(kernels.cu ARCHITECTURES 75 80 90a 120)

if(INLAY_WITH_CUDA)
  inlay_add_test(pipeline_link_test link_test.cpp LIBRARIES inlay_internal inlay_reference ${INLAY_NVJITLINK})
endif()
