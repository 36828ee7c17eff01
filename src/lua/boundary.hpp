// Where C++ meets Lua. A Lua error is a longjmp, which runs no destructor, and an exception must not unwind
// through Lua. So the functions in this folder fail only by throwing, and call nothing of Lua's that can
// raise, which includes all that allocates, except inside `push`. `guarded` raises the error once they have
// unwound.
#pragma once

#include <lua.hpp>

#include <string>
#include <string_view>

#include "inlay/host/options.hpp"

namespace inlay::lua {

/// Becomes "bad argument #N to 'name' (what)".
struct BadArgument : Error {
  BadArgument(int place, const std::string& what) : Error(what), place(place) {}
  int place;
};

/// Lua has raised an error, whose value is on top of the stack.
struct Raised {};

/// Calls `make` with `context` as its one argument. Leaves its result or its error, and returns the status.
int call_protected(lua_State* lua, lua_CFunction make, const void* context);

/// Pushes the value that `make()` leaves on a stack of its own, or throws Raised. `make` may raise, so it
/// must neither throw nor hold anything that has a destructor.
template <class Make>
void push(lua_State* lua, const Make& make) {
  const auto call = [](lua_State* inner) {
    (*static_cast<const Make*>(lua_touserdata(inner, 1)))();
    return 1;
  };
  if (call_protected(lua, call, &make) != LUA_OK) throw Raised{};
}

void push_string(lua_State* lua, std::string_view text);

int run_guarded(lua_State* lua, lua_CFunction function, int arguments);

/// The function as Lua may call it. It sees exactly so many arguments, the missing ones as nil.
template <lua_CFunction Function, int Arguments>
int guarded(lua_State* lua) {
  return run_guarded(lua, Function, Arguments);
}

}  // namespace inlay::lua
