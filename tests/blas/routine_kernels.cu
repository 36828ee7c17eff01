// Each routine in a block of unknown size, which may have 1,024 threads and so 64 registers for each, and on
// a thread's own arrays, which must stay in registers.
#include <inlay/inlay.cuh>

using namespace inlay;
using Double = Complex<double>;

template <class T>
struct Square {
  T* data;
  int n;

  __device__ auto whole() const { return matrix(data, n, n); }
  __device__ auto column() const { return vector(data, n); }
  __device__ auto fixed() const { return matrix<70, 70>(data, n); }
};

#define ANY_BLOCK(name, T, ...)                                                  \
  __global__ void any_block_##name(Square<T> a, Square<T> b, Square<T> c, T x) { \
    const auto block = this_block();                                             \
    __VA_ARGS__;                                                                 \
  }

ANY_BLOCK(gemm, float,
          gemm(block, x, transposed(a.whole()), scaled_rows(a.whole(), b.column()), x, lower(c.whole())))
ANY_BLOCK(syrk, double, syrk(block, x, a.whole(), b.column(), x, upper(c.whole())))
ANY_BLOCK(herk, Double, herk(block, x.real, a.whole(), x.imag, lower(c.fixed())))
ANY_BLOCK(syr2k, float, syr2k(block, x, a.whole(), b.whole(), x, lower(c.whole())))
ANY_BLOCK(her2k, Double, her2k(block, x, a.whole(), b.whole(), x.real, lower(c.fixed())))
ANY_BLOCK(symm, double, symm(block, x, lower(a.whole()), b.whole(), x, c.whole()))
ANY_BLOCK(hemm, Double, hemm(block, x, b.whole(), upper(a.whole()), x, c.fixed()))
ANY_BLOCK(trmm, double, trmm(block, x, upper(a.whole()), b.whole()))
ANY_BLOCK(trmv, float, trmv(block, lower(a.whole()), b.column()))
ANY_BLOCK(gemv, double, gemv(block, x, transposed(a.whole()), b.column(), x, c.column()))
ANY_BLOCK(elementwise, Double, axpby(block, x, a.whole(), x, b.whole()); scal(block, x, a.whole());
          swap(block, a.whole(), c.whole()); rot(block, a.whole(), b.whole(), x.real, x);
          ger(block, x, a.column(), b.column(), c.whole()))
ANY_BLOCK(sums, Double, c.data[0] = dot(block, a.column(), b.column(), c.data);
          c.data[1] = sum(block, a.column()))
ANY_BLOCK(norms, Double, c.data[0].real = nrm2(block, a.column(), b.data);
          c.data[0].imag = asum(block, a.column()); c.data[iamax(block, a.column())] = x)

__global__ void in_registers(float* out) {
  float storage[2][36];
  const auto thread = this_thread();
  const auto a = matrix<6, 6>(storage[0]);
  const auto c = matrix<6, 6>(storage[1]);
  const auto x = vector<6>(storage[1]);
  copy(thread, matrix<6, 6>(out + 36 * threadIdx.x), a);
  symm(thread, 1, lower(a), a, 0, c);
  syrk(thread, 1, a, vector<6>(storage[0]), 1, upper(c));
  trmm(thread, 2, unit_lower(a), c);
  trmv(thread, upper(a), x);
  axpby(thread, nrm2(thread, x), a, dot(thread, x, x), c);
  copy(thread, c, matrix<6, 6>(out + 36 * threadIdx.x));
}
