// One patch of a product, by whichever engine its tiling and types allow.
#pragma once

#include "crowding.cuh"
#include "fma_engine.cuh"
#include "mma_engine.cuh"

namespace inlay::detail {

template <class X, class Y>
inline constexpr bool may_be_equal = !is_static<X> || !is_static<Y> || is_same<Bare<X>, Bare<Y>>;

template <class A, class B>
INLAY_DEVICE auto common_depth(const A& a, const B& b) {
  static_assert(may_be_equal<decltype(a.cols()), decltype(b.rows())>,
                "A's columns must equal B's rows: check the shapes, or use transposed().");
  return common_extent(a.cols(), b.rows());
}

template <class Rows, class Cols, class C>
INLAY_DEVICE constexpr void check_output_shape() {
  static_assert(may_be_equal<Rows, typename C::Rows> && may_be_equal<Cols, typename C::Cols>,
                "The output must have A's rows and B's columns: check the shapes, or use transposed().");
}

template <class A, class B, class C>
using SumOf = SumType<typename A::Value, typename B::Value, typename C::Value>;

/// The type that alpha and beta are applied in, after checking that they and the output suit the sums.
template <class Sum, class C, class Alpha, class Beta>
struct ChooseScale {
  using Output = typename C::Value;
  static_assert(is_complex<Output> || !(is_complex<Sum> || is_complex<Alpha> || is_complex<Beta>),
                "A complex input, alpha or beta needs a complex output.");
  static_assert(!is_integer<Output> || (is_integer<Sum> && is_integer<Alpha> && is_integer<Beta>),
                "An integer output needs integer inputs, alpha and beta: to quantise, map an accumulator.");
  using type = ScaleType<Sum, Output>;
};

template <class Tiles, int Threads, class Sum, class A, class B>
inline constexpr bool uses_wgmma = Tiles::allows_wgmma&& Tiles::patch_rows == 16 &&
                                   suits_warpgroups({plan_side<A>(), plan_side<B>(), type_of<Sum>(), Threads},
                                                    Tiles::patch_cols);

/// sums += a·bᵀ, in a scope of `Threads` (0 if unknown). Less room means less unrolling.
template <class Tiles, int Threads, int Sm, class Sums, class A, class B, class K>
INLAY_DEVICE void multiply_patch(Sums& sums, const A& a, const B& b, K k, [[maybe_unused]] int rank) {
  using Engine = MmaEngine<typename A::Value, typename B::Value, typename Sums::Value, Sm>;
  using Order = Crowding<Tiles, A, B, K>;
  constexpr Room room = room_for(Threads, bound_of<typename A::Rows>);
  if constexpr (uses_wgmma<Tiles, Threads, typename Sums::Value, A, B> && Sums::Rows::run == 1) {
    if (is_placed_for_wgmma(a) && is_placed_for_wgmma(b)) return wgmma_accumulate(sums, a, b);
  }
  if constexpr (Tiles::by_warps && Engine::exists) {
    constexpr int when_tight = is_complex<typename Sums::Value> ? 1 : Tiles::is_sparing ? 2 : 4;
    // A body that spans K makes the offsets into a swizzled tile constants, which gains 6% in fp64.
    constexpr int when_ample = Tiles::may_reorder && is_same<typename Sums::Value, double> ? 128 : 64;
    using Loading = Choose<(Order::run > Engine::run), InRuns<Engine, Order::run>, Engine>;
    mma_accumulate<Loading, room == Room::ample   ? when_ample
                            : room == Room::tight ? when_tight
                                                  : 1>(sums, a, b, k, rank % warp_size);
  } else {
    // Only the largest patches, which have few warps to hide their loads, repay the compile time of a long
    // body.
    constexpr int longest = Sums::Rows::count * Sums::Cols::count >= 64 ? 1024 : 256;
    constexpr int body = room == Room::ample ? longest : room == Room::tight ? 32 : 16;
    constexpr int ahead = room == Room::least ? 1 : 8;
    if constexpr (Order::span > widest_access) {
      fma_accumulate<body, ahead>(sums, a, b, k, Order::skew(rank));
    } else {
      fma_accumulate<body, ahead>(sums, a, b, k);
    }
  }
}

}  // namespace inlay::detail
