// Runs a product with operands in host memory on a GPU, a tile at a time.
#pragma once

#include <functional>

#include "cuda/device.hpp"
#include "host/staging_plan.hpp"

namespace inlay::detail {

/// Enqueues a product in device memory. It may borrow `spare_bytes`, and may decline the first that it is
/// given, by returning false.
using TileProduct = std::function<bool(const GemmProblem&, std::size_t spare_bytes)>;

/// For a valid, simplified problem that is not empty, with the device's context current. Borrows at most
/// the limit of device memory, and returns when c is complete. False if `multiply` declined: c is then
/// unchanged.
[[nodiscard]] bool stage_gemm(const GemmProblem& problem, const Placement& placement, Allowance allowance,
                              cuda::Device& device, cuda::StreamHandle stream, const TileProduct& multiply);

}  // namespace inlay::detail
