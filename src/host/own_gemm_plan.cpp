#include "host/own_gemm_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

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

  /// Pads lines that are a multiple of `bytes` long, and so start in the same few banks. Padding shorter
  /// lines costs more than their conflicts do: it splits the copy's requests.
  void pad_multiples_of(int bytes) {
    if (length * element_bytes % bytes == 0) leading = padded_leading(length, element_bytes);
  }
};

/// The threads that share one product. A multiple of 32 gets the tensor cores, where the types have any.
int team_size(const GemmSignature& signature, bool has_mma) {
  const int results = signature.m * signature.n;
  const int sum_bytes = signature.sum().bytes();
  if (has_mma && std::min(signature.m, signature.n) >= 8 && results * sum_bytes >= 12 * 12 * 4) {
    return 32 * ceil_div(results, 32 * std::min(40, 320 / sum_bytes));
  }
  // Few threads with many sums each load the least. A deep product needs more, or its inputs would fill
  // shared memory with too few threads to work on them.
  const int input_bytes =
      (signature.m * signature.a.type.bytes() + signature.n * signature.b.type.bytes()) * signature.k;
  const int threads =
      std::max(ceil_div(results * sum_bytes, 160), std::min({results, input_bytes / 256, 32}));
  return threads > 32 ? round_up(threads, 32)
                      : static_cast<int>(std::bit_ceil(static_cast<unsigned>(threads)));
}

KernelPlan plan_batched(const GemmSignature& signature, const cuda::DeviceFacts& facts) {
  Stage a(signature.a, signature.m, signature.k);
  Stage b(signature.b, signature.k, signature.n);
  Stage c(signature.c, signature.m, signature.n);
  const bool has_mma =
      choose_mma(signature.a.value_type(), signature.b.value_type(), signature.sum(), facts.sm).exists;
  const int team = team_size(signature, has_mma);
  const auto bytes = [&](int count) { return std::max(a.bytes(count) + b.bytes(count), c.bytes(count)); };
  const int budget = std::min(facts.shared_bytes_per_block, 96 * 1024);

  // Without tensor cores, neighbouring threads take neighbouring rows of A.
  a.pad_multiples_of(signature.a.order == Order::row_major && !has_mma ? 64 : 128);
  b.pad_multiples_of(128);
  c.pad_multiples_of(128);

  const int aligned = std::max({a.aligned_count(), b.aligned_count(), c.aligned_count()});
  int count = round_up(std::max(1, 128 / team), aligned);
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
