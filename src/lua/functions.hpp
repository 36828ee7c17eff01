// The functions of the two modules, which modules.cpp names and guards. Each may throw.
#pragma once

#include "lua/boundary.hpp"

namespace inlay::lua {

// algebra.cpp
int gemm(lua_State* lua);
int linear(lua_State* lua);
int solve(lua_State* lua);

// files.cpp
int load(lua_State* lua);
int save(lua_State* lua);

// methods.cpp
int make_matrix(lua_State* lua);
int zeros(lua_State* lua);
int identity(lua_State* lua);
int shape(lua_State* lua);
int dtype(lua_State* lua);
int backend(lua_State* lua);
int get(lua_State* lua);
int set(lua_State* lua);
int transpose(lua_State* lua);
int to_table(lua_State* lua);
int to_string(lua_State* lua);

// operators.cpp
int add(lua_State* lua);
int subtract(lua_State* lua);
int negate(lua_State* lua);
int multiply(lua_State* lua);
int divide(lua_State* lua);
int equal(lua_State* lua);

// cutlass.cpp
int cutlass_set_precision(lua_State* lua);
int cutlass_gemm(lua_State* lua);
int cutlass_check(lua_State* lua);
int cutlass_bench(lua_State* lua);

}  // namespace inlay::lua
