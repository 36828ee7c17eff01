#include "host/item_passes.hpp"

#include <cstring>

#include "cuda/memory.hpp"
#include "host/own/signature.hpp"
#include "host/stream_gate.hpp"
#include "inlay/kernels/around_solve.cuh"

namespace inlay::detail {
namespace {

bool has_tight_rows(const KernelOperand& x, i64 rows, i64 cols) {
  return (cols == 1 || x.col_stride == 1) && (rows == 1 || x.row_stride == cols);
}

bool is_one_plain_copy(const ItemPassArguments& x) {
  const i64 elements = x.rows * x.cols;
  return x.part == Needed::all && has_tight_rows(x.from, x.rows, x.cols) &&
         (x.batch == 1 || (x.from.batch_stride == elements && x.to.batch_stride == elements));
}

template <class T>
void copy_item(const ItemPassArguments& x, i64 item) {
  for (i64 row = 0; row < x.rows; ++row) {
    const T* const from = element_of<T>(x.from, item, row, 0);
    T* const to = element_of<T>(x.to, item, row, 0);
    for (i64 col = 0; col < x.cols; ++col)
      to[col] = is_needed(x.part, row, col) ? from[col * x.from.col_stride] : T{};
  }
}

template <class T>
void pass_over_items(ItemPass pass, const ItemPassArguments& x) {
  for (i64 item = 0; item < x.batch; ++item) {
    if (pass == ItemPass::copy) copy_item<T>(x, item);
    if (pass == ItemPass::find_zero_pivot) find_zero_pivot<T>(x, item);
    if (pass == ItemPass::void_if_failed) void_if_failed<T>(x, item);
  }
}

void make_pass(const Context& context, ItemPass pass, Type type, const ItemPassArguments& x) {
  const bool is_plain = pass == ItemPass::copy && is_one_plain_copy(x);
  const auto bytes = static_cast<std::size_t>(x.rows * x.cols * x.batch * type.bytes());
  if (cuda::Device* const device = device_of(context)) {
    const cuda::DeviceScope scope(*device);
    if (is_plain) return cuda::copy_on_device(x.to.data, x.from.data, bytes, context.stream());
    own_item_pass(pass, type, x, *device, context.stream());
  } else if (is_plain) {
    std::memcpy(x.to.data, x.from.data, bytes);
  } else {
    run_item_pass(pass, type, x);
  }
}

}  // namespace

void run_item_pass(ItemPass pass, Type type, const ItemPassArguments& x) {
  if (type.is_integer()) {
    for (i64 item = 0; item < x.batch; ++item) copy_item<int>(x, item);
  } else if (type.real == Real::fp32) {
    (type.complex ? pass_over_items<Complex<float>> : pass_over_items<float>)(pass, x);
  } else {
    (type.complex ? pass_over_items<Complex<double>> : pass_over_items<double>)(pass, x);
  }
}

void copy_items(const Context& context, const Operand& from, const Operand& to, Needed part) {
  make_pass(context, ItemPass::copy, to.type,
            {argument(from), argument(to), to.rows, to.cols, to.batch, part, nullptr});
}

void find_zero_pivots(const Context& context, const Operand& a, const Operand& info) {
  make_pass(context, ItemPass::find_zero_pivot, a.type,
            {argument(a), argument(info), a.rows, a.cols, info.batch, Needed::all, nullptr});
}

void void_failures(const Context& context, const Operand& info, const Operand& x, int* flag) {
  make_pass(context, ItemPass::void_if_failed, x.type,
            {argument(info), argument(x), x.rows, x.cols, x.batch, Needed::all, flag});
}

}  // namespace inlay::detail
