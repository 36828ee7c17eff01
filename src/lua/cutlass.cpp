// CutlassAccel's Lua calls, on seeded random matrices.
#include <algorithm>

#include "facade/jobs.hpp"
#include "lua/arguments.hpp"
#include "lua/functions.hpp"

namespace inlay::lua {
namespace {

namespace facade = detail::facade;
using facade::Finding;

facade::Route current_route() { return {.precision = facade::precision()}; }

i64 size_of(const Argument& size) { return size.integer_or(facade::default_size, 1, facade::largest_size); }

/// Sets a field of the table on top of the stack. It may raise.
template <class T>
void set_field(lua_State* lua, const char* key, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    lua_pushboolean(lua, value);
  } else if constexpr (std::is_integral_v<T>) {
    lua_pushinteger(lua, value);
  } else if constexpr (std::is_floating_point_v<T>) {
    lua_pushnumber(lua, value);
  } else {
    lua_pushstring(lua, value);
  }
  lua_setfield(lua, -2, key);
}

/// It may raise.
void make_table(lua_State* lua, const Finding& finding) {
  lua_newtable(lua);
  for_each_field(finding, [&](const char* key, auto value) { set_field(lua, key, value); });
}

/// Returns the table on top of the stack, after `false` and the fault if there is one. So `assert` works.
int conclude(lua_State* lua, const std::string& fault) {
  if (fault.empty()) return 1;
  lua_pushboolean(lua, 0);
  push_string(lua, fault);
  lua_rotate(lua, -3, 2);
  return 3;
}

int return_finding(lua_State* lua, const Finding& finding) {
  push(lua, [&] { make_table(lua, finding); });
  return conclude(lua, finding.fault);
}

}  // namespace

int cutlass_set_precision(lua_State* lua) {
  const Precision precision = Argument{lua, 1}.precision();
  push_string(lua, facade::name_of_precision(precision));
  facade::set_precision(precision);
  return 1;
}

int cutlass_gemm(lua_State* lua) {
  const auto size = [&](int place) { return Argument{lua, place}.integer(0, facade::largest_size); };
  const bool has_sizes = !lua_isnil(lua, 1) || !lua_isnil(lua, 2) || !lua_isnil(lua, 3);
  const facade::Sizes sizes = has_sizes ? facade::Sizes{size(1), size(2), size(3)} : facade::Sizes{};
  return return_finding(lua, facade::random_gemm(current_route(), sizes));
}

int cutlass_bench(lua_State* lua) {
  const i64 size = size_of({lua, 1});
  const i64 repeats = Argument{lua, 2}.integer_or(facade::default_repeats, 1, facade::most_repeats);
  return return_finding(lua, facade::bench(current_route(), size, repeats));
}

int cutlass_check(lua_State* lua) {
  const std::vector<Finding> findings = facade::check({}, size_of({lua, 1}));
  const i64 passed = std::ranges::count_if(findings, &Finding::passed);
  push(lua, [&] {
    lua_newtable(lua);
    set_field(lua, "ok", passed == std::ssize(findings));
    set_field(lua, "passed", passed);
    set_field(lua, "failed", std::ssize(findings) - passed);
    lua_newtable(lua);
    for (i64 i = 0; i < std::ssize(findings); ++i) {
      make_table(lua, findings[i]);
      lua_rawseti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, "rows");
  });
  const auto wrong = std::ranges::find_if_not(findings, &Finding::passed);
  return conclude(lua, wrong == findings.end() ? "" : wrong->fault);
}

}  // namespace inlay::lua
