// Cooperative copies between views, asynchronous from global to shared memory.
#pragma once

#include "../core/scope.cuh"
#include "../ptx/cp_async.cuh"
#include "access.cuh"

namespace inlay {
namespace detail {

/// Whether neighbouring threads do better to go along V's rows than down its columns.
template <class V>
INLAY_DEVICE constexpr bool runs_across() {
  using Layout = typename V::LayoutType;
  if constexpr (is_strided<Layout>) {
    return is_one<typename V::Rows> || (is_one<decltype(Layout::col_stride)> &&
                                        !is_one<decltype(Layout::row_stride)> && !is_one<typename V::Cols>);
  } else {
    return col_run_of<Layout> > row_run_of<Layout>;
  }
}

/// Whether a layout's `skips(row, col)` names runs that copies to and from it may leave out.
template <class Layout, class = void>
inline constexpr bool has_skips = false;
template <class Layout>
inline constexpr bool has_skips<Layout, Void<decltype(Layout::skips(0, 0))>> = true;

/// Copies `Width` elements down a column, all inside `to`. They are zeros unless `inside` the source too.
template <int Width, bool Async, class From, class To>
INLAY_DEVICE void copy_run(const From& from, const To& to, int row, int col, bool inside) {
  using Element = typename To::Element;
  constexpr int bytes = Width * element_bytes<To>;
  if constexpr (has_skips<typename From::LayoutType> || has_skips<typename To::LayoutType>) {
    using Sparse = Choose<has_skips<typename To::LayoutType>, To, From>;
    if (Sparse::LayoutType::skips(row, col)) return;
  }
  constexpr bool verbatim =
      From::is_plain && To::is_plain && is_same<Native<typename From::Element>, Native<Element>>;
  if constexpr (Async && verbatim && bytes >= 4 && min(From::alignment, To::alignment) >= bytes) {
    if (is_global(from) && is_shared(to)) {
      ptx::cp_async<bytes>(to.address(row, col), inside ? from.address(row, col) : from.data(), inside);
      return;
    }
  }
  Run<Element, Width> out{};
  if (inside) {
    const auto in = load_run<Width>(from.address(row, col));
    INLAY_UNROLL
    for (int e = 0; e < Width; ++e) {
      out.at[e] = convert<Element>(to.map().write(from.map().read(in.at[e], row + e, col), row + e, col));
    }
  }
  store_run(out, to.address(row, col));
}

/// Copies Rows × Cols elements that both views have, with every address known to the compiler.
template <int Width, int Rows, int Cols, bool Async, class S, class From, class To>
INLAY_DEVICE void copy_whole(const S& scope, const From& from, const To& to) {
  constexpr u32 runs = Rows / Width;
  INLAY_UNROLL
  for (u32 first = 0; first < runs * Cols; first += S::static_size) {
    const u32 index = first + static_cast<u32>(scope.rank());
    if (first + S::static_size > runs * Cols && index >= runs * Cols) break;
    copy_run<Width, Async>(from, to, static_cast<int>(index % runs * Width), static_cast<int>(index / runs),
                           true);
  }
}

template <int Width, bool Async, class S, class From, class To>
INLAY_DEVICE void copy_ragged(const S& scope, const From& from, const To& to) {
  const auto rows = static_cast<int>(to.rows());
  const auto from_rows = static_cast<int>(min<i64>(rows, from.rows()));
  const auto runs = (static_cast<u32>(rows) + (Width - 1U)) / Width;
  if (runs == 0) return;
  const auto threads = static_cast<u32>(scope.size());
  u32 run = static_cast<u32>(scope.rank()) % runs;
  INLAY_NO_UNROLL
  for (u32 column = static_cast<u32>(scope.rank()) / runs; column < static_cast<u32>(to.cols());) {
    const auto row = static_cast<int>(run) * Width;
    const auto col = static_cast<int>(column);
    const int present = col < from.cols() ? from_rows - row : 0;
    constexpr bool whole_runs = min(divisor_of<typename From::Rows>, divisor_of<typename To::Rows>) >= Width;
    if (whole_runs || present >= Width) {
      copy_run<Width, Async>(from, to, row, col, present > 0);
    } else {
      INLAY_NO_UNROLL
      for (int e = 0; e < min(Width, rows - row); ++e)
        copy_run<1, Async>(from, to, row + e, col, e < present);
    }
    run += threads % runs;
    column += threads / runs + (run >= runs ? 1 : 0);
    if (run >= runs) run -= runs;
  }
}

template <bool Async, class S, class From, class To>
INLAY_DEVICE void copy_down(const S& scope, const From& from, const To& to) {
  constexpr int width = min(width_down<From>, width_down<To>);
  constexpr int rows = bound_of<typename To::Rows>;
  constexpr int cols = bound_of<typename To::Cols>;
  constexpr i64 runs = i64{rows} / width * cols;
  if constexpr (rows % width == 0 && runs > 0 && runs <= (S::static_size == 1 ? 256 : 32 * S::static_size)) {
    if (from.rows() >= rows && from.cols() >= cols && to.rows() == rows && to.cols() == cols) {
      return copy_whole<width, rows, cols, Async>(scope, from, to);
    }
  }
  copy_ragged<width, Async>(scope, from, to);
}

template <bool Async, class S, class From, class To>
INLAY_DEVICE void copy_any(const S& scope, const From& from, const To& to) {
  static_assert(To::is_writable, "The output views const elements: make it from a pointer to non-const.");
  static_assert(
      (!is_static<typename From::Rows> || bound_of<typename From::Rows> <= bound_of<typename To::Rows>)&&(
          !is_static<typename From::Cols> || bound_of<typename From::Cols> <= bound_of<typename To::Cols>),
      "The source of a copy is larger than its destination: copy a tile() or a submatrix() of it.");
  // Where the two disagree, the one that may be in global memory gets the coalesced order.
  constexpr bool across = From::space == Space::shared ? runs_across<To>() : runs_across<From>();
  if constexpr (may_widen<S::static_size, From, To>) {
    if (is_wide(from) && is_wide(to)) return copy_any<Async>(scope, as_wide(from), as_wide(to));
  }
  if constexpr (across) {
    copy_down<Async>(scope, transposed(from), transposed(to));
  } else {
    copy_down<Async>(scope, from, to);
  }
}

}  // namespace detail

/// Copies `from` into `to`, converting if their types differ. Where `to` is the larger, the rest of it is
/// zeroed.
template <class S, class From, class To, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void copy(const S& scope, const From& from, const To& to) {
  detail::copy_any<false>(scope, from, to);
  scope.finish();
}

/// Starts the same copy, and holds no barrier. `to` is ready after copy_wait().
template <class S, class From, class To, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void copy_async(const S& scope, const From& from, const To& to) {
  detail::copy_any<true>(scope, from, to);
  detail::ptx::cp_async_commit();
}

/// Waits for this thread's calls of copy_async(), but for the latest `Pending`, then synchronises the scope.
template <int Pending = 0, class S, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void copy_wait(const S& scope) {
  detail::ptx::cp_async_wait<Pending>();
  scope.finish();
}

}  // namespace inlay
