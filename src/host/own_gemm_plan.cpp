#include "host/own_gemm_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inlay/core/shared_layout.hpp"
#include "inlay/tile/plan.hpp"

namespace inlay::detail {
namespace {

/// One operand's matrix in shared memory, as lines (columns, or rows if it is row-major) of `length`
/// elements.
struct Stage {
  int length;
  int lines;
  int element_bytes;
  int leading;

  Stage(const OperandSignature& operand, int rows, int cols)
      : length(operand.order == Order::row_major ? cols : rows),
        lines(operand.order == Order::row_major ? rows : cols),
        element_bytes(operand.type.bytes()),
        leading(length) {}

  int bytes(int count) const { return round_up(leading * lines * count * element_bytes, 16); }

  /// The fewest matrices that end on 16 bytes, so that the next block's share can be copied wide.
  int aligned_count() const { return std::max(1, 16 / power_of_two_in(i64{length} * lines * element_bytes)); }

  /// Lines that are not whole 16-byte pieces are copied flat, and their odd length spreads them over the
  /// banks.
  void pad() {
    if (length * element_bytes % 32 == 0) leading = padded_leading(length, element_bytes);
  }
};

bool uses_mma(const GemmSignature& signature, int sm) {
  return std::min(signature.m, signature.n) >= 12 &&
         choose_mma(signature.a.value_type(), signature.b.value_type(), signature.sum(), sm).exists;
}

/// The threads that share one product.
int team_size(const GemmSignature& signature, int sm) {
  const int m = signature.m;
  const int n = signature.n;
  if (uses_mma(signature, sm))
    return 32 * std::min(4, ceil_div(m * n * signature.sum().bytes(), 32 * 32 * 4));
  return ceil_div(m, 4) * ceil_div(n, 4);
}

KernelPlan plan_batched(const GemmSignature& signature, const cuda::DeviceFacts& facts) {
  Stage a(signature.a, signature.m, signature.k);
  Stage b(signature.b, signature.k, signature.n);
  Stage c(signature.c, signature.m, signature.n);
  const int team = team_size(signature, facts.sm);
  const auto bytes = [&](int count) { return std::max(a.bytes(count) + b.bytes(count), c.bytes(count)); };
  const int budget = std::min(facts.shared_bytes_per_block, 96 * 1024);
  if (team >= 32) {
    for (Stage* stage : {&a, &b, &c}) {
      stage->pad();
      if (bytes(1) > budget) stage->leading = stage->length;
    }
  }

  int count =
      round_up(std::max(1, 128 / team), std::max({a.aligned_count(), b.aligned_count(), c.aligned_count()}));
  while (count > 1 && (count * team > 512 || bytes(count) > budget)) count /= 2;

  return {.header = "inlay/kernels/batched_gemm.cuh",
          .instantiation =
              fmt::format("inlay::detail::batched_gemm_kernel<{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}>",
                          signature.a.source(), signature.b.source(), signature.c.source(), signature.m,
                          signature.n, signature.k, team, count, a.leading, b.leading, c.leading),
          .threads = team * count,
          .shared_bytes = bytes(count),
          .items = count};
}

KernelPlan plan_tiled(const GemmSignature& signature) {
  constexpr int tile = 64;
  constexpr int threads = 128;
  const int depth = std::max(8, 64 / std::max(signature.a.type.bytes(), signature.b.type.bytes()));
  const auto two_stages = [](const Stage& stage) {
    return 2 * padded_leading(stage.length, stage.element_bytes) * stage.lines * stage.element_bytes;
  };
  return {.header = "inlay/kernels/tiled_gemm.cuh",
          .instantiation = fmt::format("inlay::detail::tiled_gemm_kernel<{}, {}, {}, {}, {}, {}, {}>",
                                       signature.a.source(), signature.b.source(), signature.c.source(), tile,
                                       tile, depth, threads),
          .threads = threads,
          .shared_bytes = two_stages({signature.a, tile, depth}) + two_stages({signature.b, depth, tile}),
          .tile = tile};
}

}  // namespace

KernelPlan plan_kernel(const GemmSignature& signature, const cuda::DeviceFacts& facts) {
  return signature.is_small() ? plan_batched(signature, facts) : plan_tiled(signature);
}

}  // namespace inlay::detail
