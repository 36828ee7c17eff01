#include "host/own_solve.hpp"

#include <algorithm>

#include "cuda/memory.hpp"
#include "host/own/solve_plan.hpp"
#include "host/refusal.hpp"
#include "jit/load.hpp"
#include "jit/memo.hpp"
#include "text/text.hpp"

namespace inlay::detail {
namespace {

constexpr i64 most_blocks_down = 65535;

/// Blocks that only read `a` share out its right-hand sides.
int sides_for_one_block(const SolveProblem& problem) {
  constexpr i64 usual = 256;
  const i64 sides = std::max<i64>(problem.b.cols, 1);
  return static_cast<int>(has_info(problem.routine) ? sides
                                                    : round_up(ceil_div(sides, most_blocks_down), usual));
}

KernelOperand from_item(const Operand& operand, i64 first) {
  KernelOperand result = argument(operand);
  const i64 bytes = operand.indirect ? i64{sizeof(void*)} : operand.type.bytes();
  result.data = static_cast<char*>(operand.data) + first * operand.batch_stride * bytes;
  return result;
}

/// Room for as many items of an inverse as may be had, up to `items`, which it lowers to that.
cuda::Buffer scratch_for(const SolveProblem& problem, i64& items, cuda::Device& device,
                         cuda::StreamHandle stream, std::size_t limit) {
  const i64 each = problem.a.rows * (problem.a.rows + 1) * problem.a.type.bytes();
  items = std::min({items, static_cast<i64>(limit / each), i64{16} * device.facts().multiprocessors});
  for (; items > 0; items /= 2) {
    cuda::Buffer buffer = cuda::Buffer::if_possible(device, items * each, stream);
    if (buffer.data() != nullptr) return buffer;
  }
  throw Refusal(text("an inverse of order {} needs {} bytes of workspace, and {}", problem.a.rows, each,
                     static_cast<std::size_t>(each) > limit ? text("the limit leaves {}", limit)
                                                            : "the device has no room"));
}

}  // namespace

void launch_solve(const SolveSignature& signature, const SolveProblem& problem, cuda::Device& device,
                  cuda::StreamHandle stream, std::size_t workspace_limit) {
  struct Key {
    SolveSignature signature;
    int device;
  };
  static jit::Memo<Key, cuda::Kernel> kernels;
  const cuda::Kernel& kernel = kernels.get({signature, device.ordinal()}, [&] {
    const SolvePlan plan = plan_solve(signature);
    return jit::load_kernel(device, "inlay/kernels/batched_solve.cuh", plan.instantiation, plan.shared_bytes);
  });

  i64 items = std::min(problem.b.batch, i64{1} << 30);
  cuda::Buffer scratch;
  if (problem.routine == Solver::inverse && signature.is_staged == 0) {
    scratch = scratch_for(problem, items, device, stream, workspace_limit);
  }
  const int sides_each = sides_for_one_block(problem);
  const i64 down = signature.is_staged != 0 ? 1 : std::max<i64>(1, ceil_div<i64>(problem.b.cols, sides_each));
  for (i64 first = 0; first < problem.b.batch; first += items) {
    const i64 count = std::min(items, problem.b.batch - first);
    kernel.launch(
        {static_cast<unsigned>(ceil_div<i64>(count, signature.count)), static_cast<unsigned>(down)},
        {static_cast<unsigned>(signature.team * signature.count)}, stream,
        SystemArguments{from_item(problem.a, first), from_item(problem.pivots, first),
                        from_item(problem.b, first), static_cast<int*>(from_item(problem.info, first).data),
                        problem.info.batch_stride, count, static_cast<int>(problem.a.rows),
                        static_cast<int>(problem.b.cols), sides_each, argument(problem.alpha, problem.a.type),
                        problem.pivot_floor, scratch.data()});
  }
}

void own_solve(const SolveProblem& given, cuda::Device& device, cuda::StreamHandle stream,
               std::size_t workspace_limit) {
  const SolveProblem problem = canonical(given);
  launch_solve(solve_signature(problem, device.facts()), problem, device, stream, workspace_limit);
}

}  // namespace inlay::detail
