#include "arrays/solving.hpp"

#include <algorithm>

#include "cpu/machine.hpp"
#include "cuda/memory.hpp"
#include "host/item_passes.hpp"
#include "host/operands.hpp"
#include "host/stream_gate.hpp"

namespace inlay::arrays {
namespace {

using detail::Solver;
namespace cuda = detail::cuda;

constexpr detail::Type int32{detail::Real::int32};
constexpr i64 alignment = 256;
constexpr i64 flag_offset = 0;
constexpr i64 shared_info_offset = 16;
constexpr i64 info_offset = alignment;

/// A matrix that is factored has one block at most, so beyond this many right-hand sides a second call, which
/// shares them out, is faster.
constexpr i64 most_fused_sides = 256;

/// Fetching this many infos from a GPU takes about as long as the two launches that tell whether any is set.
constexpr i64 most_fetched_at_once = 1 << 14;

Operand tight(const Operand& like, void* data, i64 count, i64 step = 1) {
  return {like.type, data, like.rows, like.cols, like.cols, 1, count, step * like.rows * like.cols};
}

/// On the CPU the copies stay in the cache. A multiple of 4 keeps every piece aligned alike.
i64 matrices_at_a_time(i64 bytes_each, bool on_gpu) {
  const i64 threads = on_gpu ? 1 : detail::cpu::thread_count();
  const i64 count = std::max((on_gpu ? i64{1} << 30 : threads << 20) / bytes_each, threads);
  return on_gpu && count > 4 ? count / 4 * 4 : count;
}

}  // namespace

Solving::Solving(const Systems& systems, Method method, const Context& context, const Context& home,
                 Backend backend)
    : systems_(systems),
      method_(method),
      context_(context),
      home_(home),
      options_{backend},
      axes_(merged(systems.axes())) {
  const i64 n = systems.order();
  const i64 matrix_bytes = n * n * systems.matrix().type.bytes();
  if (method.routine == Solver::gesv) {
    const BatchAxis& axis = axes_[longest_of(axes_)];
    piece_ =
        axis.a_stride == 0 ? 1 : std::min(axis.count, matrices_at_a_time(matrix_bytes, context.has_gpu()));
  }
  pivots_offset_ = info_offset + detail::round_up(systems.count() * int32.bytes(), alignment);
  factors_offset_ = pivots_offset_ + detail::round_up(piece_ * n * int32.bytes(), alignment);
  factors_bytes_ = piece_ * matrix_bytes;
}

Operand Solving::results(i64 first, i64 count, i64 step) const {
  const Operand& x = systems_.side();
  return tight(x, detail::advanced(result_, first * x.rows * x.cols, x.type), count, step);
}

Operand Solving::infos(i64 first, i64 count, i64 step) const {
  return {int32, detail::advanced(scratch_ + info_offset, first, int32), 1, 1, 1, 1, count, step};
}

void Solving::call(Solver routine, const Operand& a, const Operand& x, const Operand& info) {
  const Operand pivots{int32, scratch_ + pivots_offset_, a.rows, 1, 1, a.rows, a.batch, a.rows};
  const Operand vector{int32, info.data, info.batch, 1, info.batch_stride, 1};
  report_ =
      detail::solve(context_, {routine, a, pivots, x, vector, method_.is_lower, method_.is_unit}, options_);
}

void Solving::solve_by_lu(const Operand& a, const Operand& b, const Run& run) {
  const i64 total = run.axis.count;
  detail::copy_items(home_, b, results(run.first, total, run.step));
  const bool is_shared = total > 1 && run.axis.a_stride == 0;
  for (i64 done = 0, count = 0; done < total; done += count) {
    count = is_shared ? total : std::min(piece_, total - done);
    const Operand x = results(run.first + done * run.step, count, run.step);
    const Operand info = infos(run.first + done * run.step, count, run.step);
    const Operand lu = tight(a, scratch_ + factors_offset_, is_shared ? 1 : count);
    detail::copy_items(home_, place(a, a, done * a.batch_stride, count, a.batch_stride), lu);
    if (!is_shared && x.cols <= most_fused_sides) {
      call(Solver::gesv, lu, x, info);
      continue;
    }
    const Operand shared_info = detail::matrix_at(info, scratch_ + shared_info_offset);
    call(Solver::getrf, lu, x, is_shared ? shared_info : info);
    if (is_shared) detail::copy_items(home_, shared_info, info);
    call(Solver::getrs, lu, x, info);
  }
}

void Solving::take(const Run& run, const Operand& a, const Operand& b) {
  if (method_.routine == Solver::gesv) return solve_by_lu(a, b, run);
  const Operand x = results(run.first, run.axis.count, run.step);
  const Operand info = infos(run.first, run.axis.count, run.step);
  if (method_.routine == Solver::potrf) {
    detail::copy_items(home_, a, x, method_.is_lower ? detail::Needed::lower : detail::Needed::upper);
    call(Solver::potrf, x, x, info);
  } else if (method_.routine == Solver::inverse) {
    Operand each = a;
    each.batch = x.batch;
    call(Solver::inverse, each, x, info);
  } else {
    detail::copy_items(home_, b, x);
    call(Solver::trsm, a, x, info);
    if (!method_.is_unit) detail::find_zero_pivots(home_, a, info);
  }
}

Report Solving::run(void* a, void* b, void* result, void* scratch) {
  scratch_ = static_cast<char*>(scratch);
  result_ = result;
  const detail::Type type = systems_.matrix().type;
  for_each_run(axes_, [&](const Run& run) {
    take(run, place(systems_.matrix(), {type, a}, run.start.a, run.axis.count, run.axis.a_stride),
         place(systems_.side(), {type, b}, run.start.b, run.axis.count, run.axis.b_stride));
  });
  return report_;
}

void Solving::void_failures() const {
  if (method_.is_unit) return;
  detail::void_failures(home_, infos(0, systems_.count(), 1), results(0, systems_.count(), 1), nullptr);
}

Failures Solving::find_failures() const {
  if (method_.is_unit) return {};
  const i64 count = systems_.count();
  const int* info = reinterpret_cast<const int*>(scratch_ + info_offset);
  std::vector<int> fetched;
  if (cuda::Device* const device = detail::device_of(home_)) {
    const cuda::DeviceScope scope(*device);
    const auto fetch = [&](const int* from, i64 length) {
      fetched.resize(length);
      cuda::copy_to_host(fetched.data(), from, length * sizeof(int), home_.stream());
      cuda::synchronize(home_.stream());
    };
    if (count > most_fetched_at_once) {
      int* const flag = reinterpret_cast<int*>(scratch_ + flag_offset);
      cuda::fill(flag, 0, sizeof(int), home_.stream());
      detail::void_failures(home_, infos(0, count, 1), results(0, count, 1), flag);
      fetch(flag, 1);
      if (fetched[0] == 0) return {};
    }
    fetch(info, count);
    info = fetched.data();
  }
  const auto has_failed = [](int pivot) { return pivot != 0; };
  const int* const first = std::find_if(info, info + count, has_failed);
  if (first == info + count) return {};
  return {std::count_if(first, info + count, has_failed), first - info, *first};
}

}  // namespace inlay::arrays
