if(NOT TARGET inlay_mathdx)
  inlay_add_skipped_test(mathdx_test host "the C API needs the CUDA toolkit")
  return()
endif()

set(kernels program.cpp pointers_test.cpp tensors_test.cpp pipelines_test.cpp)
inlay_add_test(mathdx_test client.cpp random_calls.cpp compiler_test.cpp on_gpu.cpp ${kernels}
               LIBRARIES inlay::mathdx inlay_internal inlay_reference ${INLAY_NVJITLINK})

# The library's own sources under a sanitizer, with a compiler that only returns its source.
get_property(library GLOBAL PROPERTY INLAY_MATHDX_SOURCES)
function(add_sanitized_test name sanitizers)
  inlay_add_test(${name} ${library} fake_compiler.cpp client.cpp random_calls.cpp sequences_test.cpp ${ARGN}
                 LIBRARIES inlay::compat inlay_text_objects inlay_type_names_objects)
  target_compile_options(${name} PRIVATE -fsanitize=${sanitizers} -fno-sanitize-recover=all -g1)
  target_link_options(${name} PRIVATE -fsanitize=${sanitizers})
endfunction()
add_sanitized_test(mathdx_threads_test thread)
add_sanitized_test(mathdx_sim_test address,undefined api_test.cpp)
if(TARGET inlay::sim)
  target_sources(mathdx_sim_test PRIVATE on_simulator.cpp ${kernels})
  target_link_libraries(mathdx_sim_test PRIVATE inlay_reference inlay::sim
                                                $<TARGET_OBJECTS:inlay_sim>)  # all of it, for the kernels
  target_compile_definitions(mathdx_sim_test PRIVATE INLAY_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
  set_target_properties(mathdx_sim_test PROPERTIES ENABLE_EXPORTS ON)
endif()

inlay_add_script_test(project.mathdx_exports mathdx_exports.py $<TARGET_FILE:inlay_mathdx> ${CMAKE_CXX_COMPILER})
