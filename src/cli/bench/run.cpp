#include "cli/bench/run.hpp"

#include <algorithm>
#include <new>

#include "cli/output.hpp"
#include "npy/output_file.hpp"

namespace inlay::cli::bench {
namespace {

std::vector<Suite> runnable(const std::vector<Suite>& suites, bool demanded, const Settings& settings) {
  std::vector<Suite> result;
  for (const Suite& suite : suites) {
    const std::string obstacle = suite.obstacle(settings);
    const std::string cause = std::string("the suite ") + suite.name + ": " + obstacle;
    if (obstacle.empty()) {
      result.push_back(suite);
    } else if (demanded) {
      throw Error("cannot run " + cause);
    } else {
      print("skipping " + cause + "\n", stderr);
    }
  }
  if (result.empty()) throw Error("no suite can run here with these options");
  return result;
}

/// The rows that were finished outlive a failure.
void run_suite(const Suite& suite, const Settings& settings, Recorder& recorder) {
  try {
    suite.run(settings, recorder);
  } catch (const std::bad_alloc&) {
    recorder.fail("out of host memory");
  } catch (const std::exception& error) {
    recorder.fail(error.what());
  }
  recorder.finish();
}

}  // namespace

bool run_suites(const std::vector<Suite>& suites, bool demanded, const Settings& settings,
                const std::optional<std::string>& json_path) {
  std::optional<npy::OutputFile> file;
  if (json_path) file.emplace(*json_path);
  std::FILE* const tables = file && file->is_standard_output() ? stderr : stdout;

  std::string devices;
  std::vector<Row> rows;
  bool passed = true;
  for (const Suite& suite : runnable(suites, demanded, settings)) {
    const std::string device = suite.device();
    if (devices.find(device) == std::string::npos) devices += (devices.empty() ? "" : "; ") + device;

    Recorder recorder(suite.name);
    run_suite(suite, settings, recorder);
    if (!recorder.rows().empty()) {
      if (!rows.empty()) print("\n", tables);
      print(suite.name + (" on " + device) + "\n" + table_of(recorder.rows()), tables);
    }
    for (const std::string& failure : recorder.failures()) print("inlay: " + failure + "\n", stderr);
    rows.insert(rows.end(), recorder.rows().begin(), recorder.rows().end());
    passed = passed && recorder.failures().empty();
  }

  if (file && !rows.empty()) {
    const std::string text = to_text({{"device", devices}, {"rows", rows}});
    file->write(text.data(), text.size());
    file->commit();
  }
  return passed;
}

}  // namespace inlay::cli::bench
