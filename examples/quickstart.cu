// Each block forms the normal matrix JᵀJ of one least-squares problem.
#include <cmath>
#include <cstdio>
#include <inlay/inlay.cuh>
#include <inlay/launch.cuh>

#include "managed.hpp"

constexpr int residuals = 64;
constexpr int unknowns = 27;
constexpr size_t jacobian_size = size_t{residuals} * unknowns;
constexpr size_t normal_size = size_t{unknowns} * unknowns;

__global__ void normal_matrices(const float* jacobians, float* normals) {
  const auto j = inlay::matrix<residuals, unknowns>(jacobians + blockIdx.x * jacobian_size);
  const auto h = inlay::matrix<unknowns, unknowns>(normals + blockIdx.x * normal_size);
  inlay::gemm(inlay::this_block(), 1.f, transposed(j), j, 0.f, h);
}

int main() {
  constexpr int problems = 10;
  const auto jacobians = managed_array<float>(problems * jacobian_size);
  const auto normals = managed_array<float>(problems * normal_size);
  for (size_t i = 0; i < problems * jacobian_size; ++i) jacobians[i] = std::sin(static_cast<float>(i));

  inlay::launch(normal_matrices, {problems, 128}, jacobians.get(), normals.get());
  wait_for_kernels();

  int wrong = 0;
  for (int problem = 0; problem < problems; ++problem) {
    const auto j = inlay::matrix<residuals, unknowns>(&jacobians[problem * jacobian_size]);
    const auto h = inlay::matrix<unknowns, unknowns>(&normals[problem * normal_size]);
    for (int col = 0; col < unknowns; ++col) {
      for (int row = 0; row < unknowns; ++row) {
        double expected = 0;
        for (int i = 0; i < residuals; ++i) expected += static_cast<double>(j(i, row)) * j(i, col);
        if (!(std::abs(h(row, col) - expected) <= residuals * residuals * 0x1p-24)) ++wrong;
      }
    }
  }
  std::printf("%d of %zu elements are wrong\n", wrong, problems * normal_size);
  return wrong == 0 ? 0 : 1;
}
