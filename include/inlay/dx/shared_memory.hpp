// Sizes a block's shared memory, and cuts it into parts. Each part is padded only up to its alignment.
#pragma once

#include "layouts.hpp"

namespace inlay::detail::desc {

/// The elements of a layout, or a count of them.
template <class Extent>
INLAY_FN constexpr i64 elements_in(const Extent& extent) {
  if constexpr (is_any_layout<Extent>) {
    return dx::cosize(extent);
  } else {
    return static_cast<i64>(extent);
  }
}

class StorageCalculator {
 public:
  template <class Extent = Int<1>>
  INLAY_FN constexpr StorageCalculator& add(unsigned alignment, unsigned bytes, Extent extent = {}) {
    size_ = round_up(size_, alignment) + static_cast<unsigned>(bytes * elements_in(extent));
    return *this;
  }
  INLAY_FN constexpr unsigned get() const { return size_; }

 private:
  unsigned size_ = 0;
};

/// The next part, as a pointer. `rest` moves past it.
template <class T, class Extent>
INLAY_FN T* take(unsigned char*& rest, unsigned alignment, const Extent& extent) {
  rest += -static_cast<unsigned>(reinterpret_cast<u64>(rest)) & (alignment - 1);
  T* const part = reinterpret_cast<T*>(rest);
  rest += static_cast<unsigned>(sizeof(T) * elements_in(extent));
  return part;
}

/// Slices a part for each of T, after those that are `Done`.
template <class... T>
struct Slicer {
  template <class... Done>
  INLAY_FN static auto run(unsigned char* /*rest*/, const Done&... done) {
    return tuple_of(done...);
  }
};
template <class T, class... Later>
struct Slicer<T, Later...> {
  /// Each part goes to the end of the arguments, so they are in order once all have been taken.
  template <class Alignment, class Extent, class... Others>
  INLAY_FN static auto run(unsigned char* rest, Alignment alignment, const Extent& extent,
                           const Others&... others) {
    T* const part = take<T>(rest, static_cast<unsigned>(alignment), extent);
    if constexpr (is_any_layout<Extent>) {
      return Slicer<Later...>::run(rest, others..., dx::make_tensor(part, extent));
    } else {
      return Slicer<Later...>::run(rest, others..., part);
    }
  }
};

template <class Description, int I, class T>
inline constexpr unsigned part_alignment = max<int>(Operand<typename Description::Operators, I>::alignment,
                                                    alignof(T));

/// The elements of an operand, given its layout or its leading dimension.
template <class Description, int I, class Given>
INLAY_FN constexpr i64 part_elements(const Given& given) {
  if constexpr (is_any_layout<Given>) {
    return dx::cosize(given);
  } else {
    return dx::cosize(shared_layout<typename Description::Operators, I>(given));
  }
}

/// The default of an argument that may be a layout or a leading dimension.
template <class Description, int I>
using OwnLeading = Int<Operand<typename Description::Operators, I>::leading>;

template <class Description, int I, class T, class Given>
INLAY_FN constexpr void add_part(StorageCalculator& calculator, const Given& given) {
  calculator.add(part_alignment<Description, I, T>, sizeof(T), part_elements<Description, I>(given));
}

template <class Description, int I, class T, class Given>
INLAY_FN T* take_part(unsigned char*& rest, const Given& given) {
  return take<T>(rest, part_alignment<Description, I, T>, part_elements<Description, I>(given));
}

}  // namespace inlay::detail::desc

namespace inlay::dx {

/// Chain add(alignment, bytes) or add(alignment, element bytes, count or layout), and end with get().
INLAY_FN constexpr detail::desc::StorageCalculator make_shared_storage_calculator() { return {}; }

// Arguments go by value, since a kernel cannot refer to a description's constants.
// In these, TA, TB and TC are the types in memory. The arguments are leading dimensions or layouts.
#define INLAY_DX_AB                                                 \
  class Description, class TA = typename Description::a_value_type, \
                           class TB = typename Description::b_value_type
#define INLAY_DX_GIVEN_AB \
  class A = detail::desc::OwnLeading<Description, 0>, class B = detail::desc::OwnLeading<Description, 1>
#define INLAY_DX_ABC                                                             \
  INLAY_DX_AB, class TC = typename Description::c_value_type, INLAY_DX_GIVEN_AB, \
                     class C = detail::desc::OwnLeading<Description, 2>

template <INLAY_DX_AB, INLAY_DX_GIVEN_AB>
INLAY_FN constexpr unsigned get_shared_storage_size_ab(A a = {}, B b = {}) {
  detail::desc::StorageCalculator calculator;
  detail::desc::add_part<Description, 0, TA>(calculator, a);
  detail::desc::add_part<Description, 1, TB>(calculator, b);
  return calculator.get();
}

/// TRSM has no C.
template <INLAY_DX_ABC>
INLAY_FN constexpr unsigned get_shared_storage_size(A a = {}, B b = {}, C c = {}) {
  detail::desc::StorageCalculator calculator;
  calculator.add(1, dx::get_shared_storage_size_ab<Description, TA, TB>(a, b));
  if constexpr (!Description::Operators::spec.is_solve())
    detail::desc::add_part<Description, 2, TC>(calculator, c);
  return calculator.get();
}

template <INLAY_DX_AB, INLAY_DX_GIVEN_AB>
INLAY_FN auto slice_shared_memory_ab(void* memory, A a = {}, B b = {}) {
  using namespace detail::desc;
  auto* rest = static_cast<byte*>(memory);
  return Tuple<TA*, TB*>{take_part<Description, 0, TA>(rest, a), take_part<Description, 1, TB>(rest, b)};
}

template <INLAY_DX_ABC>
INLAY_FN auto slice_shared_memory(void* memory, A a = {}, B b = {}, C c = {}) {
  using namespace detail::desc;
  static_assert(!Description::Operators::spec.is_solve(), "TRSM has no C: use slice_shared_memory_ab.");
  auto* rest = static_cast<byte*>(memory);
  return Tuple<TA*, TB*, TC*>{take_part<Description, 0, TA>(rest, a), take_part<Description, 1, TB>(rest, b),
                              take_part<Description, 2, TC>(rest, c)};
}

#undef INLAY_DX_ABC
#undef INLAY_DX_GIVEN_AB
#undef INLAY_DX_AB

namespace shared_memory {

/// For each of T, an alignment and then a layout, which gives a tensor, or a count, which gives a pointer.
template <class... T, class... Arguments>
INLAY_FN auto slice(void* memory, Arguments... arguments) {
  static_assert(sizeof...(Arguments) == 2 * sizeof...(T),
                "Give slice a type for each part, and then an alignment and a layout or a count for each.");
  return detail::desc::Slicer<T...>::run(static_cast<byte*>(memory), arguments...);
}

}  // namespace shared_memory
}  // namespace inlay::dx
