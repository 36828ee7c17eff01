# Finds Python and nanobind, and sets INLAY_WITH_PYTHON to 0 or 1.

if(INLAY_PYTHON AND INLAY_WITH_HOST)
  # scripts/install-python-tools makes this environment.
  set(tools_python ${PROJECT_SOURCE_DIR}/build/python-tools/bin/python)
  if(NOT DEFINED Python_EXECUTABLE AND EXISTS ${tools_python})
    set(Python_EXECUTABLE ${tools_python})
  endif()
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
  if(Python_FOUND)
    execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_hint
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    find_package(nanobind 3 QUIET CONFIG HINTS ${nanobind_hint})
  endif()
endif()
inlay_settle(PYTHON FOUND INLAY_WITH_HOST Python_FOUND nanobind_FOUND
             NEEDS "the host library, Python 3.10 or later with its headers (python3-dev), and nanobind 3")
