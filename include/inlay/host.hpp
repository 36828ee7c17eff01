// The host API: products on a whole GPU, or on the CPU.
#pragma once

#include <cstddef>

#include "core/arithmetic.hpp"
#include "host/operand.hpp"
#include "host/options.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): cudaStream_t and CUstream point to it

#define INLAY_EXPORT __attribute__((visibility("default")))

namespace inlay {

/// Where host calls run: a device and a stream, or the CPU. It owns nothing, so it is cheap to make and to
/// copy, and many threads may use one at once.
class INLAY_EXPORT Context {
 public:
  /// The device that is current now, and its default stream. The CPU where there is no usable GPU.
  Context();

  /// The stream must belong to the device's primary context, as those of the CUDA runtime do.
  /// Throws Error if there is no such device.
  explicit Context(int device, CUstream_st* stream = nullptr);

  /// The CPU, without initialising CUDA.
  static Context cpu();

  bool has_gpu() const { return device_ >= 0; }
  int device() const { return device_; }  ///< -1 for the CPU.
  CUstream_st* stream() const { return stream_; }

  /// The most device memory that one call may borrow.
  std::size_t workspace_limit() const { return workspace_limit_; }
  void set_workspace_limit(std::size_t bytes) { workspace_limit_ = bytes; }

  /// Waits for everything in the stream.
  void synchronize() const;

  /// Why there is no GPU, as one phrase that lives as long as the program; empty if there is one.
  const char* why_no_gpu() const { return why_no_gpu_; }

 private:
  struct NoGpu {
    const char* reason;
  };
  explicit Context(NoGpu absent) : why_no_gpu_(absent.reason) {}

  int device_ = -1;
  CUstream_st* stream_ = nullptr;
  const char* why_no_gpu_ = "";
  std::size_t workspace_limit_ = std::size_t{1} << 30;
};

namespace detail {

INLAY_EXPORT Report gemm(const Context& context, const GemmProblem& problem, const Options& options);
INLAY_EXPORT Report linear(const Context& context, const LinearProblem& problem, const Options& options);

template <class V>
constexpr bool can_be_written() {
  if constexpr (is_batch<V>) {
    return decltype(V::first)::is_writable;
  } else if constexpr (is_view<V>) {
    return V::is_writable;
  } else {
    return true;  // erase() has the better message
  }
}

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
