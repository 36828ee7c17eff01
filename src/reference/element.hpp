// Single elements of an erased operand in host memory.
#pragma once

#include <complex>

#include "inlay/host/operand.hpp"

namespace inlay::reference {

using detail::GemmProblem;
using detail::i64;
using detail::Operand;
using detail::Real;
using detail::Scalar;
using detail::Type;
using detail::u64;

struct Position {
  i64 row = 0;
  i64 col = 0;
  i64 item = 0;  ///< Ignored by an operand with a batch of 1.
};

/// Reads and writes one real part, at any alignment, as inlay::convert does.
struct Codec {
  double (*load)(const void* part);
  u64 (*load_integer)(const void* part);
  void (*store)(void* part, double value);
  void (*store_integer)(void* part, u64 value);
};

const Codec& codec_of(Real real);

/// The value nearest to `x` that `real` can hold.
double round_to(Real real, double x);

unsigned char* address_of(const Operand& operand, Position at);

/// The element as a product sees it: conjugated if the operand is.
std::complex<double> get(const Operand& operand, Position at);

/// The same for an integer operand, sign-extended to 64 bits.
Complex<u64> get_integer(const Operand& operand, Position at);

/// Stores `value`, rounded. A real operand takes the real part.
void set(const Operand& operand, Position at, std::complex<double> value);

}  // namespace inlay::reference
