// What a host call may be asked for, and what it answers.
#pragma once

#include <stdexcept>
#include <string>

namespace inlay {

enum class Backend {
  automatic,  ///< Chosen from the problem and the device.
  inlay,      ///< Inlay's own GPU kernels, compiled at run time.
  cublas,
  cpu,
};

/// The least precision in which fp32 inputs, real or complex, may be multiplied. Sums stay in fp32.
enum class Precision { native, tf32, fp16, bf16 };

struct Options {
  Backend backend = Backend::automatic;
  Precision precision = Precision::native;
  /// The fraction bits that a product must keep: 23 are all of fp32's, and 52 all of fp64's. With 1 or more,
  /// it is emulated on tensor cores where that is faster.
  int mantissa_bits = 0;
};

struct Report {
  Backend backend = Backend::cpu;  ///< What ran; never `automatic`.
  const char* reason = "";         ///< Why, as one phrase. It lives as long as the program.
  /// If mantissa_bits were asked for and this is false, `reason` says why. If it is true, a guard on the GPU
  /// may still multiply natively.
  bool is_emulated = false;
};

/// Thrown by host calls. A bad argument is refused before anything is written.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace inlay
