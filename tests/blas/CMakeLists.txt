inlay_add_device_test(blas_test gemm_edges_test.cu gemm_scopes_test.cu gemm_types_test.cu gemm_views_test.cu
                      gemm_wgmma_test.cu)
inlay_add_kernel_checks(kernels.cu MAX_REGISTERS 64 KERNELS any_block)
inlay_add_kernel_checks(quickstart_float.cu ARCHITECTURES 90 MAX_REGISTERS 32)
inlay_add_kernel_checks(quickstart_double.cu ARCHITECTURES 90 MAX_REGISTERS 40)

add_library(inlay_test_blas OBJECT guarded.cpp structured_case.cpp)
target_link_libraries(inlay_test_blas PRIVATE inlay_reference GTest::gtest)
target_include_directories(inlay_test_blas PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(inlay_test_blas PRIVATE -O0)
inlay_own_target(inlay_test_blas)
inlay_add_device_test(routines_test level1_test.cu structured_test.cu LIBRARIES inlay_test_blas)
inlay_add_kernel_checks(routine_kernels.cu ARCHITECTURES 90a MAX_REGISTERS 64 KERNELS any_block)
inlay_add_compile_fail_tests(misuses.cu)
