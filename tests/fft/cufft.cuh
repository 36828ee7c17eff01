// cuFFT as the peer of the GPU's tests. It computes in the precision that Inlay does.
#pragma once

#include <cufft.h>

#include <inlay/host/options.hpp>

#include "fft/spectrum.hpp"
#include "support/device_array.hpp"

namespace inlay::test {

template <class R, class Element>
Signal cufft_in(cufftType type, cufftResult (*execute)(cufftHandle, Element*, Element*, int),
                const FftCase& given, const Signal& x) {
  const DeviceArray<std::complex<R>> values(std::vector<std::complex<R>>(x.begin(), x.end()));
  auto* data = reinterpret_cast<Element*>(values.data());
  cufftHandle plan = 0;
  if (cufftPlan1d(&plan, given.length, type, given.cols) != CUFFT_SUCCESS) throw Error("cuFFT makes no plan");
  const cufftResult status = execute(plan, data, data, given.inverse ? CUFFT_INVERSE : CUFFT_FORWARD);
  const auto results = values.to_host();
  cufftDestroy(plan);
  if (status != CUFFT_SUCCESS) throw Error("cuFFT refuses its plan");
  return {results.begin(), results.end()};
}

inline Signal by_cufft(const FftCase& given, const Signal& x) {
  return given.to.digits() > 24 ? cufft_in<double>(CUFFT_Z2Z, cufftExecZ2Z, given, x)
                                : cufft_in<float>(CUFFT_C2C, cufftExecC2C, given, x);
}

}  // namespace inlay::test
