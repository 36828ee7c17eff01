// The names that types, backends and precisions have in messages, on the command line and in generated code.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "inlay/core/types.hpp"
#include "inlay/host/options.hpp"

namespace inlay::detail {

inline constexpr std::array all_backends{Backend::automatic, Backend::inlay, Backend::cublas, Backend::cpu};
inline constexpr std::array all_precisions{Precision::native, Precision::tf32, Precision::fp16,
                                           Precision::bf16};

/// "fp32", "int8", or "complex-fp64".
std::string name_of(Type type);
/// "auto", "inlay", "cublas" or "cpu".
const char* name_of(Backend backend);
/// "native", "tf32", "fp16" or "bf16".
const char* name_of(Precision precision);

/// The type as C++ spells it: "float", or "inlay::Complex<inlay::Half>".
std::string source_name_of(Type type);

/// Whether `text` is the lower-case `name` in any letter case.
bool matches(std::string_view text, std::string_view name);

// The inverses of name_of. Letter case does not matter. "automatic" is "auto", and precision "fp32" is
// "native".
std::optional<Backend> parse_backend(std::string_view name);
std::optional<Precision> parse_precision(std::string_view name);

}  // namespace inlay::detail
