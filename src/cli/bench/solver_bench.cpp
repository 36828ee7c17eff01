#include "cli/bench/solver_bench.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

/// A copy of this much keeps the GPU busy while the host enqueues a short call, or a peer's many.
constexpr i64 delay_bytes = i64{256} << 20;

i64 copied_bytes(const Systems& systems) {
  return systems.operation.is_latency ? delay_bytes : systems.traffic() / 2;
}

/// Timed work, and the untimed work that goes before each of its turns.
struct InPlace {
  Work restore;
  Work run;
};

std::vector<double> time_in_place(const Timer& timer, const std::vector<InPlace>& contenders, Budget budget) {
  // The pieces that take turns only add to a sequence, which is then timed whole.
  std::vector<Work> sequence;
  std::vector<Work> adders;
  adders.reserve(contenders.size());
  for (const InPlace& contender : contenders) {
    adders.emplace_back([&] { sequence.insert(sequence.end(), {contender.restore, contender.run}); });
  }
  const Timer second_halves = [&](const std::vector<Work>& turns) {
    sequence.clear();
    for (const Work& add : turns) add();
    const std::vector<double> all = timer(sequence);
    std::vector<double> times(turns.size());
    for (std::size_t i = 0; i < times.size(); ++i) times[i] = all[2 * i + 1];
    return times;
  };
  return time_alternately(second_halves, adders, budget);
}

}  // namespace

void SolverBench::reserve(Side& side, const Systems& systems) const {
  constexpr i64 int_bytes = sizeof(int);
  gpu_.reserve(side.a, systems.a_bytes());
  gpu_.reserve(side.b, systems.b_bytes());
  gpu_.reserve(side.pivots,
               has_pivots(systems.operation.routine) ? systems.batch * systems.n * int_bytes : 0);
  gpu_.reserve(side.info, systems.batch * int_bytes);
}

void SolverBench::warm_up(const std::vector<Trial>& trials) {
  for (const Trial& trial : trials) reserve(ours_, trial.systems);
  gpu_.warm_up(
      trials.size(), [&](std::size_t i) { trials[i].solve(trials[i].systems.on(ours_.addresses())); },
      [&](std::size_t i) { return trials[i].systems.name(); });
}

void SolverBench::prepare(const Systems& systems) {
  distinct_.reset();
  gpu_.reserve(inputs_.a, systems.a_bytes());
  gpu_.reserve(inputs_.b, systems.b_bytes());
  gpu_.reserve(spare_, 2 * copied_bytes(systems) + 256);
  reserve(ours_, systems);
  DistinctItems distinct(systems);
  gpu_.repeat(distinct.a(), inputs_.a.data(), static_cast<std::size_t>(systems.a_bytes()));
  gpu_.repeat(distinct.b(), inputs_.b.data(), static_cast<std::size_t>(systems.b_bytes()));
  systems_ = systems;
  distinct_ = std::move(distinct);
}

void SolverBench::reset(const Side& side) const {
  cuda::copy_on_device(side.a.data(), inputs_.a.data(), systems_.a_bytes(), gpu_.stream());
  const SolveProblem problem = systems_.on(side.addresses());
  gpu_.poison(problem.pivots);
  gpu_.poison(problem.info);
}

void SolverBench::restore(const Side& side) const {
  if (systems_.operation.is_latency) copy(delay_bytes);
  // A goes last, and pushes a short b out of the cache.
  cuda::copy_on_device(side.b.data(), inputs_.b.data(), systems_.b_bytes(), gpu_.stream());
  if (!writes_a(systems_.operation.routine) && !systems_.operation.is_latency) return;
  cuda::copy_on_device(side.a.data(), inputs_.a.data(), systems_.a_bytes(), gpu_.stream());
}

void SolverBench::copy(i64 bytes) const {
  const i64 aligned = (bytes + 255) / 256 * 256;
  cuda::copy_on_device(static_cast<std::byte*>(spare_.data()) + aligned, spare_.data(), bytes, gpu_.stream());
}

