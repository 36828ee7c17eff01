// What a suite is given, and where it puts what it finds.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/bench/row.hpp"
#include "cli/bench/systems.hpp"
#include "cli/progress.hpp"

namespace inlay::cli::bench {

/// The user's choices. An empty list leaves the choice to the suite.
struct Settings {
  std::vector<Element> elements;
  std::vector<Operation> operations;
  std::vector<i64> sizes;
  std::vector<Shape> shapes;
  std::optional<Layout> layout;
  std::optional<Backend> backend;
  Precision precision = Precision::native;
  int threads = 0;                     ///< 0 is the CPU backend's own count.
  i64 operand_bytes = i64{256} << 20;  ///< Of a batch that must not fit in the GPU's cache.

  /// The chosen elements, or else the usual ones, with `precision` applied to fp32 and each named once.
  std::vector<Element> elements_or(const std::vector<Element>& usual) const;
  bool has_shapes() const { return !sizes.empty() || !shapes.empty(); }
  bool wants(Element element) const;

  /// Each of those elements at each chosen size and shape, or else at the usual sizes, with a batch of 1.
  std::vector<Product> products_or(const std::vector<Element>& usual_elements,
                                   const std::vector<i64>& usual_sizes, Layout usual_layout = nn) const;

  /// For the suites whose C has the type of A and B: why they cannot take the chosen elements, if so.
  std::string mixed_types_obstacle() const;
};

/// Collects one suite's rows, and shows its progress.
class Recorder {
 public:
  explicit Recorder(std::string suite) : suite_(std::move(suite)) {}

  /// Announces how many steps there will be. Each call of measure is one.
  void expect(std::size_t steps) { progress_.emplace(suite_, static_cast<double>(steps)); }
  void advance();

  /// Adds the row that `make` returns. An Error from it is a failure of the named row alone.
  void measure(const std::string& name, const std::function<Row()>& make);
  void measure(const Product& product, const std::function<Row()>& make) { measure(product.name(), make); }
  void add(Row row);
  void fail(const std::string& cause) { failures_.push_back(suite_ + ": " + cause); }

  const std::vector<Row>& rows() const { return rows_; }
  /// A line for each wrong result, and for everything that could not be measured.
  const std::vector<std::string>& failures() const { return failures_; }
  void finish() { progress_.reset(); }

 private:
  std::string suite_;
  std::optional<Progress> progress_;
  std::vector<Row> rows_;
  std::vector<std::string> failures_;
};

struct Suite {
  const char* name;
  /// Why the suite cannot run here with these settings; empty if it can.
  std::string (*obstacle)(const Settings&);
  /// The name of the hardware that it runs on.
  std::string (*device)();
  void (*run)(const Settings&, Recorder&);
};

extern const Suite batched_suite;
extern const Suite calls_suite;
extern const Suite choice_suite;
extern const Suite dense_suite;
extern const Suite emulated_suite;
extern const Suite fusion_suite;
extern const Suite host_suite;
extern const Suite linear_suite;
extern const Suite solvers_suite;

/// The part of `calls` that needs a process of its own.
extern const Suite first_calls_suite;

}  // namespace inlay::cli::bench
