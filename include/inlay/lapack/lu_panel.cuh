// LU with partial pivoting of a tall panel. Every form picks the same pivots and gives the same bits.
//
// In registers no row moves. Each keeps the position that the interchanges so far have given it, and is
// stored there at the end.
#pragma once

#include "../ptx/redux.cuh"
#include "pivots.cuh"

namespace inlay::detail {

/// A row's claim to be the pivot. The larger magnitude wins, and then the earlier position. NaN beats all.
template <class T>
struct Claim {
  using Bits = Choose<sizeof(RealOf<T>) == 8, u64, u32>;
  Bits size = 0;
  u32 order = 0;  ///< 0 for no claim. Otherwise the complement of the position, and then of `holder`.

  INLAY_DEVICE static Claim of(T x, int position, int holder) {
    constexpr Bits unsigned_part = ~Bits{0} >> 1;
    return {bit_cast<Bits>(is_complex<T> ? magnitude(x) : real_part(x)) & unsigned_part,
            ~static_cast<u32>(position << 10 | holder)};
  }
  INLAY_DEVICE int position() const { return static_cast<int>(~order >> 10); }
  INLAY_DEVICE int holder() const { return static_cast<int>(~order & 1023); }
  INLAY_DEVICE bool beats(const Claim& other) const {
    if constexpr (sizeof(Bits) == 4) {
      return (u64{size} << 32 | order) > (u64{other.size} << 32 | other.order);
    } else {
      return size > other.size || (size == other.size && order > other.order);
    }
  }
  INLAY_DEVICE void weigh(const Claim& other) {
    if (other.beats(*this)) *this = other;
  }
};

template <class L, class T>
INLAY_DEVICE Claim<T> best_of(const L& lanes, Claim<T> claim) {
  if constexpr (L::static_size == warp_size) {
    const auto high = static_cast<u32>(claim.size >> (sizeof claim.size - 4) * 8);
    u64 best = ptx::warp_max(high);
    if constexpr (sizeof claim.size == 8)
      best = best << 32 | ptx::warp_max(high == best ? static_cast<u32>(claim.size) : 0);
    const auto size = static_cast<typename Claim<T>::Bits>(best);
    return {size, ptx::warp_max(claim.size == size ? claim.order : 0)};
  } else {
    INLAY_UNROLL
    for (int bits = L::static_size / 2; bits > 0; bits /= 2)
      claim.weigh({from_partner(lanes, claim.size, bits), from_partner(lanes, claim.order, bits)});
    return claim;
  }
}

/// Column j of one of a thread's rows, which only the run knows.
template <class Held>
INLAY_DEVICE auto pick(const Held& held, int slot, int j) {
  auto x = held.at[0][j];
  INLAY_UNROLL
  for (int r = 1; r < Held::Rows::count; ++r) x = slot == r ? held.at[r][j] : x;
  return x;
}

/// Lanes agree on the pivot's row, and read it, by shuffles.
template <class L>
struct LaneExchange {
  L lanes;
  int holder = 0;

  INLAY_DEVICE int rank() const { return lanes.rank(); }
  INLAY_DEVICE void sync() const { lanes.sync(); }
  INLAY_DEVICE static bool holds_rows() { return true; }
  INLAY_DEVICE int holder_of(int slot) const { return slot * L::static_size + lanes.rank(); }

  template <class T, class Held>
  INLAY_DEVICE int choose(const Claim<T>& mine, const Held& /*held*/, int /*k*/) {
    const Claim<T> best = best_of(lanes, mine);
    holder = best.holder();
    return best.position();
  }
  /// It is asked for each j from k up.
  template <class Held>
  INLAY_DEVICE auto pivot_row(const Held& held, int /*k*/, int j) const {
    return from_lane(lanes, pick(held, holder / L::static_size, j), holder);
  }
};

/// Each warp posts its best row in the panel's own memory, which is free while the rows are in registers.
/// Steps use two sets of places in turn, so that each needs one barrier. The panel has more than 32 rows.
template <class S, class A>
class WarpsExchange {
  using T = typename A::Value;
  using Element = typename A::Element;
  static constexpr int width = bound_of<typename A::Cols>;
  static constexpr int run = min(width, max(width_down<A>, width_across<A>));

 public:
  /// The first `warps` hold rows.
  INLAY_DEVICE WarpsExchange(const S& scope, const A& panel, int warps)
      : scope_(scope), panel_(afresh(panel)), warps_(warps), warp_(warp_of(scope)) {}

  INLAY_DEVICE int rank() const { return scope_.rank(); }
  INLAY_DEVICE void sync() const { scope_.sync(); }
  INLAY_DEVICE bool holds_rows() const { return warp_ < warps_; }
  INLAY_DEVICE int holder_of(int slot) const { return slot * warp_size + rank() % warp_size; }

