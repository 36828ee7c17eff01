inlay_add_test(matmul_test matmul_test.cpp LIBRARIES inlay_arrays inlay_reference)

# The first python3 on the path may not be the one that the system's NumPy is for.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(python ${Python3_EXECUTABLE})
execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE lacks_numpy OUTPUT_QUIET ERROR_QUIET)
if(lacks_numpy AND EXISTS /usr/bin/python3)
  set(python /usr/bin/python3)
endif()

# Runs the unittest modules or classes named after the label against bin/inlay.
function(inlay_add_cli_test name label)
  add_test(NAME cli.${name} COMMAND ${python} -B -m unittest -v ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli.${name} PROPERTIES LABELS ${label} TIMEOUT 900
                                              ENVIRONMENT INLAY_BIN=$<TARGET_FILE:inlay>)
endfunction()

inlay_add_cli_test(commands host test_commands)
inlay_add_cli_test(facade host test_facade.RandomMatrices test_facade.Settings)
inlay_add_cli_test(facade_gpu gpu test_facade.OnGpu)
inlay_add_cli_test(inputs host test_inputs)
inlay_add_cli_test(outputs host test_outputs)
inlay_add_cli_test(matmul host test_matmul.OnCpu test_matmul.OnAutomatic test_matmul.Promotion)
inlay_add_cli_test(solve host test_solve.OnCpu test_solve.Rules)
inlay_add_cli_test(solve_inlay gpu test_solve.OnInlay)
inlay_add_cli_test(matmul_inlay gpu test_matmul.OnInlay)
inlay_add_cli_test(matmul_cublas gpu test_matmul.OnCublas)
set_tests_properties(cli.facade_gpu cli.matmul_inlay cli.matmul_cublas cli.solve_inlay
                     PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
