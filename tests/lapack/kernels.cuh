// One kernel for every solver, scope and kind of size.
#pragma once

#include <gtest/gtest.h>

#include <inlay/kernels/batched_solve.cuh>
#include <inlay/launch.cuh>

#include "support/solve_case.hpp"

namespace inlay::test {

using detail::SystemArguments;

struct AnyBlock {
  INLAY_DEVICE static auto scope() { return this_block(); }
};
template <int Threads>
struct Block {
  INLAY_DEVICE static auto scope() { return this_block<Threads>(); }
};
struct TwoWarps {
  INLAY_DEVICE static auto scope() { return this_warps<2>(1 + static_cast<int>(threadIdx.x) / 64); }
};
template <int Lanes>
struct Group {
  INLAY_DEVICE static auto scope() { return this_group<Lanes>(); }
};
struct OneThread {
  INLAY_DEVICE static auto scope() { return this_thread(); }
};

/// With an N or Sides of 0, only the run knows it.
template <Solver R, class T, class Who, int N = 0, int Sides = 0, bool ByRows = false, bool Lower = true,
          bool Unit = false>
struct Solve {
  static constexpr SolveForm form{R, detail::type_of<T>(), ByRows, Lower, Unit};

  template <class Element, bool Across>
  using Form =
      detail::OperandForm<Element, Element, Across ? detail::Order::row_major : detail::Order::col_major,
                          detail::Items::strided, sizeof(Element), false>;

  INLAY_DEVICE static void run(const SystemArguments& x) {
    const auto scope = Who::scope();
    const int item =
        (static_cast<int>(blockIdx.x) * this_block().size() + this_block().rank()) / scope.size();
    if (item >= x.batch) return;
    const auto n = detail::known_or<N>(x.n);
    const int info = detail::solve_item<R, Lower, Unit>(
        scope, Form<T, ByRows>::item(x.a, item, n, n), Form<int, false>::item(x.pivots, item, n, Int<1>{}),
        Form < T, ByRows && Sides != 1 > ::item(x.b, item, n, detail::known_or<Sides>(x.sides)),
        detail::scalar_as<T>(x.alpha), x.pivot_floor);
    // The last thread has done the least of the work.
    if (has_info(R) && scope.rank() == scope.size() - 1) x.info[item] = info;
  }
};

template <class S>
__global__ void solve(const SystemArguments arguments) {
  S::run(arguments);
}

/// Runs blocks that take `items` each.
template <class S>
Solved check(dim3 block, const SolveCase& given, int items = 1) {
  SCOPED_TRACE(testing::Message() << "block " << block.x << " x " << block.y);
  return check_solve(S::form, given, [&](const SystemArguments& arguments) {
    launch(solve<S>, {static_cast<unsigned>(detail::ceil_div(given.batch, items)), block}, arguments);
  });
}

/// The case as it is, ill-conditioned, badly scaled, and with a failing item at either end.
template <class S>
void check_hard(dim3 block, SolveCase given, int items = 1) {
  const bool is_single = S::form.type.real == detail::Real::fp32;
  given.padding = 3;
  check<S>(block, given, items);
  SolveCase hard = given;
  hard.batch = 1;
  hard.condition = is_single ? 1e5 : 1e13;
  check<S>(block, hard, items);
  hard.condition = 100;
  hard.scaling = is_single ? 1e5 : 1e40;
  if (!S::form.is_unit) check<S>(block, hard, items);
  for (const int spoiled : {given.n / 3, given.n - 1}) {
    given.spoiled = spoiled;
    if (has_info(S::form.routine)) check<S>(block, given, items);
  }
}

}  // namespace inlay::test
