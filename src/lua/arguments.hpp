// Reads arguments without raising: a wrong one throws BadArgument. No metamethod runs, and no string counts
// as a number.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "inlay/core/types.hpp"
#include "lua/boundary.hpp"

namespace inlay::lua {

using detail::i64;

/// A value on the stack, which is an argument or a part of one.
struct Argument {
  lua_State* lua;
  int index;                   ///< Positive.
  int place = index;           ///< Of the argument that it belongs to.
  std::string_view part = {};  ///< Its key in a table of options.

  bool is_nil() const { return lua_isnil(lua, index); }
  bool is_number() const { return lua_type(lua, index) == LUA_TNUMBER; }

  [[noreturn]] void refuse(const std::string& cause) const;
  /// "<wanted> expected, got <this>".
  [[noreturn]] void expect(std::string_view wanted) const;

  double number() const;
  i64 integer(i64 least, i64 most) const;
  i64 integer_or(i64 absent, i64 least, i64 most) const { return is_nil() ? absent : integer(least, most); }
  std::string path() const;

  /// The index of the name that it matches in any letter case.
  std::size_t choice(std::initializer_list<std::string_view> names) const;
  Precision precision() const;
  Backend backend() const;
};

/// A number or a string as it is written, and anything else as its type.
std::string describe_value(lua_State* lua, int index);

/// A table of options, or nil.
class OptionTable {
 public:
  /// Refuses any key but the `known` ones.
  OptionTable(const Argument& table, std::initializer_list<std::string_view> known);

  /// Pushes the option's value, if it has one.
  std::optional<Argument> find(std::string_view name) const;

 private:
  Argument table_;
};

}  // namespace inlay::lua
