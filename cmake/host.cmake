# The host library, before the folders under src/ add their parts to it.

# What every file under src/ compiles with. CUDA's libraries are loaded at run time, so only its headers are here.
add_library(inlay_source INTERFACE)
target_include_directories(inlay_source INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_features(inlay_source INTERFACE cxx_std_20)
target_compile_definitions(inlay_source INTERFACE INLAY_WITH_CUDA=${INLAY_WITH_CUDA}
                                                  INLAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(inlay_source INTERFACE inlay::device nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX
                                             Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(inlay_source SYSTEM
                           INTERFACE $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
if(INLAY_WITH_CUDA)
  target_include_directories(inlay_source SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
endif()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")

# libinlay.so, which exports only what is marked INLAY_EXPORT.
add_library(inlay_host SHARED ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(inlay_host PUBLIC inlay::device)
target_link_options(inlay_host PRIVATE LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(inlay_host PROPERTIES OUTPUT_NAME inlay VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
inlay_own_target(inlay_host)
inlay_publish(host)

# The same objects with their internals in reach, for the command line and the tests.
add_library(inlay_internal STATIC ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(inlay_internal PUBLIC inlay_source)
inlay_own_target(inlay_internal)
