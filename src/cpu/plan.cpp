#include "cpu/plan.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace inlay::detail::cpu {
namespace {

/// An input that spans no more than this stays in the first-level cache, whatever its strides.
constexpr i64 small_bytes = 32 << 10;

/// How many distant columns of A are read in place at once: as many streams as a prefetcher follows.
constexpr i64 streams = 8;

/// Shorter dot products spend more time in adding up their lanes than in multiplying.
constexpr i64 least_dot_depth = 32;

void transpose(Operand& x) {
  std::swap(x.rows, x.cols);
  std::swap(x.row_stride, x.col_stride);
}

bool is_better_transposed(const GemmProblem& problem) {
  const Operand& c = problem.c;
  if (problem.a.type.complex != problem.b.type.complex) return problem.b.type.complex;
  if (c.rows == 1 || c.cols == 1) return c.cols != 1;
  return std::abs(c.col_stride) < std::abs(c.row_stride);
}

/// Whole numbers wrap on their way to an integer type, as the sums do.
Scalar as_integer(const Scalar& x) {
  if (x.is_integer) return x;
  return {x.real, 0, true, x.real < 0 ? convert<i64>(x.real) : static_cast<i64>(convert<u64>(x.real))};
}

/// Describes the input as it lies in memory. If that is no strided matrix of words, `packer` is set.
void use_in_place(Input& input, const Operand& x, Form form, i64 lane_stride, i64 depth_stride,
                  Precision precision, Type sum) {
  input.source = {form, x.conjugated, lane_stride, depth_stride};
  input.lane_stride = lane_stride;
  input.depth_stride = depth_stride;
  input.element_bytes = x.type.bytes();
  input.width = 1;
  bool readable = is_made_of_words(x.type, precision, sum) && !x.conjugated;
  if (form == Form::interleaved) {
    readable = readable && lane_stride == 1;
    input.depth_stride *= 2;
  } else if (form == Form::stacked) {
    readable = readable && depth_stride == 1;
    input.lane_stride *= 2;
  } else if (form == Form::expanded) {
    readable = false;
  }
  input.tile_step = input.lane_stride;
  input.packer = readable ? nullptr : packer_for(x.type, precision, sum);
}

void use_panels(Input& input, Packer packer, i64 width, i64 pitch) {
  input.packer = packer;
  input.width = width;
  input.lane_stride = width == 1 ? pitch : 1;
  input.depth_stride = width;
  input.tile_step = pitch;
}

/// Blocks of nearly equal depth. It is even, so that no complex element is split.
i64 even_block(i64 depth, i64 most) {
  return depth <= most ? depth : round_up(ceil_div(depth, ceil_div(depth, most)), i64{2});
}

/// A packed block of A takes part of the second-level cache, which B and C pass through too.
i64 rows_per_block(const Plan& plan) {
  const i64 budget = std::clamp<i64>(level2_cache_bytes() / 2, 128 << 10, 768 << 10);
  const i64 row_bytes = plan.block_depth * plan.word_bytes;
  const i64 rows =
      plan.rows <= small_bytes && plan.rows * row_bytes <= budget ? plan.rows : budget / row_bytes;
  return round_up<i64>(std::clamp<i64>(rows, 1, 4096), plan.tile.rows);
}

/// Whether every operand stays in the cache while strips of A pass over B.
bool suits_strips(const Plan& plan) {
  const i64 most = plan.tile.in_place_bytes;
  const auto fits = [&](i64 x, i64 y) { return x <= most && y <= most && x * y * plan.word_bytes <= most; };
  if (plan.dot_products || plan.depth > plan.tile.depth || plan.store != nullptr) return false;
  if (plan.a.packer != nullptr || plan.b.packer != nullptr || plan.a.lane_stride != 1) return false;
  // A single strip reads B and writes C once, from end to end.
  return fits(std::abs(plan.a.depth_stride), plan.depth) && fits(std::abs(plan.b.depth_stride), plan.depth) &&
         (plan.rows <= plan.tile.rows || fits(max(plan.rows, plan.depth), plan.cols));
}

i64 rows_for_dots(const Plan& plan) {
  const i64 odd = plan.rows & (plan.tile.lanes - 1);
  const bool pays =
      plan.b.depth_stride == 1 && odd * 8 <= plan.tile.lanes && plan.depth >= least_dot_depth * odd;
  return pays && plan.depth <= deepest_dot_row ? odd : 0;
}

/// A kernel runs through several small items in one call, and prefetches later ones.
void plan_items(const GemmProblem& problem, int threads, Plan& plan) {
  constexpr i64 bytes_at_once = 8 << 10;
  constexpr i64 bytes_ahead = 6 << 10;
  constexpr i64 least_bypassing_bytes = 64 << 20;
  const i64 batch = problem.c.batch;
  if (batch == 1 || problem.a.indirect || problem.b.indirect || problem.c.indirect) return;
  const i64 bytes = ((plan.rows + plan.cols) * plan.depth + plan.rows * plan.cols) * plan.word_bytes;
  plan.has_runs = true;
  plan.items_at_once = max<i64>(1, bytes_at_once / bytes);
  plan.is_far = batch > level2_cache_bytes() * threads / bytes;
  if (bytes <= small_bytes) plan.items_ahead = ceil_div<i64>(bytes_ahead, bytes);

  // One core cannot use up memory's bandwidth, and would only lose time to the copy.
  const Operand& c = problem.c;
  const bool is_tight = (c.cols == 1 || c.col_stride == c.rows) && c.batch_stride == c.rows * c.cols;
  plan.bypasses_cache = threads > 1 && plan.is_far && plan.items_ahead > 0 && is_tight &&
                        problem.beta.real == 0 &&
                        batch * c.batch_stride * c.type.bytes() >= least_bypassing_bytes;
}

bool kernels_can_store(const GemmProblem& problem, Type sum) {
  const Operand& c = problem.c;
  const bool same_type =
      sum.is_integer() ? c.type.is_integer() && c.type.bytes() == sum.bytes() : c.type == sum;
  return same_type && !is_linear(problem) && c.row_stride == 1 && !c.conjugated && problem.alpha.imag == 0 &&
         problem.beta.imag == 0;
}

}  // namespace

