#include "npy/cast.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "cpu/visit.hpp"
#include "inlay/core/arithmetic.hpp"
#include "text/text.hpp"

namespace inlay::npy {
namespace {

using detail::Identity;
using detail::Type;

/// Goes through `Middle` a block at a time, from the back, so that no element is overwritten unread.
template <class Middle>
void widen_through(char* data, i64 parts, Type from, Type to) {
  constexpr i64 block = 1024;
  const i64 spread = to.complex && !from.complex ? 2 : 1;
  std::array<Middle, 2 * block> middle{};  // imaginary parts that the input lacks stay zero
  for (i64 end = parts; end > 0; end -= block) {
    const i64 first = std::max<i64>(end - block, 0);
    detail::visit(from.real, [&]<class T>(Identity<T>) {
      const T* source = reinterpret_cast<const T*>(data) + first;
      for (i64 i = 0; i < end - first; ++i) middle[i * spread] = convert<Middle>(source[i]);
    });
    detail::visit(to.real, [&]<class T>(Identity<T>) {
      for (i64 i = 0; i < (end - first) * spread; ++i) {
        const auto part = convert<T>(middle[i]);
        std::memcpy(data + (first * spread + i) * sizeof(T), &part, sizeof(T));
      }
    });
  }
}

}  // namespace

void widen(Array& array, Dtype dtype) {
  Header& header = array.header;
  const Type from = header.dtype.type();
  const Type to = dtype.type();
  if (from != to) {
    const std::string purpose = detail::text("{} as {}", format_shape(header.shape), dtype.name());
    const std::optional<i64> bytes = array_bytes(header.shape, dtype);
    if (!bytes) throw Error(detail::text("{} is more than 2^63 bytes", purpose));
    array.data.resize(*bytes, purpose);
    const i64 parts = *bytes / dtype.bytes * (from.complex ? 2 : 1);
    (to.is_integer() ? widen_through<i64> : widen_through<double>)(array.data.data(), parts, from, to);
  }
  header.dtype = dtype;
}

}  // namespace inlay::npy
