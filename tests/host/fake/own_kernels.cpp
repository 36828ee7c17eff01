// The double of Inlay's kernels on the fake GPU: the CPU backend, run when the stream is waited for.
#include <algorithm>
#include <array>
#include <vector>

#include "cpu/gemm.hpp"
#include "cpu/solve.hpp"
#include "cpu/store.hpp"
#include "cuda/memory.hpp"
#include "host/fake/machine.hpp"
#include "host/finish_sums.hpp"
#include "host/item_passes.hpp"
#include "host/operands.hpp"
#include "host/overlap.hpp"
#include "host/own_emulated.hpp"
#include "host/own_gemm.hpp"
#include "host/own_solve.hpp"

namespace inlay::detail {
namespace {

void* resolve_elements(const Operand& x) {
  const Span span = span_of(x);
  void* lowest = fake::resolve(static_cast<std::byte*>(x.data) + span.begin, span.end - span.begin);
  return static_cast<std::byte*>(lowest) - span.begin;
}

/// The operand where the host can reach it. `pointers` holds its new array, if it has one.
Operand resolved(Operand x, std::vector<void*>& pointers) {
  if (is_empty(x)) return x;
  if (!x.indirect) {
    x.data = resolve_elements(x);
    return x;
  }
  auto* const* array = static_cast<void**>(fake::resolve(x.data, x.batch * sizeof(void*)));
  for (i64 i = 0; i < x.batch; ++i) pointers.push_back(resolve_elements(matrix_at(x, array[i])));
  x.data = pointers.data();
  return x;
}

GemmProblem with_bias_resolved(GemmProblem problem) {
  if (has_bias(problem)) problem.bias.data = resolve_elements(problem.bias);
  return problem;
}

}  // namespace

bool own_gemm_is_faster(const GemmProblem& problem, Precision, const cuda::DeviceFacts&) {
  return problem.c.rows <= 32 && problem.c.cols <= 32 && problem.a.cols <= 32;
}

void own_gemm(const GemmProblem& problem, Precision precision, cuda::Device& device,
              cuda::StreamHandle stream, std::size_t /*workspace_limit*/) {
  if (fake::current_device() != device.ordinal()) throw Error("the device's context is not current");
  ++fake::state().launches;
  fake::enqueue(stream, [=] {
    std::vector<void*> a;
    std::vector<void*> b;
    std::vector<void*> c;
    GemmProblem seen = with_bias_resolved(problem);
    seen.a = resolved(problem.a, a);
    seen.b = resolved(problem.b, b);
    seen.c = resolved(problem.c, c);
    cpu::gemm(seen, precision);
  });
}

const char* why_not_emulated(const GemmProblem& given, int bits, const cuda::DeviceFacts&,
                             std::size_t workspace_limit) {
  if (std::min({given.c.rows, given.c.cols, given.a.cols}) < 40) return "the shape is too small";
  return workspace_limit < emulation_bytes(given, bits) / 8 ? "the limit is too low" : nullptr;
}

std::size_t emulation_bytes(const GemmProblem& problem, int /*bits*/) {
  return 8 * (problem.c.rows + problem.c.cols) * problem.a.cols;
}

bool emulated_gemm(const GemmProblem& given, int bits, cuda::Device& device, cuda::StreamHandle stream,
                   std::size_t workspace_limit) {
  const std::size_t whole = emulation_bytes(given, bits);
  const auto workspace = cuda::Buffer::if_possible(device, std::min(whole, workspace_limit), stream);
  if (workspace.data() == nullptr) return false;
  ++(workspace_limit < whole ? fake::state().emulations_in_panels : fake::state().whole_emulations);
  own_gemm(given, Precision::native, device, stream, 0);
  return true;
}

void own_solve(const SolveProblem& given, cuda::Device& device, cuda::StreamHandle stream,
               std::size_t /*workspace_limit*/) {
  if (fake::current_device() != device.ordinal()) throw Error("the device's context is not current");
  if (given.a.rows == 0 || count_of(given) == 0) throw Error("the problem is empty");
  ++fake::state().launches;
  fake::enqueue(stream, [=] {
    std::array<std::vector<void*>, 4> arrays;
    auto* array = arrays.data();
    SolveProblem seen = given;
    for (Operand* x : {&seen.a, &seen.pivots, &seen.b, &seen.info}) *x = resolved(*x, *array++);
    cpu::solve(seen);
  });
}

void own_item_pass(ItemPass pass, Type type, const ItemPassArguments& arguments, cuda::Device& device,
                   cuda::StreamHandle stream) {
  if (fake::current_device() != device.ordinal()) throw Error("the device's context is not current");
  ++fake::state().launches;
  fake::enqueue(stream, [=] {
    ItemPassArguments seen = arguments;
    const auto resolve = [&](KernelOperand& x, bool is_info) {
      x.data =
          resolve_elements({is_info ? Type{Real::int32} : type, x.data, is_info ? 1 : seen.rows,
                            is_info ? 1 : seen.cols, x.row_stride, x.col_stride, seen.batch, x.batch_stride});
    };
    resolve(seen.from, pass == ItemPass::void_if_failed);
    resolve(seen.to, pass == ItemPass::find_zero_pivot);
    if (seen.flag != nullptr) seen.flag = static_cast<int*>(fake::resolve(seen.flag, sizeof(int)));
    run_item_pass(pass, type, seen);
  });
}

void finish_sums(const Operand& sums, const GemmProblem& problem, cuda::Device& device,
                 cuda::StreamHandle stream) {
  // The CPU's store reads sums by columns.
  if (sums.row_stride != 1) return finish_sums(transposed(sums), transposed(problem), device, stream);
  if (sums.col_stride * sums.type.bytes() % 16 != 0) throw Error("the sums are not padded");
  ++fake::state().launches;
  fake::enqueue(stream, [=] {
    GemmProblem seen = with_bias_resolved(problem);
    const std::vector<std::byte> bias = cpu::convert_bias(seen, sums.type);
    for (i64 item = 0; item < seen.c.batch; ++item) {
      const auto at = [&](const Operand& x) { return resolve_elements(matrix_at(x, start_of(x, item))); };
      cpu::store_for(seen, sums.type)(
          seen, {seen.c.rows, seen.c.cols, at(sums), sums.col_stride, static_cast<std::byte*>(at(seen.c))});
    }
  });
}

}  // namespace inlay::detail
