inlay_add_test(cpu_test harness.cpp machine_test.cpp memory_test.cpp repeats_test.cpp semantics_test.cpp
               shapes_test.cpp team_test.cpp threads_test.cpp types_test.cpp
               LIBRARIES inlay_cpu_objects inlay_reference)

add_library(blas_shim MODULE blas_shim.cpp)
target_link_libraries(blas_shim PRIVATE inlay_source inlay::host)
target_compile_options(blas_shim PRIVATE -O0)
inlay_own_target(blas_shim)
add_test(NAME cpu.netlib COMMAND ${Python3_EXECUTABLE} -B -m unittest -v netlib_test
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(cpu.netlib PROPERTIES LABELS host TIMEOUT 600 SKIP_REGULAR_EXPRESSION "OK \\(skipped="
                                           ENVIRONMENT INLAY_BLAS_SHIM=$<TARGET_FILE:blas_shim>)
