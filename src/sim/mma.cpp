// The twin of ptx/mma.cuh, which gives the fragment layouts.

#include <cmath>
#include <inlay/core/narrow_float.hpp>

#include "sim/tensor_core.hpp"
#include "sim/warp.hpp"

namespace inlay::detail::sim {
namespace {

template <class Sum, class Register>
struct Fragments {
  Sum* d;
  const Register* a;
  const Register* b;
};

/// Element `j` of a register.
template <class T>
double element(u32 word, int j) {
  using Bits = Choose<sizeof(T) == 1, u8, Choose<sizeof(T) == 2, u16, u32>>;
  return input_value(bit_cast<T>(static_cast<Bits>(word >> (8 * sizeof(T) * j))));
}
template <class T>
double element(double x, int /*j*/) {
  return x;
}

template <class A, class B, class Sum, class Register>
void multiply(Lanes lanes) {
  constexpr int packed = is_same<Register, double> ? 1 : 4 / static_cast<int>(sizeof(A));
  constexpr int b_registers = is_same<Register, double> ? 1 : 2;
  constexpr int depth = 4 * packed * b_registers;
  double a[16][depth];
  double b[8][depth];  // transposed
  for (int lane = 0; lane < warp_size; ++lane) {
    const auto& own = lanes.of<Fragments<Sum, Register>>(lane);
    const int g = lane / 4;
    for (int i = 0; i < b_registers; ++i) {
      const Register* pair = own.a + std::ptrdiff_t{2} * i;
      for (int j = 0; j < packed; ++j) {
        const int k = packed * (lane % 4 + 4 * i) + j;
        a[g][k] = element<A>(pair[0], j);
        a[g + 8][k] = element<A>(pair[1], j);
        b[g][k] = element<B>(own.b[i], j);
      }
    }
  }
  for (int lane = 0; lane < warp_size; ++lane) {
    Sum* d = lanes.of<Fragments<Sum, Register>>(lane).d;
    for (int i = 0; i < 4; ++i) {
      const double* row = a[lane / 4 + i / 2 * 8];
      const double* column = b[lane % 4 * 2 + i % 2];
      if constexpr (is_same<Sum, double>) {
        for (int k = 0; k < depth; ++k) d[i] = std::fma(row[k], column[k], d[i]);
      } else {
        double products = 0;
        for (int k = 0; k < depth; ++k) products += row[k] * column[k];
        accumulate(d[i], products);
      }
    }
  }
}

template <class A, class B, class Sum, class Register>
void issue(Fragments<Sum, Register> fragments) {
  static constexpr WarpInstruction instruction{"mma.sync", true, multiply<A, B, Sum, Register>};
  meet(instruction, all_lanes, &fragments);
}

}  // namespace

template <class A, class B, class Sum>
void mma(Sum (&d)[4], const u32 (&a)[4], const u32 (&b)[2]) {
  issue<A, B, Sum, u32>({d, a, b});
}

template void mma<Half, Half>(float (&)[4], const u32 (&)[4], const u32 (&)[2]);
template void mma<BFloat16, BFloat16>(float (&)[4], const u32 (&)[4], const u32 (&)[2]);
template void mma<TFloat32, TFloat32>(float (&)[4], const u32 (&)[4], const u32 (&)[2]);
template void mma<i8, i8>(i32 (&)[4], const u32 (&)[4], const u32 (&)[2]);
template void mma<i8, u8>(i32 (&)[4], const u32 (&)[4], const u32 (&)[2]);
template void mma<u8, i8>(i32 (&)[4], const u32 (&)[4], const u32 (&)[2]);
template void mma<u8, u8>(i32 (&)[4], const u32 (&)[4], const u32 (&)[2]);

void mma(double (&d)[4], const double (&a)[2], double b) {
  issue<double, double, double, double>({d, a, &b});
}

}  // namespace inlay::detail::sim
