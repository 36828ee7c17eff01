// GLASS's sums, norms and searches.
#pragma once

#include "../../blas/norms.cuh"
#include "forms.cuh"

namespace glass {
namespace detail {

/// Stores the result of f(), which the first warp calls, or in a smaller scope the first thread. Under GLASS
/// a thread may write its own elements just before the call, so this opens with a barrier.
template <class S, class T, class F>
INLAY_DEVICE void reduce_into(const S& scope, T* out, const F& f) {
  constexpr int warp_size = inlay::detail::warp_size;
  scope.sync();
  if (scope.rank() < (scope.size() < warp_size ? 1 : warp_size)) {
    const auto result = f();
    if (scope.rank() == 0) *out = static_cast<T>(result);
  }
  scope.finish();
}

template <class S, class X, class T>
INLAY_DEVICE void sum_into(const S& scope, const X& x, T* out) {
  reduce_into(scope, out, [&] { return inlay::sum(inlay::unsynced(scope), x); });
}
template <class S, class X, class Y, class T>
INLAY_DEVICE void dot_into(const S& scope, const X& x, const Y& y, T* out) {
  reduce_into(scope, out, [&] { return inlay::dot(inlay::unsynced(scope), x, y); });
}
template <class S, class X, class T>
INLAY_DEVICE void nrm2_into(const S& scope, const X& x, T* out) {
  reduce_into(scope, out, [&] { return inlay::nrm2(inlay::unsynced(scope), x); });
}
template <class S, class X, class T>
INLAY_DEVICE void asum_into(const S& scope, const X& x, T* out) {
  reduce_into(scope, out, [&] { return inlay::asum(inlay::unsynced(scope), x); });
}

/// Unlike BLAS, GLASS passes over a NaN even at index 0, and gives zeros where nothing else is left.
template <class S, class N, class T>
INLAY_DEVICE auto largest(const S& scope, N n, const T* x) {
  using Fold = inlay::detail::FindLargest<T, const T*>;
  struct Skipping {
    using State = typename Fold::State;
    const T* x;
    INLAY_DEVICE static State start() { return {0, inlay::detail::unbounded}; }
    INLAY_DEVICE static State merge(State a, State b) { return Fold::merge(a, b); }
    INLAY_DEVICE State add(State state, int i) const {
      return x[i] == x[i] ? merge(state, {x[i] < 0 ? -x[i] : x[i], i}) : state;
    }
  };
  auto found = inlay::detail::reduce(scope, n, Skipping{x});
  if (found.index == inlay::detail::unbounded) found.index = 0;
  return found;
}

template <class S, class N, class T>
INLAY_DEVICE void iamax_into(const S& scope, N n, const T* x, unsigned* index, T* value = nullptr) {
  reduce_into(scope, index, [&] {
    const auto found = largest(inlay::unsynced(scope), n, x);
    if (value != nullptr && scope.rank() == 0) *value = found.magnitude;
    return found.index;
  });
}

/// A vector that is all NaN gives NaN: zero would pass for convergence.
template <class S, class N, class T>
INLAY_DEVICE void infnorm(const S& scope, N n, T* x) {
  reduce_into(scope, x, [&] {
    const auto found = largest(inlay::unsynced(scope), n, x);
    return scope.rank() == 0 && found.index == 0 && x[0] != x[0] ? x[0] : found.magnitude;
  });
}

/// The scope, after the opening barrier that reduce_into has, for a reduction that returns its result.
template <class S>
INLAY_DEVICE S opened(const S& scope) {
  scope.sync();
  return scope;
}

enum class Merge { sum, min, max };

template <Merge How, class T>
INLAY_DEVICE T merged(T a, T b) {
  if constexpr (How == Merge::sum) {
    return a + b;
  } else {
    return (How == Merge::min ? b < a : b > a) ? b : a;
  }
}

/// Merges a value from each of the warp's first `lanes` lanes, for each of them.
template <Merge How, class T>
INLAY_DEVICE T merge_lanes(T value, int lanes = inlay::detail::warp_size) {
  const unsigned mask = ~0U >> (inlay::detail::warp_size - lanes);
  const int lane = inlay::this_warp().rank();
  INLAY_UNROLL
  for (int step = inlay::detail::warp_size / 2; step > 0; step /= 2) {
    const T other = __shfl_sync(mask, value, lane + step < lanes ? lane + step : lane);
    if (lane + step < lanes) value = merged<How>(value, other);
  }
  return __shfl_sync(mask, value, 0);
}

/// The same for a block, through one element of scratch for each warp. The first ends with the result.
template <Merge How, class S, class T>
INLAY_DEVICE T merge_threads(const S& scope, T value, T* scratch) {
  constexpr int warp_size = inlay::detail::warp_size;
  const int warp = scope.rank() / warp_size;
  value = merge_lanes<How>(value, inlay::detail::min(warp_size, scope.size() - warp * warp_size));
  if (scope.rank() % warp_size == 0) scratch[warp] = value;
  scope.sync();
  if (scope.rank() == 0) {
    for (int i = 1; i * warp_size < scope.size(); ++i) value = merged<How>(value, scratch[i]);
    scratch[0] = value;
  }
  scope.sync();
  value = scratch[0];
  scope.finish();
  return value;
}

}  // namespace detail

// clang-format off
// A block's reductions store their result. A warp's and a thread's return it, but for `reduce` of a vector.
// Those that test n have no element to store it in when n is 0, and GLASS's write none.
INLAY_GLASS_BOTH(WARP_THREAD, reduce, N, (), (T* x), detail::sum_into(scope, inlay::vector(x, n), x))
INLAY_GLASS_BOTH(BLOCK, reduce, N, (), (T* x),
                 n > 0 ? detail::sum_into(scope, inlay::vector(x, n), x) : scope.finish())
INLAY_GLASS_BOTH(BLOCK, reduce_lowmem, N, (), (T* x),
                 n > 0 ? detail::sum_into(scope, inlay::vector(x, n), x) : scope.finish())
INLAY_GLASS_BOTH(BLOCK, reduce_fast, N, (), (T* x, T*), detail::sum_into(scope, inlay::vector(x, n), x))
INLAY_GLASS_BOTH(BLOCK, dot, N, (), (const T* x, T* y),
                 n > 0 ? detail::dot_into(scope, inlay::vector(x, n), inlay::vector(y, n), y)
                       : scope.finish())
INLAY_GLASS_RUN_TIME(BLOCK, dot_lowmem, N, (), (const T* x, const T* y, T* out),
                     detail::dot_into(scope, inlay::vector(x, n), inlay::vector(y, n), out))
INLAY_GLASS_BOTH(BLOCK, dot_fast, N, (), (const T* x, const T* y, T* out, T*),
                 detail::dot_into(scope, inlay::vector(x, n), inlay::vector(y, n), out))
INLAY_GLASS_FIXED(BLOCK, dot_strided_coalesced, N, (unsigned StrideX = 1, unsigned StrideY = 1,),
                  (const T* x, const T* y, T* out, T*),
                  detail::dot_into(scope, inlay::vector(x, n, inlay::Int<StrideX>{}),
                                   inlay::vector(y, n, inlay::Int<StrideY>{}), out))
INLAY_GLASS_RUN_TIME(BLOCK, nrm2_lowmem, N, (), (T* x), detail::nrm2_into(scope, inlay::vector(x, n), x))
INLAY_GLASS_BOTH(BLOCK, nrm2_fast, N, (), (T* x, T*), detail::nrm2_into(scope, inlay::vector(x, n), x))
INLAY_GLASS_BOTH(BLOCK, vector_norm, N, (), (const T* x, T* out),
                 detail::nrm2_into(scope, inlay::vector(x, n), out))
INLAY_GLASS_RUN_TIME(BLOCK, vector_norm_lowmem, N, (), (const T* x, T* out),
                     detail::nrm2_into(scope, inlay::vector(x, n), out))
INLAY_GLASS_BOTH(BLOCK, vector_norm_fast, N, (), (const T* x, T* out, T*),
                 detail::nrm2_into(scope, inlay::vector(x, n), out))
INLAY_GLASS_RUN_TIME(BLOCK, asum_lowmem, N, (), (const T* x, T* out),
                     detail::asum_into(scope, inlay::vector(x, n), out))
INLAY_GLASS_BOTH(BLOCK, asum_fast, N, (), (T* x, T*), detail::asum_into(scope, inlay::vector(x, n), x))
INLAY_GLASS_BOTH(BLOCK, infnorm, N, (), (T* x), n > 0 ? detail::infnorm(scope, n, x) : scope.finish())
INLAY_GLASS_BOTH(BLOCK, iamax, N, (), (const T* x, unsigned* out, T*), detail::iamax_into(scope, n, x, out))
INLAY_GLASS_BOTH(BLOCK, iamax_fast, N, (), (const T* x, unsigned* out, T*),
                 detail::iamax_into(scope, n, x, out))
INLAY_GLASS_BOTH(BLOCK, iamax_lowmem, N, (), (const T* x, unsigned* out),
                 detail::iamax_into(scope, n, x, out))
INLAY_GLASS_BOTH(BLOCK, iamax, N, (), (const T* x, unsigned* out, T* value, T*),
                 detail::iamax_into(scope, n, x, out, value))
INLAY_GLASS_BOTH(BLOCK, iamax_fast, N, (), (const T* x, unsigned* out, T* value, T*),
                 detail::iamax_into(scope, n, x, out, value))
INLAY_GLASS_BOTH(BLOCK, iamax_lowmem, N, (), (const T* x, unsigned* out, T* value),
                 detail::iamax_into(scope, n, x, out, value))

INLAY_GLASS_BOTH(WARP_THREAD, dot, N, (), (const T* x, const T* y),
                 static_cast<T>(inlay::dot(detail::opened(scope), inlay::vector(x, n), inlay::vector(y, n))))
INLAY_GLASS_BOTH(WARP_THREAD, nrm2, N, (), (const T* x),
                 inlay::nrm2(detail::opened(scope), inlay::vector(x, n)))
INLAY_GLASS_BOTH(WARP_THREAD, asum, N, (), (const T* x),
                 inlay::asum(detail::opened(scope), inlay::vector(x, n)))
INLAY_GLASS_BOTH(WARP, iamax, N, (), (const T* x),
                 static_cast<unsigned>(detail::largest(detail::opened(scope), n, x).index))

// In these n counts threads. Programs carve up their shared memory by these sizes, so they are GLASS's.
INLAY_GLASS_SCRATCH(reduce_fast_scratch_bytes, (n + 31) / 32)
INLAY_GLASS_SCRATCH(dot_fast_scratch_bytes, (n + 31) / 32)
INLAY_GLASS_SCRATCH(iamax_scratch_bytes, n + (n * sizeof(unsigned) + sizeof(T) - 1) / sizeof(T))
INLAY_GLASS_SCRATCH(iamax_fast_scratch_bytes, iamax_scratch_bytes<T>((n + 31) / 32) / sizeof(T))
// clang-format on

namespace block {

/// Each calling thread does all of it.
template <class T, unsigned N, unsigned StrideX = 1, unsigned StrideY = 1>
INLAY_DEVICE T dot_strided(const T* x, const T* y) {
  return inlay::dot(inlay::this_thread(), inlay::vector<N>(x, inlay::Int<StrideX>{}),
                    inlay::vector<N>(y, inlay::Int<StrideY>{}));
}
template <class T, unsigned N, unsigned StrideX = 1, unsigned StrideY = 1>
INLAY_DEVICE void dot_strided(const T* x, const T* y, T* out) {
  *out = dot_strided<T, N, StrideX, StrideY>(x, y);
}

template <class T, bool TrailingSync = true>
INLAY_DEVICE T reduce_fast(T partial, T* scratch) {
  return detail::merge_threads<detail::Merge::sum>(inlay_scope<TrailingSync>(), partial, scratch);
}
template <class T, bool TrailingSync = true>
INLAY_DEVICE T reduce_fast_min(T partial, T* scratch) {
  return detail::merge_threads<detail::Merge::min>(inlay_scope<TrailingSync>(), partial, scratch);
}

}  // namespace block

namespace warp {

template <class T>
INLAY_DEVICE T reduce(T partial) {
  return detail::merge_lanes<detail::Merge::sum>(partial);
}
template <class T>
INLAY_DEVICE T reduce_min(T partial) {
  return detail::merge_lanes<detail::Merge::min>(partial);
}
template <class T>
INLAY_DEVICE T reduce_max(T partial) {
  return detail::merge_lanes<detail::Merge::max>(partial);
}

}  // namespace warp

namespace thread {
template <class T>
INLAY_DEVICE T reduce(T partial) {
  return partial;
}
}  // namespace thread

}  // namespace glass
