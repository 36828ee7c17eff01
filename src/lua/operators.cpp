// The metamethods of arithmetic. fp32 elements pass through fp64 and are rounded once.
#include "lua/functions.hpp"
#include "lua/matrix.hpp"
#include "text/text.hpp"

namespace inlay::lua {
namespace {

int add_scaled(lua_State* lua, double sign) {
  const Matrix& a = matrix_of({lua, 1});
  const Matrix& b = matrix_of({lua, 2});
  if (a.shape != b.shape)
    throw Error(detail::text("the shapes {} and {} differ", a.shape.text(), b.shape.text()));
  push_matrix(lua, a.shape, npy::promote(a.dtype, b.dtype),
              [&](i64 i) { return a.get(i) + sign * b.get(i); });
  return 1;
}

template <class Function>
int push_mapped(const Argument& argument, const Function& function) {
  const Matrix& x = matrix_of(argument);
  push_matrix(argument.lua, x.shape, x.dtype, [&](i64 i) { return function(x.get(i)); });
  return 1;
}

}  // namespace

int add(lua_State* lua) { return add_scaled(lua, 1); }
int subtract(lua_State* lua) { return add_scaled(lua, -1); }

int negate(lua_State* lua) {
  return push_mapped({lua, 1}, [](double x) { return -x; });
}

int multiply(lua_State* lua) {
  for (const int place : {1, 2}) {
    const Argument scalar{lua, place};
    if (scalar.is_number())
      return push_mapped({lua, 3 - place}, [factor = scalar.number()](double x) { return factor * x; });
  }
  lua_pushnil(lua);  // no options
  return gemm(lua);
}

int divide(lua_State* lua) {
  return push_mapped({lua, 1}, [divisor = Argument{lua, 2}.number()](double x) { return x / divisor; });
}

int equal(lua_State* lua) {
  const Matrix* a = matrix_at(lua, 1);
  const Matrix* b = matrix_at(lua, 2);
  bool is_equal = a != nullptr && b != nullptr && a->shape == b->shape;
  for (i64 i = 0; is_equal && i < a->size(); ++i) is_equal = a->get(i) == b->get(i);
  lua_pushboolean(lua, is_equal ? 1 : 0);
  return 1;
}

}  // namespace inlay::lua
