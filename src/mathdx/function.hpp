// A device function as text: a signature, and a call into the headers of inlay/linked.
#pragma once

#include <optional>
#include <set>

#include "mathdx/description.hpp"

namespace inlay::detail::mathdx {

/// The header of inlay/linked that a body needs.
enum class Part { nothing, memory, registers, product, pipeline };

struct Parameter {
  std::string type;
  std::string name;
};

struct Function {
  const char* stem = "";  ///< What a generated symbol says after "cublasdx_".
  Part part = Part::nothing;
  std::vector<Parameter> parameters = {};
  /// It may name `alignment`, `threads` and `callback`, which are options, if it takes them.
  std::string body = {};
  std::set<std::string> structs = {};
  Strings compiler_options = {};
  Architecture architecture = {};  ///< Its descriptor's, if it has one.
  bool needs_sm90a = false;

  // An option that the function takes has a value, which is 0 or empty until it is set.
  std::optional<int> alignment = {};
  std::optional<int> threads = {};
  std::optional<std::string> callback = {};
  std::string chosen_symbol = {};

  void set(cublasdxDeviceFunctionOption option, long long value);
  void set(cublasdxDeviceFunctionOption option, const std::string& value);

  /// Unless the client chose it, it follows from all else, and so names this code and no other.
  std::string symbol() const;
  /// Refuses a function that lacks an option which it needs.
  std::string source() const;

 private:
  std::string source_as(const std::string& name) const;
};

/// Appends the list, unless it is there already. Single words may repeat, as in "-D" "A" "-D" "B".
void add_options(const Strings& more, Strings& options);

/// Refuses a name that could be anything but an identifier of the client's own.
std::string checked_identifier(const std::string& name, const char* what);

}  // namespace inlay::detail::mathdx
