/* Inlay's Lua 5.4 modules, for a C or C++ program that embeds Lua. Link libinlay_lua.so, and then Lua. */
#pragma once

#if defined(__cplusplus)
extern "C" {
#endif

struct lua_State; /* NOLINT(readability-identifier-naming) */

/* Loads the modules `inlay` and `cutlass` as `require` would, and makes each a global too. It raises no error
   and leaves the stack as it was. Returns LUA_OK, or the status of the failure, such as LUA_ERRMEM. */
int inlay_lua_register(struct lua_State* lua);

#if defined(__cplusplus)
}
#endif
