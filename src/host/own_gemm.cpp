#include "host/own_gemm.hpp"

#include "host/own/batched.hpp"
#include "host/own/pipelined.hpp"

namespace inlay::detail {

void own_gemm(const GemmProblem& problem, Precision precision, cuda::Device& device,
              cuda::StreamHandle stream, std::size_t workspace_limit) {
  if (is_small(problem, device.facts())) return batched_gemm(problem, precision, device, stream);
  pipelined_gemm(problem, precision, device, stream, workspace_limit);
}

}  // namespace inlay::detail