GemmProblem arranged(const GemmProblem& problem) {
  const bool transposed = is_better_transposed(problem);
  GemmProblem result{problem.alpha,
                     transposed ? problem.b : problem.a,
                     transposed ? problem.a : problem.b,
                     problem.beta,
                     problem.c,
                     problem.bias,
                     problem.activation};
  if (transposed) transpose(result.bias);
  for (Operand* x : {&result.a, &result.b, &result.c}) {
    if (transposed) transpose(*x);
    if (x->rows == 1) x->row_stride = 1;
    if (x->cols == 1) x->col_stride = 1;
    x->conjugated = x->conjugated && x->type.complex;
  }
  if (result.c.type.is_integer()) {
    result.alpha = as_integer(result.alpha);
    result.beta = as_integer(result.beta);
  }
  return result;
}

bool only_scales(const GemmProblem& problem, Type sum) {
  if (problem.a.cols == 0) return true;
  const Type scale = scale_type(sum, problem.c.type);
  if (scale.is_integer()) return problem.alpha.integer == 0;
  return scale.real == Real::fp32 ? is_zero(problem.alpha.as<Complex<float>>())
                                  : is_zero(problem.alpha.as<Complex<double>>());
}

Plan make_plan(const GemmProblem& problem, Precision precision, Type sum, const Geometry& outer_products,
               const Geometry& dot_products, int threads) {
  const Operand& a = problem.a;
  const Operand& b = problem.b;
  const Form a_form = b.type.complex ? Form::expanded : a.type.complex ? Form::interleaved : Form::real;
  const Form b_form = b.type.complex ? Form::stacked : Form::real;

  Plan plan;
  plan.rows = a.rows << lane_shift(a_form);
  plan.cols = b.cols;
  plan.depth = a.cols << depth_shift(a_form);
  plan.word_bytes = format_of(sum.real).bytes;
  plan.dot_products =
      !sum.complex && plan.cols == 1 && plan.depth >= least_dot_depth && (a.col_stride == 1 || a.rows == 1);
  plan.tile = plan.dot_products ? dot_products : outer_products;
  use_in_place(plan.a, a, a_form, a.row_stride, a.col_stride, precision, sum);
  use_in_place(plan.b, b, b_form, b.col_stride, b.row_stride, precision, sum);
  plan.store = kernels_can_store(problem, sum) ? nullptr : store_for(problem, sum);

  if (suits_strips(plan)) {
    plan.in_place = true;
    plan.block_depth = plan.depth;
    plan.block_rows = plan.rows;
    plan.dot_rows = sum.complex ? 0 : rows_for_dots(plan);
    plan_items(problem, threads, plan);
    return plan;
  }

  const auto is_small = [&](const Input& input) {
    return std::abs(input.depth_stride) * plan.depth <= small_bytes / plan.word_bytes;
  };
  // A is packed so that it can be read many times, or to bring together what shares a vector.
  const bool read_seldom = plan.cols <= 2 * i64{plan.tile.cols};
  const bool a_stays = plan.a.packer == nullptr &&
                       (plan.dot_products ? plan.a.depth_stride == 1
                                          : plan.a.lane_stride == 1 && (read_seldom || is_small(plan.a)));
  const bool streams_a = a_stays && !is_small(plan.a) && std::abs(plan.a.depth_stride) > plan.tile.rows;
  plan.block_depth = even_block(plan.depth, streams_a ? streams : plan.tile.depth);
  plan.block_rows = rows_per_block(plan);
  // A pitch that is a large power of two would put every panel in the same cache sets.
  plan.pitch = plan.block_depth + (plan.block_depth % 64 == 0 ? cache_line / plan.word_bytes : 0);

  // B is read one word at a time, so a few columns in place are nearly as good as a panel.
  const bool b_stays =
      plan.b.packer == nullptr && (plan.b.depth_stride == 1 || (!plan.dot_products && is_small(plan.b)));

  if (!a_stays) {
    const bool copies = plan.tile.copy != nullptr && plan.a.packer == nullptr && a_form == Form::real &&
                        plan.a.lane_stride == 1;
    use_panels(plan.a, copies ? plan.tile.copy : packer_for(a.type, precision, sum),
               plan.dot_products ? 1 : plan.tile.rows, plan.pitch);
  }
  if (!b_stays) {
    use_panels(plan.b, packer_for(b.type, precision, sum), b.row_stride == 1 ? 1 : plan.tile.cols,
               plan.pitch);
  }
  return plan;
}

}  // namespace inlay::detail::cpu
