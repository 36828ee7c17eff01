add_custom_target(inlay_examples)

inlay_add_example(quickstart quickstart.cu)
inlay_add_example(host_batch host_batch.cpp HOST)
inlay_add_example(train_network train_network.cpp HOST LIBRARIES inlay::compat)
inlay_add_example(pipelined_layer pipelined_layer.cu)
inlay_add_example(simulator_step simulator_step.cu)
inlay_add_example(riccati riccati.cu)

# What support.cuh needs. The references are optimised in any build, since they take most of a run's time.
add_library(inlay_example_support STATIC reference.cpp)
target_link_libraries(inlay_example_support PUBLIC inlay::device)
target_compile_options(inlay_example_support PRIVATE -O2)
inlay_own_target(inlay_example_support)
if(CMAKE_CUDA_ARCHITECTURES MATCHES "^90a(-real)?$")
  target_compile_definitions(inlay_example_support INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:ONLY_SM90A>)
endif()

inlay_add_example(fused_mlp fused_mlp.cu LIBRARIES inlay_example_support)
if(INLAY_WITH_HOST)
  inlay_add_example(ladder ladder.cu LIBRARIES inlay_example_support inlay::host)
endif()
foreach(name introduction precisions layouts transforms batched pipeline block_performance device_performance
             partial_sums fusion gemm_fft trsm ozaki emulation)
  inlay_add_example(${name} dx/${name}.cu LIBRARIES inlay_example_support)
endforeach()

foreach(target example_ladder_gpu example_device_performance_gpu)
  if(TARGET ${target})
    target_link_libraries(${target} PRIVATE CUDA::cublas)
  endif()
endforeach()

# The CUDA runtime loads compiled code from 12.8 on.
if(INLAY_WITH_CUDA AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  inlay_add_example(nvrtc dx/nvrtc.cu ONLY gpu LIBRARIES inlay_example_support CUDA::nvrtc)
  add_test(NAME example_nvrtc_compiles COMMAND example_nvrtc_gpu --compile-only WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(example_nvrtc_compiles PROPERTIES LABELS host)
elseif(INLAY_BUILD_TESTS)
  inlay_add_skipped_test(example_nvrtc_compiles host "it needs CUDA 12.8 or later")
endif()

# Runs the whole-GPU example with the arguments that follow, and looks for <output>.
function(inlay_try_arguments name output)
  if(TARGET example_device_performance_sim)
    add_test(NAME example_device_performance.${name} COMMAND example_device_performance_sim ${ARGN})
    set_tests_properties(example_device_performance.${name} PROPERTIES LABELS sim PASS_REGULAR_EXPRESSION ${output})
  endif()
endfunction()
inlay_try_arguments(takes_a_shape "1 x 131 x 8 .*TFLOP/s +error .*Success" 1 131 8)
inlay_try_arguments(refuses_two_arguments "give three arguments" 64 64)
inlay_try_arguments(refuses_a_word "n must be a whole number .* '64x'" 64 64x 64)
inlay_try_arguments(refuses_zero "m must be a whole number" 0 64 64)
inlay_try_arguments(refuses_misaligned_k "k must be a multiple of 8" 64 64 60)
