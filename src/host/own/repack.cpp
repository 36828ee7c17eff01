#include "host/own/repack.hpp"

#include "host/operands.hpp"
#include "inlay/pipeline/tensors.hpp"
#include "jit/load.hpp"
#include "jit/memo.hpp"
#include "text/text.hpp"

namespace inlay::detail {

bool suits_tma(const Operand& input) {
  const PipelineSide side = signature_of(input, input.type.real).side();
  return tensor_shape(side, argument(input), input.rows, input.cols, input.batch).data != nullptr;
}

Operand repacked_form(const Operand& input, Real value, Order along_k) {
  Operand form{{value}, nullptr, input.rows, input.cols};
  const int bytes = form.type.bytes();
  const bool may_keep_order = bytes == 2 && input.rows > 1 && input.cols > 1;
  const bool by_rows = may_keep_order ? runs_along_rows(input) : along_k == Order::row_major;
  // Long lines start on a cache line, which makes TMA's requests the fewest.
  const i64 length = by_rows ? input.cols : input.rows;
  const i64 leading = round_up<i64>(length, (length * bytes >= 2048 ? line_bytes : widest_alignment) / bytes);
  form.row_stride = by_rows ? leading : 1;
  form.col_stride = by_rows ? 1 : leading;
  form.batch = input.batch_stride == 0 ? 1 : input.batch;
  form.batch_stride = leading * (by_rows ? input.rows : input.cols);
  return form;
}

void repack(const Operand& input, const Operand& form, Workspace& workspace) {
  constexpr int tile = 64;
  constexpr int threads = 256;
  struct Key {
    OperandSignature from;
    OperandSignature to;
    int device;
  };
  static jit::Memo<Key, cuda::Kernel> kernels;
  const Key key{signature_of(input, form.type.real), signature_of(form, form.type.real),
                workspace.device().ordinal()};
  const cuda::Kernel& kernel = kernels.get(key, [&] {
    const int bytes = form.type.bytes();
    return jit::load_kernel(workspace.device(), "inlay/kernels/repack.cuh",
                            text("inlay::detail::repack_kernel<{}, {}, {}, {}>", key.from.source(),
                                 key.to.source(), tile, threads),
                            padded_leading(tile, bytes) * tile * bytes);
  });
  workspace.launch(kernel, ceil_div<i64>(form.rows, tile) * ceil_div<i64>(form.cols, tile) * form.batch,
                   threads,
                   PassArguments{argument(input), argument(form), form.rows, form.cols, form.batch, 1});
}

}  // namespace inlay::detail
