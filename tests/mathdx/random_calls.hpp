// Seeded calls that are often valid, and so reach far into the library.
#pragma once

#include <random>

#include "mathdx/client.hpp"

namespace inlay::test {

class RandomCalls {
 public:
  explicit RandomCalls(unsigned seed) : engine_(seed) {}

  long long below(long long bound) { return static_cast<long long>(engine_() % bound); }
  long long one_of(const Integers& values) { return values[below(static_cast<long long>(values.size()))]; }

  /// A new descriptor, tensors and pipelines of it, and those of `tries` functions on them that are accepted.
  /// The functions are ready for sm_90a. Every handle is added to `made`.
  Handles functions(int tries, Handles& made);

 private:
  Operators operators();
  cublasdxTensor strided_like(long long rows, long long cols, long long type);

  std::mt19937 engine_;
};

}  // namespace inlay::test
