#include "host/own_gemm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "cpu/visit.hpp"
#include "host/own_gemm_plan.hpp"
#include "jit/load.hpp"
#include "jit/memo.hpp"

namespace inlay::detail {
namespace {

struct KernelKey {
  GemmSignature signature;
  int device;
};

struct ReadyKernel {
  KernelPlan plan;
  cuda::Kernel kernel;
};

const ReadyKernel& kernel_for(const GemmSignature& signature, cuda::Device& device) {
  static jit::Memo<KernelKey, ReadyKernel> kernels;
  return kernels.get({signature, device.ordinal()}, [&] {
    const KernelPlan plan = plan_kernel(signature, device.facts());
    return ReadyKernel{plan, jit::load_kernel(device, plan.header, plan.instantiation, plan.shared_bytes)};
  });
}

KernelOperand argument(const Operand& operand) {
  return {operand.data, operand.row_stride, operand.col_stride, operand.batch_stride};
}

KernelScalar argument(const Scalar& scalar, Type type) {
  KernelScalar result{};
  visit(type, [&]<class T>(Identity<T>) {
    const T value = scalar.as<T>();
    std::memcpy(&result, &value, sizeof value);
  });
  return result;
}

unsigned blocks_for(const KernelPlan& plan, const Operand& c) {
  constexpr i64 most = 0x7fffffff;
  if (plan.tile > 0) {  // this kernel loops over whatever its grid does not cover
    return std::min(most, ceil_div<i64>(c.rows, plan.tile) * ceil_div<i64>(c.cols, plan.tile) * c.batch);
  }
  if (c.batch > most * plan.items) {
    throw Error(
        fmt::format("a batch of {} is more than the {} that one launch takes", c.batch, most * plan.items));
  }
  return ceil_div<i64>(c.batch, plan.items);
}

}  // namespace

bool own_gemm_is_faster(const GemmProblem& problem, Precision precision, const cuda::DeviceFacts& facts) {
  return signature_of(canonical(problem), precision, facts).is_small();
}

void own_gemm(const GemmProblem& given, Precision precision, cuda::Device& device,
              cuda::StreamHandle stream) {
  const GemmProblem problem = canonical(given);
  const GemmSignature signature = signature_of(problem, precision, device.facts());
  const ReadyKernel& ready = kernel_for(signature, device);
  const Type scale = scale_type(signature.sum(), problem.c.type);
  const GemmArguments arguments{.a = argument(problem.a),
                                .b = argument(problem.b),
                                .c = argument(problem.c),
                                .m = problem.c.rows,
                                .n = problem.c.cols,
                                .k = problem.a.cols,
                                .batch = problem.c.batch,
                                .alpha = argument(problem.alpha, scale),
                                .beta = argument(problem.beta, scale)};
  ready.kernel.launch({blocks_for(ready.plan, problem.c)}, {static_cast<unsigned>(ready.plan.threads)},
                      stream, arguments);
}

}  // namespace inlay::detail
