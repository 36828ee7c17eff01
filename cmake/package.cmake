# CPack: what `cmake --install` writes, as a .tar.gz and, where Debian's tools are, a .deb.

set(CPACK_GENERATOR TGZ)
find_program(INLAY_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(INLAY_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_VENDOR "The Inlay project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION "The device headers, the host library and the command line.
The CUDA driver, NVRTC and cuBLAS are loaded where they are present.
Without them, host calls run on the CPU.")
string(TOLOWER inlay-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package-permissions.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(TARGET inlay_sim)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libboost-context-dev)
endif()

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "/build(-[^/]*)?/" "/__pycache__/" "/\\.[a-z]+_cache/")
include(CPack)
