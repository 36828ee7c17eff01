// The product that subtracts a finished panel from the rest of a matrix.
#pragma once

#include "gemm_triangle.cuh"
#include "panel.cuh"

namespace inlay::detail {

/// The rest shrinks at each step, so its tiles are planned for a usual size. Where they can, warps take
/// compact patches on the FMA engine too: these touch few lines of memory, whichever way a matrix lies.
template <class A, class B, class Sum, int Threads, int Order, bool IsTriangle>
INLAY_FN constexpr Plan plan_panel_product() {
  PlanRequest request{plan_side<A>(), plan_side<B>(), type_of<Sum>(), Threads, INLAY_SM};
  if (room_for(Threads, Order) == Room::least)
    return IsTriangle ? plan_compact({request, true}) : choose_plan(request);
  constexpr int usual = Order <= 48 ? 16 : Order <= 96 ? 32 : 64;
  if (request.a.extent == unbounded) request.a.extent = usual;
  if (request.b.extent == unbounded) request.b.extent = usual;
  if (!suits_mma(request) && Threads % warp_size == 0 && request.b.extent >= 16 &&
      (usual == 64 || !IsTriangle)) {
    const int sums = sum_registers(request, false) * 4 / request.sum.bytes();
    const int cols = usual == 64 && sums >= 32 ? 8 : 4;
    const int rows = min(sums / cols, usual == 16 ? 2 : usual == 32 || IsTriangle ? 4 : 8);
    return {true, max(rows, 1), cols, max(1, min(request.a.width, rows)), 4};
  }
  return IsTriangle ? plan_compact({request, true}) : choose_plan(request);
}

/// gemm's job, with those tiles.
template <class Sum, int Order, bool IsTriangle>
struct PanelProduct : Choose<IsTriangle, LowerProduct<Sum, Terms::one>, WholeProduct<Sum>> {
  template <class S, class A, class B>
  struct Chosen {
    static constexpr Plan plan = plan_panel_product<A, B, Sum, S::static_size, Order, IsTriangle>();
    using type =
        Choose<IsTriangle, CompactTiling<plan.by_warps, plan.rows, plan.cols, plan.row_run, plan.col_run>,
               Tiling<plan.by_warps, plan.rows, plan.cols, plan.row_run, plan.col_run, 0>>;
  };
  template <class S, class A, class B>
  using Tiles = typename Chosen<S, A, B>::type;
};

/// c = beta·c - a·b, on what remains of a matrix of at most `Order` rows, or on its lower triangle.
template <int Order, bool IsTriangle = false, class S, class A, class B, class Beta, class C>
INLAY_DEVICE void subtract_product(const S& scope, const A& a, const B& b, Beta beta, const C& c) {
  run_product<PanelProduct<typename C::Value, Order, IsTriangle>>(scope, -1, afresh(a), afresh(b), beta,
                                                                  afresh(c));
}

}  // namespace inlay::detail
