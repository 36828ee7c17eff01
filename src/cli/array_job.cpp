#include "cli/array_job.hpp"

#include <algorithm>
#include <limits>

#include "cli/backends.hpp"
#include "host/type_names.hpp"
#include "npy/cast.hpp"
#include "npy/memory.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

using detail::i64;

std::string or_standard(const std::string& path, const char* standard) {
  return path == "-" ? standard : path;
}

/// The console must have moved before an input can fail.
npy::Reader open_first_input(const std::string& path, const npy::OutputFile& output, Console& console) {
  if (output.is_standard_output()) console.stream = stderr;
  return npy::Reader(or_standard(path, "/dev/stdin"));
}

}  // namespace

ArrayJob::ArrayJob(const ArrayArguments& arguments, Console& console)
    : arguments_(arguments),
      output_(or_standard(arguments.output, "/dev/stdout")),
      a_(open_first_input(arguments.a, output_, console)),
      b_(or_standard(arguments.b, "/dev/stdin")) {}

Context ArrayJob::prepare(const npy::Header& result) {
  result_ = result;
  const auto header_bytes = static_cast<i64>(npy::encode_header(result).size());
  const i64 data_bytes = npy::array_bytes(result.shape, result.dtype).value_or(0);
  output_.reserve(header_bytes + std::min(data_bytes, std::numeric_limits<i64>::max() - header_bytes));

  const Context context = context_for(arguments_.options.backend);
  require_available(arguments_.options.backend, context);
  return context;
}

Inputs ArrayJob::load(bool widen, double working_bytes) {
  const auto held = [&](const npy::Reader& x) {
    return static_cast<double>(x.bytes()) *
           (widen ? result_.dtype.bytes / static_cast<double>(x.header().dtype.bytes) : 1);
  };
  npy::require_memory(held(a_) + held(b_) + working_bytes, "the inputs");
  Progress progress("reading", static_cast<double>(a_.bytes()) + static_cast<double>(b_.bytes()));
  const auto advance = [&](i64 bytes) { progress.advance(static_cast<double>(bytes)); };
  Inputs inputs{a_.load(advance), b_.load(advance)};
  if (widen) {
    npy::widen(inputs.a, result_.dtype);
    npy::widen(inputs.b, result_.dtype);
  }
  const std::string header = npy::encode_header(result_);
  output_.write(header.data(), header.size());
  return inputs;
}

Json ArrayJob::to_json(const Outcome& outcome, const std::string& work, const Json& details) const {
  Json json{
      {"ok", true}, {"output", arguments_.output}, {"shape", result_.shape}, {"dtype", result_.dtype.name()}};
  json.update(details);
  json["backend"] = detail::name_of(outcome.report.backend);
  json["reason"] = outcome.report.reason;
  json[work + "_seconds"] = outcome.seconds;
  json["total_seconds"] = stopwatch_.seconds();
  return json;
}

std::string ArrayJob::describe(const Outcome& outcome, const std::string& work,
                               const std::string& remark) const {
  return detail::text(
      "output   {}\nshape    {}\ndtype    {}{}\nbackend  {}\nreason   {}\ntime     {} for the {}, {} in "
      "all\n",
      npy::escaped(arguments_.output), npy::format_shape(result_.shape), result_.dtype.name(), remark,
      detail::name_of(outcome.report.backend), outcome.report.reason, format_seconds(outcome.seconds), work,
      format_seconds(stopwatch_.seconds()));
}

}  // namespace inlay::cli
