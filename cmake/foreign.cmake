# Finds the headers that the tests of include/inlay/interop need. Each library that is found gets the target
# inlay_<library> and the list of folders INLAY_INCLUDES_OF_<library>.

function(inlay_add_foreign_headers library)
  add_library(inlay_${library} INTERFACE)
  target_include_directories(inlay_${library} SYSTEM INTERFACE ${ARGN})
  set(INLAY_INCLUDES_OF_${library} ${ARGN} PARENT_SCOPE)
endfunction()

# Sets INLAY_CUTLASS_INCLUDE_DIR from CUTLASS_ROOT, CUTLASS's CMake package, the usual prefixes or nvidia-cutlass.
function(inlay_find_cutlass)
  find_path(INLAY_CUTLASS_INCLUDE_DIR cute/tensor.hpp PATHS ${CUTLASS_ROOT} ENV CUTLASS_ROOT PATH_SUFFIXES include
            NO_DEFAULT_PATH)
  if(INLAY_CUTLASS_INCLUDE_DIR)
    return()
  endif()
  find_package(NvidiaCutlass QUIET CONFIG)
  set(in_package)
  if(TARGET nvidia::cutlass::cutlass)
    get_target_property(in_package nvidia::cutlass::cutlass INTERFACE_INCLUDE_DIRECTORIES)
  endif()
  execute_process(
    COMMAND ${Python3_EXECUTABLE} -c
            "from importlib.util import find_spec; print(find_spec('cutlass_library').submodule_search_locations[0])"
    OUTPUT_VARIABLE in_python OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_path(INLAY_CUTLASS_INCLUDE_DIR cute/tensor.hpp HINTS ${in_package} PATHS ${in_python}
            PATH_SUFFIXES source/include)
endfunction()

if(INLAY_WITH_CUDA)
  # From CUDA 13 on, libcu++ lies in a folder of its own.
  find_path(INLAY_LIBCUDACXX_INCLUDE_DIR cuda/std/mdspan PATHS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl
            NO_DEFAULT_PATH)
  if(INLAY_LIBCUDACXX_INCLUDE_DIR)
    inlay_add_foreign_headers(libcudacxx ${INLAY_LIBCUDACXX_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  endif()
endif()

if(INLAY_CUTLASS)
  inlay_find_cutlass()
endif()
inlay_settle(CUTLASS FOUND INLAY_CUTLASS_INCLUDE_DIR INLAY_INCLUDES_OF_libcudacxx
             NEEDS "the CUDA toolkit and CUTLASS's headers (set CUTLASS_ROOT, or pip install nvidia-cutlass)")
if(INLAY_WITH_CUTLASS)
  inlay_add_foreign_headers(cutlass ${INLAY_CUTLASS_INCLUDE_DIR} ${INLAY_INCLUDES_OF_libcudacxx})
endif()
