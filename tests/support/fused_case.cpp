#include "support/fused_case.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "reference/fused.hpp"
#include "reference/matrix.hpp"
#include "support/device_array.hpp"

namespace inlay::test {

void check_fused(const FusedCase& given, const std::function<void(const FusedOperands&)>& run) {
  using reference::FusedResult;
  using reference::Matrix;
  const auto [type, m, n, k, batch] = given;
  SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k << " of " << type.bytes() << " bytes");
  const Matrix outer = Matrix::random(type, {m, type.complex ? 1 : m, batch}, 1);
  const Matrix left = Matrix::random(type, {m, k, batch}, 2);
  const Matrix right = Matrix::random(type, {k, n, batch}, 3);
  Matrix y(type, {m, n, batch}, {.tail = 8});
  const auto uploaded = [](const Matrix& x) { return DeviceBytes(x.allocation(), x.allocation_bytes()); };
  const std::array copies{uploaded(outer), uploaded(left), uploaded(right), uploaded(y)};
  run({copies[0].data(), copies[1].data(), copies[2].data(), copies[3].data()});
  copies[3].copy_to(y.allocation());
  EXPECT_TRUE(y.guards_intact());

  const FusedResult expected =
      type.complex ? FusedResult::of_gemm_fft(left.operand(), right.operand())
                   : FusedResult::of_gemm_gemm(outer.operand(), left.operand(), right.operand());
  const reference::Verdict verdict = expected.judge(y.operand());
  const double unit = std::ldexp(1.0, -type.digits());
  const bool is_narrow = type.bytes() == 2;
  EXPECT_TRUE(verdict.passed()) << verdict.worst;
  EXPECT_LT(verdict.frobenius_error, (is_narrow ? 1 : 6) * unit);

  const reference::Position last{m - 1, n - 1, batch - 1};
  const std::complex<double> computed = reference::get(y.operand(), last);
  for (const double error : {(is_narrow ? 0x1p10 : 0x1p19) * unit, std::nan("")}) {
    reference::set(y.operand(), last, computed + error);
    EXPECT_FALSE(expected.judge(y.operand()).passed()) << "an error of " << error << " passes";
  }
}

}  // namespace inlay::test
