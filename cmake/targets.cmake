# Helpers for the product's targets.

function(inlay_add_folders)
  foreach(folder IN LISTS ARGN)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Offers the target inlay_<name> to users as inlay::<name>, in this build and once installed.
function(inlay_publish name)
  add_library(inlay::${name} ALIAS inlay_${name})
  set_target_properties(inlay_${name} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY INLAY_PUBLISHED inlay_${name})
endfunction()

# Turns on the project's warnings, and unites the target's sources once its folder has been read. A parent project
# builds the target only if it uses or installs it.
function(inlay_own_target target)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra>
                                           $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>)
  if(INLAY_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Werror>
                                             $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
  endif()
  if(INLAY_UNITY_BUILD)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL inlay_unite ${target})")
  endif()
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT INLAY_INSTALL AND NOT INLAY_BUILD_TESTS)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# For sources that spend no time of their own, and compile far faster unoptimised.
function(inlay_leave_unoptimised)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O0)
endfunction()

# inlay_add_part(<name> <source>... [LIBRARIES <target>...])
# The object library inlay_<name>_objects, which goes into both libinlay.so and inlay_internal.
function(inlay_add_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
  set(target inlay_${name}_objects)
  add_library(${target} OBJECT ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PUBLIC inlay_source ${arg_LIBRARIES})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
  # A parent project that names no build type still gets a fast library.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3>)
  inlay_own_target(${target})
  target_link_libraries(inlay_host PRIVATE ${target})
  target_link_libraries(inlay_internal PUBLIC ${target})
endfunction()

# inlay_add_library(<name> <source>... [LIBRARIES <target>...])
# The static library inlay_<name>, for front ends and tests. It is not part of libinlay.so.
function(inlay_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
  add_library(inlay_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(inlay_${name} PUBLIC inlay_source ${arg_LIBRARIES})
  set_target_properties(inlay_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  inlay_own_target(inlay_${name})
endfunction()

# inlay_add_command_line(<source>... [LIBRARIES <target>...])
# The program bin/inlay. Its target is `inlay`.
function(inlay_add_command_line)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "LIBRARIES")
  add_executable(inlay ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(inlay PRIVATE inlay_source CLI11::CLI11 ${arg_LIBRARIES})
  inlay_own_target(inlay)
endfunction()
