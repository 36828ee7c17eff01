# The package `inlay`, in python/ under the build folder. The install component `python` is what a wheel holds.

# inlay_add_python_package(<target> <folder> <library>...)
# The package in <folder>/inlay. The libraries are linked ahead of the host library.
function(inlay_add_python_package target folder)
  nanobind_add_module(${target} STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${target} PRIVATE inlay_python_objects ${ARGN} inlay_arrays)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${folder}/inlay)
  file(MAKE_DIRECTORY ${folder}/inlay)
  foreach(path IN ITEMS python/inlay/__init__.py python/inlay/_libraries.py python/inlay/_core.pyi
                        python/inlay/py.typed include)
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${folder}/inlay/${name} SYMBOLIC)
  endforeach()
endfunction()

add_library(inlay_python_objects OBJECT call.cpp library.cpp module.cpp products.cpp solvers.cpp)
inlay_add_python_package(inlay_python ${PROJECT_BINARY_DIR}/python)

# nanobind names its library for the ABI that this Python allows.
get_target_property(nanobind inlay_python LINK_LIBRARIES)
list(FILTER nanobind INCLUDE REGEX "^nanobind")
set_target_properties(${nanobind} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

target_link_libraries(inlay_python_objects PRIVATE inlay_source ${nanobind})
set_target_properties(inlay_python_objects PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
inlay_own_target(inlay_python_objects)

# A build with tests is for development, where these take far longer to optimise than to run.
if(INLAY_BUILD_TESTS)
  target_compile_options(${nanobind} PRIVATE -O0)
  target_compile_options(inlay_python_objects PRIVATE -O0)
endif()

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS inlay_python LIBRARY DESTINATION inlay ${in_wheel})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/python/inlay DESTINATION . ${in_wheel} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION inlay ${in_wheel})
