#include "lua/arguments.hpp"

#include <algorithm>

#include "facade/calls.hpp"
#include "npy/file.hpp"
#include "text/text.hpp"

namespace inlay::lua {
namespace {

/// Empty unless it is a string. Lua would allocate to convert a number.
std::string_view string_at(lua_State* lua, int index) {
  if (lua_type(lua, index) != LUA_TSTRING) return {};
  return {lua_tostring(lua, index), lua_rawlen(lua, index)};
}

std::string joined(std::initializer_list<std::string_view> names) {
  std::string text;
  for (const std::string_view name : names) text += detail::text("{}{}", text.empty() ? "" : "|", name);
  return text;
}

}  // namespace

std::string describe_value(lua_State* lua, int index) {
  constexpr std::size_t longest = 40;
  if (lua_isinteger(lua, index) != 0) return std::to_string(lua_tointeger(lua, index));
  if (lua_type(lua, index) == LUA_TNUMBER) return detail::text("{}", lua_tonumber(lua, index));
  if (lua_type(lua, index) == LUA_TSTRING) return npy::quote(string_at(lua, index).substr(0, longest));
  return luaL_typename(lua, index);
}

void Argument::refuse(const std::string& cause) const {
  throw BadArgument(place, part.empty() ? cause : detail::text("option {}: {}", part, cause));
}

void Argument::expect(std::string_view wanted) const {
  refuse(detail::text("{} expected, got {}", wanted, describe_value(lua, index)));
}

double Argument::number() const {
  if (!is_number()) expect("number");
  return lua_tonumber(lua, index);
}

i64 Argument::integer(i64 least, i64 most) const {
  int is_whole = 0;
  const i64 value = is_number() ? lua_tointegerx(lua, index, &is_whole) : 0;
  if (is_whole == 0 || value < least || value > most)
    expect(detail::text("integer from {} to {}", least, most));
  return value;
}

std::string Argument::path() const {
  const std::string_view text = string_at(lua, index);
  if (text.empty() || text.find('\0') != std::string_view::npos) expect("path");
  return std::string(text);
}

std::size_t Argument::choice(std::initializer_list<std::string_view> names) const {
  const auto is_named = [&](std::string_view name) { return detail::matches(string_at(lua, index), name); };
  const auto* found = std::ranges::find_if(names, is_named);
  if (found == names.end()) expect(joined(names));
  return found - names.begin();
}

Precision Argument::precision() const {
  if (const auto named = detail::parse_precision(string_at(lua, index))) return *named;
  expect(detail::facade::precision_choices);
}

Backend Argument::backend() const {
  if (const auto named = detail::parse_backend(string_at(lua, index))) return *named;
  expect("auto|inlay|cublas|cpu");
}

OptionTable::OptionTable(const Argument& table, std::initializer_list<std::string_view> known)
    : table_(table) {
  lua_State* lua = table.lua;
  if (table.is_nil()) return;
  if (!lua_istable(lua, table.index)) table.expect("table of options");
  for (lua_pushnil(lua); lua_next(lua, table.index) != 0; lua_pop(lua, 1)) {
    if (std::ranges::count(known, string_at(lua, -2)) > 0) continue;
    table.refuse(detail::text("option {} is not one of {}", describe_value(lua, -2), joined(known)));
  }
}

std::optional<Argument> OptionTable::find(std::string_view name) const {
  lua_State* lua = table_.lua;
  if (table_.is_nil()) return {};
  push_string(lua, name);
  if (lua_rawget(lua, table_.index) != LUA_TNIL) return Argument{lua, lua_gettop(lua), table_.place, name};
  lua_pop(lua, 1);
  return {};
}

}  // namespace inlay::lua
