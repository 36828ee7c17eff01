#include "host/own/batched.hpp"

#include <algorithm>
#include <bit>

#include "host/operands.hpp"
#include "jit/load.hpp"
#include "jit/memo.hpp"
#include "text/text.hpp"

namespace inlay::detail {
namespace {

/// One operand's matrix in shared memory, as lines (columns, or rows if it is row-major) of `length`
/// elements.
struct Stage {
  int length;
  int lines;
  int element_bytes;
  int leading;
  bool repeated;

  Stage(const OperandSignature& operand, int rows, int cols)
      : length(operand.order == Order::row_major ? cols : rows),
        lines(operand.order == Order::row_major ? rows : cols),
        element_bytes(operand.type.bytes()),
        leading(length),
        repeated(operand.items == Items::repeated) {}

  int bytes(int count) const {
    return round_up(leading * lines * (repeated ? 1 : count) * element_bytes, 16);
  }

  /// The fewest matrices that end on 16 bytes, so that the next block's share can be copied wide.
  int aligned_count() const { return std::max(1, 16 / power_of_two_in(i64{length} * lines * element_bytes)); }

  /// Pads lines that are a multiple of `bytes` long, and so start in the same few banks. Padding shorter
  /// lines costs more than their conflicts do: it splits the copy's requests.
  void pad_multiples_of(int bytes) {
    if (length * element_bytes % bytes == 0) leading = padded_leading(length, element_bytes);
  }
};

/// The threads that share one product. A multiple of 32 gets the tensor cores, where the types have any.
int team_size(const BatchedSignature& signature, bool has_mma) {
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

}  // namespace

BatchedPlan plan_batched(const BatchedSignature& signature, const cuda::DeviceFacts& facts) {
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

  return {
      .instantiation = text("inlay::detail::batched_gemm_kernel<{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}>",
                            signature.a.source(), signature.b.source(), signature.c.source(), signature.m,
                            signature.n, signature.k, team, count, a.leading, b.leading, c.leading),
      .threads = team * count,
      .shared_bytes = bytes(count),
      .items = count};
}

bool is_small(const GemmProblem& problem, const cuda::DeviceFacts& facts) {
  constexpr i64 longest_side = 256;
  constexpr i64 most_results = i64{64} * 64;
  const i64 m = problem.c.rows;
  const i64 n = problem.c.cols;
  const i64 k = problem.a.cols;
  if (k == 0 || equals(problem.alpha, 0) || is_linear(problem)) return false;
  if (std::max({m, n, k}) > longest_side || m * n > most_results) return false;
  const i64 bytes =
      std::max((m * problem.a.type.bytes() + n * problem.b.type.bytes()) * k, m * n * problem.c.type.bytes());
  return bytes <= std::min(64 * 1024, facts.shared_bytes_per_block / 2);
}

BatchedSignature batched_signature(const GemmProblem& problem, Precision precision, int sm) {
  return {signature_of(problem.a, value_of(problem.a.type, precision, sm), true),
          signature_of(problem.b, value_of(problem.b.type, precision, sm), true),
          signature_of(problem.c, problem.c.type.real, true),
          static_cast<int>(problem.c.rows),
          static_cast<int>(problem.c.cols),
          static_cast<int>(problem.a.cols)};
}

void batched_gemm(const GemmProblem& given, Precision precision, cuda::Device& device,
                  cuda::StreamHandle stream) {
  struct Key {
    BatchedSignature signature;
    int device;
  };
  struct Ready {
    BatchedPlan plan;
    cuda::Kernel kernel;
  };
  static jit::Memo<Key, Ready> kernels;

  const GemmProblem problem = canonical(given, Order::row_major);
  const BatchedSignature signature = batched_signature(problem, precision, device.facts().sm);
  const auto& [plan, kernel] = kernels.get({signature, device.ordinal()}, [&] {
    const BatchedPlan made = plan_batched(signature, device.facts());
    return Ready{made, jit::load_kernel(device, "inlay/kernels/batched_gemm.cuh", made.instantiation,
                                        made.shared_bytes)};
  });
  const i64 batch = problem.c.batch;
  if (const i64 most = i64{unbounded} * plan.items; batch > most) {
    throw Error(text("a batch of {} is more than the {} that one launch takes", batch, most));
  }
  const Type scale = scale_type(signature.sum(), problem.c.type);
  kernel.launch({static_cast<unsigned>(ceil_div<i64>(batch, plan.items))},
                {static_cast<unsigned>(plan.threads)}, stream,
                GemmArguments{argument(problem.a), argument(problem.b), argument(problem.c), batch,
                              argument(problem.alpha, scale), argument(problem.beta, scale)});
}

}  // namespace inlay::detail
