#include "fft/spectrum.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "reference/fused.hpp"
#include "reference/matrix.hpp"
#include "support/device_array.hpp"

namespace inlay::test {
namespace {

using reference::Precise;

/// How much further `result` is from `exact` than one rounding to `type` would take it.
long double beyond_rounding(Precise result, Precise exact, detail::Type type) {
  const auto beyond = [&](long double got, long double wanted) {
    if (type.digits() >= 24) return std::abs(got - wanted);
    const long double half_place = std::ldexp(1.0L, std::max(std::ilogb(got), -14) - type.digits());
    return std::max(std::abs(got - wanted) - half_place, 0.0L);
  };
  return std::hypot(beyond(result.real(), exact.real()), beyond(result.imag(), exact.imag()));
}

void judge_column(const FftCase& given, const std::complex<double>* x, const std::complex<double>* result,
                  const std::complex<double>* peer) {
  const int n = given.length;
  const int digits = given.rounds_each_pass ? given.to.digits() : std::max(given.to.digits(), 24);
  const long double unit = std::ldexp(1.0L, -digits);
  const long double bits = std::log2(n);
  const auto written = [&](Precise z, int k) { return given.write ? given.write(z, k) : z; };

  long double terms = 0;
  for (int j = 0; j < n; ++j) terms += std::abs(x[j]);
  const std::vector<Precise> sums = reference::fourier_sums({x, x + n}, given.inverse);
  long double errors = 0;
  long double disagreements = 0;
  long double sizes = 0;
  for (int k = 0; k < n; ++k) {
    const Precise exact = written(sums[k], k);
    const long double error = beyond_rounding(result[k], exact, given.to);
    ASSERT_LE(error, reference::fourier_roundings(n) * unit * std::abs(written(terms, k)))
        << "row " << k << " is " << result[k] << ", not " << exact;
    errors += error * error;
    sizes += std::norm(exact);
    if (peer != nullptr)
      disagreements += std::pow(beyond_rounding(result[k], written(peer[k], k), given.to), 2);
  }
  // Roundings add up as a random walk does, so this is far tighter, and it sees a poor twiddle factor.
  const long double usual = (1 + std::sqrt(bits)) * unit;
  ASSERT_LE(std::sqrt(errors / sizes), usual);
  ASSERT_LE(std::sqrt(disagreements / sizes), 4 * usual) << "against the peer";
}

Signal gather(const detail::Operand& operand) {
  Signal values;
  for (int col = 0; col < operand.cols; ++col) {
    for (int row = 0; row < operand.rows; ++row) values.push_back(reference::get(operand, {row, col}));
  }
  return values;
}

}  // namespace

void check_fft(const FftCase& given,
               const std::function<void(const detail::Operand&, const detail::Operand&)>& run) {
  SCOPED_TRACE(testing::Message() << given.length << " x " << given.cols << " of " << given.to.bytes()
                                  << " bytes" << (given.inverse ? ", inverse" : ""));
  const reference::Shape shape{given.length, given.cols};
  const reference::Storage storage{
      given.row_major ? reference::Order::row_major : reference::Order::column_major,
      (given.row_major ? given.cols : given.length) + given.padding, 0, 1};
  const auto input = reference::Matrix::random(given.from, shape, given.length + given.cols, storage);
  if (given.poisoned_col >= 0) reference::set(input.operand(), {0, given.poisoned_col}, {NAN, NAN});
  reference::Matrix output = given.in_place ? input : reference::Matrix(given.to, shape, storage);

  const DeviceBytes from(input.allocation(), input.allocation_bytes());
  const DeviceBytes to(output.allocation(), output.allocation_bytes());
  run(input.operand_in((given.in_place ? to : from).data()), output.operand_in(to.data()));

  reference::Matrix input_after = input;
  from.copy_to(input_after.allocation());
  to.copy_to(output.allocation());
  ASSERT_EQ(std::memcmp(input.allocation(), input_after.allocation(), input.allocation_bytes()), 0);
  ASSERT_TRUE(output.guards_intact());

  Signal x = gather(input.operand());
  for (std::size_t i = 0; given.read && i < x.size(); ++i)
    x[i] = given.read(x[i], static_cast<int>(i % given.length));
  const Signal results = gather(output.operand());
  const Signal peer = given.peer && !x.empty() ? given.peer(given, x) : Signal{};
  for (int col = 0; col < given.cols && !testing::Test::HasFatalFailure(); ++col) {
    SCOPED_TRACE(testing::Message() << "column " << col);
    const std::size_t first = static_cast<std::size_t>(col) * given.length;
    if (col == given.poisoned_col) {
      for (int k = 0; k < given.length; ++k) ASSERT_TRUE(std::isnan(results[first + k].real()));
    } else {
      judge_column(given, &x[first], &results[first], peer.empty() ? nullptr : &peer[first]);
    }
  }
}

}  // namespace inlay::test
