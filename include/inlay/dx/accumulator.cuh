// A description's accumulator: Inlay's own, with the ways between it, fragments and tensors.
#pragma once

#include "../tile/accumulator.cuh"
#include "fragment.cuh"
#include "tensor.hpp"

namespace inlay::detail::desc {

/// Element (i, j) of what a thread holds is number i·cols + j of its fragments.
template <class Tiles, int Rows, int Cols, int M, int N>
struct Places {
  static constexpr int cols = Cols;
  static constexpr int count = Rows * Cols;
};

template <class Result, class Sums>
class Results;

/// `Result` is the description's c_value_type. The sums may be wider.
template <class Result, class Tiles, class Held, int Threads>
class Results<Result, Accumulator<Tiles, Held, Threads>> {
  using Sums = Accumulator<Tiles, Held, Threads>;
  using M = decltype(declval<Sums>().rows());
  using N = decltype(declval<Sums>().cols());
  using Own = Places<Tiles, Held::Rows::count, Held::Cols::count, M::value, N::value>;

 public:
  using value_type = Result;

  INLAY_DEVICE explicit Results(const Sums& sums) : sums_(sums) {}
  INLAY_DEVICE friend Sums& sums_of(Results& results) { return results.sums_; }

  INLAY_DEVICE static constexpr Int<Own::count> size() { return {}; }
  INLAY_DEVICE bool is_thread_active() const { return sums_.is_active; }
  /// Whether some elements of a fragment may lie outside C.
  INLAY_DEVICE static constexpr bool is_predicated() {
    return !Held::Rows::is_inside || !Held::Cols::is_inside;
  }
  INLAY_DEVICE bool is_index_in_bounds(int index) const {
    return sums_.is_active && sums_.held.rows.inside(index / Own::cols) &&
           sums_.held.cols.inside(index % Own::cols);
  }
  /// The (row, column) in C of a fragment's element.
  INLAY_DEVICE Tuple<int, int> map_fragment_index(int index) const {
    return {sums_.held.rows[index / Own::cols], sums_.held.cols[index % Own::cols]};
  }

  INLAY_DEVICE void clear() {
    sums_.held = map_fragment(sums_.held,
                              [](const typename Held::Value&, int, int) { return typename Held::Value{}; });
  }
  /// Nothing is left to do: execute() returns with its sums complete.
  INLAY_DEVICE void finish_accumulation() const {}

  INLAY_DEVICE auto get_results() const { return fragment_of<Result>(sums_.held); }
  INLAY_DEVICE static Registers<Result, Own> make_empty_fragment() { return {}; }

  // Each `tensor` below has C's shape, or is an edge tile that is smaller.

  /// This thread's elements of the tensor, in its type. Those outside it are zeros.
  template <class T>
  INLAY_DEVICE auto make_partition_and_copy(const T& tensor) const {
    using Element = typename decltype(matrix_of(tensor))::Element;
    Registers<Element, Own> fragment{};
    with_tile(tensor, Load<Element>{sums_, fragment});
    return fragment;
  }

  template <class U, class Other, class T, Require<is_tensor<T>> = 0>
  INLAY_DEVICE void partition_and_copy(const Registers<U, Other>& fragment, const T& tensor) const {
    check_places<Own, Other>();
    const auto held = map_fragment(sums_.held, [&](const typename Held::Value&, int i, int j) {
      return to_native(fragment.at[i * Own::cols + j]);
    });
    with_tile(tensor, Store<Bare<decltype(held)>>{held});
  }
  template <class T, class U, class Other, Require<is_tensor<T>> = 0>
  INLAY_DEVICE void partition_and_copy(const T& tensor, Registers<U, Other>& fragment) const {
    dx::transform_fragment(make_partition_and_copy(tensor), fragment, dx::identity{});
  }

  template <class T>
  INLAY_DEVICE void partition_and_store(const T& tensor) const {
    with_tile(tensor, Store<Held>{sums_.held});
  }

  /// tensor = alpha·results + beta·tensor, rounded once. With beta = 0, the tensor is not read.
  template <class Alpha, class Beta, class T>
  INLAY_DEVICE void axpby(const Alpha& alpha, const Beta& beta, const T& tensor) const {
    using Scale = typename ChooseScale<typename Held::Value, decltype(matrix_of(tensor)), Alpha, Beta>::type;
    with_tile(tensor, Update<Scale>{convert<Scale>(alpha), sums_.held, convert<Scale>(beta)});
  }

