#include "mathdx/types.hpp"

#include <algorithm>
#include <array>

#include "mathdx/names.hpp"

namespace inlay::detail::mathdx {
namespace {

struct TypeRow {
  Real real;
  commondxValueType as_real;
  commondxValueType as_complex;
};

/// In the order of commondxPrecision.
constexpr std::array<TypeRow, 15> type_rows{{
    {Real::e5m2, COMMONDX_R_8F_E5M2, COMMONDX_C_8F_E5M2},
    {Real::e4m3, COMMONDX_R_8F_E4M3, COMMONDX_C_8F_E4M3},
    {Real::bf16, COMMONDX_R_16BF, COMMONDX_C_16BF},
    {Real::fp16, COMMONDX_R_16F, COMMONDX_C_16F},
    {Real::tf32, COMMONDX_R_32TF, COMMONDX_C_32TF},
    {Real::fp32, COMMONDX_R_32F, COMMONDX_C_32F},
    {Real::fp64, COMMONDX_R_64F, COMMONDX_C_64F},
    {Real::int8, COMMONDX_R_8I, COMMONDX_C_8I},
    {Real::int16, COMMONDX_R_16I, COMMONDX_C_16I},
    {Real::int32, COMMONDX_R_32I, COMMONDX_C_32I},
    {Real::int64, COMMONDX_R_64I, COMMONDX_C_64I},
    {Real::uint8, COMMONDX_R_8UI, COMMONDX_C_8UI},
    {Real::uint16, COMMONDX_R_16UI, COMMONDX_C_16UI},
    {Real::uint32, COMMONDX_R_32UI, COMMONDX_C_32UI},
    {Real::uint64, COMMONDX_R_64UI, COMMONDX_C_64UI},
}};

}  // namespace

Real real_of(long long precision) {
  return type_rows.at(enumerator(commondxPrecisionToStr, precision, "a precision")).real;
}

Type type_of_value(commondxValueType type) {
  enumerator(commondxValueTypeToStr, type, "the value type");
  for (const TypeRow& row : type_rows) {
    if (type == row.as_real || type == row.as_complex) return {row.real, type == row.as_complex};
  }
  refuse("{} is a pair of values, which only an FFT takes: use COMMONDX_R_16F or COMMONDX_C_16F",
         commondxValueTypeToStr(type));
}

commondxValueType value_type_of(Type type) {
  const TypeRow& row = *std::ranges::find(type_rows, type.real, &TypeRow::real);
  return type.complex ? row.as_complex : row.as_real;
}

}  // namespace inlay::detail::mathdx
