// Runs a kernel on a random product, and judges every element and every guard byte of its output.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <inlay/host/operand.hpp>
#include <inlay/inlay.cuh>
#include <inlay/launch.cuh>
#include <vector>

#include "support/product_case.hpp"

namespace inlay::test {

/// One operand of a batch, as a kernel receives it.
template <class T, bool RowMajor>
struct Side {
  T* data;
  int rows;
  int cols;
  int leading;
  long long stride;

  /// A view with run-time extents.
  INLAY_DEVICE auto operator[](long long item) const { return view(item, rows, cols, leading); }

  /// A view with compile-time extents, and a run-time leading dimension.
  template <int Rows, int Cols>
  INLAY_DEVICE auto sized(long long item) const {
    return view(item, Int<Rows>{}, Int<Cols>{}, leading);
  }

  /// The same for a case without padding.
  template <int Rows, int Cols>
  INLAY_DEVICE auto tight(long long item) const {
    return view(item, Int<Rows>{}, Int<Cols>{}, detail::Choose<RowMajor, Int<Cols>, Int<Rows>>{});
  }

  template <class Rows, class Cols, class Leading>
  INLAY_DEVICE auto view(long long item, Rows m, Cols n, Leading between) const {
    if constexpr (RowMajor) {
      return matrix(data + item * stride, row_major(m, n, between));
    } else {
      return matrix(data + item * stride, col_major(m, n, between));
    }
  }
};

/// The first parameter of a kernel under test. `RowMajor` is a mask of rows_of_a, rows_of_b and rows_of_c.
template <class A, class B = A, class C = A, int RowMajor = 0>
struct Product {
  using Scale = detail::ScaleType<detail::SumType<A, B, C>, C>;

  Side<const A, (RowMajor & rows_of_a) != 0> a;
  Side<const B, (RowMajor & rows_of_b) != 0> b;
  Side<C, (RowMajor & rows_of_c) != 0> c;
  Scale alpha;
  Scale beta;
  long long batch;
};

template <class T, bool RowMajor>
void bind(Side<T, RowMajor>& side, const detail::Operand& operand) {
  side = {static_cast<T*>(operand.data), static_cast<int>(operand.rows), static_cast<int>(operand.cols),
          static_cast<int>(RowMajor ? operand.row_stride : operand.col_stride), operand.batch_stride};
}

/// `more` are the kernel's other arguments.
template <class A, class B, class C, int RowMajor, class... More>
void check(void (*kernel)(Product<A, B, C, RowMajor>, More...), const Launch& config, const Case& given,
           More... more) {
  const Form form{detail::type_of<A>(), detail::type_of<B>(), detail::type_of<C>(), RowMajor};
  SCOPED_TRACE(config.block.x * config.block.y * config.block.z);
  check_product(form, given, [&](const detail::GemmProblem& problem) {
    Product<A, B, C, RowMajor> product{};
    bind(product.a, problem.a);
    bind(product.b, problem.b);
    bind(product.c, problem.c);
    product.alpha = problem.alpha.as<decltype(product.alpha)>();
    product.beta = problem.beta.as<decltype(product.beta)>();
    product.batch = given.batch;
    launch(kernel, config, product, more...);
  });
}

/// One block of `threads` for each item.
template <class P>
void check(void (*kernel)(P), unsigned threads, const Case& given) {
  check(kernel, Launch{static_cast<unsigned>(given.batch), threads}, given);
}

}  // namespace inlay::test
