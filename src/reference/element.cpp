#include "reference/element.hpp"

#include <array>
#include <cstring>

#include "inlay/core/arithmetic.hpp"

namespace inlay::reference {
namespace {

template <class Stored, class Value>
Value load(const void* part) {
  Stored stored;
  std::memcpy(static_cast<void*>(&stored), part, sizeof stored);
  return convert<Value>(stored);
}

template <class Stored, class Value>
void store(void* part, Value value) {
  const auto stored = convert<Stored>(value);
  std::memcpy(part, &stored, sizeof stored);
}

}  // namespace

const Codec& codec_of(Real real) {
#define INLAY_X(name, type, exponent, digits) \
  Codec{load<type, double>, load<type, u64>, store<type, double>, store<type, u64>},
  static constexpr std::array codecs{INLAY_REAL_TYPES(INLAY_X)};
#undef INLAY_X
  return codecs[static_cast<std::size_t>(real)];
}

double round_to(Real real, double x) {
  u64 part = 0;
  const Codec& codec = codec_of(real);
  codec.store(&part, x);
  return codec.load(&part);
}

unsigned char* address_of(const Operand& operand, Position at) {
  const i64 item = operand.batch == 1 ? 0 : at.item;
  const i64 within = at.row * operand.row_stride + at.col * operand.col_stride;
  const i64 bytes = operand.type.bytes();
  if (operand.indirect) {
    return static_cast<unsigned char*>(static_cast<void* const*>(operand.data)[item]) + within * bytes;
  }
  return static_cast<unsigned char*>(operand.data) + (item * operand.batch_stride + within) * bytes;
}

std::complex<double> get(const Operand& operand, Position at) {
  const Codec& codec = codec_of(operand.type.real);
  const unsigned char* element = address_of(operand, at);
  if (!operand.type.complex) return codec.load(element);
  const double imag = codec.load(element + operand.type.bytes() / 2);
  return {codec.load(element), operand.conjugated ? -imag : imag};
}

Complex<u64> get_integer(const Operand& operand, Position at) {
  const Codec& codec = codec_of(operand.type.real);
  const unsigned char* element = address_of(operand, at);
  if (!operand.type.complex) return {codec.load_integer(element), 0};
  u64 imag = codec.load_integer(element + operand.type.bytes() / 2);
  if (operand.conjugated) {  // negated in the element's own type, where it may wrap
    u64 part = 0;
    codec.store_integer(&part, 0 - imag);
    imag = codec.load_integer(&part);
  }
  return {codec.load_integer(element), imag};
}

void set(const Operand& operand, Position at, std::complex<double> value) {
  const Codec& codec = codec_of(operand.type.real);
  unsigned char* element = address_of(operand, at);
  codec.store(element, value.real());
  if (operand.type.complex) {
    codec.store(element + operand.type.bytes() / 2, operand.conjugated ? -value.imag() : value.imag());
  }
}

}  // namespace inlay::reference
