// A program that embeds Lua and runs one script, which may make Lua's allocations, and a fake cuBLAS, fail.
#include <CutlassAccel.h>
#include <inlay/lua_modules.h>

#include <cstdio>
#include <cstdlib>
#include <lua.hpp>

#include "host/fake/machine.hpp"

namespace {

long allocations_left = -1;  // negative for no limit

void* allocate(void*, void* block, std::size_t old_size, std::size_t size) {
  if (size == 0) {
    std::free(block);
    return nullptr;
  }
  const bool grows = block == nullptr || size > old_size;
  if (grows && allocations_left == 0) return nullptr;
  if (grows && allocations_left > 0) --allocations_left;
  return std::realloc(block, size);
}

/// starved(count, f) is pcall(f) with only so many allocations.
int starved(lua_State* lua) {
  allocations_left = luaL_checkinteger(lua, 1);
  const int status = lua_pcall(lua, 0, 1, 0);
  allocations_left = -1;
  lua_pushboolean(lua, status == LUA_OK);
  lua_insert(lua, -2);
  return 2;
}

int is_tf32_in_cpp(lua_State* lua) {
  lua_pushboolean(lua, _CutlassAccel::GetPrecision() == Precision::Tf32);
  return 1;
}

#if INLAY_WITH_CUDA
/// fake_cublas(gain) makes the products wrong by that factor. With nil, cuBLAS fails.
int fake_cublas(lua_State* lua) {
  inlay::fake::state().cublas_calls_to_accept = lua_isnoneornil(lua, 1) ? 0 : 1 << 30;
  inlay::fake::state().cublas_gain = lua_tonumber(lua, 1);
  return 0;
}
#endif

/// Gives it one allocation more each time, until it succeeds.
bool registers_in_the_end(lua_State* lua) {
  for (long allowed = 0;; ++allowed) {
    allocations_left = allowed;
    const int status = inlay_lua_register(lua);
    allocations_left = -1;
    if (status != LUA_ERRMEM || lua_gettop(lua) != 0)
      return status == LUA_OK && allowed > 0 && lua_gettop(lua) == 0;
  }
}

}  // namespace

int main(int argc, char** argv) {
  lua_State* lua = lua_newstate(allocate, nullptr);
  luaL_openlibs(lua);
  if (argc != 2 || !registers_in_the_end(lua)) return 2;
  lua_register(lua, "starved", starved);
  lua_register(lua, "is_tf32_in_cpp", is_tf32_in_cpp);
#if INLAY_WITH_CUDA
  inlay::fake::install();
  lua_register(lua, "fake_cublas", fake_cublas);
#endif
  const bool failed = luaL_dofile(lua, argv[1]);
  if (failed) std::fprintf(stderr, "%s\n", lua_tostring(lua, -1));
  lua_close(lua);
  return failed ? 1 : 0;
}
