// The loops around the microkernels.
#include "cpu/gemm.hpp"

#include <bit>
#include <optional>
#include <string>

#include "cpu/alike.hpp"
#include "cpu/bypass.hpp"
#include "cpu/environment.hpp"
#include "cpu/schedule.hpp"
#include "cpu/strips.hpp"
#include "cpu/team.hpp"

namespace inlay::detail::cpu {
namespace {

std::byte* item_of(const Operand& x, i64 element_bytes, i64 item) {
  if (x.batch == 1) item = 0;
  if (x.indirect) return static_cast<std::byte* const*>(x.data)[item];
  return static_cast<std::byte*>(x.data) + item * x.batch_stride * element_bytes;
}

/// Partial sums wait in the workspace between blocks of depth, so each element of C is written once.
template <class Word>
class Product {
 public:
  Product(const GemmProblem& problem, Precision precision, Type sum, const Families<Word>& families,
          int threads)
      : problem_(copy_of(problem)),
        plan_(make_plan(problem, precision, sum, families.outer_products.geometry,
                        families.dot_products.geometry, threads)),
        schedule_(make_schedule(plan_, problem.c.batch, threads)),
        buffers_(buffers_for(plan_, schedule_)),
        families_(families),
        family_(plan_.dot_products ? families.dot_products : families.outer_products),
        alpha_(problem.alpha.as<Word>()),
        beta_(problem.beta.as<Word>()),
        c_bytes_(problem.c.type.bytes()),
        row_shift_(sum.complex ? 1 : 0),
        threads_(threads),
        precision_(precision) {}

  /// Whether these arguments would make the same product, if the operands lay in the same places.
  bool suits(const GemmProblem& problem, Precision precision, const Families<Word>& families,
             int threads) const {
    return are_alike(problem, problem_) && precision == precision_ && &families == &families_ &&
           threads == threads_ && compute_alike(get_environment(), environment_);
  }

  void take_addresses(const GemmProblem& problem) {
    problem_.a.data = problem.a.data;
    problem_.b.data = problem.b.data;
    problem_.c.data = problem.c.data;
    problem_.bias.data = problem.bias.data;
  }

  void compute() {
    Team team{threads_, schedule_.threads, buffers_.end};
    if (schedule_.helps()) {
      thread_local HelpPolicy policy;
      team.helps = policy.helps();
      policy.record(run_tasks(*this, schedule_.tasks(), team));
    } else {
      run_tasks(*this, schedule_.tasks(), team);
    }
  }

  void run(i64 index, Slice slice, std::byte* workspace) const noexcept {
    const auto [items, rows, cols] = schedule_.task(index, slice);
    Tile<Word> tile;
    tile.a_stride = plan_.dot_products ? plan_.a.lane_stride : plan_.a.depth_stride;
    tile.b_row_stride = plan_.b.depth_stride;
    tile.b_col_stride = plan_.b.lane_stride;

    if (plan_.in_place) return multiply_in_place(items, rows, cols, tile, workspace);

    for (i64 item = items.first; item < items.first + items.count; ++item) {
      const std::byte* const a = item_of(problem_.a, plan_.a.element_bytes, item);
      const std::byte* const b = item_of(problem_.b, plan_.b.element_bytes, item);
      std::byte* const c = item_of(problem_.c, c_bytes_, item);
      for (i64 p = 0; p < plan_.depth; p += plan_.block_depth) {
        const Span depth{p, min(plan_.block_depth, plan_.depth - p)};
        tile.depth = depth.count;
        Block block;
        block.cols = cols.count;
        block.first_col = cols.first;
        block.b = fetch(plan_.b, b, cols, depth, workspace + buffers_.b);
        block.sums = reinterpret_cast<Word*>(workspace + buffers_.sums);
        block.is_first = p == 0;
        block.is_last = p + depth.count == plan_.depth;
        for (i64 i = 0; i < rows.count; i += plan_.block_rows) {
          block.rows = min(plan_.block_rows, rows.count - i);
          block.first_row = rows.first + i;
          block.a = fetch(plan_.a, a, {rows.first + i, block.rows}, depth, workspace);
          block.c = output_at(c, rows.first + i, cols.first);
          block.sums = multiply(block, tile);
        }
      }
    }
  }

