// The device side of a description's pipeline: a handle that a kernel takes, and one block's tile of it.
#pragma once

#include "../pipeline/pipeline.cuh"
#include "accumulator.cuh"
#include "crew.cuh"

namespace inlay::detail::desc {

template <int Rows, int Cols, int Step, int Depth, int Threads>
struct DescribedShape : PipelineShape<Rows, Cols> {
  static constexpr int step = Step;
  static constexpr int depth = Depth;
  static constexpr int threads = Threads;
};

template <class T>
struct TileIndex {
  INLAY_DEVICE static Tuple<int, int> of(const T& index) { return {static_cast<int>(index), 0}; }
};
template <class Tile, class Item>
struct TileIndex<Tuple<Tile, Item>> {
  INLAY_DEVICE static Tuple<int, int> of(const Tuple<Tile, Item>& index) {
    return {static_cast<int>(index.m0), static_cast<int>(index.m1)};
  }
};

/// Each of `row` and `col` counts tiles, or is a coordinate of that and an item of A or B.
template <class Row, class Col>
INLAY_DEVICE Aim aim_at(const Row& row, const Col& col) {
  const auto a = TileIndex<Row>::of(row);
  const auto b = TileIndex<Col>::of(col);
  return {a.m0, b.m0, a.m1, b.m1};
}

/// The aim, with no steps if the product is empty, and so has no tensor maps.
template <class Shape, int Sm, class... Forms>
INLAY_DEVICE Aim confined(const Pipeline<Shape, Sm, Forms...>& pipeline, Aim aim) {
  const PipelineArguments& x = pipeline.arguments;
  if ((x.a.batch_stride != 0 && aim.item >= x.batch) || (x.b.batch_stride != 0 && aim.item_of_b >= x.batch))
    stop("a tile is aimed at an item that its tensor lacks");
  if (x.schedule.count == 0) aim.steps = 0;
  return aim;
}
template <class P>
INLAY_DEVICE Aim confined(const P& /*pipeline*/, const Aim& aim) {
  return aim;
}

/// False in the threads that only load.
template <class P>
INLAY_DEVICE bool holds_sums() {
  constexpr unsigned consumers = P::plan.consumers;
  return consumers == P::threads || rank_in_block() < consumers;
}

/// Every thread of the block makes it, calls its functions and destroys it.
template <class D, class P>
class TilePipeline {
 public:
  INLAY_DEVICE TilePipeline(const P& pipeline, void* shared, const Aim& aim)
      : pipeline_(pipeline), ring_(pipeline.open(shared)), aim_(aim) {}
  TilePipeline(const TilePipeline&) = delete;
  TilePipeline& operator=(const TilePipeline&) = delete;
  INLAY_DEVICE ~TilePipeline() { ring_.close(); }

  INLAY_DEVICE auto get_accumulator() const { return results_of<D>(ring_.accumulator()); }

  /// Adds this tile's product, over all of K.
  template <class Result, class Sums>
  INLAY_DEVICE void execute(Results<Result, Sums>& accumulator) {
    static_assert(
        is_same<Sums, decltype(ring_.accumulator())>,
        "A pipeline arranges its own sums: take the accumulator from the tile's get_accumulator().");
    add_tile(*this, sums_of(accumulator));
  }

  /// The same into a new accumulator, and then epilogue().
  template <class F, Require<!is_results<Bare<F>>> = 0>
  INLAY_DEVICE void execute(F&& f) {
    auto accumulator = get_accumulator();
    execute(accumulator);
    epilogue(accumulator, f);
  }

  /// Calls f(accumulator) in all but the threads that only load.
  template <class Result, class Sums, class F>
  INLAY_DEVICE void epilogue(Results<Result, Sums>& accumulator, F&& f) const {
    if (holds_sums<P>()) f(accumulator);
  }

  /// `sums` lie in the threads that hold the ring's own, and where wgmma runs, in the same places.
  template <class Sums>
  INLAY_DEVICE friend void add_tile(TilePipeline& tile, Sums& sums) {
    tile.ring_.accumulate(sums, confined(tile.pipeline_, tile.aim_));
  }
  INLAY_DEVICE friend void aim_anew(TilePipeline& tile, const Aim& aim) { tile.aim_ = aim; }

 private:
  const P& pipeline_;
  decltype(declval<P>().open(nullptr)) ring_;
  Aim aim_;
};

/// A kernel takes it as a `const __grid_constant__` parameter.
template <class D, class P>
struct DevicePipeline {
  static constexpr unsigned max_threads_per_block = P::threads;
  INLAY_FN static constexpr unsigned buffer_alignment() { return 128; }
  INLAY_FN static constexpr unsigned buffer_size() { return P::shared_bytes; }
  INLAY_FN static constexpr dim3 get_block_dim() { return {P::threads, 1, 1}; }

  P pipeline;

  template <class Row, class Col>
  INLAY_DEVICE TilePipeline<D, P> get_tile(void* shared, const Row& row, const Col& col) const {
    if (this_block().size() != P::threads)
      stop("a pipeline's kernel must be launched with its get_block_dim()");
#if defined(__CUDA_ARCH__)
    if (P::uses_tma && __isLocal(this)) stop("a pipeline's handle must be a __grid_constant__ parameter");
#endif
    return {pipeline, shared, aim_at(row, col)};
  }

  /// It loads nothing, so a tile that is never executed may name any item.
  template <class Row, class Col>
  INLAY_DEVICE static void reset_tile(TilePipeline<D, P>& tile, const Row& row, const Col& col) {
    aim_anew(tile, aim_at(row, col));
  }
};

}  // namespace inlay::detail::desc
