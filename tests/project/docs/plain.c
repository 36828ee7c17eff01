/* What the docs' C assumes. */
#include <inlay/lua_modules.h>
#include <libcublasdx.h>

void generate(void) {
#include "c-api_1.inc"
}

#include "c-api_2.inc"

#define LUA_OK 0
int embed(struct lua_State* L) {
#include "lua_1.inc"
  return 0;
}
