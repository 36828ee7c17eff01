#include "cpu/harness.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>

namespace inlay::detail::cpu {
namespace {

constexpr int guard = 0xff;

reference::Matrix allocate(Type type, reference::Shape shape, Arrangement arrangement) {
  if (arrangement == Arrangement::spread) shape.rows *= 2;
  const bool by_rows = arrangement == Arrangement::rows;
  return {type,
          shape,
          {.order = by_rows ? reference::Order::row_major : reference::Order::column_major,
           .leading = (by_rows ? shape.cols : shape.rows) + 3,
           .offset = 1,
           .tail = 16}};
}

}  // namespace

Guarded::Guarded(Type type, reference::Shape shape, Arrangement arrangement)
    : shape_(shape), arrangement_(arrangement), matrix_(allocate(type, shape, arrangement)) {}

Operand Guarded::operand() const {
  Operand x = matrix_.operand();
  if (arrangement_ == Arrangement::spread) {
    x.rows = shape_.rows;
    x.row_stride = 2;
  } else if (arrangement_ == Arrangement::reversed && x.rows * x.cols * x.batch > 0) {
    x.data = reference::address_of(x, {x.rows - 1, x.cols - 1, x.batch - 1});
    for (i64* stride : {&x.row_stride, &x.col_stride, &x.batch_stride}) *stride = -*stride;
  }
  return x;
}

bool Guarded::padding_intact() const {
  if (arrangement_ != Arrangement::spread) return matrix_.guards_intact();
  const Guarded erased = *this;
  const Operand x = erased.operand();
  for (i64 item = 0; item < x.batch; ++item) {
    for (i64 col = 0; col < x.cols; ++col) {
      for (i64 row = 0; row < x.rows; ++row) {
        std::memset(reference::address_of(x, {row, col, item}), guard, x.type.bytes());
      }
    }
  }
  return erased == Guarded(x.type, shape_, arrangement_);
}

bool Guarded::operator==(const Guarded& other) const {
  return matrix_.allocation_bytes() == other.matrix_.allocation_bytes() &&
         std::memcmp(matrix_.allocation(), other.matrix_.allocation(), matrix_.allocation_bytes()) == 0;
}

std::string describe(const Case& shape) {
#define INLAY_X(name, type, exponent, digits) #name,
  static constexpr std::array type_names{INLAY_REAL_TYPES(INLAY_X)};
#undef INLAY_X
  static constexpr std::array arrangement_names{"columns", "rows", "spread", "reversed"};
  std::ostringstream text;
  text << shape.batch << " of m=" << shape.m << " n=" << shape.n << " k=" << shape.k;
  const std::array types{shape.a, shape.b, shape.c};
  for (std::size_t i = 0; i < types.size(); ++i) {
    text << ", "
         << "ABC"[i] << (shape.conjugated[i] ? " conjugated" : "") << (types[i].complex ? " complex " : " ")
         << type_names.at(static_cast<std::size_t>(types[i].real)) << ' '
         << arrangement_names.at(static_cast<std::size_t>(shape.arrangement[i]));
  }
  text << ", alpha " << std::complex(shape.alpha.real, shape.alpha.imag) << ", beta "
       << std::complex(shape.beta.real, shape.beta.imag);
  return text.str();
}

Trial::Trial(const Case& shape)
    : criteria{.random_inputs = true, .samples = shape.samples},
      case_(shape),
      a_(shape.a, {shape.m, shape.k, shape.batch}, shape.arrangement[0]),
      b_(shape.b, {shape.k, shape.n, shape.batch}, shape.arrangement[1]),
      c_(shape.c, {shape.m, shape.n, shape.batch}, shape.arrangement[2]) {
  problem = {shape.alpha, a_.operand(), b_.operand(), shape.beta, c_.operand()};
  reference::fill_random(problem.a, 1);
  reference::fill_random(problem.b, 2);
  if (shape.beta.real != 0 || shape.beta.imag != 0) reference::fill_random(problem.c, 3);
  problem.a.conjugated = shape.conjugated[0];
  problem.b.conjugated = shape.conjugated[1];
  problem.c.conjugated = shape.conjugated[2];
}

Guarded Trial::run(Isa isa, int threads, Precision precision) const {
  Guarded result = c_;
  GemmProblem copy = problem;
  copy.c.data = result.operand().data;
  gemm(copy, precision, isa, threads);
  return result;
}

testing::AssertionResult Trial::judge(const Guarded& result) const {
  if (!result.padding_intact()) return testing::AssertionFailure() << "padding written: " << describe(case_);
  Operand c = problem.c;
  c.data = result.operand().data;
  const reference::Verdict verdict = reference::judge(problem, c, criteria);
  if (verdict.passed()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << verdict.worst << ": " << describe(case_);
}

void EachIsa::SetUp() {
  if (!is_supported(isa())) GTEST_SKIP() << "this CPU lacks " << name_of(isa());
}

Geometry EachIsa::geometry(Type type) {
  const KernelSet& kernels = *kernels_of(isa());
  const bool wide = format_of(type.real).bytes == 8;
  if (type.is_integer()) {
    return wide ? std::get<Families<u64>>(kernels).outer_products.geometry
                : std::get<Families<u32>>(kernels).outer_products.geometry;
  }
  return wide ? std::get<Families<double>>(kernels).outer_products.geometry
              : std::get<Families<float>>(kernels).outer_products.geometry;
}

testing::AssertionResult EachIsa::is_right(const Case& shape, int threads) {
  const Trial trial(shape);
  return trial.judge(trial.run(isa(), threads));
}

}  // namespace inlay::detail::cpu
