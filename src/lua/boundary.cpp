#include "lua/boundary.hpp"

#include <new>

namespace inlay::lua {
namespace {

/// False if there was no memory for it. Lua's own error is then in its place.
bool push_message(lua_State* lua, const char* message) {
  const auto make = [](lua_State* inner) {
    lua_pushstring(inner, static_cast<const char*>(lua_touserdata(inner, 1)));
    return 1;
  };
  return call_protected(lua, make, message) == LUA_OK;
}

}  // namespace

int call_protected(lua_State* lua, lua_CFunction make, const void* context) {
  lua_pushcfunction(lua, make);
  lua_pushlightuserdata(lua, const_cast<void*>(context));
  return lua_pcall(lua, 1, 1, 0);
}

void push_string(lua_State* lua, std::string_view text) {
  push(lua, [&] { lua_pushlstring(lua, text.data(), text.size()); });
}

int run_guarded(lua_State* lua, lua_CFunction function, int arguments) {
  lua_settop(lua, arguments);
  bool has_message = false;
  int place = 0;
  try {
    return function(lua);
  } catch (const Raised&) {  // its value is raised again below
  } catch (const BadArgument& error) {
    has_message = push_message(lua, error.what());
    place = error.place;
  } catch (const std::bad_alloc&) {
    has_message = push_message(lua, "not enough memory");
  } catch (const std::exception& error) {
    has_message = push_message(lua, error.what());
  }
  if (!has_message) return lua_error(lua);
  const char* message = lua_tostring(lua, -1);
  return place > 0 ? luaL_argerror(lua, place, message) : luaL_error(lua, "%s", message);
}

}  // namespace inlay::lua
