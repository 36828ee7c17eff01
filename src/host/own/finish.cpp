#include "host/own/finish.hpp"

#include "host/finish_sums.hpp"
#include "host/type_names.hpp"
#include "jit/load.hpp"
#include "jit/memo.hpp"
#include "text/text.hpp"

namespace inlay::detail {

std::string FinishSignature::source() const {
  return text("inlay::detail::Finish<inlay::detail::Addend({}), {}, inlay::Activation({}), {}>",
              static_cast<int>(addend), source_name_of(bias), static_cast<int>(activation),
              bias_is_tight != 0);
}

FinishSignature finish_signature(const GemmProblem& problem) {
  const Operand& bias = problem.bias;
  if (!has_bias(problem)) {
    return {equals(problem.beta, 0) ? Addend::nothing : Addend::output, problem.activation, {}};
  }
  const bool of_row = bias.cols == 1 || (bias.rows > 1 && bias.col_stride == 0);
  return {of_row ? Addend::bias_of_row : Addend::bias_of_col, problem.activation, bias.type,
          static_cast<short>((of_row ? bias.row_stride : bias.col_stride) == 1)};
}

FinishArguments finish_arguments(const GemmProblem& problem, Type sum) {
  const Type scale = scale_type(sum, problem.c.type);
  const bool of_row = finish_signature(problem).addend == Addend::bias_of_row;
  return {argument(problem.alpha, scale), argument(problem.beta, scale), problem.bias.data,
          of_row ? problem.bias.row_stride : problem.bias.col_stride};
}

void sum_parts(const Operand& parts, const GemmProblem& problem, const Workspace& workspace) {
  constexpr int threads = 256;
  struct Key {
    OperandSignature parts;
    OperandSignature c;
    FinishSignature finish;
    int sharers;
    int device;
  };
  static jit::Memo<Key, cuda::Kernel> kernels;
  const Operand& c = problem.c;
  const auto splits = static_cast<int>(parts.batch / c.batch);
  const int sharers = splits > 16 ? 8 : 1;
  const Key key{{parts.type},
                signature_of(c, c.type.real),
                finish_signature(problem),
                sharers,
                workspace.device().ordinal()};
  const cuda::Kernel& kernel = kernels.get(key, [&] {
    return jit::load_kernel(
        workspace.device(), "inlay/kernels/sum_splits.cuh",
        text("inlay::detail::sum_splits_kernel<{}, {}, {}, {}, {}>", source_name_of(parts.type),
             key.c.source(), key.finish.source(), threads, sharers));
  });
  const i64 runs = parts.batch_stride * parts.type.bytes() / widest_alignment * c.batch;
  workspace.launch(kernel, ceil_div<i64>(runs, threads / sharers), threads,
                   PassArguments{argument(parts), argument(c), c.rows, c.cols, c.batch, splits},
                   finish_arguments(problem, parts.type));
}

void finish_sums(const Operand& sums, const GemmProblem& problem, cuda::Device& device,
                 cuda::StreamHandle stream) {
  if (sums.row_stride == 1) return finish_sums(transposed(sums), transposed(problem), device, stream);
  sum_parts(sums, problem, Workspace(device, stream, 0));
}

}  // namespace inlay::detail
