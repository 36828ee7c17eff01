// One measurement, as a row of the file and as a line of the table.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/bench/product.hpp"

namespace inlay::cli::bench {

struct Row {
  std::string suite;
  std::string op;
  std::string type;
  std::string layout;
  i64 m = 0;
  i64 n = 0;
  i64 k = 0;
  i64 batch = 1;
  std::string backend;
  double ms = 0;
  std::optional<std::string> peer;
  std::optional<double> peer_ms;
  std::optional<double> percent_of_copy;
  double error = 0;
  std::optional<double> peer_error;
  std::optional<std::string> fault;  ///< What is wrong with a result that was timed.
  std::string note;

  /// Takes the peer's time and judges its result.
  void set_peer(std::string name, double milliseconds, const Accuracy& accuracy);
};

/// Our side of a row. The recorder fills in the suite.
Row make_row(std::string op, const Product& product, Backend backend, double ms, const Accuracy& accuracy);

/// The bandwidth of work that reads and writes `traffic` bytes, against that of a copy of `copied` bytes.
double percent_of_copy(i64 traffic, double ms, i64 copied, double copy_ms);

void to_json(nlohmann::ordered_json& json, const Row& row);
void from_json(const nlohmann::ordered_json& json, Row& row);

/// Aligned columns under a heading. A column that no row fills is left out.
std::string table_of(const std::vector<Row>& rows);

}  // namespace inlay::cli::bench
