// Operands of the BLAS tests: random, surrounded by guard bytes, and judged element by element.
#pragma once

#include <complex>
#include <functional>
#include <inlay/host/operand.hpp>
#include <memory>
#include <optional>

#include "support/product_case.hpp"

namespace inlay::test {

using Exact = std::complex<long double>;

/// A sum of terms, and the sum of their magnitudes, to which its rounding errors are proportional.
struct Terms {
  Exact value;
  long double size = 0;
  int count = 0;

  Terms& add(Exact term);

  /// Whether `result` may be this sum, computed as Inlay sums such a type and then rounded to it. A term may
  /// hold three roundings, and each addition one more, which tensor cores truncate.
  [[nodiscard]] bool allows(Exact result, detail::Type type) const;
};

/// A batch of matrices, with the padding and offset of a Case. It ends where its allocation does.
class Guarded {
 public:
  Guarded(detail::Type type, int rows, int cols, bool row_major, const Case& given, int seed);
  ~Guarded();

  /// The value on the host, which no kernel changes.
  [[nodiscard]] Exact at(int row, int col = 0, int item = 0) const;
  void set(int row, int col, int item, std::complex<double> value);
  void poison_where(const std::function<bool(int row, int col)>& is_unread);

  /// A fresh copy in device memory.
  detail::Operand upload();

  /// Judges that copy. Guards, and elements with no expectation, must have kept their bits.
  void expect(const std::function<std::optional<Terms>(int row, int col, int item)>& expected) const;
  void expect_unchanged() const;

  /// The value in that copy, as expect() last found it.
  [[nodiscard]] Exact result(int row, int col = 0, int item = 0) const;

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace inlay::test
