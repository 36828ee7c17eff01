# libinlay_lua.so takes Lua's functions from the program that loads it. It links libinlay.so, so that scripts
# share the facade's precision with that program. It is never unloaded, since OpenMP's threads outlive lua_close.
add_library(inlay_lua SHARED algebra.cpp arguments.cpp boundary.cpp cutlass.cpp files.cpp matrix.cpp methods.cpp
                             modules.cpp operators.cpp)
target_link_libraries(inlay_lua PUBLIC inlay::device PRIVATE inlay_facade_jobs inlay_type_names_objects inlay::host)
target_include_directories(inlay_lua SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_compile_options(inlay_lua PRIVATE -O1)
target_link_options(inlay_lua PRIVATE LINKER:-z,nodelete
                                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(inlay_lua PROPERTIES VERSION ${PROJECT_VERSION} INSTALL_RPATH $ORIGIN
                                           SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
inlay_own_target(inlay_lua)
inlay_publish(lua)

# What `require` opens. Each is empty: Lua finds its luaopen function in the library that it needs.
foreach(name inlay cutlass)
  set(target inlay_lua_module_${name})
  add_library(${target} MODULE ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${target} PRIVATE inlay::lua)
  target_link_options(${target} PRIVATE LINKER:--no-as-needed)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} INSTALL_RPATH $ORIGIN/../..
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4)
  inlay_own_target(${target})
  if(INLAY_INSTALL)
    install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/lua/5.4)
  endif()
endforeach()
