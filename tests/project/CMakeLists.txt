set(nvrtc)
if(INLAY_WITH_CUDA)
  set(nvrtc ${CUDA_nvrtc_LIBRARY})
endif()

inlay_add_script_test(project.layers layers.py)
inlay_add_script_test(project.headers_alone.host headers.py host --compiler=${CMAKE_CXX_COMPILER})
inlay_add_script_test(project.headers_alone.nvcc headers.py nvcc --compiler=${CMAKE_CUDA_COMPILER})
inlay_add_script_test(project.headers_alone.nvrtc headers.py nvrtc --compiler=${nvrtc})
inlay_add_script_test(project.packages packages_test.py)
inlay_add_script_test(project.checkers checkers_test.py)
set_tests_properties(project.checkers PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CUDACXX=${CMAKE_CUDA_COMPILER}")

if(INLAY_WITH_HOST AND INLAY_INSTALL)
  set(environment CMAKE=${CMAKE_COMMAND} BUILD=${PROJECT_BINARY_DIR} WITH_SIM=${INLAY_WITH_SIM}
                  CXX=${CMAKE_CXX_COMPILER} CUDACXX=${CMAKE_CUDA_COMPILER} CMAKE_GENERATOR=${CMAKE_GENERATOR}
                  CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER})
  inlay_add_script_test(project.installed consumers_test.py Installed)
  inlay_add_script_test(project.fetched consumers_test.py Fetched)
  set_tests_properties(project.installed project.fetched PROPERTIES ENVIRONMENT "${environment}" PROCESSORS 2)
endif()
