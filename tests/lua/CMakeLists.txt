if(NOT TARGET inlay::lua)
  inlay_add_skipped_test(lua host "this build has no Lua modules")
  return()
endif()

# Under LeakSanitizer, with an allocator that scripts can make fail.
add_executable(lua_embedded embedded.cpp)
target_include_directories(lua_embedded SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(lua_embedded PRIVATE inlay_source inlay::lua inlay::compat inlay::host ${LUA_LIBRARIES}
                                           $<TARGET_NAME_IF_EXISTS:fake_cuda>)
target_include_directories(lua_embedded PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(lua_embedded PRIVATE -O0)
target_link_options(lua_embedded PRIVATE -fsanitize=leak)
inlay_own_target(lua_embedded)
add_test(NAME lua.embedded COMMAND lua_embedded tests/lua/embedded.lua WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(lua.embedded PROPERTIES LABELS host)

find_program(INLAY_LUA_PROGRAM NAMES lua5.4 lua54)
if(INLAY_LUA_PROGRAM)
  add_test(NAME lua.modules COMMAND ${INLAY_LUA_PROGRAM} tests/lua/modules.lua WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(lua.modules PROPERTIES LABELS host
                                              ENVIRONMENT LUA_CPATH_5_4=${PROJECT_BINARY_DIR}/lib/lua/5.4/?.so)
else()
  inlay_add_skipped_test(lua.modules host "there is no lua5.4")
endif()
