// The host API: products and solvers on a whole GPU, or on the CPU.
#pragma once

#include "core/arithmetic.hpp"
#include "host/context.hpp"
#include "host/operand.hpp"
#include "host/options.hpp"
#include "host/solvers.hpp"

namespace inlay {
namespace detail {

INLAY_EXPORT Report gemm(const Context& context, const GemmProblem& problem, const Options& options);
INLAY_EXPORT Report linear(const Context& context, const LinearProblem& problem, const Options& options);
INLAY_EXPORT std::size_t gemm_workspace(const Context& context, const Operand& a, const Operand& b,
                                        const Operand& c, const Options& options);

template <class Y>
Operand erase_layer_output(const Y& y) {
  static_assert(can_be_written<Y>(), "linear writes y: make its view from a pointer that is not const.");
  return erase(y);
}

}  // namespace detail

/// c = alpha·a·b + beta·c. Each operand is a view or a batch, in device, managed or host memory; an input
/// that is one matrix serves every item of c. With no operand in host memory the call only enqueues work in
/// the context's stream. Otherwise it returns when c is complete.
template <class Alpha, class A, class B, class Beta, class C>
Report gemm(const Context& context, const Alpha& alpha, const A& a, const B& b, const Beta& beta, const C& c,
            const Options& options = {}) {
  static_assert(detail::can_be_written<C>(),
                "gemm writes c: make its view from a pointer that is not const.");
  const detail::GemmProblem problem{detail::erase_scalar(alpha), detail::erase(a), detail::erase(b),
                                    detail::erase_scalar(beta), detail::erase(c)};
  return detail::gemm(context, problem, options);
}

/// The workspace limit at which gemm emulates each item of this product in one piece, whatever the context's
/// limit is now. 0 if it would run natively at any limit. For a layer, pass x, transposed(w) and y.
template <class A, class B, class C>
std::size_t gemm_workspace(const Context& context, const A& a, const B& b, const C& c,
                           const Options& options) {
  return detail::gemm_workspace(context, detail::erase(a), detail::erase(b), detail::erase(c), options);
}

/// y = activation(x·wᵀ + bias), rounded once. x is rows × in, w is out × in, and y is rows × out in a real
/// floating-point type. The bias is a vector of out, which serves every row of every item. Otherwise as gemm.
template <class X, class W, class Bias, class Y, detail::Require<!detail::is_same<Y, Activation>> = 0>
Report linear(const Context& context, const X& x, const W& w, const Bias& bias, const Y& y,
              Activation activation, const Options& options = {}) {
  static_assert(!detail::is_batch<Bias>, "One bias serves the whole batch: pass it as an inlay::vector.");
  const detail::Operand vector = detail::erase(bias);
  return detail::linear(
      context, {detail::erase(x), detail::erase(w), &vector, detail::erase_layer_output(y), activation},
      options);
}

/// y = activation(x·wᵀ).
template <class X, class W, class Y>
Report linear(const Context& context, const X& x, const W& w, const Y& y, Activation activation,
              const Options& options = {}) {
  return detail::linear(
      context, {detail::erase(x), detail::erase(w), nullptr, detail::erase_layer_output(y), activation},
      options);
}

}  // namespace inlay
