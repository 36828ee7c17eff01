#include "host/own/pipelined.hpp"

#include <algorithm>
#include <limits>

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

i64 workspace_for(const GemmProblem& problem, std::size_t limit) {
  const std::size_t operand_bytes = bytes_of(problem.a) + bytes_of(problem.b) + bytes_of(problem.c);
  return static_cast<i64>(std::min(operand_bytes, limit));
}

Workload workload_of(const GemmProblem& problem) {
  const bool is_heavy = !equals(problem.beta, 0) || problem.activation > Activation::relu;
  return {problem.c.rows,
          problem.c.cols,
          problem.a.cols,
          problem.c.batch,
          line_alignment(problem.a),
          line_alignment(problem.b),
          line_alignment(problem.c),
          is_heavy             ? Epilogue::heavy
          : is_linear(problem) ? Epilogue::light
                               : Epilogue::plain};
}

/// The form of a canonical problem that its engine likes. wgmma's threads hold neighbours in a row. With the
/// other engines, neighbouring threads go down a column.
PipelinedSignature orient(GemmProblem& problem, Precision precision, int sm) {
  const PipelinedSignature signature = pipelined_signature(problem, precision, sm);
  if (runs_on_wgmma(signature.request())) return signature;
  problem = canonical(problem, Order::row_major);
  return pipelined_signature(problem, precision, sm);
}

OperandSignature transposed(OperandSignature operand) {
  operand.order = transposed(operand.order);
  return operand;
}

void run_pipeline(const PipelinedSignature& signature, const TileChoice& tile, const GemmProblem& problem,
                  Workspace& workspace) {
  struct Key {
    PipelinedSignature signature;
    int device;
  };
  static jit::Memo<Key, cuda::Kernel> kernels;
  const PipelineRequest request = signature.request();
  const PipelinePlan plan = plan_pipeline(request);
  const cuda::Kernel& kernel = kernels.get({signature, workspace.device().ordinal()}, [&] {
    return jit::load_kernel(workspace.device(), "inlay/kernels/gemm.cuh", signature.instantiation(),
                            plan.shared_bytes, signature.definitions())
        .in_clusters(plan.cluster.size());
  });

  const PipelineArguments arguments = pipeline_arguments(request, problem, tile.splits);
  const int multiprocessors = workspace.device().facts().multiprocessors;
  const u32 blocks = tile.tiles_each > 0
                         ? ceil_div<u32>(arguments.schedule.count, tile.tiles_each)
                         : grid_size(arguments.schedule, plan, multiprocessors, request.blocks);
  workspace.launch(kernel, blocks, plan.threads, arguments, finish_arguments(problem, request.sum()));
}

/// False if there is no memory for the parts.
bool run_split(const PipelinedSignature& signature, const TileChoice& tile, const GemmProblem& problem,
               Workspace& workspace) {
  const Type sum = signature.request().sum();
  const i64 leading = round_up<i64>(problem.c.cols, widest_alignment / sum.bytes());
  Operand parts{sum,
                nullptr,
                problem.c.rows,
                problem.c.cols,
                leading,
                1,
                problem.c.batch * tile.splits,
                problem.c.rows * leading};
  parts.data = workspace.take(bytes_of({sum, nullptr, problem.c.rows, leading}) * parts.batch);
  if (parts.data == nullptr) return false;
  PipelinedSignature first = signature;
  first.c = {sum, sum.real, false, Order::row_major, Items::strided, widest_alignment};
  first.finish = {};
  run_pipeline(first, tile, {whole_number(1), problem.a, problem.b, {}, parts}, workspace);
  sum_parts(parts, problem, workspace);
  return true;
}

bool run(const TileChoice& tile, PipelinedSignature signature, GemmProblem problem, Workspace& workspace) {
  if (tile.flipped != 0) {
    problem = transposed(problem);
    signature = {transposed(signature.b),
                 transposed(signature.a),
                 transposed(signature.c),
                 finish_signature(problem),
                 {},
                 signature.target};
  }
  signature.tile = tile;
  if (tile.splits > 1) return run_split(signature, tile, problem, workspace);
  run_pipeline(signature, tile, problem, workspace);
  return true;
}

}  // namespace

PipelineRequest PipelinedSignature::request() const {
  return with_tile({{}, a.side(), b.side(), c.side(), true, target}, tile);
}

std::string PipelinedSignature::definitions() const {
  return text(
      "struct Shape : inlay::PipelineShape<{}, {}> {{ static constexpr int step = {}, depth = {}, "
      "threads = {}, cluster = {}, cluster_across = {}, cluster_deep = {}, blocks = {}, teams = {}; }};",
      tile.rows, tile.cols, tile.step, tile.depth, tile.threads, tile.cluster.down, tile.cluster.across,
      tile.cluster.deep, tile.blocks, tile.teams);
}

std::string PipelinedSignature::pipeline() const {
  return text("inlay::detail::Pipeline<Shape, {}, {}, {}, {}>", target, a.source(), b.source(), c.source());
}

std::string PipelinedSignature::instantiation() const {
  return text("inlay::detail::gemm_kernel<{}, {}>", pipeline(), finish.source());
}

PipelineArguments pipeline_arguments(const PipelineRequest& request, const GemmProblem& problem, int splits) {
  const PipelinePlan plan = plan_pipeline(request);
  const i64 batch = problem.c.batch / splits;
  PipelineArguments arguments{{},
                              {},
                              {},
                              argument(problem.a),
                              argument(problem.b),
                              argument(problem.c),
                              problem.c.rows,
                              problem.c.cols,
                              problem.a.cols,
                              batch,
                              {},
                              false,
                              false};
  if (!make_schedule(arguments, request, plan, splits)) {
    throw Error(text("{} products of {} x {} x {} are more than one launch takes", batch, problem.c.rows,
                     problem.c.cols, problem.a.cols));
  }
  encode_maps(arguments, tensors_of(arguments, request, plan), cuda::encode);
  return arguments;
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

Forecast forecast_pipelined(const GemmProblem& given, Precision precision, const cuda::DeviceFacts& facts) {
  GemmProblem problem = canonical(given, Order::col_major);
  const i64 spare_bytes = workspace_for(problem, std::numeric_limits<std::size_t>::max());
  const double repacking = imagine_repacked(problem, precision, facts.sm);
  const PipelineRequest request = orient(problem, precision, facts.sm).request();
  return {repacking + choose_tile(request, workload_of(problem), spare_bytes, facts).microseconds,
          request.sm == 90};
}

void pipelined_gemm(const GemmProblem& given, Precision precision, cuda::Device& device,
                    cuda::StreamHandle stream, std::size_t workspace_limit,
                    const std::optional<TileChoice>& imposed) {
  GemmProblem problem = canonical(given, Order::col_major);
  Workspace workspace(device, stream, workspace_for(problem, workspace_limit));
  repack_inputs(problem, precision, workspace);
  const PipelinedSignature signature = orient(problem, precision, device.facts().sm);
  const auto choose = [&](i64 spare_bytes) {
    return choose_tile(signature.request(), workload_of(problem), spare_bytes, device.facts()).tile;
  };
  if (!run(imposed ? *imposed : choose(workspace.bytes_left()), signature, problem, workspace)) {
    run(choose(0), signature, problem, workspace);
  }
}

}  // namespace inlay::detail
