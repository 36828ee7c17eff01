# What the user chooses at configure time.

option(INLAY_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(INLAY_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(INLAY_INSTALL "Add Inlay's files to the install target" ${PROJECT_IS_TOP_LEVEL})
option(INLAY_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)
option(INLAY_UNITY_BUILD "Compile the sources of each target as one translation unit" ON)

# AUTO builds a part where its dependencies are found. ON makes their absence an error.
macro(inlay_part_option name default help)
  if(NOT DEFINED ${name})
    set(${name} ${default} CACHE STRING "${help}: ON, OFF or AUTO")
    set_property(CACHE ${name} PROPERTY STRINGS ON OFF AUTO)
  endif()
endmacro()

inlay_part_option(INLAY_CUDA AUTO "Use the CUDA toolkit")
inlay_part_option(INLAY_SIM AUTO "Build the simulator")
inlay_part_option(INLAY_LUA AUTO "Build the Lua modules")
inlay_part_option(INLAY_CUTLASS AUTO "Test against CUTLASS's headers")
if(INLAY_BUILD_TESTS)
  inlay_part_option(INLAY_PYTHON AUTO "Build the Python package")
else()
  inlay_part_option(INLAY_PYTHON OFF "Build the Python package")
endif()
if(PROJECT_IS_TOP_LEVEL)
  inlay_part_option(INLAY_HOST ON "Build the host library and the command line")
else()
  inlay_part_option(INLAY_HOST AUTO "Build the host library and the command line")
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()

  find_program(INLAY_CCACHE ccache)
  foreach(language CXX CUDA)
    if(INLAY_CCACHE AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER ${INLAY_CCACHE})
    endif()
  endforeach()

  # bin/ and lib/ keep working when they are copied elsewhere together.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
endif()