Accuracy SolverBench::accuracy(const Side& side, const Systems& systems) const {
  const i64 cube = systems.n * systems.n * systems.n;
  const std::vector<i64> items = sample_of(systems.batch, std::clamp<i64>((i64{1} << 24) / cube, 8, 256));
  const SolveProblem problem = systems.on(side.addresses());
  std::array<std::vector<std::byte>, 4> results{gpu_.fetch(problem.a, items), gpu_.fetch(problem.b, items),
                                                gpu_.fetch(problem.pivots, items),
                                                gpu_.fetch(problem.info, items)};
  const auto part = [&](int operand, std::size_t i) -> void* {
    return results[operand].data() + i * (results[operand].size() / items.size());
  };
  std::vector<reference::Residual> residuals(items.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < items.size(); ++i) {
    residuals[i] = distinct_->residual(systems, items[i], {part(0, i), part(1, i), part(2, i)});
  }

  const auto worst = std::ranges::max_element(residuals, {}, &reference::Residual::scaled);
  Accuracy accuracy{std::ranges::max(residuals, {}, &reference::Residual::relative).relative, "",
                    worst->scaled < 10 * reference::Residual::threshold};
  const auto blame = [&](std::size_t i, const std::string& cause) {
    accuracy.fault = detail::text("in item {} of {}, {}", items[i], systems.name(), cause);
  };
  if (!worst->passed())
    blame(worst - residuals.begin(), detail::text("the scaled residual is {:.3g}", worst->scaled));
  for (std::size_t i = 0; i < items.size() && has_info(problem.routine) && accuracy.fault.empty(); ++i) {
    if (const int info = *static_cast<int*>(part(3, i)); info != 0)
      blame(i, detail::text("info is {}", info));
  }
  return accuracy;
}

Variant SolverBench::best_peer(const Systems& systems) {
  reserve(theirs_, systems);
  const std::vector<Variant> variants = peer_.variants(systems.on(theirs_.addresses()));
  const Variant* best = nullptr;
  double best_ms = std::numeric_limits<double>::infinity();
  std::string why_none = "it refuses the call";
  for (const Variant& variant : variants) {
    reset(theirs_);
    restore(theirs_);
    if (!variant.try_run(systems.batch)) continue;  // This call loads its kernels.
    if (const Accuracy found = accuracy(theirs_, systems); !found.enough_for_peer) {
      why_none = found.fault;
      continue;
    }
    if (variants.size() == 1) return variant;
    const double ms = gpu_.timer([&] { restore(theirs_); })({[&] { variant.run(systems.batch); }})[0];
    if (ms >= best_ms) continue;
    best = &variant;
    best_ms = ms;
  }
  if (best == nullptr) throw Error(variants[0].library + " gives no right result: " + why_none);
  return *best;
}

Row SolverBench::measure(const Solve& solve, WithPeer with_peer) {
  if (!distinct_) throw Error("no systems are prepared");
  Row row;
  Systems column_major = systems_;
  column_major.row_major = false;
  std::optional<Variant> peer;
  try {
    if (with_peer == WithPeer::yes) peer = best_peer(column_major);
  } catch (const Error& error) {
    row.note = std::string("no peer: ") + error.what();
  }

  const SolveProblem problem = systems_.on(ours_.addresses());
  reset(ours_);
  restore(ours_);
  solve(problem);  // A first call may compile.
  reset(ours_);

  const i64 copied = copied_bytes(systems_);
  const Work plain_copy = [&] { copy(copied); };
  std::vector<InPlace> contenders{{plain_copy, plain_copy},
                                  {[&] { restore(ours_); }, [&] { solve(problem); }}};
  if (peer) contenders.push_back({[&] { restore(theirs_); }, [&] { peer->run(systems_.batch); }});
  const auto ms =
      time_in_place(gpu_.timer(plain_copy), contenders, {.milliseconds = 6, .least = 3, .most = 15});

  const Accuracy found = accuracy(ours_, systems_);
  row.op = systems_.operation.name();
  row.type = systems_.element.name();
  row.layout = systems_.layout();
  row.m = row.n = systems_.n;
  row.k = systems_.right_hand_sides();
  row.batch = systems_.batch;
  row.backend = "inlay";
  row.ms = ms[1];
  row.error = found.error;
  if (!found.fault.empty()) row.fault = found.fault;
  if (!systems_.operation.is_latency)
    row.percent_of_copy = percent_of_copy(systems_.traffic(), ms[1], copied, ms[0]);
  if (peer) {
    row.note = peer->note;
    row.set_peer(peer->library, ms[2], accuracy(theirs_, column_major));
  }
  return row;
}

}  // namespace inlay::cli::bench
