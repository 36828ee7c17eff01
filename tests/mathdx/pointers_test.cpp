// The two pointer APIs, in a block and in a thread.
#include "mathdx/program.hpp"
#include "text/text.hpp"

namespace inlay::test {
namespace {

using detail::Real;
using reference::Matrix;

struct PointerCase {
  Operators operators;
  std::array<Real, 3> reals;
  std::array<unsigned, 3> launch = {};  ///< If it is not the descriptor's block.
};

std::vector<PointerCase> pointer_cases() {
  const auto size = CUBLASDX_OPERATOR_SIZE;
  const auto precision = CUBLASDX_OPERATOR_PRECISION;
  const std::pair<const cublasdxOperatorType, Integers> dynamic{CUBLASDX_OPERATOR_API,
                                                                {CUBLASDX_API_SMEM_DYNAMIC_LD}};
  return {
      {{{size, {32, 8, 16}},
        {precision, {COMMONDX_PRECISION_F16}},
        {CUBLASDX_OPERATOR_BLOCK_DIM, {32, 1, 1}},
        {CUBLASDX_OPERATOR_ALIGNMENT, {16, 16, 16}},
        {CUBLASDX_OPERATOR_LEADING_DIMENSION, {24, 24, 40}}},
       {Real::fp16, Real::fp16, Real::fp16},
       {45, 1, 1}},
      {{dynamic,
        {size, {5, 7, 3}},
        {CUBLASDX_OPERATOR_TYPE, {CUBLASDX_TYPE_COMPLEX}},
        {CUBLASDX_OPERATOR_BLOCK_DIM, {3, 2, 2}},
        {CUBLASDX_OPERATOR_TRANSPOSE_MODE,
         {CUBLASDX_TRANSPOSE_MODE_CONJ_TRANSPOSED, CUBLASDX_TRANSPOSE_MODE_TRANSPOSED}}},
       {Real::fp32, Real::fp32, Real::fp32}},
      {{{size, {9, 7, 1}},
        {precision, {COMMONDX_PRECISION_TF32, COMMONDX_PRECISION_TF32, COMMONDX_PRECISION_F32}},
        {CUBLASDX_OPERATOR_STATIC_BLOCK_DIM, {1}},
        {CUBLASDX_OPERATOR_ARRANGEMENT, {0, 1, 1}}},
       {Real::fp32, Real::fp32, Real::fp32}},
      {{{size, {3, 2, 5}},
        {precision, {COMMONDX_PRECISION_I8, COMMONDX_PRECISION_UI8, COMMONDX_PRECISION_I32}},
        {CUBLASDX_OPERATOR_EXECUTION, {COMMONDX_EXECUTION_THREAD}}},
       {Real::int8, Real::uint8, Real::int32}},
  };
}

/// n holds the leading dimensions, and then the bytes of each operand.
constexpr const char* staging = R"(
  inline __device__ void move(char* to, const char* from, int bytes) {
    const int threads = blockDim.x * blockDim.y * blockDim.z;
    __syncthreads();
    for (int i = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); i < bytes; i += threads) to[i] = from[i];
    __syncthreads();
  }
  #define STAGED(call) { char* const kept = x.c; \
    move(shared_bytes(), x.a, x.n[3]), move(shared_bytes() + 2048, x.b, x.n[4]), move(shared_bytes() + 4096, x.c, x.n[5]); \
    x.a = shared_bytes(), x.b = x.a + 2048, x.c = x.a + 4096; call; move(kept, x.c, x.n[5]); }
  #define FIXED(f) f(x.alpha, x.a, x.b, x.beta, x.c)
  #define DYNAMIC(f) unsigned lda = x.n[0], ldb = x.n[1], ldc = x.n[2]; f(x.alpha, x.a, &lda, x.b, &ldb, x.beta, x.c, &ldc)

  FUNCTION F0(void*, char*, char*, void*, char*);
  FUNCTION F1(void*, char*, unsigned*, char*, unsigned*, void*, char*, unsigned*);
  FUNCTION F2(void*, char*, char*, void*, char*);
  FUNCTION F3(void*, char*, char*, void*, char*);
  KERNEL run0(Arguments x) STAGED(FIXED(F0))
  KERNEL run1(Arguments x) STAGED(DYNAMIC(F1))
  KERNEL run2(Arguments x) { FIXED(F2); }
  KERNEL run3(Arguments x) { FIXED(F3); }
)";

TEST_P(Generated, PointerApis) {
  std::vector<PointerCase> cases = pointer_cases();
  Handles descriptors;
  for (PointerCase& given : cases) {
    given.operators.insert({CUBLASDX_OPERATOR_API, {CUBLASDX_API_SMEM}});
    descriptors.push_back(describe(given.operators));
    // A client's name hides none of the library's.
    if (descriptors.size() == 1)
      must(cublasdxSetOptionStr(descriptors[0], COMMONDX_OPTION_SYMBOL_NAME, "multiply"));
    add_descriptor(detail::text("F{}", descriptors.size() - 1), descriptors.back());
  }
  if (!build(staging)) return;

  for (std::size_t index = 0; index < cases.size(); ++index) {
    const PointerCase& given = cases[index];
    const bool is_complex = given.operators.contains(CUBLASDX_OPERATOR_TYPE);
    const bool is_tf32 = trait(descriptors[index], CUBLASDX_TRAIT_VALUE_TYPE)[0] == COMMONDX_R_32TF;
    const Integers size = trait(descriptors[index], CUBLASDX_TRAIT_SIZE);
    const Integers orders = trait(descriptors[index], CUBLASDX_TRAIT_ARRANGEMENT);
    const Integers block = trait(descriptors[index], CUBLASDX_TRAIT_BLOCK_DIM);
    Integers leading = trait(descriptors[index], CUBLASDX_TRAIT_LEADING_DIMENSION);
    if (is_complex) leading = {leading[0] + 1, leading[1] + 2, leading[2] + 3};
    const auto operand = [&](int i, bool is_read) {
      const reference::Shape shape{size[i == 1 ? 2 : 0], size[i == 0 ? 2 : 1]};
      const reference::Storage storage{static_cast<reference::Order>(orders[i]), leading[i]};
      const detail::Type type{given.reals[i], is_complex};
      return is_read ? Matrix::random(type, shape, i + 1, storage) : Matrix(type, shape, storage);
    };
    // What is not to be read is full of NaN.
    for (const auto& [alpha, beta] : {std::pair{3.0, -2.0}, {1.0, 0.0}, {0.0, 2.0}}) {
      SCOPED_TRACE(detail::text("case {}, alpha {}, beta {}", index, alpha, beta));
      const Problem problem{operand(0, alpha != 0),
                            operand(1, alpha != 0),
                            operand(2, beta != 0),
                            {alpha, is_complex ? alpha / 2 : 0},
                            {beta}};
      const auto bytes = [](const Matrix& x) { return static_cast<long long>(x.allocation_bytes()); };
      const Arguments arguments = upload(problem, {leading[0], leading[1], leading[2], bytes(problem.a),
                                                   bytes(problem.b), bytes(problem.c)});
      const std::array own{static_cast<unsigned>(block[0]), static_cast<unsigned>(block[1]),
                           static_cast<unsigned>(block[2])};
      machine_->launch(detail::text("run{}", index),
                       {{1, 1, 1}, given.launch[0] > 0 ? given.launch : own, 6144}, arguments);
      detail::GemmProblem seen = product_of(problem);
      seen.a.conjugated = is_complex;
      judge(problem, arguments, seen, {is_tf32 ? Precision::tf32 : Precision::native});
    }
  }
}

}  // namespace
}  // namespace inlay::test