  template <class Held>
  INLAY_DEVICE int choose(const Claim<T>& mine, const Held& held, int k) {
    const int lane = rank() % warp_size;
    const int rows = k % 2 * 2 * warps_;
    const int positions = rows + warps_;
    if (k == 0) sync();
    if (holds_rows()) {
      const Claim<T> best = best_of(this_warp(), mine);
      if (lane == best.holder() % warp_size) {
        INLAY_UNROLL
        for (int j = k / run * run; j < width; j += run) {
          Run<Element, run> part;
          INLAY_UNROLL
          for (int e = 0; e < run; ++e)
            part.at[e] = convert<Element>(pick(held, best.holder() / warp_size, j + e));
          store_run<A::space>(part, place(rows + warp_, j));
        }
        *place(positions + warp_, 0) = convert<Element>(best.order == 0 ? -1 : best.position());
      }
    }
    sync();
    if (!holds_rows()) return 0;
    const int asked = min(lane, warps_ - 1);
    const auto position = static_cast<int>(real_part(to_native(*place(positions + asked, 0))));
    const auto claim = Claim<T>::of(to_native(*place(rows + asked, k)), max(position, 0), asked);
    const Claim<T> best = best_of(this_warp(), position < 0 ? Claim<T>{} : claim);
    winner_ = rows + best.holder();
    return best.position();
  }
  template <class Held>
  INLAY_DEVICE T pivot_row(const Held& /*held*/, int k, int j) {
    if (j == k || j % run == 0) part_ = load_run<run>(place(winner_, j / run * run));
    return to_native(part_.at[j % run]);
  }

 private:
  /// Element j of a posted row. Posts lie along the panel's memory.
  INLAY_DEVICE Element* place(u32 post, int j) const {
    if constexpr (width_down < A >> width_across<A>) {
      return panel_.address(post / width * width + j, post % width);
    } else {
      return panel_.address(post, j);
    }
  }

