#include "host/finish_sums.hpp"

#include "host/own/pipelined.hpp"
#include "host/own/workspace.hpp"
#include "host/type_names.hpp"
#include "jit/load.hpp"
#include "jit/memo.hpp"
#include "text/text.hpp"

namespace inlay::detail {

void finish_sums(const Operand& sums, const GemmProblem& problem, cuda::Device& device,
                 cuda::StreamHandle stream) {
  if (sums.row_stride == 1) return finish_sums(transposed(sums), transposed(problem), device, stream);

  constexpr int threads = 256;
  struct Key {
    OperandSignature sums;
    OperandSignature c;
    FinishSignature finish;
    int device;
  };
  static jit::Memo<Key, cuda::Kernel> kernels;
  const Operand& c = problem.c;
  const Operand& bias = problem.bias;
  const bool of_row = bias.col_stride == 0;
  FinishSignature finish{equals(problem.beta, 0) ? Addend::nothing : Addend::output, problem.activation,
                         bias.type};
  if (has_bias(problem)) finish.addend = of_row ? Addend::bias_of_row : Addend::bias_of_col;
  const Key key{{sums.type}, signature_of(c, c.type.real), finish, device.ordinal()};
  const cuda::Kernel& kernel = kernels.get(key, [&] {
    return jit::load_kernel(device, "inlay/kernels/sum_splits.cuh",
                            text("inlay::detail::sum_splits_kernel<{}, {}, {}, {}, 1>",
                                 source_name_of(sums.type), key.c.source(), finish.source(), threads));
  });

  const Type scale = scale_type(sums.type, c.type);
  const i64 runs = sums.batch_stride * sums.type.bytes() / widest_alignment * c.batch;
  Workspace(device, stream, 0)
      .launch(kernel, ceil_div<i64>(runs, threads), threads,
              PassArguments{argument(sums), argument(c), c.rows, c.cols, c.batch, 1},
              FinishArguments{argument(problem.alpha, scale), argument(problem.beta, scale), bias.data,
                              of_row ? bias.row_stride : bias.col_stride});
}

}  // namespace inlay::detail