 private:
  /// A block of A times a block of B.
  struct Block {
    i64 rows;
    i64 cols;
    i64 first_row;
    i64 first_col;
    const Word* a;
    const Word* b;
    std::byte* c;
    Word* sums;  ///< Tile after tile.
    bool is_first;
    bool is_last;
  };

  typename Family<Word>::Kernel choose_whole_kernel() const {
    if (plan_.a.packer == nullptr) return nullptr;
    if (plan_.b.depth_stride == 1) return family_.whole_by_columns;
    return plan_.b.packer != nullptr ? family_.whole_by_panel : nullptr;
  }

  void multiply_in_place(Span items, Span rows, Span cols, Tile<Word>& tile, std::byte* workspace) const {
    const auto step = [](const Operand& x) {
      return x.batch == 1 ? 0 : x.batch_stride * (x.type.complex ? 2 : 1);
    };
    tile.depth = plan_.depth;
    tile.alpha = alpha_;
    tile.beta = beta_;
    tile.c_stride = c_col_stride();
    tile.items = {1, step(problem_.a), step(problem_.b), step(problem_.c)};
    const i64 dot_rows = rows.first + rows.count == plan_.rows ? plan_.dot_rows : 0;
    const Strips strips(families_, tile, rows.count - dot_rows, dot_rows, cols.count);
    const bool bypasses = plan_.bypasses_cache && rows.count == plan_.rows && cols.count == plan_.cols;
    const i64 ahead = prefetches(plan_, schedule_) ? plan_.items_ahead : 0;
    // Then one call does all items but the last `ahead`, which must not prefetch.
    const bool is_unbroken = plan_.has_runs && !bypasses && strips.is_one_pass();
    for (i64 item = items.first, end = item + items.count; item < end; item += tile.items.count) {
      const i64 left = end - item;
      tile.items.count = is_unbroken && left > ahead ? left - ahead : min(plan_.items_at_once, left);
      // What lies past the task's end may be another thread's.
      tile.items.ahead = tile.items.count + ahead <= left ? ahead : 0;
      tile.a = fetch(plan_.a, item_of(problem_.a, plan_.a.element_bytes, item), rows, {}, nullptr);
      tile.b = fetch(plan_.b, item_of(problem_.b, plan_.b.element_bytes, item), cols, {}, nullptr);
      std::byte* const c = output_at(item_of(problem_.c, c_bytes_, item), rows.first, cols.first);
      tile.c = reinterpret_cast<Word*>(bypasses ? workspace : c);
      strips.multiply(tile);
      if (bypasses) copy_past_cache(c, workspace, tile.items.count * tile.items.c * sizeof(Word));
    }
    if (bypasses) finish_copies_past_cache();
  }

  /// A block of an input, in place or packed into `buffer`.
  const Word* fetch(const Input& input, const std::byte* item, Span lanes, Span depth,
                    std::byte* buffer) const {
    if (input.packer == nullptr) {
      return reinterpret_cast<const Word*>(item) + lanes.first * input.lane_stride +
             depth.first * input.depth_stride;
    }
    const Source& source = input.source;
    const i64 offset = (lanes.first >> lane_shift(source.form)) * source.lane_stride +
                       (depth.first >> depth_shift(source.form)) * source.depth_stride;
    input.packer(source, item + offset * input.element_bytes,
                 {lanes.count, depth.count, input.width, plan_.pitch}, buffer);
    return reinterpret_cast<const Word*>(buffer);
  }

  i64 c_col_stride() const { return problem_.c.col_stride * (1 << row_shift_); }

  std::byte* output_at(std::byte* c, i64 row, i64 col) const {
    return c + ((row >> row_shift_) * problem_.c.row_stride + col * problem_.c.col_stride) * c_bytes_;
  }

