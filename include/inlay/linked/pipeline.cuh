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

template <class P, class A, class B>
INLAY_DEVICE void create_pipeline(void* storage, const A& a, const B& b) {
  static_assert(sizeof(P) == sizeof(PipelineArguments));
  if (build_arguments<P>(static_cast<P*>(storage)->arguments, 1, as_input(a, b), as_input(b, a))) return;
#if defined(__CUDA_ARCH__)
  printf("inlay: a pipeline's A and B do not multiply, or lack the alignment that was promised\n");
#endif
  desc::stop("a pipeline's A and B do not multiply, or lack the alignment that was promised");
}

/// An index is a tile, and then an item if its tensor has rank 3.
template <class D, class P, int RankA, int RankB>
struct Tile {
  using Device = desc::DevicePipeline<D, P>;
  using State = desc::TilePipeline<D, P>;
  static_assert(sizeof(State) <= tile_pipeline_bytes && alignof(State) <= tile_pipeline_alignment);

  INLAY_DEVICE static void create(const void* device, void* tile, void* shared, const int* row,
                                  const int* col) {
    new (tile)
        State(static_cast<const Device*>(device)->get_tile(shared, index<RankA>(row), index<RankB>(col)));
  }
  INLAY_DEVICE static void reset(void* tile, const int* row, const int* col) {
    Device::reset_tile(*static_cast<State*>(tile), index<RankA>(row), index<RankB>(col));
  }
  INLAY_DEVICE static void destroy(void* tile) { static_cast<State*>(tile)->~State(); }

  template <class T, class Share>
  INLAY_DEVICE static void execute(void* tile, const InRegisters<T, Share>& c) {
    static_assert(Share::threads == P::plan.consumers);
    auto sums = c.template load<typename P::Sum>();
    add_tile(*static_cast<State*>(tile), sums);
    c.store(sums.held);
  }

  /// False in the threads that only load.
  INLAY_DEVICE static bool holds_sums() {
    return P::plan.consumers == P::threads || rank_in_block() < P::plan.consumers;
  }

 private:
  template <int Rank>
  INLAY_DEVICE static desc::Tuple<int, int> index(const int* given) {
    return {given[0], Rank == 3 ? given[1] : 0};
  }
};

}  // namespace inlay::detail::linked
