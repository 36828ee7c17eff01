// inlay solve: solves the systems of two .npy files, and writes the solutions piece by piece.
#include <algorithm>
#include <vector>

#include "cli/array_job.hpp"
#include "cli/systems.hpp"
#include "cpu/machine.hpp"
#include "inlay/host.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

using detail::Operand;
using detail::Solver;

constexpr std::size_t most_named = 10;

struct Failure {
  npy::Shape index;
  std::string cause;
};

struct Failures {
  i64 count = 0;
  std::vector<Failure> named;
};

/// A piece should take a second or two at most, but has an item for each of the CPU's threads.
i64 systems_per_piece(const Systems& systems, bool on_gpu) {
  const auto n = static_cast<double>(systems.order());
  const double elements = std::max(
      1.0, n * ((systems.shares_matrix() ? 0 : n) + static_cast<double>(systems.right_hand_sides())));
  const double by_memory = (on_gpu ? 0x1p27 : 0x1p25) / (elements * systems.result().dtype.bytes);
  const double by_time = (on_gpu ? 0x1p40 : 0x1p32) / (elements * std::max(n, 1.0));
  const i64 items =
      std::max<i64>(static_cast<i64>(std::min(by_memory, by_time)), detail::cpu::thread_count());
  return std::min(items, systems.count());
}

/// Overwrites the inputs.
class Solving {
 public:
  Solving(const Context& context, const Systems& systems, const Inputs& inputs, npy::Dtype stored, bool spd,
          Options options)
      : context_(context),
        systems_(systems),
        inputs_(inputs),
        stored_(stored),
        spd_(spd),
        options_(options) {}

  void run(i64 step, npy::OutputFile& output) {
    const i64 total = systems_.count();
    if (total == 0) return call(Solver::trsm, Operand{}, Operand{});  // for its report
    Progress progress("solving", static_cast<double>(total));
    const bool shares = systems_.shares_matrix();
    Operand a;
    for (i64 first = 0; first < total; first += step) {
      const i64 count = std::min(step, total - first);
      const Operand x = systems_.sides(inputs_.b, first, count, x_copy_);
      if (!shares) {
        a = take_matrices(first, count);
        call(spd_ ? Solver::posv : Solver::gesv, a, x);
      } else {
        if (first == 0) a = factor_shared_matrix();
        if (!has_failed(0)) call(spd_ ? Solver::potrs : Solver::getrs, a, x);
      }
      void_failures(x, first);
      output.write(x.data, static_cast<std::size_t>(count * x.batch_stride * x.type.bytes()));
      progress.advance(static_cast<double>(count));
    }
  }

  const Outcome& outcome() const { return outcome_; }
  const Failures& failures() const { return failures_; }

 private:
  Operand take_matrices(i64 first, i64 count) {
    const Operand a = systems_.matrices(inputs_.a, first, count, a_copy_);
    info_.resize(count);
    if (!spd_) pivots_.resize(count * a.rows);
    asymmetries_.resize(spd_ ? count : 0);
    for (i64 item = 0; spd_ && item < count; ++item) asymmetries_[item] = find_asymmetry(a, item, stored_);
    return a;
  }

  Operand factor_shared_matrix() {
    const Operand a = take_matrices(0, 1);
    const Backend asked = options_.backend;
    call(spd_ ? Solver::potrf : Solver::getrf, a, detail::no_operand);
    if (!has_failed(0)) {  // the many solves choose their own backend, and it is the one reported
      options_.backend = asked;
      outcome_.report = {};
    }
    return a;
  }

  void call(Solver routine, const Operand& a, const Operand& x) {
    const detail::SolveCall erased{routine, a,
                                   detail::erase(batched(vector(pivots_.data(), a.rows), a.batch)), x,
                                   detail::erase(vector(info_.data(), a.batch))};
    outcome_.time(options_, [&](const Options& now) { return detail::solve(context_, erased, now); });
  }

  bool has_failed(i64 matrix) const { return info_[matrix] != 0 || (spd_ && asymmetries_[matrix]); }

