#include "mathdx/program.hpp"

#include "text/text.hpp"

namespace inlay::test {
namespace {

std::ptrdiff_t first_element(const reference::Matrix& matrix) {
  return static_cast<const char*>(matrix.operand().data) - static_cast<const char*>(matrix.allocation());
}

}  // namespace

void Generated::SetUp() {
  if (GetParam() == Goal::link || Machine::obstacle() == nullptr) return;
  ASSERT_EQ(std::getenv("INLAY_REQUIRE_GPU"), nullptr) << Machine::obstacle();
  GTEST_SKIP() << Machine::obstacle();
}

void Generated::add(const std::string& name, cublasdxDeviceFunction function) {
  macros_ += detail::text("#define {} {}\n", name, function_symbol(function));
  pending_.push_back(function);
}

void Generated::add_descriptor(const std::string& name, cublasdxDescriptor descriptor) {
  macros_ += detail::text("#define {} {}\n", name, descriptor_symbol(descriptor));
  const commondxCode code = new_code();
  must(cublasdxFinalizeCode(code, descriptor));
  codes_.push_back(lto_ir(code));
}

void Generated::define(const std::string& name, long long value) {
  macros_ += detail::text("#define {} {}\n", name, value);
}

void Generated::define_storage(const std::string& name, cublasdxTensor tensor) {
  define(name + "_BYTES", trait(tensor, CUBLASDX_TENSOR_TRAIT_STORAGE_BYTES));
  define(name + "_ALIGNMENT", trait(tensor, CUBLASDX_TENSOR_TRAIT_ALIGNMENT_BYTES));
}

void Generated::generate() {
  if (pending_.empty()) return;
  const commondxCode code = new_code();
  must(cublasdxFinalizeDeviceFunctions(code, pending_.size(), pending_.data()));
  codes_.push_back(lto_ir(code));
  pending_.clear();
}

bool Generated::build(const std::string& kernels) {
  generate();
  machine_ = std::make_unique<Machine>(kernel_preamble + macros_ + kernels, codes_);
  return GetParam() == Goal::run && !HasFailure();
}

Arguments Generated::upload(const Problem& problem, const std::array<long long, 8>& numbers) {
  const auto matrix = [&](const reference::Matrix& x) {
    return static_cast<char*>(machine_->upload(x.allocation(), x.allocation_bytes())) + first_element(x);
  };
  const auto scalar = [&](const detail::Scalar& value) {
    const reference::Matrix x(problem.c.operand().type, {1, 1});
    reference::set(x.operand(), {}, {value.real, value.imag});
    return matrix(x);
  };
  return {matrix(problem.a),
          matrix(problem.b),
          matrix(problem.c),
          nullptr,
          scalar(problem.alpha),
          scalar(problem.beta),
          numbers};
}

reference::Matrix Generated::download_c(const Problem& problem, const Arguments& arguments) {
  reference::Matrix c = problem.c;
  Machine::download(c.allocation(), static_cast<char*>(arguments.c) - first_element(c), c.allocation_bytes());
  EXPECT_TRUE(c.guards_intact());
  return c;
}

detail::GemmProblem Generated::product_of(const Problem& problem) {
  return {problem.alpha, problem.a.operand(), problem.b.operand(), problem.beta, problem.c.operand()};
}

void Generated::judge(const Problem& problem, const Arguments& arguments, const detail::GemmProblem& seen,
                      const reference::Criteria& criteria) {
  const reference::Verdict verdict =
      reference::judge(seen, download_c(problem, arguments).operand(), criteria);
  EXPECT_TRUE(verdict.passed()) << verdict.worst;
  EXPECT_GT(verdict.compared, 0);
}

}  // namespace inlay::test
