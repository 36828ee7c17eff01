// Seeded random operands.
#pragma once

#include "reference/element.hpp"

namespace inlay::reference {

/// Word `index` of the stream that `seed` names. The same on every platform.
u64 random_word(u64 seed, u64 index);

struct Range {
  double low = -1;
  double high = 1;
};

/// Fills a host operand with fractions from `range` that use every bit of the type; an integer type takes
/// its whole range instead. An element depends on the seed, the shape and its position, not on the layout.
void fill_random(const Operand& operand, u64 seed, Range range = {});

/// Sets every element of a host operand.
void fill(const Operand& operand, std::complex<double> value);

}  // namespace inlay::reference