  std::string cause_of(i64 matrix) const {
    if (!spd_) return detail::text("is singular: pivot {} of {} is zero", info_[matrix], systems_.order());
    const std::optional<Entry>& entry = asymmetries_[matrix];
    if (!entry)
      return detail::text("is not positive definite: pivot {} of {} is not positive", info_[matrix],
                          systems_.order());
    const bool is_complex = stored_.kind == npy::Dtype::Kind::complex;
    return detail::text("is not {0}: [{1}, {2}] is not {3}[{2}, {1}]", is_complex ? "Hermitian" : "symmetric",
                        entry->row, entry->col, is_complex ? "the conjugate of " : "equal to ");
  }

  void void_failures(const Operand& x, i64 first) {
    for (i64 item = 0; item < x.batch; ++item) {
      const i64 matrix = systems_.shares_matrix() ? 0 : item;
      if (!has_failed(matrix)) continue;
      void_item(x, item);
      ++failures_.count;
      if (failures_.named.size() < most_named)
        failures_.named.push_back({systems_.index_of(first + item), cause_of(matrix)});
    }
  }

  const Context& context_;
  const Systems& systems_;
  const Inputs& inputs_;
  npy::Dtype stored_;  ///< That of A's file.
  bool spd_;
  Options options_;
  npy::Buffer a_copy_;
  npy::Buffer x_copy_;
  // For each matrix of the piece.
  std::vector<int> pivots_;
  std::vector<int> info_;
  std::vector<std::optional<Entry>> asymmetries_;
  Outcome outcome_;
  Failures failures_;
};

std::string sentence_of(const Failure& failure) {
  const npy::Shape& index = failure.index;
  if (index.empty()) return detail::text("A {}", failure.cause);
  return detail::text("item {} {}", index.size() == 1 ? std::to_string(index[0]) : npy::format_shape(index),
                      failure.cause);
}

std::string summary_of(const Failures& failures, const Systems& systems) {
  const Failure& first = failures.named.front();
  if (first.index.empty()) return detail::text("{}, so the solution is NaN", sentence_of(first));
  const bool names_all = failures.count == std::ssize(failures.named);
  return detail::text("no solution for {} of {} items, which {} NaN in the output{}", failures.count,
                      systems.count(), failures.count == 1 ? "is" : "are",
                      names_all ? "" : "; the first ten are named");
}

Json details_of(const Failures& failures, const Systems& systems, bool spd) {
  Json details{{"method", spd ? "cholesky" : "lu"}, {"failed", failures.count}, {"failures", Json::array()}};
  for (const Failure& failure : failures.named) {
    details["failures"].push_back({{"index", failure.index}, {"reason", sentence_of(failure)}});
  }
  if (failures.count > 0) details.update({{"ok", false}, {"error", summary_of(failures, systems)}});
  return details;
}

void complain(const Failures& failures, const Systems& systems) {
  std::string lines;
  for (const Failure& failure : failures.named) {
    if (!failure.index.empty()) lines += detail::text("inlay: {}\n", sentence_of(failure));
  }
  std::fputs(detail::text("{}inlay: {}\n", lines, summary_of(failures, systems)).c_str(), stderr);
}

}  // namespace

bool run_solve(const ArrayArguments& arguments, bool spd, Console& console) {
  ArrayJob job(arguments, console);
  const Systems systems(job.a(), job.b());
  const Context context = job.prepare(systems.result());
  const i64 step = systems_per_piece(systems, context.has_gpu());
  const Inputs inputs = job.load(true, systems.copied_bytes(step));
  Solving solving(context, systems, inputs, job.a().dtype, spd, arguments.options);
  solving.run(step, job.output());
  job.output().commit();

  const Failures& failures = solving.failures();
  print(console.json ? to_text(job.to_json(solving.outcome(), "solve", details_of(failures, systems, spd)))
                     : job.describe(solving.outcome(), "solve", ""),
        console.stream);
  if (failures.count > 0 && !(console.json && console.stream == stderr)) complain(failures, systems);
  return failures.count == 0;
}

}  // namespace inlay::cli
