#include "cli/bench/suite.hpp"

#include <algorithm>
#include "text/text.hpp"

namespace inlay::cli::bench {

std::vector<Element> Settings::elements_or(const std::vector<Element>& usual) const {
  std::vector<Element> result;
  for (Element element : elements.empty() ? usual : elements) {
    if (element == fp32) element.precision = precision;
    if (std::find(result.begin(), result.end(), element) == result.end()) result.push_back(element);
  }
  return result;
}

bool Settings::wants(Element element) const {
  return elements.empty() || std::ranges::count(elements, element) > 0;
}

std::vector<Product> Settings::products_or(const std::vector<Element>& usual_elements,
                                           const std::vector<i64>& usual_sizes, Layout usual_layout) const {
  const Layout chosen = layout.value_or(usual_layout);
  std::vector<Product> products;
  for (const Element element : elements_or(usual_elements)) {
    for (const i64 n : has_shapes() ? sizes : usual_sizes) products.push_back({element, chosen, n, n, n});
    for (const auto& [m, n, k] : shapes) products.push_back({element, chosen, m, n, k});
  }
  return products;
}

std::string Settings::mixed_types_obstacle() const {
  for (const Element element : elements) {
    if (element.output() != element.type) return "it does not take " + element.name();
  }
  return "";
}

void Recorder::advance() {
  if (progress_) progress_->advance();
}

void Recorder::measure(const std::string& name, const std::function<Row()>& make) {
  try {
    add(make());
  } catch (const Error& error) {
    fail(name + ": " + error.what());
  }
  advance();
}

void Recorder::add(Row row) {
  row.suite = suite_;
  if (row.fault) fail(detail::text("{} {}x{}x{} is wrong: {}", row.type, row.m, row.n, row.k, *row.fault));
  rows_.push_back(std::move(row));
}

}  // namespace inlay::cli::bench
