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

std::vector<Product> Settings::squares_or(const std::vector<Element>& usual_elements,
                                          const std::vector<i64>& usual_sizes) const {
  std::vector<Product> products;
  for (const Element element : elements_or(usual_elements)) {
    for (const i64 n : sizes_or(usual_sizes)) products.push_back({element, layout, n, n, n});
  }
  return products;
}

void Recorder::advance() {
  if (progress_) progress_->advance();
}

void Recorder::measure(const Product& product, const std::function<Row()>& make) {
  try {
    add(make());
  } catch (const Error& error) {
    fail(product.name() + ": " + error.what());
  }
  advance();
}

void Recorder::add(Row row) {
  row.suite = suite_;
  if (row.fault) fail(detail::text("{} {}x{}x{} is wrong: {}", row.type, row.m, row.n, row.k, *row.fault));
  rows_.push_back(std::move(row));
}

}  // namespace inlay::cli::bench
