#include "npy/dictionary.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "inlay/host/options.hpp"
#include "text/text.hpp"

namespace inlay::npy {
namespace {

constexpr std::size_t most_dimensions = 64;  // NumPy's limit

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Header dictionary() {
    std::optional<Descr> descr;
    std::optional<bool> fortran_order;
    std::optional<Shape> shape;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        if (next_is("[") || next_is("(")) throw Error("holds a structured array: save one of its fields");
        descr = parse_descr(string());
      } else if (key == "fortran_order") {
        fortran_order = boolean();
      } else if (key == "shape") {
        shape = tuple();
      } else {
        throw Error(detail::text("has a damaged header: unknown key {}", quote(key.substr(0, 20))));
      }
      if (!next_is("}")) expect(",");
    }
    skip_spaces();
    if (!rest_.empty()) fail("the end");
    if (!descr || !fortran_order || !shape) {
      throw Error(detail::text("has a damaged header: no '{}'", !descr   ? "descr"
                                                                : !shape ? "shape"
                                                                         : "fortran_order"));
    }
    return {descr->dtype, *shape, *fortran_order, descr->swapped};
  }

 private:
  [[noreturn]] void fail(std::string_view wanted) const {
    throw Error(detail::text("has a damaged header: expected {} at {}", wanted,
                             rest_.empty() ? "its end" : quote(rest_.substr(0, 12))));
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool next_is(std::string_view token) {
    skip_spaces();
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(quote(token));
  }

  std::string_view string() {
    if (next_is("u'")) accept("u");  // Python 2
    const std::size_t end = next_is("'") || next_is("\"") ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (end == std::string_view::npos) fail("a string");
    const std::string_view contents = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return contents;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) fail("True or False");
    return false;
  }

  i64 extent() {
    skip_spaces();
    i64 value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{} || value < 0) fail("an extent from 0 to 2^63 - 1");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2
    return value;
  }

  Shape tuple() {
    Shape shape;
    expect("(");
    while (!accept(")")) {
      if (shape.size() == most_dimensions) fail(detail::text("at most {} dimensions", most_dimensions));
      shape.push_back(extent());
      if (shape.size() == 1 || !next_is(")")) expect(",");
    }
    return shape;
  }

  std::string_view rest_;
};

}  // namespace

Header parse_dictionary(std::string_view text) { return Parser(text).dictionary(); }

}  // namespace inlay::npy
