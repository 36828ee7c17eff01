// The matrices that Lua holds. Each is one userdata with its elements inside, so the collector knows its
// size, and it needs no finalizer.
#pragma once

#include "inlay/host/operand.hpp"
#include "lua/arguments.hpp"
#include "npy/header.hpp"

namespace inlay::lua {

inline constexpr npy::Dtype float32{npy::Dtype::Kind::floating, 4};
inline constexpr npy::Dtype float64{npy::Dtype::Kind::floating, 8};

struct Shape {
  i64 rows = 0;
  i64 cols = 1;
  bool is_vector = false;  ///< It then has one column.

  static Shape vector(i64 size) { return {size, 1, true}; }
  npy::Shape extents() const { return is_vector ? npy::Shape{rows} : npy::Shape{rows, cols}; }
  std::string text() const { return npy::format_shape(extents()); }
  bool operator==(const Shape&) const = default;
};

/// Tight and row-major.
struct Matrix {
  Shape shape;
  npy::Dtype dtype;
  void* data = nullptr;
  std::optional<Report> report = {};  ///< Of the host call that made it.

  i64 size() const { return shape.rows * shape.cols; }
  detail::Operand operand() const { return {dtype.type(), data, shape.rows, shape.cols, shape.cols, 1}; }

  double get(i64 index) const {
    return dtype == float32 ? static_cast<const float*>(data)[index]
                            : static_cast<const double*>(data)[index];
  }
  void set(i64 index, double value) const {
    if (dtype == float32) {
      static_cast<float*>(data)[index] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[index] = value;
    }
  }
};

/// Its address is the key of the matrices' metatable in the registry.
extern const char metatable_key;

/// Its elements are not initialised.
Matrix& push_matrix(lua_State* lua, Shape shape, npy::Dtype dtype);

/// Element i of the row-major order is `element(i)`.
template <class Element>
Matrix& push_matrix(lua_State* lua, Shape shape, npy::Dtype dtype, const Element& element) {
  Matrix& made = push_matrix(lua, shape, dtype);
  for (i64 i = 0; i < made.size(); ++i) made.set(i, element(i));
  return made;
}

Matrix& push_copy(lua_State* lua, const Matrix& x, npy::Dtype dtype);
Matrix& push_transpose(lua_State* lua, const Matrix& x);

/// Null if the value is anything else.
Matrix* matrix_at(lua_State* lua, int index);

/// Takes a table too, and then pushes a matrix of `dtype` with its numbers.
const Matrix& matrix_of(const Argument& argument, npy::Dtype dtype = float64);

}  // namespace inlay::lua
