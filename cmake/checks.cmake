# Tests of what a compiler makes of a file. They are labelled `project`, and none needs a GPU.

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# The architectures that Inlay compiles for.
set(INLAY_ARCHITECTURES 75 80 86 89 90a 100 120)

# inlay_add_script_test(<name> <script in tests/project> <argument>...)
# Exit code 77 is a skip.
function(inlay_add_script_test name script)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tests/project/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS project SKIP_RETURN_CODE 77 TIMEOUT 1200)
endfunction()

# inlay_add_skipped_test(<name> <label> <reason>)
# Stands for tests that this build cannot have, so that CTest lists them as skipped.
function(inlay_add_skipped_test name label reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_REGULAR_EXPRESSION "Skipped: ")
endfunction()

# Sets <result> to a name such as tests_blas_misuses.
function(inlay_name_of file result)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${file})
  cmake_path(REMOVE_EXTENSION name)
  string(MAKE_C_IDENTIFIER ${name} name)
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# inlay_add_compile_fail_tests(<file> [LIBRARIES <target>...])
# <file> must compile as it stands, with the simulator's builtins. Each block of the form
#   #if defined(NAME)
#   // error: The sentence of the static_assert, which may
#   // run over several lines.
# must make that static_assert the first error once NAME is defined.
function(inlay_add_compile_fail_tests file)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
  if(NOT TARGET inlay::sim)
    return()
  endif()
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  inlay_name_of(${file} name)
  add_library(${name} OBJECT ${file})
  set_source_files_properties(${file} PROPERTIES LANGUAGE CXX)
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17 EXPORT_COMPILE_COMMANDS ON)
  target_link_libraries(${name} PRIVATE inlay::device inlay::sim ${arg_LIBRARIES})
  target_compile_options(${name} PRIVATE -O0)
  inlay_own_target(${name})
  inlay_add_script_test(compile_fail.${name} compile_fail.py ${file} ${CMAKE_BINARY_DIR}/compile_commands.json)
endfunction()

# inlay_add_kernel_checks(<file> [ARCHITECTURES <sm>...] [MAX_REGISTERS <count>] [KERNELS <regex>] [ALLOW_STACK])
# One test an architecture (by default INLAY_ARCHITECTURES): nvcc compiles <file> without a warning, and by
# `ptxas -v` no kernel has a stack frame or a spill, unless ALLOW_STACK. MAX_REGISTERS holds for the kernels
# whose mangled name matches KERNELS, by default all. An architecture that this nvcc lacks is skipped.
function(inlay_add_kernel_checks file)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALLOW_STACK" "MAX_REGISTERS;KERNELS" "ARCHITECTURES")
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  inlay_name_of(${file} name)
  if(NOT arg_ARCHITECTURES)
    set(arg_ARCHITECTURES ${INLAY_ARCHITECTURES})
  endif()
  set(options --nvcc=${CMAKE_CUDA_COMPILER})
  if(arg_ALLOW_STACK)
    list(APPEND options --allow-stack)
  endif()
  if(arg_MAX_REGISTERS)
    list(APPEND options --max-registers=${arg_MAX_REGISTERS})
  endif()
  if(arg_KERNELS)
    list(APPEND options --kernels=${arg_KERNELS})
  endif()
  foreach(sm IN LISTS arg_ARCHITECTURES)
    inlay_add_script_test(kernels.${name}.sm_${sm} kernel_resources.py ${file} ${sm} ${options})
  endforeach()
endfunction()

# inlay_add_architecture_tests(<file>)
# <file> compiles without a warning for each of INLAY_ARCHITECTURES.
function(inlay_add_architecture_tests file)
  inlay_add_kernel_checks(${file} ALLOW_STACK)
endfunction()
