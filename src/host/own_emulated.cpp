#include "host/own_emulated.hpp"

#include "host/operands.hpp"
#include "host/own/emulation_panels.hpp"
#include "host/own/pipelined.hpp"
#include "host/type_names.hpp"
#include "inlay/emulation/prepare.hpp"
#include "jit/load.hpp"
#include "jit/memo.hpp"
#include "text/text.hpp"

namespace inlay::detail {
namespace {

constexpr char emulation_header[] = "inlay/kernels/emulated_gemm.cuh";

Method method_of(const GemmProblem& problem, int bits) { return method_for(problem.a.type.real, bits); }

std::optional<EmulationPanels> panels_of(const GemmProblem& problem, int bits, const cuda::DeviceFacts& facts,
                                         std::size_t limit) {
  return plan_panels(method_of(problem, bits), problem.c.rows, problem.c.cols, problem.a.cols, limit,
                     facts.multiprocessors);
}

/// Launches the stages that Preparation orders.
class StageRunner {
 public:
  StageRunner(const Workspace& workspace, const Method& method)
      : multiprocessors(workspace.device().facts().multiprocessors), workspace_(workspace), method_(method) {}

  void clear(void* memory, std::size_t bytes) const { cuda::fill(memory, 0, bytes, workspace_.stream()); }
  static void encode(TensorMap& map, const TensorShape& shape) { cuda::encode(map, shape); }

  void scan(const StageLaunch& how, const SplitArguments& x) const { launch(Stage::scan, how, x); }
  void split(const StageLaunch& how, const SplitArguments& x) const { launch(Stage::split, how, x); }
  void guard(const StageLaunch& how, const PipelineArguments& pipeline, const SplitArguments& x) const {
    launch(Stage::guard, how, pipeline, x);
  }
  void residues(const StageLaunch& how, const PipelineArguments& pipeline, const Verdict* verdict) const {
    launch(Stage::residues, how, pipeline, verdict);
  }

  int multiprocessors;

 private:
  enum class Stage { scan, split, guard, residues };

  template <class... Arguments>
  void launch(Stage stage, const StageLaunch& how, const Arguments&... arguments) const {
    struct Key {
      Stage stage;
      int planes;  // which also tells the type
      int device;
    };
    static jit::Memo<Key, cuda::Kernel> kernels;
    const cuda::Kernel& kernel = kernels.get({stage, method_.planes, workspace_.device().ordinal()}, [&] {
      const std::string name = stage == Stage::guard ? "guard_kernel<>"
                               : stage == Stage::residues
                                   ? "residue_kernel<>"
                                   : text("{}_kernel<{}, {}>", stage == Stage::scan ? "scan" : "split",
                                          method_.by_residues ? "double" : "float", method_.planes);
      return jit::load_kernel(workspace_.device(), emulation_header, "inlay::detail::" + name,
                              how.shared_bytes)
          .in_clusters(how.cluster);
    });
    workspace_.launch(kernel, how.blocks, how.threads, arguments...);
  }

