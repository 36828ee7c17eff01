#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "reference/judge.hpp"
#include "reference/matrix.hpp"
#include "reference/random.hpp"
#include "support/device_array.hpp"
#include "support/product_case.hpp"

namespace inlay::test {
namespace {

using reference::Matrix;

Matrix make(detail::Type type, int rows, int cols, bool by_rows, const Case& given, int seed, bool is_read) {
  const reference::Storage storage{by_rows ? reference::Order::row_major : reference::Order::column_major,
                                   std::max(1, (by_rows ? cols : rows) + given.padding), 0, given.offset};
  Matrix matrix(type, {rows, cols, given.batch}, storage);
  if (is_read) reference::fill_random(matrix.operand(), seed);
  return matrix;
}

void replace_by_seen(const Seen& seen, const detail::Operand& operand) {
  if (!seen) return;
  for (long long i = 0; i < operand.rows * operand.cols * operand.batch; ++i) {
    const reference::Position at{i % operand.rows, i / operand.rows % operand.cols,
                                 i / operand.rows / operand.cols};
    reference::set(operand, at, seen(reference::get(operand, at), at.row, at.col));
  }
}

}  // namespace

Case Case::padded(int elements, int first) const {
  Case result = *this;
  result.padding = elements;
  result.offset = first;
  return result;
}

Case Case::scaled(std::complex<double> new_alpha, std::complex<double> new_beta) const {
  Case result = *this;
  result.alpha = new_alpha;
  result.beta = new_beta;
  return result;
}

void check_product(const Form& form, const Case& given,
                   const std::function<void(const detail::GemmProblem&)>& run) {
  SCOPED_TRACE(testing::Message() << given.batch << " of " << given.m << " x " << given.n << " x " << given.k
                                  << ", padding " << given.padding << ", offset " << given.offset
                                  << ", alpha " << given.alpha << ", beta " << given.beta);
  const Matrix a = make(form.a, given.m, given.k, form.row_major & rows_of_a, given, 1, given.alpha != 0.0);
  const Matrix b = make(form.b, given.k, given.n, form.row_major & rows_of_b, given, 2, given.alpha != 0.0);
  const Matrix c = make(form.c, given.m, given.n, form.row_major & rows_of_c, given, 3, given.beta != 0.0);
  const DeviceBytes device_a(a.allocation(), a.allocation_bytes());
  const DeviceBytes device_b(b.allocation(), b.allocation_bytes());
  const DeviceBytes device_c(c.allocation(), c.allocation_bytes());
  const detail::Scalar alpha = detail::erase_scalar(given.alpha);
  const detail::Scalar beta = detail::erase_scalar(given.beta);
  run({alpha, a.operand_in(device_a.data()), b.operand_in(device_b.data()), beta,
       c.operand_in(device_c.data())});

  Matrix result = c;
  device_c.copy_to(result.allocation());
  replace_by_seen(given.seen_a, a.operand());
  replace_by_seen(given.seen_b, b.operand());
  const auto verdict =
      reference::judge({alpha, a.operand(), b.operand(), beta, c.operand()}, result.operand(),
                       {.precision = given.precision, .sum_digits = given.sum_digits});
  EXPECT_TRUE(verdict.passed()) << verdict.worst;
  EXPECT_TRUE(result.guards_intact());
}

std::vector<Case> sweep(int count, int longest, unsigned seed) {
  std::mt19937 random(seed);
  const auto up_to = [&](int most) { return static_cast<int>(random() % most) + 1; };
  std::vector<Case> cases;
  for (int i = 0; i < count; ++i) {
    const int unit = i % 2 == 0 ? 1 : i % 4 == 1 ? 16 : 4;
    Case next(0, 0, 0);
    for (int* side : {&next.m, &next.n, &next.k}) *side = unit * up_to(std::max(1, longest / unit));
    next.padding = unit * (up_to(3) - 1);
    next.offset = unit * (up_to(2) - 1);
    if (i % 3 == 0) next.beta = 0;
    cases.push_back(next);
  }
  return cases;
}

}  // namespace inlay::test
