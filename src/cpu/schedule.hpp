// Cuts a batch of products into tasks that share nothing, so that threads never wait for one another.
//
// A task is a rectangle of C, in one item or several, over the whole depth. Its thread packs what it needs.
#pragma once

#include "cpu/plan.hpp"
#include "cpu/team.hpp"

namespace inlay::detail::cpu {

struct Span {
  i64 first;
  i64 count;
};

/// Rows count words.
struct Task {
  Span items;
  Span rows;
  Span cols;
};

/// A length cut into nearly equal parts, at multiples of `grain`.
struct Cut {
  i64 length;
  i64 grain;
  i64 parts;

  i64 grains() const { return ceil_div(length, grain); }
  i64 longest() const { return parts == 1 ? length : min(length, ceil_div(grains(), parts) * grain); }
  Span part(i64 index) const;
};

/// Where a thread's buffers start in its workspace, in bytes. Packed A comes first.
struct Buffers {
  i64 b;
  i64 sums;
  i64 end;
};

struct Schedule {
  int threads;
  Cut items;
  Cut rows;
  Cut cols;

  i64 tasks() const { return items.parts * rows.parts * cols.parts; }

  /// A slice is a run of the task's items. It must be whole unless helps().
  Task task(i64 index, Slice slice) const;

  /// See Team. Two threads seldom differ enough to repay it, and a task needs items to spare.
  bool helps() const {
    return threads > 2 && tasks() == threads && items.parts == threads && items.length >= 4 * items.parts;
  }
};

/// Uses at most `threads` threads, and fewer for little work.
Schedule make_schedule(const Plan& plan, i64 batch, int threads);

/// Whether it pays to prefetch a batch's later items.
bool prefetches(const Plan& plan, const Schedule& schedule);

/// At most 16 MiB, whatever the sizes.
Buffers buffers_for(const Plan& plan, const Schedule& schedule);

}  // namespace inlay::detail::cpu
