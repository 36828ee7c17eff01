// Emulations that are refused at compile time.

#include <inlay/emulation.cuh>

namespace inlay::test {

template <int Bits, class Shape, class T>
void emulate(T* data) {
  const auto x = matrix<16, 16>(data);
  emulation_workspace<Bits>(x, x);
  static_cast<void>(
      sizeof(detail::Emulation<Shape, Bits, detail::Bare<decltype(x)>, detail::Bare<decltype(x)>>));
}

void misuse_emulation(float* data, [[maybe_unused]] Half* halves) {
  emulate<23, PipelineShape<128, 128>>(data);
#if defined(NO_BITS)
  // error: Ask for at least one mantissa bit, or use with_pipeline() without MantissaBits.
  MantissaBits<0>{};
#endif
#if defined(TOO_MANY_BITS)
  // error: The inputs have fewer mantissa bits than that: ask for 23 or 52.
  emulate<52, PipelineShape<128, 128>>(data);
#endif
#if defined(NARROW_INPUTS)
  // error: Emulation takes one product of float by float, or of double by double: drop MantissaBits.
  emulate<10, PipelineShape<128, 128>>(halves);
#endif
#if defined(SHORT_TILE)
  // error: An emulated tile has sides that 16 divides, 128 rows in fp32, and no splits: start from 128 x 128.
  emulate<23, PipelineShape<64, 128>>(data);
#endif
}

}  // namespace inlay::test
