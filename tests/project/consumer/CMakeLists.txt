# A user's project. It is copied out of the checkout, and takes Inlay from a git URL or from an installation.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(INLAY_URL)
  include(FetchContent)
  FetchContent_Declare(inlay GIT_REPOSITORY ${INLAY_URL} GIT_TAG main)
  FetchContent_MakeAvailable(inlay)
else()
  find_package(inlay 0.1 REQUIRED ${COMPONENTS})
endif()

add_executable(use_views views.cpp)
target_link_libraries(use_views PRIVATE inlay::device)

if(TARGET inlay::host)
  add_executable(use_host host.cpp)
  target_link_libraries(use_host PRIVATE inlay::host)
  add_executable(use_facade facade.cpp facade_on_inlay.cpp)
  target_link_libraries(use_facade PRIVATE inlay::compat inlay::host)
endif()

if(TARGET inlay::mathdx)
  add_executable(use_mathdx generate.cpp)
  target_link_libraries(use_mathdx PRIVATE inlay::mathdx)
endif()

if(WITH_NVCC)
  enable_language(CUDA)
  add_library(use_device OBJECT device.cu)
  target_link_libraries(use_device PRIVATE inlay::device)
  add_library(use_compat OBJECT compat.cu)
  target_link_libraries(use_compat PRIVATE inlay::compat)
endif()

if(TARGET inlay::sim)
  add_executable(use_sim simulated.cpp)
  target_link_libraries(use_sim PRIVATE inlay::sim inlay::device inlay::compat)
endif()
