#include "host/cublas_linear.hpp"

#include <algorithm>

#include "cuda/library.hpp"
#include "cuda/memory.hpp"
#include "host/finish_sums.hpp"
#include "host/refusal.hpp"
#include "host/staging_plan.hpp"

namespace inlay::detail {
namespace {

/// The largest tile whose sums can be had, with their memory. That is empty if there is none.
std::pair<Tile, cuda::Buffer> borrow_sums(const GemmProblem& problem, cuda::Device& device,
                                          cuda::StreamHandle stream, std::size_t limit) {
  Tile tile{problem.c.batch, problem.c.rows, problem.c.cols, problem.a.cols};
  for (;;) {
    const Operand sums = padded_sums(problem, tile.m, tile.n, tile.items);
    const auto bytes = static_cast<std::size_t>(sums.batch * sums.batch_stride * sums.type.bytes());
    cuda::Buffer memory = bytes <= limit ? cuda::Buffer::if_possible(device, bytes, stream) : cuda::Buffer();
    i64& longest = tile.items > 1 ? tile.items : tile.m >= tile.n ? tile.m : tile.n;
    if (memory.data() != nullptr || longest == 1) return {tile, std::move(memory)};
    longest = halved(longest);
  }
}

}  // namespace

const char* cublas_linear(const GemmProblem& problem, Precision precision, cuda::Device& device,
                          cuda::StreamHandle stream, std::size_t workspace_limit) {
  const std::size_t limit = std::min(workspace_limit, cublas_linear_bytes);
  if (cublas_fused(problem, precision, device, stream, limit)) return nullptr;
  if (!cuda::nvrtc_status().loaded()) return layer_needs_nvrtc;
  const auto [tile, memory] = borrow_sums(problem, device, stream, limit);
  if (memory.data() == nullptr) return "there is no workspace for this layer's sums";

  const Operand& c = problem.c;
  for (i64 item = 0; item < c.batch; item += tile.items) {
    for (i64 col = 0; col < c.cols; col += tile.n) {
      for (i64 row = 0; row < c.rows; row += tile.m) {
        const GemmProblem part = part_of(problem, item, row, col, tile);
        Operand sums = padded_sums(problem, part.c.rows, part.c.cols, part.c.batch);
        sums.data = memory.data();
        if (!cublas_gemm({whole_number(1), part.a, part.b, {}, sums}, precision, device, stream)) {
          if (item + col + row == 0 || equals(problem.beta, 0))
            return cublas_declined_reason;  // c can be computed anew
          throw Refusal(later_tile_declined);
        }
        finish_sums(sums, part, device, stream);
      }
    }
  }
  return nullptr;
}

}  // namespace inlay::detail
