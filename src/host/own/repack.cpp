#include "host/own/repack.hpp"

#include <array>
#include <optional>

#include "host/operands.hpp"
#include "inlay/pipeline/tensors.hpp"
#include "jit/load.hpp"
#include "jit/memo.hpp"
#include "text/text.hpp"

namespace inlay::detail {
namespace {

/// Has no data yet.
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

i64 form_bytes(const Operand& form) { return form.batch * form.batch_stride * form.type.bytes(); }

/// The forms that A and B should take, if other than their own.
using Forms = std::array<std::optional<Operand>, 2>;

Forms wanted_forms(const GemmProblem& problem, Precision precision, int sm) {
  constexpr double least_products = 1 << 18;
  const Real a = value_of(problem.a.type, precision, sm);
  const Real b = value_of(problem.b.type, precision, sm);
  const Operand& c = problem.c;
  const double products = static_cast<double>(c.rows * c.cols) * static_cast<double>(problem.a.cols);
  if (sm != 90 || !has_wgmma({a, problem.a.type.complex}, {b, problem.b.type.complex}) ||
      sum_type({a}, {b}, c.type).bytes() != 4 || products < least_products) {
    return {};
  }
  // One input can pass through registers as it is, so of two the smaller is repacked.
  const auto may_stay = [](const Operand& input, Real value, Order along_k) {
    return suits_tma(input) && can_be_held(signature_of(input, value).side(), along_k);
  };
  const bool b_may_stay = may_stay(problem.b, b, Order::col_major);
  const auto items = [](const Operand& input) { return input.batch_stride == 0 ? 1 : input.batch; };
  const bool a_stays = may_stay(problem.a, a, Order::row_major) &&
                       (!b_may_stay || c.rows * items(problem.a) >= c.cols * items(problem.b));
  const Operand* held = a_stays ? &problem.a : b_may_stay ? &problem.b : nullptr;
  bool pays = true;
  const auto form_of = [&](const Operand& input, Real value, Order along_k,
                           i64 reuse) -> std::optional<Operand> {
    if (&input == held) return {};
    const bool mappable = suits_tma(input);
    if (mappable && suits_wgmma(signature_of(input, value).side(), along_k)) return {};
    // mma.sync takes aligned fp32 data at a quarter to a half of wgmma's speed, and the rest far more slowly.
    const bool is_bearable = mappable && input.type.bytes() == 4;
    pays = pays &&
           (is_bearable ? reuse >= 192 && products * static_cast<double>(c.batch) >= 0x1p31 : reuse >= 48);
    return repacked_form(input, value, along_k);
  };
  const Forms forms{form_of(problem.a, a, Order::row_major, c.cols),
                    form_of(problem.b, b, Order::col_major, c.rows)};
  return pays ? forms : Forms{};
}

/// Calls make(input, form) for each form, which then takes its input's place.
template <class Make>
void replace_inputs(GemmProblem& problem, Forms forms, const Make& make) {
  for (Operand* input : {&problem.a, &problem.b}) {
    std::optional<Operand>& form = forms[input == &problem.a ? 0 : 1];
    if (!form) continue;
    make(*input, *form);
    *input = *form;
    if (input->batch == 1) input->batch_stride = 0;
  }
}

}  // namespace

bool suits_tma(const Operand& input) {
  const PipelineSide side = signature_of(input, input.type.real).side();
  // An operand that is yet to be staged or repacked has no address, and will get an aligned one.
  alignas(widest_alignment) static char somewhere;
  KernelOperand operand = argument(input);
  if (operand.data == nullptr) operand.data = &somewhere;
  return tensor_shape(side, operand, input.rows, input.cols, input.batch).data != nullptr;
}

void repack_inputs(GemmProblem& problem, Precision precision, Workspace& workspace) {
  Forms forms = wanted_forms(problem, precision, workspace.device().facts().sm);
  for (std::optional<Operand>& form : forms) {
    if (!form) continue;
    form->data = workspace.take(form_bytes(*form));
    if (form->data == nullptr) return;
  }
  replace_inputs(problem, forms,
                 [&](const Operand& input, const Operand& form) { repack(input, form, workspace); });
}

double imagine_repacked(GemmProblem& problem, Precision precision, int sm) {
  constexpr double launch_us = 7.5;  // with the memory that it borrows
  constexpr double bytes_per_us = 2.5e6;
  double time = 0;
  replace_inputs(problem, wanted_forms(problem, precision, sm),
                 [&](const Operand& input, const Operand& form) {
                   const double growth = static_cast<double>(input.type.bytes()) / form.type.bytes();
                   time += launch_us + static_cast<double>(form_bytes(form)) * (1 + growth) / bytes_per_us;
                 });
  return time;
}

}  // namespace inlay::detail
