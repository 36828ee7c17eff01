// Calls that the FFT refuses at compile time.

#include <inlay/fft/fft.cuh>

namespace inlay::test {

__global__ void misuse_fft(Complex<float>* data, [[maybe_unused]] Complex<Half>* narrow,
                           [[maybe_unused]] float* real, [[maybe_unused]] int length) {
  const auto block = this_block();
  const auto x = vector<8>(data);
  fft(block, x);

#if defined(RUN_TIME_LENGTH)
  // error: An FFT needs a compile-time length: give its views Int<N>{} rows.
  fft(block, vector(data, length));
#endif
#if defined(ODD_LENGTH)
  // error: The length of an FFT is a power of two from 1 to 4096: pad the columns, or split the transform.
  fft(block, vector<12>(data));
#endif
#if defined(TOO_LONG)
  // error: The length of an FFT is a power of two from 1 to 4096: pad the columns, or split the transform.
  ifft(block, vector<8192>(data));
#endif
#if defined(TWO_SHAPES)
  // error: An FFT takes views of one shape: check the sizes, or use transposed().
  fft(block, vector<16>(data + 8), x);
#endif
#if defined(CONST_OUTPUT)
  // error: The output views const elements: make it from a pointer to non-const.
  fft(block, vector<8>(static_cast<const Complex<float>*>(data)));
#endif
#if defined(REAL_OUTPUT)
  // error: An FFT writes Complex of Half, BFloat16, float or double: give it an output of one of those.
  fft(block, vector<8>(real));
#endif
#if defined(NARROW_WORKSPACE)
  // error: An FFT's workspace is neither of its output's type nor wider: give it the output's element type.
  fft(block, x, x, vector<8>(narrow));
#endif
#if defined(TEAM)
  // error: This routine synchronises its threads, which a team cannot: use a group, warps or a block.
  fft(this_team<3>(), x);
#endif
}

}  // namespace inlay::test
