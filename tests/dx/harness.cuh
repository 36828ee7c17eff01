// What the tests of descriptions share.
#pragma once

#include <inlay/dx.cuh>

#include "support/device_array.hpp"
#include "support/product.hpp"

namespace inlay::test {

/// A block's product, with further operators.
template <unsigned M, unsigned N, unsigned K, class... More>
using BlockGemm =
    decltype(((dx::Size<M, N, K>() + dx::Function<dx::function::MM>() + dx::Block()) + ... + More()));

template <class G>
inline constexpr int row_major_mask = (dx::arrangement_of_v_a<G> == dx::row_major ? rows_of_a : 0) |
                                      (dx::arrangement_of_v_b<G> == dx::row_major ? rows_of_b : 0) |
                                      (dx::arrangement_of_v_c<G> == dx::row_major ? rows_of_c : 0);

/// Operands in a description's arrangement, and by default in its types.
template <class G, class A = typename G::a_value_type, class B = typename G::b_value_type,
          class C = typename G::c_value_type>
using Described = Product<A, B, C, row_major_mask<G>>;

template <class T, bool RowMajor>
INLAY_DEVICE auto tensor_of(const Side<T, RowMajor>& side, long long item) {
  constexpr dx::arrangement order = RowMajor ? dx::row_major : dx::col_major;
  return dx::make_gmem_tensor<order>(side.data + item * side.stride, side.rows, side.cols, side.leading);
}

/// The case of a description's own size.
template <class G>
Case case_of(int items = 1) {
  const auto [m, n, k] = dx::size_of_v<G>;
  return {static_cast<int>(m), static_cast<int>(n), static_cast<int>(k), items};
}

/// What `run` throws.
template <class Run>
std::string error_of(const Run& run) {
  try {
    run();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#define EXPECT_ERROR(text, ...) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, error_of([&] { __VA_ARGS__; }))

}  // namespace inlay::test