  /// Returns where the next block's sums go.
  Word* multiply(const Block& block, Tile<Word>& tile) const {
    const Geometry whole = plan_.tile;
    const int vector_shift = std::countr_zero(static_cast<unsigned>(whole.lanes));
    const bool writes_c = block.is_last && plan_.store == nullptr;
    const i64 sums_step = block.is_first && block.is_last ? 0 : whole.rows * whole.cols;
    tile.alpha = writes_c ? alpha_ : 1;
    tile.beta = writes_c ? beta_ : 0;
    tile.c_stride = plan_.dot_products ? 1 : writes_c ? c_col_stride() : whole.rows;

    Word* sums = block.sums;
    for (i64 j = 0; j < block.cols; j += whole.cols) {
      const i64 cols = min<i64>(whole.cols, block.cols - j);
      tile.b = block.b + j * plan_.b.tile_step;
      i64 later = j + whole.cols;
      for (i64 i = 0; i < block.rows; i += whole.rows, sums += sums_step, ++later) {
        const bool fetches = later < min(block.cols, j + 2 * i64{whole.cols});
        tile.later_b = fetches ? block.b + later * plan_.b.tile_step : tile.b;
        tile.rows = static_cast<int>(min<i64>(whole.rows, block.rows - i));
        tile.a = block.a + i * plan_.a.tile_step;
        tile.earlier = block.is_first ? nullptr : sums;
        tile.c = writes_c ? reinterpret_cast<Word*>(block.c) + i + j * tile.c_stride : sums;
        const bool is_whole = whole_kernel_ != nullptr && tile.rows == whole.rows && cols == whole.cols;
        (is_whole ? whole_kernel_ : family_.kernels[(tile.rows - 1) >> vector_shift][cols - 1])(tile);
        if (block.is_last && !writes_c) {
          plan_.store(problem_, {tile.rows >> row_shift_, cols, sums, whole.rows >> row_shift_,
                                 output_at(block.c, i, j), block.first_row + i, block.first_col + j});
        }
      }
    }
    return sums;
  }

  GemmProblem problem_;  // a copy, so that a worker fetches it with the rest
  Plan plan_;
  Schedule schedule_;
  Buffers buffers_;
  const Families<Word>& families_;
  const Family<Word>& family_;
  typename Family<Word>::Kernel whole_kernel_ = choose_whole_kernel();
  Word alpha_;
  Word beta_;
  i64 c_bytes_;
  int row_shift_;  ///< From rows of words to rows of C.
  int threads_;
  Precision precision_;
  Environment environment_ = get_environment();  ///< In which alpha and beta were rounded.
};

template <class Word>
void multiply(const GemmProblem& problem, Precision precision, Type sum, const KernelSet& kernels,
              int threads) {
  // Programs repeat their shapes, and the whole team waits while one is planned. Having no destructor, this
  // stays valid for a product that another object's destructor starts.
  alignas(cache_line) thread_local std::optional<Product<Word>> last;
  static_assert(std::is_trivially_destructible_v<decltype(last)>);
  const auto& families = std::get<Families<Word>>(kernels);
  if (last && last->suits(problem, precision, families, threads)) {
    last->take_addresses(problem);
  } else {
    last.emplace(problem, precision, sum, families, threads);
  }
  last->compute();
}

void scale_output(const GemmProblem& problem, Type sum) {
  const Operand& c = problem.c;
  if (problem.beta.real == 1 && problem.beta.imag == 0 && problem.activation == Activation::none) return;
  const Store store = store_for(problem, sum);
  for (i64 item = 0; item < c.batch; ++item) {
    store(problem, {c.rows, c.cols, nullptr, 0, item_of(c, c.type.bytes(), item)});
  }
}

}  // namespace

void gemm(const GemmProblem& problem, Precision precision) {
  gemm(problem, precision, chosen_isa(), thread_count());
}

void gemm(const GemmProblem& problem, Precision precision, Isa isa, int threads) {
  const KernelSet* const kernels = kernels_of(isa);
  if (kernels == nullptr) throw Error(std::string("this CPU cannot run ") + name_of(isa) + " kernels");
  if (problem.c.rows == 0 || problem.c.cols == 0 || problem.c.batch == 0) return;

  GemmProblem product = arranged(problem);
  const Type sum = sum_type(product.a.type, product.b.type, product.c.type);
  const std::vector<std::byte> bias = convert_bias(product, sum);
  if (only_scales(product, sum)) return scale_output(product, sum);
  if (sum.real == Real::fp32) return multiply<float>(product, precision, sum, *kernels, threads);
  if (sum.real == Real::fp64) return multiply<double>(product, precision, sum, *kernels, threads);
  if (sum.bytes() == 4) return multiply<u32>(product, precision, sum, *kernels, threads);
  multiply<u64>(product, precision, sum, *kernels, threads);
}

}  // namespace inlay::detail::cpu
