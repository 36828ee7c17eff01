// Making matrices, and looking into them. Indices count from 1.
#include <algorithm>
#include <climits>

#include "host/type_names.hpp"
#include "lua/functions.hpp"
#include "lua/matrix.hpp"
#include "text/text.hpp"

namespace inlay::lua {
namespace {

constexpr i64 longest_side = i64{1} << 40;

npy::Dtype dtype_of(const Argument& name, npy::Dtype absent = float64) {
  if (name.is_nil()) return absent;
  return name.choice({"float32", "float64", "fp32", "fp64"}) % 2 == 0 ? float32 : float64;
}

/// A method's first argument. A table would be copied, and so could not be changed.
const Matrix& self(lua_State* lua) {
  if (const Matrix* x = matrix_at(lua, 1)) return *x;
  Argument{lua, 1}.expect("matrix");
}

/// The element that the arguments from the second on name.
i64 index_in(lua_State* lua, Shape shape) {
  const i64 row = Argument{lua, 2}.integer(1, shape.rows) - 1;
  return shape.is_vector ? row : row * shape.cols + Argument{lua, 3}.integer(1, shape.cols) - 1;
}

/// Up to a limit of the parts that `part(i)` gives, in braces.
template <class Part>
std::string listed(i64 count, const char* separator, const Part& part) {
  constexpr i64 most = 8;
  std::string text = "{";
  for (i64 i = 0; i < std::min(count, most + 1); ++i)
    text += (i > 0 ? separator : "") + (i < most ? part(i) : "...");
  return text + "}";
}

}  // namespace

int make_matrix(lua_State* lua) {
  if (const Matrix* given = matrix_at(lua, 1)) {
    push_copy(lua, *given, dtype_of({lua, 2}, given->dtype));
  } else {
    matrix_of({lua, 1}, dtype_of({lua, 2}));
  }
  return 1;
}

int zeros(lua_State* lua) {
  const Shape shape{Argument{lua, 1}.integer(0, longest_side), Argument{lua, 2}.integer(0, longest_side)};
  push_matrix(lua, shape, dtype_of({lua, 3}), [](i64) { return 0; });
  return 1;
}

int identity(lua_State* lua) {
  const i64 order = Argument{lua, 1}.integer(0, longest_side);
  push_matrix(lua, {order, order}, dtype_of({lua, 2}), [&](i64 i) { return i % (order + 1) == 0 ? 1 : 0; });
  return 1;
}

int shape(lua_State* lua) {
  const Shape sizes = self(lua).shape;
  lua_pushinteger(lua, sizes.rows);
  if (sizes.is_vector) return 1;
  lua_pushinteger(lua, sizes.cols);
  return 2;
}

int dtype(lua_State* lua) {
  push_string(lua, self(lua).dtype.name());
  return 1;
}

int backend(lua_State* lua) {
  const std::optional<Report>& report = self(lua).report;
  if (!report) {
    lua_pushnil(lua);
    return 1;
  }
  push_string(lua, detail::name_of(report->backend));
  push_string(lua, report->reason);
  return 2;
}

int get(lua_State* lua) {
  const Matrix& x = self(lua);
  if (x.shape.is_vector && !Argument{lua, 3}.is_nil()) Argument{lua, 3}.refuse("a vector has one index");
  lua_pushnumber(lua, x.get(index_in(lua, x.shape)));
  return 1;
}

int set(lua_State* lua) {
  const Matrix& x = self(lua);
  if (x.shape.is_vector && !Argument{lua, 4}.is_nil()) Argument{lua, 3}.refuse("a vector has one index");
  const i64 index = index_in(lua, x.shape);
  x.set(index, Argument{lua, x.shape.is_vector ? 3 : 4}.number());
  return 0;
}

int transpose(lua_State* lua) {
  push_transpose(lua, self(lua));
  return 1;
}

int to_table(lua_State* lua) {
  const Matrix& x = self(lua);
  if (std::max(x.shape.rows, x.shape.cols) > INT_MAX)
    throw Error(x.shape.text() + " is too large for a table");
  const auto push_table = [&](i64 count, const auto& push_entry) {
    lua_createtable(lua, static_cast<int>(count), 0);
    for (i64 i = 0; i < count; ++i) {
      push_entry(i);
      lua_rawseti(lua, -2, i + 1);
    }
  };
  push(lua, [&] {
    push_table(x.shape.rows, [&](i64 row) {
      if (x.shape.is_vector) return lua_pushnumber(lua, x.get(row));
      push_table(x.shape.cols, [&](i64 col) { lua_pushnumber(lua, x.get(row * x.shape.cols + col)); });
    });
  });
  return 1;
}

int to_string(lua_State* lua) {
  const Matrix& x = self(lua);
  const auto element = [&](i64 i) { return detail::text("{:.7g}", x.get(i)); };
  const auto row = [&](i64 i) {
    return listed(x.shape.cols, ", ", [&](i64 j) { return element(i * x.shape.cols + j); });
  };
  push_string(lua, detail::text("{} {}\n{}", x.shape.text(), x.dtype.name(),
                                x.shape.is_vector ? listed(x.shape.rows, ", ", element)
                                                  : listed(x.shape.rows, ",\n ", row)));
  return 1;
}

}  // namespace inlay::lua
