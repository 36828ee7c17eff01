if(NOT INLAY_WITH_PYTHON)
  inlay_add_skipped_test(python host "it needs Python's headers and nanobind")
  return()
endif()

# Runs the unittest module or class python.<name> on the package in <folder>, with the variables that follow.
function(inlay_add_python_test name label folder)
  set(variables PYTHONPATH=${folder} PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/pycache ${ARGN})
  add_test(NAME python.${name} COMMAND ${Python_EXECUTABLE} -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python.${name} PROPERTIES LABELS ${label} TIMEOUT 1200 ENVIRONMENT "${variables}"
                                                 SKIP_REGULAR_EXPRESSION "(OK|NO TESTS RAN) \\(skipped=")
endfunction()

foreach(name IN ITEMS numpy.OnCpu torch.OnCpu jax.OnCpu mpi.OnCpu)
  inlay_add_python_test(${name} host ${PROJECT_BINARY_DIR}/python)
endforeach()
foreach(name IN ITEMS numpy.ThroughGpu torch.OnGpu cupy.OnGpu jax.OnGpu mpi.OnGpu)
  inlay_add_python_test(${name} gpu ${PROJECT_BINARY_DIR}/python)
endforeach()

if(TARGET inlay_mathdx)
  inlay_add_python_test(generated.OnGpu gpu ${PROJECT_BINARY_DIR}/python INLAY_MATHDX=$<TARGET_FILE:inlay_mathdx>)
endif()

if(TARGET fake_kernels)
  inlay_add_python_package(inlay_python_fake ${CMAKE_CURRENT_BINARY_DIR} fake_kernels)
  set(fake $<TARGET_FILE:fake_cuda>)
  inlay_add_python_test(fake_gpu host ${CMAKE_CURRENT_BINARY_DIR} INLAY_DRIVER_LIBRARY=${fake}
                        INLAY_CUBLAS_LIBRARY=${fake} INLAY_CUBLASLT_LIBRARY=${fake})
else()
  inlay_add_skipped_test(python.fake_gpu host "it needs the CUDA toolkit")
endif()
