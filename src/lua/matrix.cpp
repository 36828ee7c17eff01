#include "lua/matrix.hpp"

#include <memory>
#include <new>

#include "npy/memory.hpp"
#include "text/text.hpp"

namespace inlay::lua {
namespace {

constexpr std::size_t cache_line = 64;

/// Reads tables of numbers, or of rows of them. It visits every key, so a hole or an entry 0 is an error, and
/// never a shorter row.
class TableReader {
 public:
  explicit TableReader(const Argument& table) : table_(table), lua_(table.lua) {}

  Shape shape() const {
    const auto count = static_cast<i64>(lua_rawlen(lua_, table_.index));
    const bool has_rows = lua_rawgeti(lua_, table_.index, 1) == LUA_TTABLE;
    const auto cols = static_cast<i64>(lua_rawlen(lua_, -1));
    lua_pop(lua_, 1);
    return has_rows ? Shape{count, cols} : Shape::vector(count);
  }

  void fill(const Matrix& x) const {
    if (x.shape.is_vector) return read_numbers(table_.index, 0, x, 0, x.shape.rows);
    for_each_entry(table_.index, 0, x.shape.rows, [&](i64 row) {
      if (!lua_istable(lua_, -1)) refuse_entry(0, row, "a row");
      const auto cols = static_cast<i64>(lua_rawlen(lua_, -1));
      if (cols != x.shape.cols) {
        table_.refuse(detail::text("row {} has length {}, and row 1 has {}", row, cols, x.shape.cols));
      }
      read_numbers(lua_gettop(lua_), row, x, (row - 1) * cols, cols);
    });
  }

 private:
  // `row` counts from 1, and is 0 for the outer table.

  static std::string name_of(i64 row) { return row > 0 ? detail::text("row {}", row) : "the table"; }

  [[noreturn]] void refuse_entry(i64 row, i64 key, const char* wanted) const {
    table_.refuse(
        detail::text("entry {} of {} is {}, not {}", key, name_of(row), describe_value(lua_, -1), wanted));
  }

  /// Calls `take(key)` with the value on top of the stack.
  template <class Take>
  void for_each_entry(int index, i64 row, i64 count, const Take& take) const {
    i64 seen = 0;
    for (lua_pushnil(lua_); lua_next(lua_, index) != 0; lua_pop(lua_, 1)) {
      const i64 key = lua_isinteger(lua_, -2) != 0 ? lua_tointeger(lua_, -2) : 0;
      if (key >= 1 && key <= count) {
        take(key);
        ++seen;
      } else if (const std::string name = describe_value(lua_, -2); name == "'n'") {  // table.pack's
        if (lua_isinteger(lua_, -1) == 0 || lua_tointeger(lua_, -1) != count) {
          table_.refuse(detail::text("{} has {} entries, but its n is {}", name_of(row), count,
                                     describe_value(lua_, -1)));
        }
      } else {
        table_.refuse(
            detail::text("{} has the key {}, outside its sequence of {}", name_of(row), name, count));
      }
    }
    if (seen < count) table_.refuse(detail::text("{} has a nil among its {} entries", name_of(row), count));
  }

  void read_numbers(int index, i64 row, const Matrix& x, i64 first, i64 count) const {
    for_each_entry(index, row, count, [&](i64 key) {
      if (lua_type(lua_, -1) != LUA_TNUMBER) refuse_entry(row, key, "a number");
      x.set(first + key - 1, lua_tonumber(lua_, -1));
    });
  }

  const Argument& table_;
  lua_State* lua_;
};

}  // namespace

const char metatable_key = 0;

Matrix& push_matrix(lua_State* lua, Shape shape, npy::Dtype dtype) {
  const double wanted = static_cast<double>(shape.rows) * static_cast<double>(shape.cols) * dtype.bytes;
  if (wanted > 0x1p26) npy::require_memory(wanted, detail::text("the elements of {}", shape.text()));
  const auto bytes = static_cast<std::size_t>(wanted);
  std::size_t room = bytes + cache_line;
  push(lua, [&] { lua_newuserdatauv(lua, sizeof(Matrix) + room, 0); });
  auto* const made = new (lua_touserdata(lua, -1)) Matrix{shape, dtype};
  made->data = made + 1;
  std::align(cache_line, bytes, made->data, room);
  lua_rawgetp(lua, LUA_REGISTRYINDEX, &metatable_key);
  lua_setmetatable(lua, -2);
  return *made;
}

Matrix& push_copy(lua_State* lua, const Matrix& x, npy::Dtype dtype) {
  return push_matrix(lua, x.shape, dtype, [&](i64 i) { return x.get(i); });
}

Matrix& push_transpose(lua_State* lua, const Matrix& x) {
  const i64 rows = x.shape.rows;
  const i64 cols = x.shape.cols;
  return push_matrix(lua, x.shape.is_vector ? x.shape : Shape{cols, rows}, x.dtype,
                     [&](i64 i) { return x.get(i % rows * cols + i / rows); });
}

Matrix* matrix_at(lua_State* lua, int index) {
  if (lua_type(lua, index) != LUA_TUSERDATA || lua_getmetatable(lua, index) == 0) return nullptr;
  lua_rawgetp(lua, LUA_REGISTRYINDEX, &metatable_key);
  const bool is_matrix = lua_rawequal(lua, -1, -2) != 0;
  lua_pop(lua, 2);
  return is_matrix ? static_cast<Matrix*>(lua_touserdata(lua, index)) : nullptr;
}

const Matrix& matrix_of(const Argument& argument, npy::Dtype dtype) {
  if (const Matrix* given = matrix_at(argument.lua, argument.index)) return *given;
  if (!lua_istable(argument.lua, argument.index)) argument.expect("matrix or table");
  const TableReader reader(argument);
  const Matrix& made = push_matrix(argument.lua, reader.shape(), dtype);
  reader.fill(made);
  return made;
}

}  // namespace inlay::lua