  S scope_;
  A panel_;
  int warps_;
  int warp_;
  int winner_ = 0;
  Run<Element, run> part_{};
};

/// A zero pivot has zeros below it, which stay.
template <class T>
INLAY_DEVICE Divisor<T> pivot_divisor(T pivot) {
  return Divisor<T>(is_zero(pivot) ? convert<T>(1) : pivot);
}

/// `rows` are the calling thread's, and the panel starts at row `first` of its matrix. Returns info.
template <class Exchange, class Rows, class A, class P>
INLAY_DEVICE int lu_in_registers(Exchange exchange, const Rows& rows, const A& a, const P& pivots,
                                 int first) {
  using T = typename A::Value;
  constexpr int count = Rows::count;
  constexpr int width = bound_of<typename A::Cols>;
  auto held = load_fragment<Outside::zero>(afresh(a), rows, columns_from<width, A>(0, a.cols()));
  int positions[count];
  INLAY_UNROLL
  for (int r = 0; r < count; ++r) positions[r] = rows.inside(r) ? rows[r] : -1;

  int info = 0;
  INLAY_UNROLL
  for (int k = 0; k < width; ++k) {
    if (k >= a.cols()) break;
    Claim<T> mine;
    INLAY_UNROLL
    for (int r = 0; r < count; ++r) {
      const auto claim =
          positions[r] >= k ? Claim<T>::of(held.at[r][k], positions[r], exchange.holder_of(r)) : Claim<T>{};
      if (r == 0 || claim.beats(mine)) mine = claim;
    }
    const int chosen = exchange.choose(mine, held, k);
    if (!exchange.holds_rows()) continue;
    if (exchange.rank() == 0) put(pivots, first + k, 0, first + chosen + 1);
    const T pivot = exchange.pivot_row(held, k, k);
    if (info == 0 && is_zero(pivot)) info = k + 1;
    const Divisor<T> divisor = pivot_divisor(pivot);
    // Finished rows go on with a multiplier of 0, which costs less than a test for each element.
    T multipliers[count];
    INLAY_UNROLL
    for (int r = 0; r < count; ++r) {
      positions[r] = positions[r] == chosen ? k : positions[r] == k ? chosen : positions[r];
      if (positions[r] > k) held.at[r][k] = divisor.divide(held.at[r][k]);
      multipliers[r] = positions[r] > k ? held.at[r][k] : T{};
    }
    INLAY_UNROLL
    for (int j = k + 1; j < width; ++j) {
      if (j % 8 == 0 && j >= a.cols()) break;
      const T factor = negate(exchange.pivot_row(held, k, j));
      INLAY_UNROLL
      for (int r = 0; r < count; ++r) held.at[r][j] = multiply_add(multipliers[r], factor, held.at[r][j]);
    }
  }
  exchange.sync();
  INLAY_UNROLL
  for (int r = 0; r < count; ++r) {
    Fragment<T, decltype(adjacent<1>(0)), typename decltype(held)::Cols> row{
        adjacent<1>(positions[r]), held.cols, {}};
    INLAY_UNROLL
    for (int j = 0; j < width; ++j) row.at[0][j] = held.at[r][j];
    if (rows.inside(r)) store_fragment(row, afresh(a));
  }
  return info;
}

template <int Bound, class L, class A, class P>
INLAY_DEVICE int lu_by_lanes(const L& lanes, const A& a, const P& pivots, int first) {
  return lu_in_registers(LaneExchange<L>{lanes}, rows_by_lane<Bound, A>(lanes, a.rows()), a, pivots, first);
}

/// For a panel taller than the scope's registers hold, or a block that has no whole warp.
template <class S, class A, class P>
INLAY_DEVICE void lu_in_memory(const S& scope, const A& a, const P& pivots, int first) {
  using T = typename A::Value;
  constexpr int size = LanesOf<S>::static_size;
  INLAY_NO_UNROLL
  for (int k = 0; k < a.cols(); ++k) {
    // The first lanes pick the pivot and move its row.
    const bool together = is_first_lanes(scope);
    if (together || scope.rank() == 0) {
      const int step = together ? size : 1;
      Claim<T> best;
      INLAY_UNROLL_BY(4)
      for (int i = k + scope.rank(); i < a.rows(); i += step) best.weigh(Claim<T>::of(get(a, i, k), i, 0));
      if (together) best = best_of(lanes_of(scope), best);
      if (together) lanes_of(scope).sync();
      if (scope.rank() == 0) put(pivots, first + k, 0, first + best.position() + 1);
      INLAY_NO_UNROLL
      for (int j = scope.rank(); j < a.cols(); j += step) swap_elements(a, k, best.position(), j);
    }
    scope.sync();
    const Divisor<T> divisor = pivot_divisor(get(a, k, k));
    INLAY_NO_UNROLL
    for (int i = k + 1 + scope.rank(); i < a.rows(); i += scope.size()) {
      const T multiplier = divisor.divide(get(a, i, k));
      put(a, i, k, multiplier);
      INLAY_NO_UNROLL
      for (int j = k + 1; j < a.cols(); ++j)
        put(a, i, j, multiply_add(multiplier, negate(get(a, k, j)), get(a, i, j)));
    }
    scope.sync();
  }
}

/// Factors a panel of a matrix of at most `Order` rows, in the fastest form that its height allows. It omits
/// the closing barrier.
template <int Order, class S, class A, class P>
INLAY_DEVICE void lu_of_panel(const S& scope, const A& a, const P& pivots, int first) {
  constexpr int lanes = LanesOf<S>::static_size;
  constexpr int width = bound_of<typename A::Cols>;
  constexpr int most =
      min(most_held<S, typename A::Value> / width, lanes < warp_size                                ? 8
                                                   : room_for(S::static_size, Order) == Room::least ? 1
                                                                                                    : 4);
  constexpr int by_lanes = min(Order, is_lanes<S> || Order <= min(most, 2) * lanes ? most * lanes : lanes);
  if constexpr (is_lanes<S> && lanes >= width && by_lanes > 2 * lanes) {
    if (a.rows() <= lanes) return static_cast<void>(lu_by_lanes<lanes>(scope, a, pivots, first));
  }
  if (a.rows() <= by_lanes && (!may_lack_lanes<S> || scope.size() >= warp_size)) {
    if (is_first_lanes(scope)) lu_by_lanes<by_lanes>(lanes_of(scope), a, pivots, first);
    return;
  }
  constexpr int threads = S::static_size / warp_size * warp_size;
  constexpr int count = threads == 0 ? most : min(most, (Order - 1) / max(threads, 1) + 1);
  if constexpr (!is_lanes<S> && Order > by_lanes) {
    const int warps = min<int>(scope.size() / warp_size, ceil_div<int>(a.rows(), warp_size));
    if ((i64{count} * threads >= Order) || a.rows() <= count * warps * warp_size) {
      const auto full = with_extents(a, a.rows(), Int<width>{});
      const int rank = scope.rank() < warps * warp_size ? scope.rank() : a.rows();
      lu_in_registers(WarpsExchange<S, Bare<decltype(full)>>(scope, full, warps),
                      Axis<count, 1, int, int, 0>{rank, warps * warp_size, a.rows()}, full, pivots, first);
      return;
    }
  }
  if constexpr (may_lack_lanes<S> || Order > max(by_lanes, count * threads))
    lu_in_memory(scope, a, pivots, first);
}

}  // namespace inlay::detail
