// inlay gemm: multiplies two .npy files. The result is written piece by piece and never held whole.
#include <algorithm>
#include <limits>

#include "arrays/matmul.hpp"
#include "cli/array_job.hpp"
#include "cuda/device.hpp"
#include "host/type_names.hpp"
#include "host/validate.hpp"
#include "inlay/host.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

using arrays::Matmul;
using detail::i64;
using detail::Real;
using detail::Type;
using npy::Dtype;

/// The CPU widens mixed inputs as it goes, at no cost in memory, but cuBLAS takes one type. And int64 times
/// uint64 would be summed in integers, where NumPy sums in float64.
bool needs_widening(Dtype a, Dtype b, Dtype result, bool on_gpu) {
  return on_gpu ||
         detail::sum_type(a.type(), b.type(), result.type()).is_integer() != result.type().is_integer();
}

/// A product of bools counts the true terms, in a type that cannot wrap to zero.
Type computed_type(const Matmul& matmul) {
  if (matmul.result().dtype.kind != Dtype::Kind::boolean) return matmul.result().dtype.type();
  return {matmul.depth() > std::numeric_limits<int>::max() ? Real::int64 : Real::int32};
}

/// A piece should take a second or two at most. On a GPU each one uploads B again, so it may be as large as
/// B.
arrays::PieceLimits piece_limits(const Matmul& matmul, Type type, bool on_gpu) {
  constexpr i64 workspace_bytes = i64{32} << 20;
  const i64 elements = workspace_bytes / type.bytes();
  if (on_gpu) return {0x1p42, std::max(4 * elements, matmul.right_elements())};
  return {type.is_integer() ? 0x1p32 : type.complex ? 0x1p34 : 0x1p36, elements};
}

detail::Operand start_of(const npy::Array& array) { return {array.header.dtype.type(), array.data.data()}; }

/// The GPU is this process's to use, so emulation may have up to half of its free memory, to go in one piece.
void make_room(Context& context, const detail::GemmProblem& problem, const Options& options) {
  const std::size_t wanted = detail::gemm_workspace(context, problem.a, problem.b, problem.c, options);
  if (wanted <= context.workspace_limit()) return;
  const std::size_t affordable = detail::cuda::Device::get(context.device()).free_bytes() / 2;
  context.set_workspace_limit(std::clamp(affordable, context.workspace_limit(), wanted));
}

Outcome multiply(Context context, const Matmul& matmul, const Inputs& inputs, Options options,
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
    if (is_first && options.mantissa_bits > 0) make_room(context, problem, options);

    outcome.time(options, [&](const Options& now) { return detail::gemm(context, problem, now); });
    if (dtype.kind == Dtype::Kind::boolean) arrays::counts_to_bools(piece.data(), count, type.bytes());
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

void run_gemm(const ArrayArguments& arguments, Console& console) {
  ArrayJob job(arguments, console);
  const Matmul matmul(job.a(), job.b());
  const Dtype dtype = matmul.result().dtype;
  const int bits = arguments.options.mantissa_bits;
  detail::check_options(arguments.options);
  detail::check_mantissa_bits(bits, dtype.type());
  const Context context = job.prepare(matmul.result());
  const Inputs inputs =
      job.load(bits > 0 || needs_widening(job.a().dtype, job.b().dtype, dtype, context.has_gpu()));
  const Options options{arguments.options.backend, precision_for(dtype, arguments.options.precision), bits};
  const Outcome outcome = multiply(context, matmul, inputs, options, job.output());
  job.output().commit();

  const char* precision = detail::name_of(options.precision);
  const bool is_emulated = outcome.report.is_emulated;
  std::string remark;
  if (options.precision != Precision::native) remark = detail::text(", {} precision", precision);
  if (bits > 0) remark = detail::text(", {} mantissa bits, {}emulated", bits, is_emulated ? "" : "not ");
  const Json details{{"precision", precision}, {"mantissa_bits", bits}, {"emulated", is_emulated}};
  print(console.json ? to_text(job.to_json(outcome, "product", details))
                     : job.describe(outcome, "product", remark),
        console.stream);
}

}  // namespace inlay::cli
