#include "host/staging.hpp"

#include <vector>

#include "cpu/gemm.hpp"
#include "cpu/visit.hpp"
#include "cuda/library.hpp"
#include "cuda/stream.hpp"
#include "host/finish_sums.hpp"
#include "host/lane.hpp"
#include "host/own_gemm.hpp"
#include "host/panels.hpp"

namespace inlay::detail {
namespace {

/// A matrix as a batch of its columns.
Operand columns_of(Operand x) {
  x.batch = std::exchange(x.cols, 1);
  x.batch_stride = x.batch > 1 ? x.col_stride : 0;
  return x;
}

class Stager {
 public:
  Stager(const GemmProblem& problem, const Placement& placement, const StagingPlan& plan, Allowance allowance,
         cuda::Device& device, cuda::StreamHandle stream, const TileProduct& multiply)
      : problem_(problem),
        plan_(plan),
        spare_bytes_(allowance.limit - plan.bytes),
        least_panel_bytes_(allowance.least_panel_bytes),
        device_(device),
        stream_(stream),
        multiply_(multiply),
        workspace_(device, plan.bytes, stream),
        a_(problem.a, placement.a, at(0), stream),
        b_(problem.b, placement.b, at(plan.b_offset), stream),
        c_(problem.c, placement.c, at(plan.c_offset), stream),
        bias_(vector_of(problem.bias), placement.bias.value_or(Place{}), at(plan.bias_offset), stream) {}

  bool run() {
    const Operand& c = problem_.c;
    const Tile& tile = plan_.tile;
    for (i64 item = 0; item < c.batch; item += tile.items) {
      for (i64 col = 0; col < c.cols; col += tile.n) {
        for (i64 row = 0; row < c.rows; row += tile.m) {
          const Block block{range_at(item, tile.items, c.batch), range_at(row, tile.m, c.rows),
                            range_at(col, tile.n, c.cols)};
          if (!(tile.k < problem_.a.cols ? compute_in_slices(block) : compute(block))) return false;
        }
      }
    }
    return true;
  }

 private:
  void* at(std::size_t offset) const { return static_cast<std::byte*>(workspace_.data()) + offset; }

  /// The problem with a block of c and of the bias, as the GPU can reach them.
  GemmProblem with_output(const Block& block, bool c_travels_later = false) {
    GemmProblem tile = problem_;
    tile.c = c_.bring(block, !c_travels_later && !equals(problem_.beta, 0));
    if (has_bias(problem_)) {
      const auto along = [](Range range, i64 stride) { return stride == 0 ? Range{0, 1} : range; };
      const Operand& bias = problem_.bias;
      tile.bias = as_bias(
          bias_.bring({{0, 1}, along(block.rows, bias.row_stride), along(block.cols, bias.col_stride)}),
          tile.c);
    }
    return tile;
  }

  bool compute(const Block& block) {
    const Range depth{0, problem_.a.cols};
    const Block of_a{block.items, block.rows, depth};
    const Block of_b{block.items, depth, block.cols};
    GemmProblem source = problem_;
    Panels panels;
    if (depth.count > 0 && !source.a.indirect && !source.b.indirect && !source.c.indirect) {
      source = {source.alpha, a_.part(of_a), b_.part(of_b), source.beta, c_.part(block)};
      const OperandSet staged{a_.is_on_host() && !a_.holds(of_a), b_.is_on_host() && !b_.holds(of_b),
                              c_.is_on_host()};
      panels = cut_into_panels(source, staged, least_panel_bytes_);
    }

    GemmProblem tile = with_output(block, panels.travelling.c);
    tile.a = a_.bring(of_a, !panels.travelling.a);
    tile.b = b_.bring(of_b, !panels.travelling.b);
    const auto multiply = [&](const GemmProblem& part) { return multiply_(part, spare_bytes_); };
    if (!(panels.count > 1 ? multiply_in_panels(source, tile, panels, stream_, multiply) : multiply(tile))) {
      return false;
    }
    if (!panels.travelling.c) c_.send_back();
    return true;
  }

  /// The products of K's slices gather in the type of the sums, so that c is still finished and rounded only
  /// once.
  bool compute_in_slices(const Block& block) {
    if (is_linear(problem_) && !cuda::nvrtc_status().loaded()) return false;
    const Operand output = c_.part(block);
    const Operand sums = sums_of(problem_, output, at(plan_.sums_offset));
    for (i64 first = 0; first < problem_.a.cols; first += plan_.tile.k) {
      const Range depth = range_at(first, plan_.tile.k, problem_.a.cols);
      const GemmProblem slice{whole_number(1), a_.bring({block.items, block.rows, depth}),
                              b_.bring({block.items, depth, block.cols}), whole_number(first > 0 ? 1 : 0),
                              sums};
      if (!multiply_(slice, spare_bytes_)) return false;
    }
    if (is_linear(problem_)) {
      finish_sums(sums, with_output(block), device_, stream_);
      c_.send_back();
    } else {
      finish(sums, output);
    }
    return true;
  }

  /// output = alpha·sums + beta·output, where the output lies: each column of the sums times a 1×1 identity.
  void finish(const Operand& sums, const Operand& output) {
    alignas(8) std::byte one[8];
    visit(sums.type.real, [&]<class T>(Identity<T>) { new (one) T(convert<T>(1)); });
    GemmProblem last{problem_.alpha, columns_of(sums), Operand{Type{sums.type.real}, one, 1, 1, 1, 1},
                     problem_.beta, columns_of(output)};
    if (c_.is_on_host()) {
      const i64 bytes = sums.rows * sums.cols * sums.type.bytes();
      std::vector<Complex<double>> copy(ceil_div<i64>(bytes, sizeof(Complex<double>)));
      cuda::copy_to_host(copy.data(), sums.data, bytes, stream_);
      cuda::synchronize(stream_);
      last.a.data = copy.data();
      cpu::gemm(last, Precision::native);
    } else {
      last.b.data = at(plan_.one_offset);
      cuda::copy_to_device(last.b.data, one, last.b.type.bytes(), stream_);
      cuda::synchronize(stream_);
      own_gemm(last, Precision::native, device_, stream_, 0);
    }
  }

  const GemmProblem& problem_;
  const StagingPlan& plan_;
  std::size_t spare_bytes_;
  std::size_t least_panel_bytes_;
  cuda::Device& device_;
  cuda::StreamHandle stream_;
  const TileProduct& multiply_;
  cuda::Buffer workspace_;
  Lane a_;
  Lane b_;
  Lane c_;
  Lane bias_;
};

}  // namespace

bool stage_gemm(const GemmProblem& problem, const Placement& placement, Allowance allowance,
                cuda::Device& device, cuda::StreamHandle stream, const TileProduct& multiply) {
  StagingPlan plan = plan_staging(problem, placement, allowance);
  const std::size_t spare = affordable(plan.bytes, device);
  if (spare < plan.bytes) plan = plan_staging(problem, placement, {spare});
  bool done = false;
  run_and_wait(stream,
               [&] { done = Stager(problem, placement, plan, allowance, device, stream, multiply).run(); });
  return done;
}

}  // namespace inlay::detail
