// Thread scope runs no CUDA builtin and no PTX, but the device headers mention both. So this file is compiled
// against the simulator's declarations. Nothing of the simulator is linked: a routine that did reach one of
// them would fail to link.
#include "cpu/solve_item.hpp"

#include <array>
#include <inlay/sim/builtins.hpp>
// The builtins must be declared by now.
#include <inlay/kernels/solve_item.cuh>

namespace inlay::detail::cpu {
namespace {

template <class T, Solver R, bool Lower = true, bool Unit = false>
int solve_as(const SolveProblem& problem, const PackedItem& item) {
  const auto a = matrix(static_cast<T*>(item.a), item.n, item.n, item.leading);
  const auto b = matrix(static_cast<T*>(item.b), item.n, item.cols, item.leading);
  return solve_item<R, Lower, Unit>(this_thread(), a, vector(item.pivots, item.n), b, problem.alpha.as<T>(),
                                    problem.pivot_floor);
}

template <class T>
int solve_in(const SolveProblem& problem, const PackedItem& item) {
  using enum Solver;
  static constexpr std::array triangles{solve_as<T, trsm, false, false>, solve_as<T, trsm, false, true>,
                                        solve_as<T, trsm, true, false>, solve_as<T, trsm, true, true>};
  static constexpr std::array others{solve_as<T, potrf>, solve_as<T, potrs>,  solve_as<T, posv>,
                                     solve_as<T, getrf>, solve_as<T, getrs>,  solve_as<T, getrs_transposed>,
                                     solve_as<T, gesv>,  solve_as<T, inverse>};
  if (problem.routine == trsm) return triangles[2 * problem.is_lower + problem.is_unit](problem, item);
  return others[static_cast<int>(problem.routine) - static_cast<int>(potrf)](problem, item);
}

}  // namespace

int solve_packed(const SolveProblem& problem, const PackedItem& item) {
  const Type type = problem.a.type;
  if (type.real == Real::fp32)
    return (type.complex ? solve_in<Complex<float>> : solve_in<float>)(problem, item);
  return (type.complex ? solve_in<Complex<double>> : solve_in<double>)(problem, item);
}

}  // namespace inlay::detail::cpu
