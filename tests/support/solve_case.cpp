#include "support/solve_case.hpp"

#include <gtest/gtest.h>

#include <cstring>

#include "reference/matrix.hpp"
#include "reference/solve.hpp"
#include "support/device_array.hpp"

namespace inlay::test {
namespace {

using detail::i64;
using detail::Operand;
using reference::Matrix;

template <class F>
void for_each_element(const Operand& x, const F& f) {
  for (i64 item = 0; item < x.batch; ++item) {
    for (i64 col = 0; col < x.cols; ++col) {
      for (i64 row = 0; row < x.rows; ++row) f(reference::Position{row, col, item});
    }
  }
}

Operand some_items(Operand x, i64 first, i64 count) {
  x.data = reference::address_of(x, {0, 0, first});
  x.batch = count;
  return x;
}

std::vector<std::complex<double>> first_item(const Operand& x) {
  std::vector<std::complex<double>> values;
  for_each_element(some_items(x, 0, 1), [&](reference::Position at) {
    const auto value = reference::get(x, at);
    values.push_back(value == value ? value : -1);
  });
  return values;
}

bool is_stored(const SolveForm& form, reference::Position at) {
  if (form.routine != Solver::trsm && !is_cholesky(form.routine)) return true;
  return at.row == at.col ? !form.is_unit : (at.row > at.col) == form.is_lower;
}

struct Operands {
  Matrix a;
  Matrix pivots;
  Matrix b;
  Matrix info;

  detail::SolveProblem problem(const SolveForm& form, const SolveCase& given, i64 first) const {
    const auto rest = [&](const Matrix& x) { return some_items(x.operand(), first, given.batch - first); };
    return {form.routine, rest(a),       rest(pivots), rest(b),
            rest(info),   form.is_lower, form.is_unit, {given.alpha}};
  }
};

Operands make_operands(const SolveForm& form, const SolveCase& given) {
  const auto storage = [&](int cols) {
    const bool by_rows = form.by_rows && cols != 1;
    return reference::Storage{by_rows ? reference::Order::row_major : reference::Order::column_major,
                              (by_rows ? cols : given.n) + given.padding};
  };
  const detail::Type integer{detail::Real::int32};
  Operands x{Matrix(form.type, {given.n, given.n, given.batch}, storage(given.n)),
             Matrix(integer, {given.n, 1, given.batch}),
             Matrix::random(form.type, {given.n, given.sides, given.batch}, 2, storage(given.sides)),
             Matrix(integer, {1, 1, given.batch})};
  const Operand a = x.a.operand();
  const reference::Conditioning conditioning{given.condition, given.scaling};
  if (form.routine == Solver::trsm) {
    fill_triangular(a, {form.is_lower, form.is_unit}, 1, conditioning);
  } else if (is_cholesky(form.routine)) {
    fill_positive_definite(a, 1, conditioning);
  } else {
    fill_general(a, 1, conditioning);
  }
  for_each_element(a, [&](reference::Position at) {
    const bool is_spoiled = at.item == 0 && (at.row == given.spoiled || at.col == given.spoiled);
    const auto value = given.element ? given.element(static_cast<int>(at.row), static_cast<int>(at.col))
                                     : reference::get(a, at);
    reference::set(a, at, is_spoiled ? 0 : given.size * value);
    if (!is_stored(form, at)) std::memset(reference::address_of(a, at), 0xff, form.type.bytes());
  });
  const Operand b = x.b.operand();
  for_each_element(
      b, [&](reference::Position at) { reference::set(b, at, given.size * reference::get(b, at)); });
  return x;
}

template <class T>
detail::KernelScalar scalar_of(double value) {
  detail::KernelScalar scalar{};
  const auto part = static_cast<T>(value);
  std::memcpy(&scalar, &part, sizeof part);
  return scalar;
}

Operands run_on_device(Operands x, const SolveForm& form, const SolveCase& given,
                       const std::function<void(const detail::SystemArguments&)>& run) {
  Matrix* const all[] = {&x.a, &x.pivots, &x.b, &x.info};
  std::vector<DeviceBytes> copies;
  std::vector<detail::KernelOperand> operands;
  for (Matrix* matrix : all) {
    const Operand o =
        matrix->operand_in(copies.emplace_back(matrix->allocation(), matrix->allocation_bytes()).data());
    operands.push_back({o.data, o.row_stride, o.col_stride, o.batch_stride});
  }
  const DeviceBytes scratch(nullptr,
                            std::size_t{1} * given.batch * given.n * (given.n + 1) * form.type.bytes());
  run({operands[0], operands[1], operands[2], static_cast<int*>(operands[3].data), 1, given.batch, given.n,
       given.sides, given.sides,
       form.type.real == detail::Real::fp64 ? scalar_of<double>(given.alpha) : scalar_of<float>(given.alpha),
       given.pivot_floor, scratch.data()});
  for (std::size_t i = 0; i < copies.size(); ++i) {
    copies[i].copy_to(all[i]->allocation());
    EXPECT_TRUE(all[i]->guards_intact()) << "operand " << i;
  }
  return x;
}

}  // namespace

Solved check_solve(const SolveForm& form, const SolveCase& given,
                   const std::function<void(const detail::SystemArguments&)>& run) {
  SCOPED_TRACE(testing::Message() << "n " << given.n << ", sides " << given.sides << ", condition "
                                  << given.condition << ", size " << given.size << ", spoiled "
                                  << given.spoiled);
  const Operands before = make_operands(form, given);
  const Operands after = run_on_device(before, form, given, run);

  const Operand a = after.a.operand();
  int touched = 0;
  for_each_element(a, [&](reference::Position at) {
    const bool differs = std::memcmp(reference::address_of(a, at),
                                     reference::address_of(before.a.operand(), at), form.type.bytes()) != 0;
    touched += differs && !(has_info(form.routine) && is_stored(form, at)) ? 1 : 0;
  });
  EXPECT_EQ(touched, 0);
  const int* info = static_cast<const int*>(after.info.allocation());
  for (int item = 0; has_info(form.routine) && item < given.batch; ++item) {
    EXPECT_EQ(info[item], item == 0 ? given.spoiled + 1 : 0) << "item " << item;
  }
  const int first_good = given.spoiled >= 0 ? 1 : 0;
  if (first_good > 0 && form.routine != Solver::inverse) {
    EXPECT_EQ(first_item(after.b.operand()), first_item(before.b.operand()));
  }
  if (first_good < given.batch) {
    const auto residual = reference::residual_of(before.problem(form, given, first_good),
                                                 after.problem(form, given, first_good));
    EXPECT_LT(residual.scaled, reference::Residual::threshold) << "item " << first_good + residual.item;
  }
  const int* pivots = static_cast<const int*>(after.pivots.allocation());
  return {first_item(a), first_item(after.b.operand()), {pivots, pivots + given.n}};
}

}  // namespace inlay::test
