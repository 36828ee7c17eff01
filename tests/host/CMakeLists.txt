# One suite, which each program below instantiates for its backends.
foreach(part IN ITEMS "suite;facade.cpp;harness.cpp;layers.cpp;products.cpp;pitfalls.cpp;solve_harness.cpp;solvers.cpp"
                      "gpu_suite;memories.cpp;soak.cpp")
  list(POP_FRONT part name)
  add_library(host_${name} OBJECT ${part})
  target_link_libraries(host_${name} PUBLIC inlay_reference GTest::gtest)
  target_include_directories(host_${name} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(host_${name} PRIVATE -O1)
  inlay_own_target(host_${name})
endforeach()
inlay_leave_unoptimised(memories.cpp soak.cpp)

inlay_add_test(host_test choice_test.cpp cpu_test.cpp facade_test.cpp overlap_test.cpp solve_cpu_test.cpp
               validate_test.cpp LIBRARIES host_suite inlay_internal)
inlay_add_compile_fail_tests(misuses.cpp)

if(INLAY_WITH_CUDA)
  inlay_add_test(host_gpu_test gpu_test.cpp sweep_gpu_test.cpp tiles_gpu_test.cpp
                 emulated_gpu_test.cpp emulated_guard_gpu_test.cpp emulated_harness.cpp GPU
                 LIBRARIES host_suite host_gpu_suite inlay_internal CUDA::cudart_static)

  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/serial.cmake)

  add_library(fake_cuda SHARED fake/cublas.cpp fake/driver.cpp)
  target_link_libraries(fake_cuda PRIVATE inlay_source)
  target_include_directories(fake_cuda PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(fake_cuda PRIVATE -O1)
  inlay_own_target(fake_cuda)

  # The doubles are linked ahead of inlay_internal, so the real own_gemm.cpp and own_solve.cpp stay in the archive.
  add_library(fake_kernels OBJECT fake/own_kernels.cpp)
  target_link_libraries(fake_kernels PUBLIC inlay_source fake_cuda)
  target_include_directories(fake_kernels PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(fake_kernels PRIVATE -O0)
  set_target_properties(fake_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
  inlay_own_target(fake_kernels)
  set_source_files_properties(facade_macro_fake_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  inlay_add_test(host_fake_test fake_test.cpp
                 emulated_fake_test.cpp facade_fake_test.cpp facade_macro_fake_test.cpp panels_fake_test.cpp
                 LIBRARIES host_suite host_gpu_suite fake_kernels inlay_facade_jobs inlay_internal)
  inlay_add_test(host_warm_test warm_test.cpp LIBRARIES fake_cuda inlay_internal)
endif()
