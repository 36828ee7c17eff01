// Runs the kernel of simulator_step.cuh, and checks every world. bench/simulator_step.cu times it.
#include <cstdio>

#include "random_worlds.hpp"

template <int N>
bool steps_rightly(int count) {
  const RandomWorlds data(N, count);
  launch_simulator_step<N>(data.worlds());
  const double error = data.error();
  std::printf("%d worlds of %d degrees of freedom: the largest relative error is %.1e\n", count, N, error);
  return error < tolerance;
}

int main() {
#if defined(INLAY_SIMULATED)
  return steps_rightly<27>(5) ? 0 : 1;
#else
  return steps_rightly<27>(8192) && steps_rightly<35>(8192) && steps_rightly<64>(8192) ? 0 : 1;
#endif
}
