#include <inlay/pipeline.cuh>

namespace inlay::test {

using Matrix = decltype(matrix(static_cast<Half*>(nullptr), 1, 1));
using Small = PipelineShape<64, 64>;

template <class Shape, int Sm = 90>
using Plain = PipelineFor<Shape, Sm, Matrix, Matrix>;

struct Paired : Small {
  static constexpr int cluster = 2;
};
struct InThrees : Small {
  static constexpr int cluster = 3;
};
struct TooDeep : PipelineShape<128, 256> {
  static constexpr int depth = 8;
};
struct OneStage : Small {
  static constexpr int depth = 1;
};

__global__ void misuse([[maybe_unused]] const Plain<Small>* pipeline, [[maybe_unused]] Matrix a) {
#if defined(UNKNOWN_TARGET)
  // error: A pipeline's target is 75, 80 (for any later GPU too) or 90.
  Plain<Small, 86> other;
#endif
#if defined(LARGE_CLUSTER)
  // error: A pipeline's cluster has up to 8 blocks, of which 1, 2 or 4 share their loads.
  Plain<InThrees> other;
#endif
#if defined(ONE_STAGE)
  // error: A pipeline has 2 to 16 stages, which must fit in shared memory: use a smaller tile or depth.
  Plain<OneStage> other;
#endif
#if defined(TOO_DEEP)
  // error: A pipeline has 2 to 16 stages, which must fit in shared memory: use a smaller tile or depth.
  Plain<TooDeep> other;
#endif
#if defined(TOO_MANY_SUMS)
  // error: This tile's sums do not fit in registers: use fewer columns, rows or blocks.
  Plain<PipelineShape<256, 256>> other;
#endif
#if defined(OPEN_CLUSTER)
  // error: Clusters and teams must take their tiles in the library's order: use for_each_tile().
  Plain<Paired>{}.open(nullptr);
#endif
#if defined(NO_OUTPUT)
  // error: This pipeline has no output: make it from a, b and c, or call store(sums, tile.of(c)).
  pipeline->open(nullptr).tile({}).output();
#endif
#if defined(TRANSFORMED)
  // error: A pipeline takes strided views, which may be converted or conjugated but not transformed.
  make_pipeline<Small, 80>(transformed(a, [](Half x) { return x; }), a);
#endif
#if defined(OTHER_OPERANDS)
  // error: These operands need another type of pipeline: name it with inlay::PipelineFor.
  static_cast<void>(build_pipeline(const_cast<Plain<Small>*>(pipeline), transposed(a), a));
#endif
}

}  // namespace inlay::test
