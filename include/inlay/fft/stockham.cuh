// The Fourier transform of columns that fit in their threads' registers. Stockham's passes sort as they go.
#pragma once

#include "../ptx/opaque.cuh"
#include "../tile/copy.cuh"
#include "../tile/fragment.cuh"
#include "../tile/lanes.cuh"
#include "butterfly.cuh"

namespace inlay::detail {

template <class S, class Work>
INLAY_DEVICE constexpr FftPlan fft_plan_for() {
  using Layout = typename Work::LayoutType;
  int col_step = runs_across<Work>() ? 1 : 0;
  if constexpr (is_strided<Layout> && !runs_across<Work>()) {
    using Stride = decltype(Layout::col_stride);
    col_step = is_static<Stride> ? divisor_of<Stride> : 0;
  }
  return plan_fft(bound_of<typename Work::Rows>, element_bytes<Work>, S::static_size,
                  bound_of<typename Work::Cols>, col_step);
}

/// One thread's part in the transform of one column.
template <class S, class Work>
class Stockham {
  using Value = FftValue<Work>;
  using Element = typename Work::Element;
  static constexpr int length = bound_of<typename Work::Rows>;
  static constexpr int radix = fft_plan_for<S, Work>().radix;
  static constexpr int threads = length / radix;

 public:
  /// A thread that is not active only synchronises.
  INLAY_DEVICE Stockham(const S& scope, const Work& work, FftSeat seat, bool is_active)
      : scope_(scope), work_(work), seat_(seat), is_active_(is_active) {}

  template <bool Inverse, class From, class To>
  INLAY_DEVICE void transform(const From& from, const To& to) {
    using Rows = Axis<radix, threads == 1 ? radix : 1, Int<threads>, Int<length>, radix>;
    using Cols = Axis<1, 1, Int<1>, Int<1>, 1>;
    const Rows rows{static_cast<int>(seat_.first), {}, {}};
    const Cols cols{static_cast<int>(seat_.col), {}, {}};
    if (is_active_) {
      const auto inputs = load_fragment<Outside::zero>(from, rows, cols);
      INLAY_UNROLL
      for (int e = 0; e < radix; ++e) x_[e] = swapped_if<Inverse>(convert<Value>(inputs.at[e][0]));
    }
    run_passes<1>(may_be_work<From>);
    if (threads > 1 && may_be_work<To>) sync();
    if (!is_active_) return;
    Fragment<Value, Rows, Cols> outputs{rows, cols, {}};
    INLAY_UNROLL
    for (int e = 0; e < radix; ++e) outputs.at[e][0] = swapped_if<Inverse>(x_[e]);
    store_fragment(outputs, to);
  }

 private:
  template <class V>
  static constexpr bool may_be_work =
      V::space == Work::space || V::space == Space::generic || Work::space == Space::generic;

  /// Waits for the threads of this column, and for no other warp if they are all in one.
  INLAY_DEVICE void sync() const {
    if constexpr (!is_lanes<S> && fft_plan_for<S, Work>().spread * threads <= warp_size) {
      __syncwarp();
    } else {
      scope_.sync();
    }
  }

  /// `Done` is the product of the earlier radices.
  template <int Done>
  INLAY_DEVICE void run_passes([[maybe_unused]] bool work_is_being_read) {
    constexpr int left = length / Done;
    if constexpr (left > radix) {
      if (is_active_) decimate<left>(x_, static_cast<int>(seat_.first / Done));
      if (work_is_being_read) sync();
      if constexpr (sizeof(Element) == sizeof(Value)) {
        exchange<Done>(x_);
      } else {
        exchange_in_parts<Done>();
      }
      run_passes<Done * radix>(true);
    } else if (is_active_) {
      // The last radix may be lower, and then a thread has several butterflies.
      constexpr int count = radix / left;
      INLAY_UNROLL
      for (int b = 0; b < count; ++b) {
        Value some[left];
        INLAY_UNROLL
        for (int k = 0; k < left; ++k) some[k] = x_[b + k * count];
        butterfly(some);
        INLAY_UNROLL
        for (int k = 0; k < left; ++k) x_[b + k * count] = some[k];
      }
    }
  }