  const Workspace& workspace_;
  Method method_;
};

/// The native pipeline, which runs if the guard says so. In fp32 it shares its tile and threads with the
/// halves.
PipelinedSignature native_signature(const GemmProblem& problem, const Method& method) {
  PipelinedSignature signature = pipelined_signature(problem, Precision::native, 90);
  signature.tile.rows = plane_rows;
  signature.tile.cols = method.by_residues ? 128 : plane_cols;
  if (method.by_residues) {
    signature.tile.step = signature.target == 90 ? 32 : 0;
  } else if (const int threads = plan_pipeline(plane_request(PlaneProduct::halves)).threads;
             plan_pipeline(signature.request()).threads != threads) {
    signature.tile.threads = threads;
  }
  return signature;
}

cuda::Kernel last_stage(const PipelinedSignature& signature, int planes, const StageLaunch& how,
                        cuda::Device& device) {
  struct Key {
    PipelinedSignature signature;
    int planes;
    int device;
  };
  static jit::Memo<Key, cuda::Kernel> kernels;
  return kernels.get({signature, planes, device.ordinal()}, [&] {
    return jit::load_kernel(device, emulation_header,
                            text("inlay::detail::gemm_kernel<inlay::detail::EmulatedPipeline<{}, {}>, {}>",
                                 signature.pipeline(), planes, signature.finish.source()),
                            how.shared_bytes, signature.definitions())
        .in_clusters(how.cluster);
  });
}

/// Some rows and columns of one item.
Operand emulated_part(Operand x, i64 item, i64 row, i64 col, i64 rows, i64 cols) {
  if (x.data == nullptr) return x;
  x = matrix_at(x, advanced(x.data, item * x.batch_stride + row * x.row_stride + col * x.col_stride, x.type));
  x.rows = std::min(rows, x.rows - row);
  x.cols = std::min(cols, x.cols - col);
  return x;
}

}  // namespace

const char* why_not_emulated(const GemmProblem& given, int bits, const cuda::DeviceFacts& facts,
                             std::size_t workspace_limit) {
  const GemmProblem problem = canonical(given, Order::col_major);
  const Type type = problem.a.type;
  if ((type != Type{Real::fp32} && type != Type{Real::fp64}) || problem.b.type != type ||
      problem.c.type != type) {
    return "emulation takes only real operands that are all fp32 or all fp64";
  }
  if (facts.sm != 90) return "emulation needs a GPU of sm_90";
  if (problem.a.indirect || problem.b.indirect || problem.c.indirect)
    return "emulation takes no array of pointers";
  const i64 m = problem.c.rows;
  const i64 n = problem.c.cols;
  const i64 k = problem.a.cols;
  if (k == 0) return "there is nothing to multiply";
  if (!is_in_range(m, n, k)) return "the shape is beyond emulation's range";
  const auto pays = [&](std::size_t limit) {
    const auto panels = panels_of(problem, bits, facts, limit);
    return panels && beats_native(panels->microseconds, m, n, k);
  };
  if (!pays(SIZE_MAX)) return "emulation would be slower at this shape";
  return pays(workspace_limit) ? nullptr : "emulation would be slower within the workspace limit";
}

std::size_t emulation_bytes(const GemmProblem& problem, int bits) {
  return EmulationLayout(method_of(problem, bits), problem.c.rows, problem.c.cols, problem.a.cols).bytes;
}

bool emulated_gemm(const GemmProblem& given, int bits, cuda::Device& device, cuda::StreamHandle stream,
                   std::size_t workspace_limit) {
  const GemmProblem problem = canonical(given, Order::col_major);
  const Method method = method_of(problem, bits);
  const i64 k = problem.a.cols;
  const auto panels = k == 0 ? std::nullopt : panels_of(problem, bits, device.facts(), workspace_limit);
  if (!panels) return false;
  const EmulationLayout layout(method, panels->rows, panels->cols, k);
  Workspace workspace(device, stream, layout.bytes);
  void* memory = workspace.take(layout.bytes);
  if (memory == nullptr) return false;
  StageRunner runner(workspace, method);
  Preparation preparation(runner, layout, memory);

  // Panels start on whole tiles, so one kernel serves them all, and every item.
  const PipelinedSignature signature = native_signature(problem, method);
  const PipelineRequest request = signature.request();
  for (i64 item = 0; item < problem.c.batch; ++item) {
    for (i64 row = 0; row < problem.c.rows; row += panels->rows) {
      for (i64 col = 0; col < problem.c.cols; col += panels->cols) {
        GemmProblem panel = problem;
        panel.a = emulated_part(problem.a, item, row, 0, panels->rows, k);
        panel.b = emulated_part(problem.b, item, 0, col, k, panels->cols);
        panel.c = emulated_part(problem.c, item, row, col, panels->rows, panels->cols);
        FinishArguments finish = finish_arguments(problem, problem.c.type);
        finish.bias = emulated_part(problem.bias, 0, row, col, 1, 1).data;
        const EmulatedArguments arguments = preparation.run(
            pipeline_arguments(request, panel), request, col == 0, col == 0 && panels->cols < problem.c.cols);
        const StageLaunch how = preparation.launch_of(request, arguments);
        workspace.launch(last_stage(signature, method.planes, how, device), how.blocks, how.threads,
                         arguments, finish);
      }
    }
  }
  return true;
}

}  // namespace inlay::detail
