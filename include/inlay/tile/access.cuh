// Wide memory accesses: how wide a view allows them to be, and finding out at run time that it allows more.
#pragma once

#include "../core/view.hpp"
#include "../ptx/store.cuh"

namespace inlay::detail {

inline constexpr int widest_access = 16;

/// Adjacent elements, moved by one instruction.
template <class T, int Count>
struct Run {
  T at[Count];
};

template <int Bytes, bool Wide>
struct
#if !defined(__CUDACC__)
    [[gnu::may_alias]]
#endif
    alignas(Bytes) Words {
  using Word = Choose<Wide, u64, Choose<(Bytes >= 4), u32, u16>>;
  Word at[Bytes / sizeof(Word)];
};

template <class T, int Count>
using WordsFor = Words<Count * sizeof(T), sizeof(RealOf<T>) == 8>;

template <int Count, class T>
INLAY_DEVICE Run<T, Count> load_run(const T* from) {
  if constexpr (Count == 1) {
    return {{*from}};
  } else {
    const auto words = *reinterpret_cast<const WordsFor<T, Count>*>(from);
    return detail::bit_cast<Run<T, Count>>(words);
  }
}

template <Space Where = Space::generic, int Count, class T>
INLAY_DEVICE void store_run(const Run<T, Count>& run, T* to) {
#if defined(__CUDA_ARCH__)
  if constexpr (Where == Space::global && Count > 1 && sizeof run >= 8) return ptx::store_global(to, run);
#endif
  if constexpr (Count == 1) {
    *to = run.at[0];
  } else {
    *reinterpret_cast<WordsFor<T, Count>*>(to) = detail::bit_cast<WordsFor<T, Count>>(run);
  }
}

template <class V>
inline constexpr int element_bytes = sizeof(typename V::Element);

template <class V>
INLAY_FN constexpr int access_width(int run) {
  return max(1, min(run, min(V::alignment, widest_access) / element_bytes<V>));
}

/// The most elements that one access can take down a column of V, and along a row.
template <class V>
inline constexpr int width_down = access_width<V>(row_run_of<typename V::LayoutType>);
template <class V>
inline constexpr int width_across = access_width<V>(col_run_of<typename V::LayoutType>);

template <class V>
INLAY_DEVICE bool is_shared([[maybe_unused]] const V& view) {
  if constexpr (V::space == Space::generic) {
    return __isShared(view.data());
  } else {
    return V::space == Space::shared;
  }
}

template <class V>
INLAY_DEVICE bool is_global([[maybe_unused]] const V& view) {
  if constexpr (V::space == Space::generic) {
    return __isGlobal(view.data());
  } else {
    return V::space == Space::global;
  }
}

/// Assumes that an integer is a multiple of N, and clears `holds` if it is not. An Int<N> speaks for itself.
template <int N, class I>
INLAY_DEVICE auto assume_multiple(I i, bool& holds) {
  if constexpr (!is_static<I> && divisor_of<I> < N) holds &= (static_cast<u32>(i) & (N - 1U)) == 0;
  return multiple_of<N>(i);
}

/// The view with the promises that allow its widest accesses. Clears `holds` if they are false.
template <class V>
INLAY_DEVICE auto assume_wide(const V& view, bool& holds) {
  using Layout = typename V::LayoutType;
  constexpr int width = max(1, widest_access / element_bytes<V>);
  const auto layout = [&] {
    if constexpr (!is_strided<Layout>) {  // NOLINT(bugprone-branch-clone): the tests between need strides
      return view.layout();
    } else if constexpr (is_one<decltype(Layout::row_stride)>) {
      return col_major(view.rows(), view.cols(), assume_multiple<width>(view.layout().col_stride, holds));
    } else if constexpr (is_one<decltype(Layout::col_stride)>) {
      return row_major(view.rows(), view.cols(), assume_multiple<width>(view.layout().row_stride, holds));
    } else {
      return view.layout();
    }
  }();
  constexpr int run = min(width, max(row_run_of<Bare<decltype(layout)>>, col_run_of<Bare<decltype(layout)>>));
  constexpr int alignment = run == 1 ? V::alignment : max(V::alignment, run * element_bytes<V>);
  if constexpr (alignment > V::alignment) holds &= reinterpret_cast<u64>(view.data()) % alignment == 0;
  return V::template remade<V::space, alignment>(view.data(), layout, view.map());
}

template <class V>
INLAY_DEVICE auto as_wide(const V& view) {
  bool holds = true;
  return assume_wide(view, holds);
}

template <class V>
INLAY_DEVICE bool is_wide(const V& view) {
  bool holds = true;
  assume_wide(view, holds);
  return holds;
}

template <class V>
using Wide = decltype(as_wide(declval<V>()));

/// Whether a scope of `Threads` should ask is_wide(), and call itself again with as_wide() if so. A single
/// thread does not: its views may lie in registers, and looking at their addresses would move them to memory.
template <int Threads, class... Views>
inline constexpr bool may_widen = Threads != 1 && !(is_same<Wide<Views>, Views> && ...);

}  // namespace inlay::detail
