#include "host/type_names.hpp"

#include <algorithm>

namespace inlay::detail {
namespace {

#define INLAY_X(name, type, exponent, digits) #name,
constexpr std::array real_names{INLAY_REAL_TYPES(INLAY_X)};
#undef INLAY_X
#define INLAY_X(name, type, exponent, digits) #type,
constexpr std::array source_names{INLAY_REAL_TYPES(INLAY_X)};
#undef INLAY_X
constexpr std::array backend_names{"auto", "inlay", "cublas", "cpu"};
constexpr std::array precision_names{"native", "tf32", "fp16", "bf16"};

template <class Enum, std::size_t Count>
const char* look_up(const std::array<const char*, Count>& names, Enum value) {
  const auto index = static_cast<std::size_t>(value);
  return index < Count ? names[index] : "unknown";
}

template <class Enum, std::size_t Count>
std::optional<Enum> parse(const std::array<Enum, Count>& values, std::string_view text) {
  for (const Enum value : values) {
    if (matches(text, name_of(value))) return value;
  }
  return {};
}

}  // namespace

bool matches(std::string_view text, std::string_view name) {
  return std::equal(text.begin(), text.end(), name.begin(), name.end(), [](char given, char wanted) {
    return (given >= 'A' && given <= 'Z' ? given - 'A' + 'a' : given) == wanted;
  });
}

std::string name_of(Type type) {
  return std::string(type.complex ? "complex-" : "") + look_up(real_names, type.real);
}
const char* name_of(Backend backend) { return look_up(backend_names, backend); }
const char* name_of(Precision precision) { return look_up(precision_names, precision); }

std::string source_name_of(Type type) {
  const std::string real = look_up(source_names, type.real);
  return type.complex ? "inlay::Complex<" + real + ">" : real;
}

std::optional<Backend> parse_backend(std::string_view name) {
  return matches(name, "automatic") ? Backend::automatic : parse(all_backends, name);
}

std::optional<Precision> parse_precision(std::string_view name) {
  return matches(name, "fp32") ? Precision::native : parse(all_precisions, name);
}

}  // namespace inlay::detail
