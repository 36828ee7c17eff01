set(root ${PROJECT_SOURCE_DIR}/include)
set(patterns ${root}/inlay/inlay.cuh ${root}/inlay/pipeline.cuh)
foreach(layer core ptx tile blas lapack fft pipeline emulation dx linked kernels)
  list(APPEND patterns ${root}/inlay/${layer}/*.hpp ${root}/inlay/${layer}/*.cuh)
endforeach()
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${root} ${patterns})
list(TRANSFORM headers PREPEND ${root}/ OUTPUT_VARIABLE paths)

set(embedded ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
add_custom_command(OUTPUT ${embedded}
                   COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DHEADERS=${headers}" -DOUTPUT=${embedded}
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
                   DEPENDS embed.cmake ${paths} COMMENT "Embedding the device headers" VERBATIM)

inlay_add_part(jit compiler.cpp disk_cache.cpp load.cpp ${embedded})
