// Transforms that must stay in registers. Those in a block of unknown size may have 1,024 threads.
#include <inlay/fft/fft.cuh>
#include <inlay/ptx/shared.cuh>

namespace inlay::test {

template <class T, int N, int Cols, int Threads>
__global__ void __launch_bounds__(Threads) through_shared(const Complex<T>* from, Complex<T>* to) {
  fft(unsynced(this_block<Threads>()), in_global(matrix<N, Cols>(from)), in_global(matrix<N, Cols>(to)),
      in_shared(matrix(dynamic_shared<Complex<T>>(), padded_col_major<Complex<T>, N, Cols>())));
}
template __global__ void through_shared<float, 4096, 1, 256>(const Complex<float>*, Complex<float>*);
template __global__ void through_shared<double, 256, 8, 128>(const Complex<double>*, Complex<double>*);
template __global__ void through_shared<Half, 64, 32, 128>(const Complex<Half>*, Complex<Half>*);

template <class T, int N>
__global__ void in_any_block(Complex<T>* x, int cols) {
  ifft(this_block(), matrix(x, Int<N>{}, cols));
}
template __global__ void in_any_block<float, 512>(Complex<float>*, int);
template __global__ void in_any_block<double, 4096>(Complex<double>*, int);

__global__ void in_own_array(Complex<float>* x) {
  Complex<float> own[16];
  const auto mine = matrix<8, 2>(x + threadIdx.x * 16);
  fft(this_thread(), mine, matrix<8, 2>(own));
  ifft(this_thread(), matrix<8, 2>(own), mine);
}

}  // namespace inlay::test
