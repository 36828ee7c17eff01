// The bodies of the C API's device functions on pipelines.
#pragma once

#include "../dx/pipeline.cuh"
#include "../pipeline/make.cuh"
#include "registers.cuh"
#include "storage.hpp"

namespace inlay::detail::linked {

/// A tile names an item of A and one of B, so the two may differ in number.
template <class T, class Other>
INLAY_DEVICE auto as_input(const T& tensor, [[maybe_unused]] const Other& other) {
  if constexpr (!T::has_items) {
    return tensor.view;
  } else {
    i64 count = tensor.items.count;
    if constexpr (Other::has_items) count = count == 1 ? 1 : max<i64>(count, other.items.count);
    return batched(tensor.view, count, tensor.items.stride);
  }
}

template <class T>
INLAY_DEVICE i64 items_in([[maybe_unused]] const T& tensor) {
  if constexpr (T::has_items) return tensor.items.count;
  return 1;
}

template <class P, class A, class B>
INLAY_DEVICE void create_pipeline(void* storage, const A& a, const B& b) {
  static_assert(sizeof(P) == sizeof(PipelineArguments));
  auto& made = *static_cast<Counted<P>*>(storage);
  made.items[0] = items_in(a);
  made.items[1] = items_in(b);
  if (build_arguments<P>(made.arguments.arguments, 1, as_input(a, b), as_input(b, a))) return;
  constexpr const char* cause =
      "inlay: a pipeline's A and B do not multiply, or lack the alignment that was promised\n";
#if defined(__CUDA_ARCH__)
  printf(cause);
#endif
  desc::stop(cause);
}

/// An index is a tile, and then an item if its tensor has rank 3.
template <class D, class P, int RankA, int RankB>
struct Tile {
  using Device = desc::DevicePipeline<D, P>;
  using State = desc::TilePipeline<D, P>;
  static_assert(sizeof(State) <= tile_pipeline_bytes && alignof(State) <= tile_pipeline_alignment);

  INLAY_DEVICE static void create(const void* device, void* tile, void* shared, const int* row,
                                  const int* col) {
    new (tile) State(
        static_cast<const Device*>(device)->get_tile(shared, index<0>(device, row), index<1>(device, col)));
  }
  INLAY_DEVICE static void reset(const void* device, void* tile, const int* row, const int* col) {
    Device::reset_tile(*static_cast<State*>(tile), index<0>(device, row), index<1>(device, col));
  }
  INLAY_DEVICE static void destroy(void* tile) { static_cast<State*>(tile)->~State(); }

  template <class T, class Share>
  INLAY_DEVICE static void execute(void* tile, const InRegisters<T, Share>& c) {
    static_assert(Share::threads == P::plan.consumers);
    auto sums = c.template load<typename P::Sum>();
    add_tile(*static_cast<State*>(tile), sums);
    c.store(sums.held);
  }

  INLAY_DEVICE static bool holds_sums() { return desc::holds_sums<P>(); }

 private:
  /// An item that its own tensor lacks becomes one that both do, which stops the kernel if it is executed.
  template <int Input>
  INLAY_DEVICE static desc::Tuple<int, int> index(const void* device, const int* given) {
    if ((Input == 0 ? RankA : RankB) < 3) return {given[0], 0};
    const i64 items = static_cast<const Counted<P>*>(device)->items[Input];
    return {given[0], given[1] < items || items == 1 ? given[1] : unbounded};
  }
};

}  // namespace inlay::detail::linked
