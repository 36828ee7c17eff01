// gemm, linear and solve. Each returns a new matrix, and leaves its arguments as they were.
#include <vector>

#include "host/context_for.hpp"
#include "host/operands.hpp"
#include "inlay/host.hpp"
#include "lua/functions.hpp"
#include "lua/matrix.hpp"
#include "text/text.hpp"

namespace inlay::lua {
namespace {

using detail::context_for;
using detail::Operand;

Options host_options(const OptionTable& table) {
  Options options;
  if (const auto given = table.find("backend")) options.backend = given->backend();
  if (const auto given = table.find("precision")) options.precision = given->precision();
  if (const auto given = table.find("mantissa_bits"))
    options.mantissa_bits = static_cast<int>(given->integer(0, 53));
  return options;
}

/// A vector on the left of a product is a row.
Operand as_left(const Matrix& x) { return x.shape.is_vector ? detail::transposed(x.operand()) : x.operand(); }

/// The result's elements, in the shape that the host library sees.
Operand as_result(const Matrix& x, i64 rows, i64 cols) {
  return Matrix{{rows, cols}, x.dtype, x.data}.operand();
}

}  // namespace

int gemm(lua_State* lua) {
  const OptionTable table({lua, 3}, {"alpha", "beta", "c", "precision", "backend", "mantissa_bits"});
  const Options options = host_options(table);
  const Matrix& a = matrix_of({lua, 1});
  const Matrix& b = matrix_of({lua, 2});
  const Operand left = as_left(a);
  if (left.cols != b.shape.rows) {
    throw Error(detail::text("cannot multiply {} by {}: the inner dimensions {} and {} differ",
                             a.shape.text(), b.shape.text(), left.cols, b.shape.rows));
  }
  const bool is_vector = a.shape.is_vector || b.shape.is_vector;
  const Shape shape = is_vector ? Shape::vector(left.rows * b.shape.cols) : Shape{left.rows, b.shape.cols};
  const npy::Dtype dtype = npy::promote(a.dtype, b.dtype);

  const auto alpha = table.find("alpha");
  const auto beta = table.find("beta");
  const auto addend = table.find("c");
  if (beta && !addend) beta->refuse("it scales the option c, which is missing");
  const Matrix* c = addend ? &matrix_of(*addend) : nullptr;
  if (c != nullptr && c->shape != shape) {
    addend->refuse(detail::text("it is {}, and the product is {}", c->shape.text(), shape.text()));
  }
  const detail::Scalar scale{alpha ? alpha->number() : 1};
  const detail::Scalar kept{beta ? beta->number() : c != nullptr ? 1 : 0};

  Matrix& result =
      c != nullptr ? push_copy(lua, *c, npy::promote(dtype, c->dtype)) : push_matrix(lua, shape, dtype);
  result.report =
      detail::gemm(context_for(options.backend),
                   {scale, left, b.operand(), kept, as_result(result, left.rows, b.shape.cols)}, options);
  if (a.shape.is_vector && b.shape.is_vector) lua_pushnumber(lua, result.get(0));
  return 1;
}

int linear(lua_State* lua) {
  const OptionTable table({lua, 4}, {"activation", "precision", "backend", "mantissa_bits"});
  const Options options = host_options(table);
  const auto name = table.find("activation");
  const auto activation =
      static_cast<Activation>(name ? name->choice({"none", "relu", "gelu", "gelu_tanh", "silu"}) : 0);
  const Matrix& x = matrix_of({lua, 1});
  const Matrix& w = matrix_of({lua, 2});
  if (w.shape.is_vector) Argument{lua, 2}.refuse("w is a vector, and must have a row for each output");
  const bool has_bias = !Argument{lua, 3}.is_nil();
  const Operand bias = has_bias ? matrix_of({lua, 3}).operand() : Operand{};

  const Operand input = as_left(x);
  const i64 out = w.shape.rows;
  Matrix& y = push_matrix(lua, x.shape.is_vector ? Shape::vector(out) : Shape{input.rows, out},
                          npy::promote(x.dtype, w.dtype));
  y.report = detail::linear(
      context_for(options.backend),
      {input, w.operand(), has_bias ? &bias : nullptr, as_result(y, input.rows, out), activation}, options);
  return 1;
}

int solve(lua_State* lua) {
  const Options options = host_options(OptionTable({lua, 3}, {"backend"}));
  const Matrix& a = matrix_of({lua, 1});
  const Matrix& b = matrix_of({lua, 2});
  const i64 order = a.shape.rows;
  if (a.shape != Shape{order, order})
    Argument{lua, 1}.refuse(detail::text("{} is not a square matrix", a.shape.text()));
  if (b.shape.rows != order)
    Argument{lua, 2}.refuse(detail::text("{} must have {} rows", b.shape.text(), order));

  const npy::Dtype dtype = npy::promote(a.dtype, b.dtype);
  const Matrix& factors = push_copy(lua, a, dtype);
  Matrix& x = push_copy(lua, b, dtype);
  std::vector<int> pivots(order);
  int info = 0;
  x.report =
      detail::solve(context_for(options.backend),
                    {detail::Solver::gesv, factors.operand(), detail::erase(vector(pivots.data(), order)),
                     x.operand(), detail::erase(vector(&info, 1))},
                    options);
  if (info != 0) throw Error(detail::text("the matrix is singular: pivot {} of {} is zero", info, order));
  return 1;
}

}  // namespace inlay::lua
