// Runs the kernel of riccati.cuh on a quadrotor's sizes, and checks every gain. bench/riccati.cu times it.
#include <cstdio>

#include "random_controllers.hpp"

int main() {
  constexpr int states = 12;
  constexpr int inputs = 4;
  constexpr int stages = 32;
#if defined(INLAY_SIMULATED)
  constexpr int count = 5;
#else
  constexpr int count = 4096;
#endif
  const RandomControllers data(states, inputs, stages, count);
  launch_riccati<states, inputs>(data.controllers());
  const double error = data.error();
  std::printf("%d controllers of %d stages: the largest relative error of a gain is %.1e\n", count, stages,
              error);
  return error < tolerance ? 0 : 1;
}
