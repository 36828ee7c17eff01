inlay_add_test(bench_test fresh_inputs_test.cpp fused_test.cpp row_test.cpp timing_test.cpp LIBRARIES inlay_bench)

if(INLAY_WITH_CUDA AND TARGET CUDA::cusolver)
  add_library(fake_solvers SHARED fake_solvers.cpp)
  target_link_libraries(fake_solvers PRIVATE inlay_reference fake_cuda)
  target_include_directories(fake_solvers PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(fake_solvers PRIVATE -O0)
  inlay_own_target(fake_solvers)
  inlay_add_test(solver_bench_test solver_bench_test.cpp LIBRARIES inlay_bench fake_solvers fake_cuda)
endif()

add_library(fake_openblas MODULE fake_openblas.cpp)
inlay_own_target(fake_openblas)

# Runs the classes of test_bench.py that are named after the label.
function(inlay_add_bench_test name label)
  list(TRANSFORM ARGN PREPEND test_bench.)
  add_test(NAME bench.${name} COMMAND ${Python3_EXECUTABLE} -B -m unittest -v ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(
    bench.${name} PROPERTIES LABELS ${label} TIMEOUT 600 SKIP_REGULAR_EXPRESSION "OK \\(skipped="
    ENVIRONMENT "INLAY_BIN=$<TARGET_FILE:inlay>;FAKE_OPENBLAS=$<TARGET_FILE:fake_openblas>")
endfunction()

inlay_add_bench_test(flags host Flags)
inlay_add_bench_test(host host Host)
inlay_add_bench_test(tables host Tables)
inlay_add_bench_test(drawing host Drawing)
inlay_add_bench_test(on_gpu gpu OnGpu)
