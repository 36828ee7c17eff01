cmake_minimum_required(VERSION 3.22...3.25)
project(inlay VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Dense linear algebra inside a CUDA kernel, and across a GPU")

include(GNUInstallDirs)
include(cmake/options.cmake)
include(cmake/dependencies.cmake)
include(cmake/python.cmake)
include(cmake/unity.cmake)
include(cmake/targets.cmake)

add_library(inlay_device INTERFACE)
target_include_directories(inlay_device INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(inlay_device INTERFACE cxx_std_17)
inlay_publish(device)

add_library(inlay_compat INTERFACE)
target_include_directories(
  inlay_compat INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/inlay/compat>
                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/inlay/compat>)
target_compile_features(inlay_compat INTERFACE cxx_std_17)
inlay_publish(compat)

if(INLAY_WITH_SIM)
  inlay_add_folders(src/sim)
endif()

if(INLAY_WITH_HOST)
  include(cmake/host.cmake)
  inlay_add_folders(src/text src/cpu src/cuda src/jit src/host src/npy src/arrays src/reference src/facade
                    src/cli)
  if(INLAY_WITH_CUDA)
    inlay_add_folders(src/mathdx)
  endif()
endif()
if(INLAY_WITH_LUA)
  inlay_add_folders(src/lua)
endif()

if(INLAY_WITH_PYTHON)
  inlay_add_folders(src/python)
endif()

if(INLAY_INSTALL)
  include(cmake/install.cmake)
endif()
if(INLAY_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()

if(INLAY_BUILD_TESTS OR INLAY_BUILD_EXAMPLES)
  include(cmake/programs.cmake)
endif()
if(INLAY_BUILD_TESTS)
  enable_testing()
  include(cmake/checks.cmake)
  include(cmake/foreign.cmake)
  add_subdirectory(tests)
endif()
if(INLAY_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
