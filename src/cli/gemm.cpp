// inlay gemm: multiplies two .npy files. The result is written piece by piece and never held whole.
#include <sys/sysinfo.h>

#include <algorithm>
#include <limits>

#include "cli/backends.hpp"
#include "cli/commands.hpp"
#include "cli/matmul.hpp"
#include "cli/progress.hpp"
#include "host/type_names.hpp"
#include "npy/cast.hpp"
#include "npy/output_file.hpp"
#include "npy/reader.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

using detail::Real;
using detail::Type;
using npy::Dtype;

struct Inputs {
  npy::Array a;
  npy::Array b;
};

struct Outcome {
  Report report;
  double seconds = 0;
};

std::string or_standard(const std::string& path, const char* standard) {
  return path == "-" ? standard : path;
}

/// The system would grant each input on its own, and then kill the process without a word.
void require_memory(double bytes) {
  struct sysinfo machine {};
  if (sysinfo(&machine) != 0) return;
  const double total = static_cast<double>(machine.totalram + machine.totalswap) * machine.mem_unit;
  if (bytes <= total) return;
  throw Error(detail::text("out of memory: the inputs need {:.1f} GiB, and this machine has {:.1f} GiB",
                           bytes / 0x1p30, total / 0x1p30));
}

/// The CPU widens mixed inputs as it goes, at no cost in memory, but cuBLAS takes one type. And int64 times
/// uint64 would be summed in integers, where NumPy sums in float64.
Inputs load(npy::Reader& a, npy::Reader& b, Dtype result, bool on_gpu) {
  const double total_bytes = static_cast<double>(a.bytes()) + static_cast<double>(b.bytes());
  require_memory(total_bytes);
  Progress progress("reading", total_bytes);
  const auto advance = [&](i64 bytes) { progress.advance(static_cast<double>(bytes)); };
  Inputs inputs{a.load(advance), b.load(advance)};
  const Type sum = detail::sum_type(a.header().dtype.type(), b.header().dtype.type(), result.type());
  if (on_gpu || sum.is_integer() != result.type().is_integer()) {
    npy::widen(inputs.a, result);
    npy::widen(inputs.b, result);
  }
  return inputs;
}

/// A product of bools counts the true terms, in a type that cannot wrap to zero.
Type computed_type(const Matmul& matmul) {
  if (matmul.result().dtype.kind != Dtype::Kind::boolean) return matmul.result().dtype.type();
  return {matmul.depth() > std::numeric_limits<int>::max() ? Real::int64 : Real::int32};
}

/// A piece should take a second or two at most. On a GPU each one uploads B again, so it may be as large as
/// B.
PieceLimits piece_limits(const Matmul& matmul, Type type, bool on_gpu) {
  constexpr i64 workspace_bytes = i64{32} << 20;
  const i64 elements = workspace_bytes / type.bytes();
  if (on_gpu) return {0x1p42, std::max(4 * elements, matmul.right_elements())};
  return {type.is_integer() ? 0x1p32 : type.complex ? 0x1p34 : 0x1p36, elements};
}

detail::Operand start_of(const npy::Array& array) { return {array.header.dtype.type(), array.data.data()}; }

Outcome multiply(const Context& context, const Matmul& matmul, const Inputs& inputs, Options options,
                 npy::OutputFile& output) {
  const Dtype dtype = matmul.result().dtype;
  const Type type = computed_type(matmul);
  const i64 elements = npy::array_bytes(matmul.result().shape, dtype).value_or(0) / dtype.bytes;
  Progress progress("multiplying", static_cast<double>(elements));
  npy::Buffer piece;
  Outcome outcome;
  const auto compute = [&](detail::GemmProblem& problem) {
    const i64 count = problem.c.batch * problem.c.rows * problem.c.cols;
    const bool is_first = piece.data() == nullptr;
    if (is_first) piece.resize(count * type.bytes(), "a part of the result");
    problem.c.type = type;
    problem.c.data = piece.data();

    const Stopwatch stopwatch;
    const Report report = detail::gemm(context, problem, options);
    outcome.seconds += stopwatch.seconds();
    if (is_first) outcome.report = report;
    options.backend = report.backend;  // one backend makes the whole result

    if (dtype.kind == Dtype::Kind::boolean) counts_to_bools(piece.data(), count, type.bytes());
    output.write(piece.data(), static_cast<std::size_t>(count * dtype.bytes));
    progress.advance(static_cast<double>(count));
  };
  matmul.for_each_piece(start_of(inputs.a), start_of(inputs.b), piece_limits(matmul, type, context.has_gpu()),
                        compute);
  return outcome;
}

/// A lower precision is for fp32 results alone: an fp32 input must not spoil an fp64 one.
Precision precision_for(Dtype result, Precision asked) {
  if (result.type().real == Real::fp32 || asked == Precision::native) return asked;
  note(detail::text("--precision {} applies to float32 and complex64 only, so this {} product ignores it",
                    detail::name_of(asked), result.name()));
  return Precision::native;
}

}  // namespace

void run_gemm(const GemmArguments& arguments, Console& console) {
  const Stopwatch stopwatch;
  npy::OutputFile output(or_standard(arguments.output, "/dev/stdout"));
  if (output.is_standard_output()) console.stream = stderr;
  npy::Reader a(or_standard(arguments.a, "/dev/stdin"));
  npy::Reader b(or_standard(arguments.b, "/dev/stdin"));
  const Matmul matmul(a.header(), b.header());
  const npy::Header& result = matmul.result();

  const std::string header = npy::encode_header(result);
  const auto header_bytes = static_cast<i64>(header.size());
  const i64 data_bytes = npy::array_bytes(result.shape, result.dtype).value_or(0);
  output.reserve(header_bytes + std::min(data_bytes, std::numeric_limits<i64>::max() - header_bytes));

  const Context context = context_for(arguments.options.backend);
  require_available(arguments.options.backend, context);
  const Inputs inputs = load(a, b, result.dtype, context.has_gpu());
  const Options options{arguments.options.backend, precision_for(result.dtype, arguments.options.precision)};
  output.write(header.data(), header.size());
  const auto [report, seconds] = multiply(context, matmul, inputs, options, output);
  output.commit();

  if (console.json) {
    print(to_text({{"ok", true},
                   {"output", arguments.output},
                   {"shape", result.shape},
                   {"dtype", result.dtype.name()},
                   {"precision", detail::name_of(options.precision)},
                   {"backend", detail::name_of(report.backend)},
                   {"reason", report.reason},
                   {"product_seconds", seconds},
                   {"total_seconds", stopwatch.seconds()}}),
          console.stream);
    return;
  }
  const std::string precision = options.precision == Precision::native
                                    ? ""
                                    : detail::text(", {} precision", detail::name_of(options.precision));
  print(detail::text(
            "output   {}\nshape    {}\ndtype    {}{}\nbackend  {}\nreason   {}\ntime     {} for the product, "
            "{} in all\n",
            npy::escaped(arguments.output), npy::format_shape(result.shape), result.dtype.name(), precision,
            detail::name_of(report.backend), report.reason, format_seconds(seconds),
            format_seconds(stopwatch.seconds())),
        console.stream);
}

}  // namespace inlay::cli
