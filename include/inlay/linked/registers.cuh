// The bodies of the C API's device functions on fragments and accumulators.
//
// Their storage holds values alone, so it may be cleared before it is created, and indexed as an array. Each
// function works out the positions anew, and the linker merges that work.
#pragma once

#include "../dx/accumulator.cuh"
#include "memory.cuh"

namespace inlay::detail::linked {

/// How the threads of `D` share C.
template <class D, class Tiles>
struct Partition {
  static constexpr int threads = desc::Block<D>::threads;
  using M = Int<D::spec.m>;
  using N = Int<D::spec.n>;

  template <class T>
  INLAY_DEVICE static auto zeros() {
    auto sums = zero_accumulator<T, Tiles, threads>(desc::Crew<D>::scope().rank(), M{}, N{});
    sums.is_active = desc::Crew<D>::has_this_thread() && sums.is_active;
    return sums;
  }
};

template <class T, class Share>
struct InRegisters {
  using Sums = decltype(Share::template zeros<T>());
  using Results = desc::Results<T, Sums>;
  static constexpr int count = decltype(Results::size())::value;
  static constexpr int cols = decltype(Sums::held)::Cols::count;
  using Fragment = decltype(Results::make_empty_fragment());

  void* data;

  INLAY_DEVICE T& operator[](int i) const { return static_cast<T*>(data)[i]; }

  template <class U = T>
  INLAY_DEVICE auto load() const {
    auto sums = Share::template zeros<U>();
    sums.held =
        map_fragment(sums.held, [&](const U&, int i, int j) { return convert<U>((*this)[i * cols + j]); });
    return sums;
  }
  template <class Held>
  INLAY_DEVICE void store(const Held& held) const {
    INLAY_UNROLL
    for (int i = 0; i < count; ++i) (*this)[i] = convert<T>(held.at[i / cols][i % cols]);
  }

  INLAY_DEVICE Results results() const { return Results(load()); }
  INLAY_DEVICE static Results places() { return Results(Share::template zeros<T>()); }

  /// From anything else that is indexed as a fragment.
  template <class Other>
  INLAY_DEVICE void assign(const Other& other) const {
    INLAY_UNROLL
    for (int i = 0; i < count; ++i) (*this)[i] = convert<T>(other[i]);
  }
};

template <class T, class Share>
INLAY_DEVICE void clear(const InRegisters<T, Share>& fragment) {
  fragment.assign(typename InRegisters<T, Share>::Fragment{});
}

template <class T, class Share, class V>
INLAY_DEVICE void copy_fragment(const InRegisters<T, Share>& from, const desc::Tensor<V>& to) {
  from.results().partition_and_store(to);
}
template <class V, class T, class Share>
INLAY_DEVICE void copy_fragment(const desc::Tensor<V>& from, const InRegisters<T, Share>& to) {
  to.assign(to.places().make_partition_and_copy(from));
}
template <class T, class U, class Share>
INLAY_DEVICE void copy_fragment(const InRegisters<T, Share>& from, const InRegisters<U, Share>& to) {
  to.assign(from);
}

/// y = alpha·x + beta·y.
template <class Alpha, class T, class Share, class Beta, class V>
INLAY_DEVICE void axpby(Alpha alpha, const InRegisters<T, Share>& x, Beta beta, const desc::Tensor<V>& y) {
  using Sum = SumType<T, T, T>;
  const auto sums = x.template load<Sum>();
  desc::Results<Sum, Bare<decltype(sums)>>(sums).axpby(alpha, beta, y);
}
template <class Alpha, class T, class Share, class Beta, class U>
INLAY_DEVICE void axpby(Alpha alpha, const InRegisters<T, Share>& x, Beta beta,
                        const InRegisters<U, Share>& y) {
  auto result = y.results().get_results();
  dx::axpby(alpha, x.results().get_results(), beta, result);
  y.assign(result);
}

template <class R>
INLAY_DEVICE void find_index(int index, int* row, int* col) {
  const auto place = R::places().map_fragment_index(index);
  *row = place.m0;
  *col = place.m1;
}
template <class T, class Share>
INLAY_DEVICE void find_index(const InRegisters<T, Share>& fragment, int index, int* row, int* col,
                             void* value) {
  find_index<InRegisters<T, Share>>(index, row, col);
  if (value != nullptr) *static_cast<T*>(value) = fragment[index];
}

template <class R>
INLAY_DEVICE bool is_index_in_bounds(int index) {
  return static_cast<u32>(index) < R::count && R::places().is_index_in_bounds(index);
}

}  // namespace inlay::detail::linked