  /// tensor(i, j) = f(result, tensor(i, j), coordinate), once for each element.
  template <class T, class F>
  INLAY_DEVICE void reduce_and_store(const T& tensor, const F& f) const {
    const auto view = matrix_of(tensor);
    const auto results = get_results();
    auto fragment = make_partition_and_copy(view);
    INLAY_UNROLL
    for (int i = 0; i < Own::count; ++i) {
      const auto place = map_fragment_index(i);
      if (is_index_in_bounds(i) && place.m0 < view.rows() && place.m1 < view.cols())
        fragment.at[i] = convert<Bare<decltype(fragment.at[i])>>(f(results.at[i], fragment.at[i], place));
    }
    partition_and_copy(fragment, view);
  }

  template <class V>
  struct Partition {
    V view;
    typename Held::Rows rows;
    typename Held::Cols cols;
    INLAY_DEVICE decltype(auto) operator()(int index) const {
      return view(rows[index / Own::cols], cols[index % Own::cols]);
    }
    INLAY_DEVICE static constexpr Int<Own::count> size() { return {}; }
  };
  /// The tensor's elements under a fragment's indices. Only those that are in bounds may be used.
  template <class T>
  INLAY_DEVICE auto partition_like_C(const T& tensor) const {  // NOLINT(readability-identifier-naming)
    return Partition<decltype(matrix_of(tensor))>{matrix_of(tensor), sums_.held.rows, sums_.held.cols};
  }

 private:
  template <class T, class Values>
  INLAY_DEVICE static Registers<T, Own> fragment_of(const Values& held) {
    Registers<T, Own> fragment;
    INLAY_UNROLL
    for (int i = 0; i < Own::count; ++i) fragment.at[i] = convert<T>(held.at[i / Own::cols][i % Own::cols]);
    return fragment;
  }

  template <class T>
  struct Load {
    const Sums& sums;
    Registers<T, Own>& fragment;
    template <class V>
    INLAY_DEVICE void operator()(const V& view) const {
      const auto inside = clipped_to(sums.held, view);
      fragment = fragment_of<T>(load_fragment<Outside::zero>(view, inside.rows, inside.cols));
    }
  };
  template <class Values>
  struct Store {
    const Values& held;
    template <class V>
    INLAY_DEVICE void operator()(const V& view) const {
      store_fragment(clipped_to(held, view), view);
    }
  };
  template <class Scale>
  struct Update {
    Scale alpha;
    const Held& held;
    Scale beta;
    template <class V>
    INLAY_DEVICE void operator()(const V& view) const {
      // In small parts, since a pipeline's thread has only 168 registers.
      update_fragment<128>(alpha, clipped_to(held, view), beta, view);
    }
  };

  /// f(view) in the threads that hold results. A whole, aligned tile takes wide accesses with no tests.
  template <class T, class F>
  INLAY_DEVICE void with_tile(const T& tensor, const F& f) const {
    const auto view = matrix_of(tensor);
    using V = Bare<decltype(view)>;
    check_output_shape<M, N, V>();
    if (!sums_.is_active) return;
    if constexpr (may_widen<Threads, V> || !is_static<typename V::Rows> || !is_static<typename V::Cols>) {
      const auto whole = submatrix(view, Int<0>{}, Int<0>{}, M{}, N{});
      if (view.rows() >= M::value && view.cols() >= N::value && is_wide(whole)) return f(as_wide(whole));
    }
    f(view);
  }

  Sums sums_;
};

template <class T>
inline constexpr bool is_results = false;
template <class Result, class Sums>
inline constexpr bool is_results<Results<Result, Sums>> = true;

template <class D, class Sums>
INLAY_DEVICE auto results_of(const Sums& sums) {
  return Results<typename Operand<D, 2>::Value, Sums>(sums);
}

}  // namespace inlay::detail::desc

namespace inlay::dx {

/// From a tensor to a fragment, or back. The tensor's alignment is found out, whatever `Alignment` says.
template <unsigned Alignment = 1, class From, class To, class Accumulator>
INLAY_DEVICE void copy_fragment(const From& from, To&& to, const Accumulator& accumulator) {
  accumulator.partition_and_copy(from, to);
}

}  // namespace inlay::dx
