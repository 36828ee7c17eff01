# Install rules and the CMake package. The installed tree may be moved.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/inlay)

install(DIRECTORY include/inlay TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# The simulator has its own file, which the package reads only where Boost.Context is found.
get_property(published GLOBAL PROPERTY INLAY_PUBLISHED)
list(REMOVE_ITEM published inlay_sim inlay_mathdx)
install(TARGETS ${published} EXPORT inlay-targets)
if(TARGET inlay_mathdx)
  install(TARGETS inlay_mathdx EXPORT inlay-targets LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/inlay)
endif()
install(EXPORT inlay-targets NAMESPACE inlay:: DESTINATION ${package_folder})
if(TARGET inlay_sim)
  install(TARGETS inlay_sim EXPORT inlay-simulator)
  install(EXPORT inlay-simulator NAMESPACE inlay:: DESTINATION ${package_folder})
endif()

if(TARGET inlay)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(inlay PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS inlay)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
  foreach(name cutlass cute)
    file(CREATE_LINK inlay ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
  endforeach()
  install(DIRECTORY ${PROJECT_BINARY_DIR}/links/ TYPE BIN)
endif()

configure_file(cmake/inlay-config.cmake.in inlay-config.cmake @ONLY)
write_basic_package_version_file(inlay-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/inlay-config.cmake ${PROJECT_BINARY_DIR}/inlay-config-version.cmake
        DESTINATION ${package_folder})
