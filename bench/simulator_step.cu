// Times the simulator's step at ORDER degrees of freedom against the chain of library calls that it replaces,
// and against GLASS if its glass.cuh is on the include path. Any argument prints the slower forms too.
#include "../examples/random_worlds.hpp"
#include "race.cuh"

#if __has_include("glass.cuh")
#include "glass_step.cuh"
#endif

constexpr int order = ORDER;
constexpr int most = Worlds::most_constraints;
constexpr int count = 8192;

/// D·J, with zeros in the rows that are not in use, since a batched GEMM has one K. A block takes a world.
__global__ void scale_jacobian(Worlds worlds, float* scaled) {
  const size_t world = blockIdx.x;
  const int used = worlds.constraints[world] * order;
  const float* jacobian = worlds.jacobian + world * most * order;
#pragma unroll 8
  for (int i = threadIdx.x; i < most * order; i += blockDim.x) {
    scaled[world * most * order + i] =
        i < used ? __ldg(jacobian + i) * __ldg(worlds.stiffness + world * most + i / order) : 0.f;
  }
}

int main(int argument_count, char** /*arguments*/) {
  const RandomWorlds data(order, count);
  const Worlds worlds = data.worlds();

  const Handles handles;
  const DeviceVector<float> scaled({0.f}, size_t{count} * most * order);
  const DeviceVector<float> hessian({0.f}, size_t{count} * order * order);
  const DeviceVector<int> info({0}, count);
  const auto hessians = pointers_to(hessian.data(), order * order, count);
  const auto steps = pointers_to(worlds.step, order, count);
  const auto restore = [&] {
    copy_floats(hessian.data(), worlds.mass, hessian.size());
    copy_floats(worlds.step, worlds.gradient, count * order);
  };
  const auto chain = [&] {
    constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
    const float one = 1;
    inlay::launch(scale_jacobian, {count, 256}, worlds, scaled.data());
    check_status(cublasSgemmStridedBatched(handles.blas, CUBLAS_OP_N, CUBLAS_OP_T, order, order, most, &one,
                                           worlds.jacobian, order, most * order, scaled.data(), order,
                                           most * order, &one, hessian.data(), order, order * order, count));
    check_status(
        cusolverDnSpotrfBatched(handles.solver, lower, order, hessians.data(), order, info.data(), count));
    check_status(cusolverDnSpotrsBatched(handles.solver, lower, order, 1, hessians.data(), order,
                                         steps.data(), order, info.data(), count));
  };

  std::vector<Entrant> entrants{
      {"Inlay", "one kernel", [&] { launch_simulator_step<order>(worlds); }},
      {"chain", "scaling, gemmStridedBatched, potrfBatched, potrsBatched", chain, restore}};
#if __has_include("glass.cuh")
  enter_glass<order>(entrants, worlds);
#endif
  const Job job{"step, n = " + std::to_string(order), worlds.step, count * order,
                [&] { return data.error(); }, 2};
  return race(job, entrants, argument_count > 1) ? 0 : 1;
}
