// The discrete Fourier transform of each column of a view, and its inverse. Neither is normalised.
#pragma once

#include "in_memory.cuh"
#include "stockham.cuh"

namespace inlay {
namespace detail {

template <class V>
inline constexpr bool holds_spectrum =
    is_complex<typename V::Element> && !is_integer<typename V::Element> && element_bytes<V> >= 4 &&
    !is_same<RealOf<typename V::Element>, TFloat32>;

template <bool Inverse, class S, class From, class To, class Work>
INLAY_DEVICE void fourier(const S& scope, const From& from, const To& to, const Work& work) {
  constexpr int length = bound_of<typename Work::Rows>;
  static_assert(
      is_static<typename From::Rows> && is_static<typename To::Rows> && is_static<typename Work::Rows>,
      "An FFT needs a compile-time length: give its views Int<N>{} rows.");
  static_assert(
      is_power_of_two(length) && length <= longest_fft,
      "The length of an FFT is a power of two from 1 to 4096: pad the columns, or split the transform.");
  static_assert(may_match<From, To> && may_match<From, Work> && may_match<To, Work>,
                "An FFT takes views of one shape: check the sizes, or use transposed().");
  static_assert(To::is_writable && Work::is_writable,
                "The output views const elements: make it from a pointer to non-const.");
  static_assert(
      holds_spectrum<To> && holds_spectrum<Work>,
      "An FFT writes Complex of Half, BFloat16, float or double: give it an output of one of those.");
  static_assert(
      (element_bytes<Work> > element_bytes<To>) ||
          is_same<Native<typename Work::Element>, Native<typename To::Element>>,
      "An FFT's workspace is neither of its output's type nor wider: give it the output's element type.");
  check_barrier<S>();

  constexpr FftPlan plan = fft_plan_for<S, Work>();
  const auto cols = common_extent(common_extent(from.cols(), to.cols()), work.cols());
  const bool fits = scope.size() >= plan.threads;
  if constexpr (S::static_size == 0 || S::static_size >= plan.threads) {
    if (fits) fft_in_registers<Inverse>(scope, from, to, work, cols);
  }
  if constexpr (max(1, S::static_size) < plan.threads) {
    if (!fits) fft_in_memory<Inverse, plan.radix>(scope, from, to, work, cols);
  }
  scope.finish();
}

}  // namespace detail

/// to(k, c) = Σⱼ from(j, c)·exp(−2πi·jk/N), where N is the rows. Threads exchange values through `work`,
/// whose contents are lost. Any two of the views are the same elements in the same places, or do not overlap.
template <class S, class From, class To, class Work, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void fft(const S& scope, const From& from, const To& to, const Work& work) {
  detail::fourier<false>(scope, from, to, work);
}
template <class S, class From, class To, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void fft(const S& scope, const From& from, const To& to) {
  fft(scope, from, to, to);
}
template <class S, class X, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void fft(const S& scope, const X& x) {
  fft(scope, x, x, x);
}

/// The same with exp(+2πi·jk/N). After fft, it gives N times the input.
template <class S, class From, class To, class Work, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void ifft(const S& scope, const From& from, const To& to, const Work& work) {
  detail::fourier<true>(scope, from, to, work);
}
template <class S, class From, class To, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void ifft(const S& scope, const From& from, const To& to) {
  ifft(scope, from, to, to);
}
template <class S, class X, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void ifft(const S& scope, const X& x) {
  ifft(scope, x, x, x);
}

}  // namespace inlay
