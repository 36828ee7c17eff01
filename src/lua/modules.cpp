// What the modules hold, and their entry points. Nothing here has a destructor, so Lua may raise.
#include "inlay/lua_modules.h"
#include "lua/functions.hpp"
#include "lua/matrix.hpp"

namespace inlay::lua {
namespace {

using Functions = std::initializer_list<luaL_Reg>;

void push_functions(lua_State* lua, Functions functions) {
  lua_createtable(lua, 0, static_cast<int>(functions.size()));
  for (const auto& [name, function] : functions) {
    lua_pushcfunction(lua, function);
    lua_setfield(lua, -2, name);
  }
}

/// Once for each state, so that a second `require` leaves earlier matrices valid.
void define_matrices(lua_State* lua) {
  if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &metatable_key) != LUA_TNIL) return;
  push_functions(lua, {{"__add", guarded<add, 2>},
                       {"__sub", guarded<subtract, 2>},
                       {"__unm", guarded<negate, 1>},
                       {"__mul", guarded<multiply, 2>},
                       {"__div", guarded<divide, 2>},
                       {"__eq", guarded<equal, 2>},
                       {"__tostring", guarded<to_string, 1>}});
  push_functions(lua, {{"shape", guarded<shape, 1>},
                       {"dtype", guarded<dtype, 1>},
                       {"backend", guarded<backend, 1>},
                       {"get", guarded<get, 3>},
                       {"set", guarded<set, 4>},
                       {"transpose", guarded<transpose, 1>},
                       {"totable", guarded<to_table, 1>},
                       {"save", guarded<save, 2>}});
  lua_setfield(lua, -2, "__index");
  lua_pushliteral(lua, "inlay.matrix");
  lua_setfield(lua, -2, "__name");
  lua_rawsetp(lua, LUA_REGISTRYINDEX, &metatable_key);
}

}  // namespace

extern "C" int luaopen_inlay(lua_State* lua) {
  luaL_checkversion(lua);
  define_matrices(lua);
  push_functions(lua, {{"matrix", guarded<make_matrix, 2>},
                       {"zeros", guarded<zeros, 3>},
                       {"identity", guarded<identity, 2>},
                       {"load", guarded<load, 1>},
                       {"gemm", guarded<gemm, 3>},
                       {"linear", guarded<linear, 4>},
                       {"solve", guarded<solve, 3>}});
  lua_pushliteral(lua, INLAY_VERSION);
  lua_setfield(lua, -2, "version");
  return 1;
}

extern "C" int luaopen_cutlass(lua_State* lua) {
  luaL_checkversion(lua);
  const Functions functions{{"set_precision", guarded<cutlass_set_precision, 1>},
                            {"gemm", guarded<cutlass_gemm, 3>},
                            {"check", guarded<cutlass_check, 1>},
                            {"bench", guarded<cutlass_bench, 2>}};
  for (const auto& [name, function] : functions) {
    const char* global = lua_pushfstring(lua, "cutlass_%s", name);
    lua_pushcfunction(lua, function);
    lua_setglobal(lua, global);
  }
  push_functions(lua, functions);
  return 1;
}

}  // namespace inlay::lua

int inlay_lua_register(lua_State* lua) {
  if (lua_checkstack(lua, 2) == 0) return LUA_ERRMEM;
  const auto open = [](lua_State* inner) {
    luaL_requiref(inner, "inlay", inlay::lua::luaopen_inlay, 1);
    luaL_requiref(inner, "cutlass", inlay::lua::luaopen_cutlass, 1);
    return 0;
  };
  const int status = inlay::lua::call_protected(lua, open, nullptr);
  lua_pop(lua, 1);
  return status;
}
