// Executes a description of a triangular solve.
//
// Systems, and the right-hand sides of each, are independent. So groups of lanes share them out, and the
// block needs no barrier.
#pragma once

#include "../blas/trsm.cuh"
#include "crew.cuh"
#include "operand.cuh"

namespace inlay::detail::desc {

template <class D>
class Trsm {
 public:
  /// Overwrites b with the solution. Each is a tensor or a pointer, of batches_per_block systems.
  template <class A, class B>
  INLAY_DEVICE void execute(const A& a, B&& b) const {
    const auto triangles = as_tensor(operand_of<D, 0>(a));
    const auto sides = as_tensor(operand_of<D, 1>(b));
    check_operand<0>(triangles);
    check_operand<1>(sides);
    if (!Crew<D>::has_this_thread()) return;
    Crew<D>::template check_start<lanes>();
    const int first = Crew<D>::scope().rank() / lanes;
    if (first >= groups) return;
    INLAY_NO_UNROLL
    for (int job = first; job < D::spec.batches * parts; job += groups) {
      const int system = job / parts;
      if (system >= min(count_of(triangles), count_of(sides))) return;
      solve(job % parts, as_left<0>(triangles, system), as_left<1>(sides, system));
    }
  }

  /// The same with run-time leading dimensions.
  template <class A, class B>
  INLAY_DEVICE void execute(A* a, unsigned lda, B* b, unsigned ldb) const {
    execute(operand_of<D, 0>(a, static_cast<int>(lda)), operand_of<D, 1>(b, static_cast<int>(ldb)));
  }

 private:
  static constexpr bool is_left = D::spec.side == dx::side::left;
  static constexpr int columns = is_left ? D::spec.n : D::spec.m;

  INLAY_FN static constexpr int lanes_for(int threads) {
    int size = warp_size;
    while (size > 1 && size * D::spec.batches > threads) size /= 2;
    return size;
  }
  static constexpr int lanes = lanes_for(Block<D>::threads);
  static constexpr int groups = Block<D>::threads / lanes;
  static constexpr int width = ceil_div(columns, max(1, groups / D::spec.batches));
  static constexpr int parts = ceil_div(columns, max(1, width));

  template <int I, class T>
  INLAY_DEVICE static void check_operand(const T& tensor) {
    static_assert(is_field<typename Operand<D, I>::Precision> &&
                      is_same<RealOf<typename T::value_type>, Native<typename Operand<D, I>::Precision>>,
                  "TRSM takes Precision<float> or Precision<double>, and tensors of it: convert in a copy.");
    static_assert(D::spec.batches == 1 || T::has_items,
                  "Under BatchesPerBlock, TRSM takes tensors of rank 3: use the description's layouts.");
    if (count_of(tensor) > D::spec.batches)
      stop("a tensor has more systems than BatchesPerBlock: take them with get_batch");
  }

  template <class T>
  INLAY_DEVICE static int count_of([[maybe_unused]] const T& tensor) {
    if constexpr (T::has_items) {
      return static_cast<int>(tensor.layout().items.count);
    } else {
      return 1;
    }
  }

  /// X·A = B is Aᵀ·Xᵀ = Bᵀ.
  template <int I, class T>
  INLAY_DEVICE static auto as_left(const T& tensor, [[maybe_unused]] int system) {
    const auto promised = tensor_of(with_promise<Operand<D, I>::promised>(tensor.view), tensor.items);
    if constexpr (T::has_items) {
      return turned(described<D, I>(promised.item(system)));
    } else {
      return turned(described<D, I>(promised.view));
    }
  }
  template <class V>
  INLAY_DEVICE static auto turned(const V& view) {
    if constexpr (is_left) {
      return view;
    } else {
      return transposed(view);
    }
  }

  template <class A, class B>
  INLAY_DEVICE static void solve([[maybe_unused]] int part, const A& a, const B& b) {
    constexpr bool is_lower = (D::spec.fill_mode == dx::fill_mode::lower) == is_left;
    const Triangle<A, is_lower, D::spec.diag == dx::diag::unit> triangle{{}, a};
    if constexpr (parts == 1) {
      trsm(group(), 1, triangle, b);
    } else {
      const auto first = times(part, Int<width>{});
      trsm(group(), 1, triangle, submatrix(b, Int<0>{}, first, b.rows(), clip<width>(b.cols(), first)));
    }
  }

  INLAY_DEVICE static auto group() {
    if constexpr (lanes == 1) {
      return this_thread();
    } else {
      return this_group<lanes>();
    }
  }
};

}  // namespace inlay::detail::desc