  /// Hands a pass's outputs to the threads of the next, as bits in the elements of `work`.
  template <int Done, class T>
  INLAY_DEVICE void exchange(T (&values)[radix]) const {
    if (is_active_) {
      constexpr FftPlan plan = fft_plan_for<S, Work>();
      const u32 first = plan.first_output(seat_.first, Done);
      INLAY_UNROLL
      for (u32 k = 0; k < radix; ++k) slot<Done>(first, k * Done) = bit_cast<Element>(values[k]);
    }
    sync();
    if (is_active_) {
      INLAY_UNROLL
      for (u32 e = 0; e < radix; ++e) {
        const Element bits = slot<Done>(seat_.first, e * threads);
        values[e] = detail::bit_cast<T>(bits);
      }
    }
  }

  /// A 16-bit complex element has room for one float. The parts go in turn, and so nothing is rounded.
  template <int Done>
  INLAY_DEVICE void exchange_in_parts() {
    float real[radix];
    float imag[radix];
    INLAY_UNROLL
    for (int e = 0; e < radix; ++e) {
      real[e] = x_[e].real;
      imag[e] = x_[e].imag;
    }
    exchange<Done>(real);
    sync();
    exchange<Done>(imag);
    INLAY_UNROLL
    for (int e = 0; e < radix; ++e) x_[e] = {real[e], imag[e]};
  }

  /// The element at position `first` + `offset`, which have no bit in common. Most of a constant offset
  /// stays a constant in the address.
  template <int Done>
  INLAY_DEVICE Element& slot(u32 first, u32 offset) const {
    constexpr FftPlan plan = fft_plan_for<S, Work>();
    const u32 moved = plan.row(offset, Done);
    const u32 low = moved % plan.banks;
    const u32 row = (plan.row(first, Done) ^ plan.twist(seat_.col) ^ low) + (moved - low);
    return *work_.address(static_cast<int>(row), static_cast<int>(seat_.col));
  }

  const S& scope_;
  const Work& work_;
  FftSeat seat_;
  bool is_active_;
  Value x_[radix] = {};
};

/// The scope has at least the threads of one column, and takes as many columns at a time as it can.
template <bool Inverse, class S, class From, class To, class Work, class Cols>
INLAY_DEVICE void fft_in_registers(const S& scope, const From& from, const To& to, const Work& work,
                                   Cols cols) {
  constexpr FftPlan widest = fft_plan_for<S, Work>();
  const FftPlan plan = widest.within(scope.size());
  const u32 at_once = static_cast<u32>(scope.size()) / plan.threads & ~(plan.spread - 1U);
  // Unrolled, so that views of a thread's own arrays stay in registers.
  [[maybe_unused]] constexpr int unrolled =
      S::static_size == 1 && i64{bound_of<Cols>} * widest.length <= 64 ? max(1, bound_of<Cols>) : 1;
  INLAY_UNROLL_BY(unrolled)
  for (u32 first = 0; first < static_cast<u32>(cols); first += at_once) {
    // Where ptxas sees that every thread is active, it overlaps passes, and 1,024 threads could not launch.
    FftSeat seat = plan.seat(S::static_size == 0 ? ptx::opaque(scope.rank()) : scope.rank());
    const bool is_active = seat.col < at_once && first + seat.col < static_cast<u32>(cols);
    seat.col += first;
    // Otherwise every pass's twiddle factors and addresses would be kept in registers around this loop.
    if (widest.threads > 1) seat.first = ptx::opaque(seat.first) % widest.threads;
    Stockham<S, Work>(scope, work, seat, is_active).template transform<Inverse>(from, to);
  }
}

}  // namespace inlay::detail
