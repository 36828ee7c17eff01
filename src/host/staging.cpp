#include "host/staging.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "cpu/gemm.hpp"
#include "cpu/visit.hpp"
#include "cuda/library.hpp"
#include "cuda/stream.hpp"
#include "host/finish_sums.hpp"
#include "host/own_gemm.hpp"
#include "host/transfer.hpp"

namespace inlay::detail {
namespace {

/// Below this a workspace is not worth asking how much memory is free, and not worth shrinking.
constexpr std::size_t small_workspace = std::size_t{4} << 20;

struct Range {
  i64 first;
  i64 count;
  bool operator==(const Range&) const = default;
};

struct Block {
  Range items;
  Range rows;
  Range cols;
  bool operator==(const Block&) const = default;
};

Range range_at(i64 first, i64 step, i64 total) { return {first, std::min(step, total - first)}; }

/// One operand, and its part of the workspace.
class Lane {
 public:
  Lane(const Operand& source, Place place, void* space, cuda::StreamHandle stream)
      : source_(source), place_(place), space_(space), stream_(stream) {}

  bool is_on_host() const { return place_.elements == MemoryKind::host; }

  /// A block where it lies. One of several items must be whole.
  Operand part(const Block& block) const {
    Operand x = source_;
    if (x.batch > 1) {
      x.data = x.indirect ? static_cast<void**>(x.data) + block.items.first : start_of(x, block.items.first);
      x.batch = block.items.count;
    }
    if (x.batch == 1) x = matrix_at(x, x.indirect ? read_pointer(x.data) : x.data);
    x.rows = block.rows.count;
    x.cols = block.cols.count;
    if (x.indirect || is_empty(x)) return x;
    x.data = advanced(x.data, block.rows.first * x.row_stride + block.cols.first * x.col_stride, x.type);
    return x;
  }

  /// A block as the GPU can reach it. Its elements are copied only if they are `needed`, and not there
  /// already.
  const Operand& bring(Block block, bool needed = true) {
    if (source_.batch == 1) block.items = {0, 1};
    if (block == held_) return resident_;
    held_ = block;
    resident_ = part(block);
    if (is_on_host()) {
      if (needed) upload(space_, resident_, stream_);
      resident_ = packed_at(resident_, space_);
    } else if (resident_.indirect && place_.data == MemoryKind::host) {
      cuda::copy_to_device(space_, resident_.data, resident_.batch * sizeof(void*), stream_);
      resident_.data = space_;
    }
    return resident_;
  }

  void send_back() const {
    if (is_on_host()) download(part(*held_), space_, stream_);
  }

 private:
  void* read_pointer(const void* entry) const {
    if (place_.data == MemoryKind::host) return *static_cast<void* const*>(entry);
    void* pointer = nullptr;
    cuda::copy_to_host(&pointer, entry, sizeof pointer, stream_);
    cuda::synchronize(stream_);
    return pointer;
  }

  Operand source_;
  Place place_;
  void* space_;
  cuda::StreamHandle stream_;
  std::optional<Block> held_;
  Operand resident_;
};

/// A matrix as a batch of its columns.
Operand columns_of(Operand x) {
  x.batch = std::exchange(x.cols, 1);
  x.batch_stride = x.batch > 1 ? x.col_stride : 0;
  return x;
}

class Stager {
 public:
  Stager(const GemmProblem& problem, const Placement& placement, const StagingPlan& plan, std::size_t limit,
         cuda::Device& device, cuda::StreamHandle stream, const TileProduct& multiply)
      : problem_(problem),
        plan_(plan),
        spare_bytes_(limit - plan.bytes),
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
          if (!(tile.k < problem_.a.cols ? compute_in_panels(block) : compute(block))) return false;
        }
      }
    }
    return true;
  }

 private:
  void* at(std::size_t offset) const { return static_cast<std::byte*>(workspace_.data()) + offset; }

  /// The problem with a block of c and of the bias, as the GPU can reach them.
  GemmProblem with_output(const Block& block) {
    GemmProblem tile = problem_;
    tile.c = c_.bring(block, !equals(problem_.beta, 0));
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
    GemmProblem tile = with_output(block);
    tile.a = a_.bring({block.items, block.rows, depth});
    tile.b = b_.bring({block.items, depth, block.cols});
    if (!multiply_(tile, spare_bytes_)) return false;
    c_.send_back();
    return true;
  }

  /// The panels' products gather in the type of the sums, so that c is still finished and rounded only once.
  bool compute_in_panels(const Block& block) {
    if (is_linear(problem_) && !cuda::nvrtc_status().loaded()) return false;
    const Operand output = c_.part(block);
    const Operand sums = sums_of(problem_, output, at(plan_.sums_offset));
    for (i64 first = 0; first < problem_.a.cols; first += plan_.tile.k) {
      const Range depth = range_at(first, plan_.tile.k, problem_.a.cols);
      const GemmProblem panel{whole_number(1), a_.bring({block.items, block.rows, depth}),
                              b_.bring({block.items, depth, block.cols}), whole_number(first > 0 ? 1 : 0),
                              sums};
      if (!multiply_(panel, spare_bytes_)) return false;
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
  if (plan.bytes > small_workspace) {
    // Half, since the backend and other threads need memory too.
    const std::size_t spare = std::max(small_workspace, device.free_bytes() / 2);
    if (plan.bytes > spare) plan = plan_staging(problem, placement, {spare});
  }
  bool done = false;
  try {
    done = Stager(problem, placement, plan, allowance.limit, device, stream, multiply).run();
  } catch (...) {
    cuda::synchronize(stream);  // no copy may outlive the call
    throw;
  }
  cuda::synchronize(stream);
  return done;
}

}  // namespace inlay::detail
