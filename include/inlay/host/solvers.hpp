// Batches of factorizations and linear systems, on a whole GPU or on the CPU.
//
// Each operand is a view or a batch, in device, managed or host memory. Matrices hold float, double or their
// complex forms, and `a` is square. An item's pivots are a vector of 1-based ints. `info` is one vector of
// ints, whose entry for an item is 0, or the 1-based place of the first pivot that failed. A failed item
// disturbs no other. With no operand in host memory a call only enqueues work in the context's stream.
#pragma once

#include "../core/triangle.hpp"
#include "context.hpp"
#include "options.hpp"
#include "solve_problem.hpp"

namespace inlay {
namespace detail {

INLAY_EXPORT Report solve(const Context& context, const SolveCall& call, const Options& options);

template <class V>
constexpr Type element_type() {
  if constexpr (is_batch<V>) {
    return element_type<decltype(V::first)>();
  } else {
    static_assert(!is_triangle<V>, "This operand is a whole matrix: pass it without lower() or upper().");
    static_assert(is_view<V>, "An operand is a view or a batch: wrap the pointer with inlay::matrix.");
    return type_of<typename V::Element>();
  }
}

template <Solver R, class A>
SolveCall call_on(const A& a) {
  constexpr Real real = element_type<A>().real;
  static_assert(real == Real::fp32 || real == Real::fp64,
                "A solver takes float, double or their complex forms: convert the matrices first.");
  static_assert(!writes_a(R) || can_be_written<A>(),
                "The factors replace the matrix: make its view from a pointer that is not const.");
  return {R, erase(a)};
}

template <Solver R, class T>
SolveCall call_on_triangle(const T& triangle) {
  static_assert(is_triangle<T>, "Say which triangle holds the matrix: pass lower(a) or upper(a).");
  static_assert(R == Solver::trsm || !T::is_unit,
                "A Cholesky factor has a diagonal of its own: pass lower(a) or upper(a).");
  SolveCall call = call_on<R>(triangle.whole);
  call.is_lower = T::is_lower;
  call.is_unit = T::is_unit;
  return call;
}

template <class A, class B>
Operand erase_solution(const B& b) {
  static_assert(element_type<A>() == element_type<B>(), "Give a solver's matrices one element type.");
  static_assert(can_be_written<B>(),
                "The solution is an output: make its view from a pointer that is not const.");
  return erase(b);
}

template <bool IsOutput, class V>
Operand erase_ints(const V& ints) {
  static_assert(element_type<V>() == Type{Real::int32}, "Make pivots and info from pointers to int.");
  static_assert(!IsOutput || can_be_written<V>(),
                "A factorization writes its pivots and info: make them from pointers that are not const.");
  return erase(ints);
}

template <class Info>
Operand erase_info(const Info& info) {
  static_assert(is_view<Info>, "info has an entry for each item: pass it as inlay::vector(pointer, count).");
  return erase_ints<true>(info);
}

template <Solver R, class T, class B>
SolveCall triangular_call(const T& triangle, const B& b) {
  SolveCall call = call_on_triangle<R>(triangle);
  call.b = erase_solution<typename T::Whole>(b);
  return call;
}

template <Solver R, class A, class Pivots, class B>
SolveCall lu_call(const A& a, const Pivots& pivots, const B& b) {
  return {R, call_on<R>(a).a, erase_ints<writes_a(R)>(pivots), erase_solution<A>(b)};
}

template <class Info>
SolveCall reporting(SolveCall call, const Info& info, const PivotFloor* floor = nullptr) {
  call.info = erase_info(info);
  call.floor = floor;
  return call;
}

}  // namespace detail

/// trsm(context, alpha, triangle, b) makes b = alpha·triangle⁻¹·b, and trsm(context, alpha, b, triangle)
/// makes b = alpha·b·triangle⁻¹. Here and below, a factor that is only read may be one matrix that serves
/// every item of b.
template <class Alpha, class Left, class Right>
Report trsm(const Context& context, const Alpha& alpha, const Left& left, const Right& right,
            const Options& options = {}) {
  using namespace detail;
  SolveCall call{};
  if constexpr (is_triangle<Right>) {
    call = triangular_call<Solver::trsm>(right, left);
    call.is_right = true;
  } else {
    call = triangular_call<Solver::trsm>(left, right);
  }
  call.alpha = erase_scalar(alpha);
  return detail::solve(context, call, options);
}

/// Replaces lower(a) by L, where A = L·Lᴴ, or upper(a) by U, where A = Uᴴ·U.
template <class T, class Info>
Report potrf(const Context& context, const T& triangle, const Info& info, const Options& options = {}) {
  using namespace detail;
  return detail::solve(context, reporting(call_on_triangle<Solver::potrf>(triangle), info), options);
}
template <class T, class Info>
Report potrf(const Context& context, const T& triangle, const Info& info, PivotFloor floor,
             const Options& options = {}) {
  using namespace detail;
  return detail::solve(context, reporting(call_on_triangle<Solver::potrf>(triangle), info, &floor), options);
}

/// b = A⁻¹·b, from the factor that potrf left.
template <class T, class B>
Report potrs(const Context& context, const T& triangle, const B& b, const Options& options = {}) {
  return detail::solve(context, detail::triangular_call<detail::Solver::potrs>(triangle, b), options);
}

/// potrf and then potrs. A failed item's b is left as it was.
template <class T, class B, class Info>
Report posv(const Context& context, const T& triangle, const B& b, const Info& info,
            const Options& options = {}) {
  using namespace detail;
  return detail::solve(context, reporting(triangular_call<Solver::posv>(triangle, b), info), options);
}
template <class T, class B, class Info>
Report posv(const Context& context, const T& triangle, const B& b, const Info& info, PivotFloor floor,
            const Options& options = {}) {
  using namespace detail;
  return detail::solve(context, reporting(triangular_call<Solver::posv>(triangle, b), info, &floor), options);
}

/// Replaces a by L and U, where P·A = L·U and L's unit diagonal is not stored.
template <class A, class Pivots, class Info>
Report getrf(const Context& context, const A& a, const Pivots& pivots, const Info& info,
             const Options& options = {}) {
  using namespace detail;
  SolveCall call = call_on<Solver::getrf>(a);
  call.pivots = erase_ints<true>(pivots);
  return detail::solve(context, reporting(call, info), options);
}

/// b = A⁻¹·b, from the factors and pivots that getrf left.
template <class A, class Pivots, class B>
Report getrs(const Context& context, const A& lu, const Pivots& pivots, const B& b,
             const Options& options = {}) {
  return detail::solve(context, detail::lu_call<detail::Solver::getrs>(lu, pivots, b), options);
}

/// b = A⁻ᵀ·b, or A⁻ᴴ·b with conjugated(lu).
template <class A, class Pivots, class B>
Report getrs_transposed(const Context& context, const A& lu, const Pivots& pivots, const B& b,
                        const Options& options = {}) {
  return detail::solve(context, detail::lu_call<detail::Solver::getrs_transposed>(lu, pivots, b), options);
}

/// getrf and then getrs. A failed item's b is left as it was.
template <class A, class Pivots, class B, class Info>
Report gesv(const Context& context, const A& a, const Pivots& pivots, const B& b, const Info& info,
            const Options& options = {}) {
  using namespace detail;
  return detail::solve(context, reporting(lu_call<Solver::gesv>(a, pivots, b), info), options);
}

/// out = a⁻¹. It leaves a as it was. A failed item's out is unspecified.
template <class A, class Out, class Info>
Report inverse(const Context& context, const A& a, const Out& out, const Info& info,
               const Options& options = {}) {
  using namespace detail;
  SolveCall call = call_on<Solver::inverse>(a);
  call.b = erase_solution<A>(out);
  return detail::solve(context, reporting(call, info), options);
}

}  // namespace inlay
