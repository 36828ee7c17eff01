#include "host/own/pipelined.hpp"

#include <algorithm>
#include <array>

#include "host/operands.hpp"
#include "host/own/repack.hpp"
#include "inlay/pipeline/schedule.hpp"
#include "inlay/pipeline/tensors.hpp"
#include "jit/load.hpp"
#include "jit/memo.hpp"
#include "text/text.hpp"

namespace inlay::detail {
namespace {

/// The bytes of an operand's distinct matrices.
i64 bytes_of(const Operand& x) {
  const double bytes = static_cast<double>(x.rows) * static_cast<double>(x.cols) *
                       static_cast<double>(x.batch_stride == 0 ? 1 : x.batch) * x.type.bytes();
  return static_cast<i64>(std::min(bytes, 0x1p60));
}

Extents extents_of(const GemmProblem& problem) {
  return {problem.c.rows, problem.c.cols, problem.a.cols, problem.c.batch};
}

OperandSignature transposed(OperandSignature operand) {
  if (operand.order != Order::neither) {
    operand.order = operand.order == Order::row_major ? Order::col_major : Order::row_major;
  }
  return operand;
}

/// Replaces the inputs that keep a product off wgmma, where it has the work to pay for that. The size
/// of the batch has no say, since the engine can change an item's bits.
void repack_inputs(GemmProblem& problem, Precision precision, Workspace& workspace) {
  constexpr double least_products = 1 << 18;
  const int sm = workspace.device().facts().sm;
  const Real a = value_of(problem.a.type, precision, sm);
  const Real b = value_of(problem.b.type, precision, sm);
  const Operand& c = problem.c;
  if (sm != 90 || !has_wgmma({a, problem.a.type.complex}, {b, problem.b.type.complex}) ||
      sum_type({a}, {b}, c.type).bytes() != 4 ||
      static_cast<double>(c.rows * c.cols) * static_cast<double>(problem.a.cols) < least_products) {
    return;
  }
  struct Input {
    Operand& operand;
    Real value;
    Order along_k;
    i64 reuse;
    Operand form = {};
  };
  std::array<Input, 2> inputs{
      {{problem.a, a, Order::row_major, c.cols}, {problem.b, b, Order::col_major, c.rows}}};
  for (Input& input : inputs) {
    const bool mappable = suits_tma(input.operand);
    if (mappable && suits_wgmma(signature_of(input.operand, input.value).side(), input.along_k)) continue;
    Operand& form = input.form = repacked_form(input.operand, input.value, input.along_k);
    // mma.sync is half as fast as wgmma on aligned fp32 data, and far slower on the rest.
    const i64 least_reuse = mappable && input.operand.type.bytes() == 4 ? 512 : 48;
    if (input.reuse < least_reuse) return;
    form.data = workspace.take(form.batch * form.batch_stride * form.type.bytes());
    if (form.data == nullptr) return;
    if (form.batch == 1) form.batch_stride = 0;
  }
  for (Input& input : inputs) {
    if (input.form.data == nullptr) continue;
    repack(input.operand, input.form, workspace);
    input.operand = input.form;
  }
}

void run_pipeline(PipelinedSignature signature, const GemmProblem& problem, const Extents& extents,
                  Workspace& workspace) {
  struct Key {
    PipelinedSignature signature;
    int device;
  };
  static jit::Memo<Key, cuda::Kernel> kernels;
  const int splits = std::exchange(signature.tile.splits, 1);
  const int waves = std::exchange(signature.tile.waves, 1);
  const PipelineRequest request = signature.request();
  const PipelinePlan plan = plan_pipeline(request);
  const cuda::Kernel& kernel = kernels.get({signature, workspace.device().ordinal()}, [&] {
    return jit::load_kernel(workspace.device(), "inlay/kernels/gemm.cuh", signature.instantiation(),
                            plan.shared_bytes, signature.definitions())
        .in_clusters(plan.cluster);
  });

  PipelineArguments arguments{{},
                              {},
                              {},
                              argument(problem.a),
                              argument(problem.b),
                              argument(problem.c),
                              extents.m,
                              extents.n,
                              extents.k,
                              extents.batch,
                              {},
                              false,
                              false};
  if (!make_schedule(arguments, request, plan, splits)) {
    throw Error(text("{} products of {} x {} x {} are more than one launch takes", extents.batch, extents.m,
                     extents.n, extents.k));
  }
  const PipelineTensors tensors = tensors_of(arguments, request, plan);
  arguments.has_c_map = tensors.c.data != nullptr;
  if (tensors.a.data != nullptr) cuda::encode(arguments.a_map, tensors.a);
  if (tensors.b.data != nullptr) cuda::encode(arguments.b_map, tensors.b);
  if (tensors.c.data != nullptr) cuda::encode(arguments.c_map, tensors.c);
  const int resident = workspace.device().facts().multiprocessors * request.blocks * waves;
  workspace.launch(kernel, grid_size(arguments.schedule, plan, resident), plan.threads, arguments,
                   finish_arguments(problem, request.sum()));
}

/// False if there is no memory for the parts.
bool run_split(const PipelinedSignature& signature, const GemmProblem& problem, const Extents& extents,
               Workspace& workspace) {
  const Type sum = signature.request().sum();
  const i64 leading = round_up<i64>(extents.n, widest_alignment / sum.bytes());
  Operand parts{sum,
                nullptr,
                extents.m,
                extents.n,
                leading,
                1,
                extents.batch * signature.tile.splits,
                extents.m * leading};
  parts.data = workspace.take(bytes_of({sum, nullptr, extents.m, leading}) * parts.batch);
  if (parts.data == nullptr) return false;
  PipelinedSignature first = signature;
  first.c = {sum, sum.real, false, Order::row_major, Items::strided, widest_alignment};
  first.finish = {};
  run_pipeline(first, {whole_number(1), problem.a, problem.b, {}, parts}, extents, workspace);
  sum_parts(parts, problem, workspace);
  return true;
}

bool run(TileChoice tile, PipelinedSignature signature, GemmProblem problem, Workspace& workspace) {
  if (std::exchange(tile.flipped, 0) != 0) {
    problem = transposed(problem);
    signature = {transposed(signature.b),
                 transposed(signature.a),
                 transposed(signature.c),
                 finish_signature(problem),
                 {},
                 signature.target};
  }
  signature.tile = tile;
  if (tile.splits > 1) return run_split(signature, problem, extents_of(problem), workspace);
  run_pipeline(signature, problem, extents_of(problem), workspace);
  return true;
}

}  // namespace

PipelineRequest PipelinedSignature::request() const {
  return with_tile({a.side(), b.side(), c.side(), true, target}, tile);
}

std::string PipelinedSignature::definitions() const {
  return text(
      "struct Shape : inlay::PipelineShape<{}, {}> {{ static constexpr int step = {}, depth = {}, "
      "threads = {}, cluster = {}, blocks = {}, teams = {}; }};",
      tile.rows, tile.cols, tile.step, tile.depth, tile.threads, tile.cluster, tile.blocks, tile.teams);
}

std::string PipelinedSignature::instantiation() const {
  return text("inlay::detail::gemm_kernel<inlay::detail::Pipeline<Shape, {}, {}, {}, {}>, {}>", target,
              a.source(), b.source(), c.source(), finish.source());
}

PipelinedSignature pipelined_signature(const GemmProblem& problem, Precision precision, int sm) {
  const Real a = value_of(problem.a.type, precision, sm);
  const Real b = value_of(problem.b.type, precision, sm);
  PipelinedSignature signature{signature_of(problem.a, a),
                               signature_of(problem.b, b),
                               signature_of(problem.c, problem.c.type.real),
                               finish_signature(problem),
                               {64, 64}};
  signature.target = sm == 90 && suits_tma(problem.a) && suits_tma(problem.b) ? 90 : sm >= 80 ? 80 : 75;
  return signature;
}

void pipelined_gemm(const GemmProblem& given, Precision precision, cuda::Device& device,
                    cuda::StreamHandle stream, std::size_t workspace_limit,
                    const std::optional<TileChoice>& imposed) {
  GemmProblem problem = canonical(given, Order::col_major);
  const std::size_t operand_bytes = bytes_of(problem.a) + bytes_of(problem.b) + bytes_of(problem.c);
  Workspace workspace(device, stream, static_cast<i64>(std::min(operand_bytes, workspace_limit)));
  repack_inputs(problem, precision, workspace);

  // wgmma's threads hold neighbours in a row. With the other engines, neighbouring threads go down a column.
  PipelinedSignature signature = pipelined_signature(problem, precision, device.facts().sm);
  if (!can_use_wgmma(signature.request())) {
    problem = canonical(problem, Order::row_major);
    signature = pipelined_signature(problem, precision, device.facts().sm);
  }
  const auto choose = [&](i64 spare_bytes) {
    return choose_tile(signature.request(), extents_of(problem), spare_bytes, device.facts());
  };
  if (!run(imposed ? *imposed : choose(workspace.bytes_left()), signature, problem, workspace)) {
    run(choose(0), signature, problem, workspace);
  }
}

}  // namespace inlay::detail
