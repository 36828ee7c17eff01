// `inlay bench`.
#pragma once

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace inlay::cli {

void add_bench_command(CLI::App& app);

}  // namespace inlay::cli
