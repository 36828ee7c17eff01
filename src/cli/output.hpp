// What a command prints, and how it ends.
//
// A command is a CLI11 callback. To fail it throws: main prints what() as one line and exits with 1, or with
// 2 for a CLI::ValidationError. One that has already reported its failure throws CLI::RuntimeError(1).
#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace inlay::cli {

using Json = nlohmann::ordered_json;

/// Always valid JSON: a byte that is not UTF-8 becomes U+FFFD, and NaN and Inf become null.
std::string to_text(const Json& json);

/// Writes and flushes. Throws Error if the stream does not take it all.
void print(std::string_view text, std::FILE* stream = stdout);

/// One line on stderr that does not stop the command.
void note(std::string_view text);

/// Such as "1.25 ms" or "3.4 s".
std::string format_seconds(double seconds);

}  // namespace inlay::cli
