// The bodies of the C API's products.
#pragma once

#include "../dx/gemm.cuh"
#include "registers.cuh"

namespace inlay::detail::linked {

/// An operand of a pointer API, in the form of a tensor's struct.
struct Pointed {
  void* ptr;
  int strides[1];
};

template <class D, class Scalar, class A, class B, class C>
INLAY_DEVICE void multiply(Scalar alpha, const A& a, const B& b, Scalar beta, const C& c) {
  desc::Gemm<D>().execute(alpha, a, b, beta, c);
}

/// c += a·b.
template <class D, class A, class B, class T, class Share>
INLAY_DEVICE void multiply(const A& a, const B& b, const InRegisters<T, Share>& c) {
  auto results = desc::results_of<D>(c.template load<desc::SumIn<D>>());
  desc::Gemm<D>().execute(a, b, results);
  c.store(sums_of(results).held);
}

}  // namespace inlay::detail::linked
