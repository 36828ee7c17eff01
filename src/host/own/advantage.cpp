// Where our kernels beat cuBLAS. The figures are a fit to timings of both on an H100, on thousands of random
// shapes of each type.
#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "host/operands.hpp"
#include "host/own/batched.hpp"
#include "host/own/pipelined.hpp"
#include "host/own/repack.hpp"
#include "host/own_gemm.hpp"

namespace inlay::detail {
namespace {

struct RivalTile {
  double rows;
  double cols;
};

/// cuBLAS, as if it took the best of a few tiles, either way round, and of a few splits of K.
struct Rival {
  std::span<const RivalTile> tiles;
  double launch_us;
  double crowd_us;  ///< More, for a million results or over.
  // A tile's time for each unit of K is close to the largest of these three.
  double result_us;
  double line_us;
  double least_us;
  double store_us;  ///< For each result of a tile.
  double second_launch_us;
  double part_us;  ///< For each result of each part of K.
  double bytes_per_us;
  double across_k[3];   ///< The factor on `result_us`, by the number of inputs in which K is not contiguous.
  double straddling;    ///< What `line_us` grows by, for each input whose lines straddle the cache's.
  double odd_results;   ///< The factor on `result_us` if an operand is not aligned to 16 bytes...
  double odd_lines;     ///< ...and on the other two.
  double layer_factor;  ///< It has fewer kernels with an epilogue.
  bool has_even_layouts = false;  ///< Whether `across_k` holds only where lines straddle.
};

constexpr RivalTile narrow_tiles[] = {{64, 32},   {64, 64},   {64, 96},   {64, 128},  {128, 96},
                                      {128, 128}, {128, 160}, {128, 192}, {192, 192}, {128, 256}};
constexpr RivalTile tf32_tiles[] = {{64, 64}, {128, 64}, {128, 128}, {256, 128}};
constexpr RivalTile fp32_tiles[] = {{32, 32}, {64, 64}, {128, 64}, {128, 128}, {256, 128}};
constexpr RivalTile fp64_tiles[] = {{32, 32}, {64, 32}, {64, 64}, {64, 128}, {128, 128}};

constexpr Rival in_int8{tf32_tiles, 3.01,   0.685,     1.31e-7, 8.59e-6, 1.36e-3, 1.71e-4, 5.01,
                        1.07e-6,    2.31e6, {1, 1, 1}, 0.326,   1,       1,       1.05};
constexpr Rival in_16_bits{narrow_tiles, 3.47, 0.474,   3.04e-7, 1.32e-5,           2.01e-3,
                           6.80e-5,      4.02, 7.41e-7, 2.52e6,  {1, 0.962, 0.892}, 0.447,
                           1.8,          7.99, 1.02,    true};
constexpr Rival in_tf32{tf32_tiles, 3.35,   0.886,         2.75e-7, 5.19e-5, 0.0106, 9.68e-5, 4.03,
                        1.49e-6,    2.25e6, {1, 0.971, 4}, 0.114,   7.23,    2.39,   1.01};
constexpr Rival in_fp32{fp32_tiles, 2.82,  0.299,   5.40e-6, 1.04e-4,           0.0376,
                        1.76e-4,    5.62,  2.64e-7, 1.82e6,  {1, 0.929, 0.936}, 0.0781,
                        0.975,      0.987, 1.02};
constexpr Rival in_fp64{fp64_tiles,        3.78,    0.636, 4.05e-6, 1.08e-4,
                        4.36e-3,           1.58e-4, 4.78,  1.59e-6, 2.62e6,
                        {1, 0.974, 0.961}, 0.192,   1.45,  1.33,    1.93};

const Rival& rival_for(Type input, Precision precision) {
  if (input.real == Real::fp64) return in_fp64;
  if (input.real == Real::fp32 && precision == Precision::native) return in_fp32;
  return input.bytes() == 1 ? in_int8 : input.bytes() == 2 ? in_16_bits : in_tf32;
}

/// With its best tile and split, if memory were no limit.
double multiplying(const Rival& rival, const GemmProblem& problem, int multiprocessors) {
  const auto& [alpha, a, b, beta, c, bias, activation] = problem;
  const auto m = static_cast<double>(c.rows);
  const auto n = static_cast<double>(c.cols);
  const auto batch = static_cast<double>(c.batch);
  const bool is_odd = !suits_tma(a) || !suits_tma(b) || !suits_tma(c);
  const int straddling =
      static_cast<int>(line_alignment(a) < line_bytes) + static_cast<int>(line_alignment(b) < line_bytes);
  const int across = rival.has_even_layouts && straddling == 0
                         ? 0
                         : static_cast<int>(a.col_stride != 1) + static_cast<int>(b.row_stride != 1);
  const double result_us = rival.result_us * (is_odd ? rival.odd_results : rival.across_k[across]);
  const double narrowness = is_odd ? rival.odd_lines : 1;
  const double line_us = rival.line_us * (1 + rival.straddling * straddling) * narrowness;

  double best = std::numeric_limits<double>::infinity();
  for (const auto& [rows, cols] : rival.tiles) {
    const double tiles = batch * std::min(std::ceil(m / rows) * std::ceil(n / cols),
                                          std::ceil(m / cols) * std::ceil(n / rows));
    const double loop =
        static_cast<double>(a.cols) *
        slowest(result_us * rows * cols, line_us * (rows + cols), rival.least_us * narrowness);
    for (const double splits : {1, 2, 3, 4, 6, 8, 16, 32}) {
      // It has more tiles than these, with which it fills most of a last round.
      const double waves = tiles * splits / multiprocessors;
      const double rounds = std::max(1.0, waves + 0.42 * (std::ceil(waves) - waves));
      const double adding = splits > 1 ? rival.second_launch_us + rival.part_us * splits * m * n * batch : 0;
      best = std::min(best, rounds * (loop / splits + rival.store_us * rows * cols) + adding);
    }
  }
  return best;
}

double cublas_microseconds(const GemmProblem& problem, Precision precision, int multiprocessors) {
  const Operand& c = problem.c;
  const Rival& rival = rival_for(problem.a.type, precision);
  const auto count = [&](i64 rows, i64 cols) {
    return static_cast<double>(rows) * static_cast<double>(cols) * static_cast<double>(c.batch);
  };
  const double results = count(c.rows, c.cols);
  const double bytes = count(c.rows + c.cols, problem.a.cols) * problem.a.type.bytes() +
                       results * c.type.bytes() * (line_alignment(c) < line_bytes ? 1.1 : 0.8);
  const double time = rival.launch_us + rival.crowd_us * std::min(1.0, results / 1e6) +
                      slowest(multiplying(rival, problem, multiprocessors), bytes / rival.bytes_per_us);
  if (!is_linear(problem)) return time;
  // It has no epilogue that we can use for the other activations.
  const double second_pass = 3 + 8 * results / rival.bytes_per_us;
  return rival.layer_factor * time + (problem.activation > Activation::relu ? second_pass : 0);
}

/// One block takes a whole small product, which is slow only if few blocks run and each must load much in
/// narrow pieces.
bool small_kernel_is_faster(const GemmProblem& problem) {
  return problem.c.batch >= 200 || problem.a.cols <= 16 ||
         (problem.a.cols <= 128 && suits_tma(problem.a) && suits_tma(problem.b));
}

}  // namespace

bool own_gemm_is_faster(const GemmProblem& problem, Precision precision, const cuda::DeviceFacts& facts) {
  if (is_small(problem, facts)) return small_kernel_is_faster(problem);
  if (facts.sm != 90 || problem.c.type.complex || problem.a.cols == 0) return false;
  const Forecast own = forecast_pipelined(problem, precision, facts);
  // Without TMA, the pipeline loses about a quarter of its speed.
  const double time = own.microseconds * (own.by_tma ? 1 : 1.35);
  return time < cublas_microseconds(problem, precision, facts.multiprocessors);
}

}  // namespace inlay::detail
