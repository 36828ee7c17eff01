#include "npy/dtype.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "inlay/host/options.hpp"
#include "npy/file.hpp"
#include "text/text.hpp"

namespace inlay::npy {
namespace {

using Kind = Dtype::Kind;
using detail::Real;

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

struct Entry {
  Kind kind;
  detail::Type type;
  std::string_view name;
  Dtype dtype = {kind, type.bytes()};
};

constexpr std::array<Entry, 14> entries{{
    {Kind::boolean, {Real::uint8}, "bool"},
    {Kind::integer, {Real::int8}, "int8"},
    {Kind::integer, {Real::int16}, "int16"},
    {Kind::integer, {Real::int32}, "int32"},
    {Kind::integer, {Real::int64}, "int64"},
    {Kind::unsigned_integer, {Real::uint8}, "uint8"},
    {Kind::unsigned_integer, {Real::uint16}, "uint16"},
    {Kind::unsigned_integer, {Real::uint32}, "uint32"},
    {Kind::unsigned_integer, {Real::uint64}, "uint64"},
    {Kind::floating, {Real::fp16}, "float16"},
    {Kind::floating, {Real::fp32}, "float32"},
    {Kind::floating, {Real::fp64}, "float64"},
    {Kind::complex, {Real::fp32, true}, "complex64"},
    {Kind::complex, {Real::fp64, true}, "complex128"},
}};

const Entry& entry_of(Dtype dtype) {
  const auto* entry = std::ranges::find(entries, dtype, &Entry::dtype);
  if (entry == entries.end()) throw Error(detail::text("there is no dtype {}", format_descr(dtype)));
  return *entry;
}

std::string code_of(Dtype dtype) { return detail::text("{}{}", static_cast<char>(dtype.kind), dtype.bytes); }

/// What an array of an unsupported type holds, and the remedy.
std::pair<const char*, const char*> explain(std::string_view code) {
  const char* convert = "convert it to numbers with astype";
  if (code == "f12" || code == "f16") return {"long doubles", "convert it to float64"};
  if (code == "c24" || code == "c32") return {"complex long doubles", "convert it to complex128"};
  if (code.starts_with('O')) return {"pickled Python objects", convert};
  if (code.starts_with('S') || code.starts_with('U')) return {"strings", convert};
  if (code.starts_with('M') || code.starts_with('m')) return {"dates or durations", convert};
  if (code.starts_with('V')) return {"raw bytes", "if they are bfloat16 or fp8, convert it to float32"};
  return {"elements of an unknown type", convert};
}

/// The bytes in the real part of the least floating-point type that NumPy thinks can hold `dtype`.
int float_bytes(Dtype dtype) {
  if (dtype.kind == Kind::complex) return dtype.bytes / 2;
  return dtype.kind == Kind::floating ? dtype.bytes : std::min(2 * dtype.bytes, 8);
}

}  // namespace

std::string Dtype::name() const { return std::string(entry_of(*this).name); }

detail::Type Dtype::type() const { return entry_of(*this).type; }

Descr parse_descr(std::string_view text) {
  const bool has_order = text.find_first_of("<>|=") == 0;
  const std::string_view code = text.substr(has_order ? 1 : 0);
  const bool swapped = text.find_first_of("<>") == 0 && text[0] != native_order;
  for (const Entry& entry : entries) {
    if (code == code_of(entry.dtype)) return {entry.dtype, swapped && entry.type.bytes() > 1};
  }
  const auto [contents, remedy] = explain(code);
  throw Error(detail::text("holds {} (dtype {}): {}", contents, quote(text.substr(0, 20)), remedy));
}

std::string format_descr(Dtype dtype) { return (dtype.bytes == 1 ? '|' : native_order) + code_of(dtype); }

Dtype promote(Dtype a, Dtype b) {
  if (a.kind == b.kind) return {a.kind, std::max(a.bytes, b.bytes)};
  if (a.kind == Kind::boolean) return b;
  if (b.kind == Kind::boolean) return a;
  const auto either = [&](Kind kind) { return a.kind == kind || b.kind == kind; };
  const int real_bytes = std::max(float_bytes(a), float_bytes(b));
  if (either(Kind::complex)) return {Kind::complex, 2 * real_bytes};
  if (either(Kind::floating)) return {Kind::floating, real_bytes};
  // One is signed and one is not. No integer holds both int64 and uint64.
  const auto signed_bytes = [](Dtype dtype) {
    return dtype.kind == Kind::integer ? dtype.bytes : 2 * dtype.bytes;
  };
  const int bytes = std::max(signed_bytes(a), signed_bytes(b));
  return bytes <= 8 ? Dtype{Kind::integer, bytes} : Dtype{Kind::floating, 8};
}

}  // namespace inlay::npy
