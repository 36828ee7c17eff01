#include "reference/exact.hpp"

#include <cmath>

namespace inlay::reference {

ExactSum exact_dot(std::span<const double> a, std::span<const double> b) {
  ExactSum sum;
  for (std::size_t i = 0; i < a.size(); ++i) {
    // What the product and the addition round away is found exactly, and gathers in `low`.
    const double term = a[i] * b[i];
    const double total = sum.high + term;
    const double added = total - sum.high;
    sum.low += ((sum.high - (total - added)) + (term - added)) + std::fma(a[i], b[i], -term);
    sum.high = total;
    sum.magnitude += std::abs(term);
  }
  return sum;
}

}  // namespace inlay::reference
