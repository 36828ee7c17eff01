set(sources api_common.cpp api_descriptors.cpp api_tensors.cpp code.cpp definitions.cpp description.cpp entry.cpp
            function.cpp handles.cpp names.cpp partition.cpp pipeline.cpp pipeline_definitions.cpp tensor.cpp types.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set_property(GLOBAL PROPERTY INLAY_MATHDX_SOURCES ${sources})

# Its time is the compiler's, so it is hardly optimised.
add_library(inlay_mathdx_objects OBJECT ${sources})
target_link_libraries(inlay_mathdx_objects PUBLIC inlay_source)
target_compile_options(inlay_mathdx_objects PRIVATE -O0)
set_target_properties(inlay_mathdx_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
inlay_own_target(inlay_mathdx_objects)

# libmathdx.so.0 stands alone, in a folder of its own, so that it shadows no other library of that name unasked.
add_library(inlay_mathdx SHARED ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(inlay_mathdx PRIVATE inlay_mathdx_objects inlay_jit_objects inlay_cuda_objects inlay_text_objects
                                           inlay_type_names_objects)
target_include_directories(
  inlay_mathdx INTERFACE $<TARGET_PROPERTY:inlay_compat,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_options(inlay_mathdx PRIVATE LINKER:--no-undefined,--as-needed,-z,nodelete
                                         LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(inlay_mathdx PROPERTIES OUTPUT_NAME mathdx SOVERSION 0
                                              LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/inlay)
inlay_own_target(inlay_mathdx)
inlay_publish(mathdx)
