#include "cli/bench/row.hpp"

#include <algorithm>

#include "cli/output.hpp"
#include "host/type_names.hpp"
#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

/// Calls f(name, field) in the order of the file.
template <class R, class F>
void for_each_field(R& row, const F& f) {
  f("suite", row.suite);
  f("op", row.op);
  f("type", row.type);
  f("layout", row.layout);
  f("m", row.m);
  f("n", row.n);
  f("k", row.k);
  f("batch", row.batch);
  f("backend", row.backend);
  f("ms", row.ms);
  f("peer", row.peer);
  f("peer_ms", row.peer_ms);
  f("percent_of_copy", row.percent_of_copy);
  f("error", row.error);
  f("peer_error", row.peer_error);
  f("fault", row.fault);
  f("note", row.note);
}

template <class T>
Json written(const T& field) {
  return field;
}
template <class T>
Json written(const std::optional<T>& field) {
  return field ? Json(*field) : Json();
}

/// An infinite error is written as null, and read as the default.
template <class T>
void read(const Json& json, T& field) {
  if (!json.is_null()) field = json.get<T>();
}
template <class T>
void read(const Json& json, std::optional<T>& field) {
  if (!json.is_null()) field = json.get<T>();
}

struct Cell {
  const char* heading;
  std::string text;
  bool is_number = true;
};

std::string number(const char* format, std::optional<double> value) {
  return value ? detail::text(fmt::runtime(format), *value) : "";
}

std::vector<Cell> cells_of(const Row& row) {
  std::optional<double> rate;
  std::optional<double> speedup;
  std::optional<double> peer_percent;
  const bool compares_errors = row.suite == "emulated";
  if (row.op == "gemm" || row.op == "linear" || compares_errors)
    rate = 2e-6 * static_cast<double>(row.m * row.n * row.k * row.batch) / row.ms;
  if (row.peer_ms) speedup = *row.peer_ms / row.ms;
  if (speedup && row.percent_of_copy) peer_percent = *row.percent_of_copy / *speedup;
  return {{"op", row.op, false},
          {"type", row.type, false},
          {"layout", row.layout, false},
          {"m x n x k", detail::text("{}x{}x{}", row.m, row.n, row.k)},
          {"batch", std::to_string(row.batch)},
          {"backend", row.backend, false},
          {"ms", number("{:#.4g}", row.ms)},
          {"GFLOP/s", number("{:.1f}", rate)},
          {"% copy", number("{:.1f}", row.percent_of_copy)},
          {"error", row.fault ? "WRONG" : number("{:.1e}", row.error)},
          {"peer", row.peer.value_or(""), false},
          {"peer ms", number("{:#.4g}", row.peer_ms)},
          {"peer error", compares_errors ? number("{:.1e}", row.peer_error) : ""},
          {"peer %", number("{:.1f}", peer_percent)},
          {"speedup", number("{:.2f}", speedup)},
          {"note", row.note, false}};
}

}  // namespace

void Row::set_peer(std::string name, double milliseconds, const Accuracy& accuracy) {
  if (!fault && !accuracy.enough_for_peer) fault = "in the result of " + name + ", " + accuracy.fault;
  peer = std::move(name);
  peer_ms = milliseconds;
  peer_error = accuracy.error;
}

Row make_row(std::string op, const Product& product, Backend backend, double ms, const Accuracy& accuracy) {
  Row row;
  row.op = std::move(op);
  row.type = product.element.name();
  row.layout = product.layout.name();
  row.m = product.m;
  row.n = product.n;
  row.k = product.k;
  row.batch = product.batch;
  row.backend = detail::name_of(backend);
  row.ms = ms;
  row.error = accuracy.error;
  if (!accuracy.fault.empty()) row.fault = accuracy.fault;
  return row;
}

double percent_of_copy(i64 traffic, double ms, i64 copied, double copy_ms) {
  return 100 * (static_cast<double>(traffic) / ms) / (2 * static_cast<double>(copied) / copy_ms);
}

void to_json(Json& json, const Row& row) {
  for_each_field(row, [&](const char* name, const auto& field) { json[name] = written(field); });
}

void from_json(const Json& json, Row& row) {
  for_each_field(row, [&](const char* name, auto& field) { read(json.at(name), field); });
}

std::string table_of(const std::vector<Row>& rows) {
  if (rows.empty()) return "";
  std::vector<std::vector<Cell>> cells(rows.size());
  std::transform(rows.begin(), rows.end(), cells.begin(), cells_of);

  std::vector<std::string> lines(rows.size() + 1);
  for (std::size_t column = 0; column < cells[0].size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : cells) width = std::max(width, row[column].text.size());
    if (width == 0) continue;
    const Cell& first = cells[0][column];
    const std::string heading = first.heading;
    width = std::max(width, heading.size());
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::string& text = line == 0 ? heading : cells[line - 1][column].text;
      lines[line] += detail::text(fmt::runtime(first.is_number ? "{:>{}}  " : "{:<{}}  "), text, width);
    }
  }

  std::string table;
  for (const std::string& line : lines) table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return table;
}

}  // namespace inlay::cli::bench
