#include "blas/guarded.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "reference/matrix.hpp"
#include "reference/random.hpp"
#include "support/device_array.hpp"

namespace inlay::test {

Terms& Terms::add(Exact term) {
  value += term;
  size += std::abs(term);
  ++count;
  return *this;
}

bool Terms::allows(Exact result, detail::Type type) const {
  if (type.is_integer()) return std::fmod((result - value).real(), std::ldexp(1.0L, 8 * type.bytes())) == 0;
  if (std::isinf(value.real())) return result == value;
  const long double per_step = std::ldexp(type.complex ? 2.0L : 1.0L, 1 - std::max(type.digits(), 24));
  const long double summing = (count + 3) * per_step * size;
  const long double subnormal = std::ldexp(1.0L, 2 - (1 << (format_of(type.real).exponent - 1)));
  const long double storing = std::ldexp(std::max(std::abs(value) + summing, subnormal), -type.digits());
  return std::abs(result - value) <= summing + storing;
}

struct Guarded::Memory {
  reference::Matrix before;
  reference::Matrix after;
  std::optional<DeviceBytes> device;
};

Guarded::Guarded(detail::Type type, int rows, int cols, bool row_major, const Case& given, int seed) {
  const reference::Storage storage{row_major ? reference::Order::row_major : reference::Order::column_major,
                                   std::max(1, (row_major ? cols : rows) + given.padding), 0, given.offset};
  const auto matrix = reference::Matrix::random(type, {rows, cols, given.batch}, seed, storage);
  memory_ = std::make_unique<Memory>(Memory{matrix, matrix, {}});
}

Guarded::~Guarded() = default;

Exact Guarded::at(int row, int col, int item) const {
  return reference::get(memory_->before.operand(), {row, col, item});
}

Exact Guarded::result(int row, int col, int item) const {
  return reference::get(memory_->after.operand(), {row, col, item});
}

void Guarded::set(int row, int col, int item, std::complex<double> value) {
  reference::set(memory_->before.operand(), {row, col, item}, value);
}

void Guarded::poison_where(const std::function<bool(int, int)>& is_unread) {
  const detail::Operand operand = memory_->before.operand();
  for (int i = 0; i < operand.rows * operand.cols * operand.batch; ++i) {
    const int row = i % operand.rows;
    const int col = i / operand.rows % operand.cols;
    if (is_unread(row, col))
      std::memset(reference::address_of(operand, {row, col, i / operand.rows / operand.cols}), 0xff,
                  operand.type.bytes());
  }
}

detail::Operand Guarded::upload() {
  const reference::Matrix& host = memory_->before;
  return host.operand_in(memory_->device.emplace(host.allocation(), host.allocation_bytes()).data());
}

void Guarded::expect(const std::function<std::optional<Terms>(int, int, int)>& expected) const {
  memory_->device.value().copy_to(memory_->after.allocation());
  ASSERT_TRUE(memory_->after.guards_intact());
  const detail::Operand before = memory_->before.operand();
  const detail::Operand after = memory_->after.operand();
  for (int i = 0; i < after.rows * after.cols * after.batch; ++i) {
    const reference::Position at{i % after.rows, i / after.rows % after.cols, i / after.rows / after.cols};
    const auto terms = expected(at.row, at.col, at.item);
    const bool passes = terms ? terms->allows(reference::get(after, at), after.type)
                              : std::memcmp(reference::address_of(before, at),
                                            reference::address_of(after, at), after.type.bytes()) == 0;
    ASSERT_TRUE(passes) << "(" << at.row << ", " << at.col << ") of item " << at.item << " is "
                        << reference::get(after, at) << ", not "
                        << (terms ? terms->value : Exact(reference::get(before, at)));
  }
}

void Guarded::expect_unchanged() const {
  expect([](int, int, int) { return std::nullopt; });
}

}  // namespace inlay::test
