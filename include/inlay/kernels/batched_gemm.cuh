// Many small products of one compile-time shape. A block brings several into shared memory with wide,
// coalesced copies, and a team of threads multiplies each.
#pragma once

#include "../ptx/shared.cuh"
#include "../tile/accumulator.cuh"
#include "finish.cuh"
#include "staged.cuh"

namespace inlay::detail {

/// `Team` threads multiply each of a block's `Count` problems. The results replace the inputs in shared
/// memory, and leave with wide copies too. K and alpha are not zero.
template <class A, class B, class C, int M, int N, int K, int Team, int Count, int LeadingA, int LeadingB,
          int LeadingC>
__global__ void __launch_bounds__(Team* Count) batched_gemm_kernel(const GemmArguments arguments) {
  const auto block = this_block<Team * Count>();
  const auto team = this_team<Team>();
  const int slot = block.rank() / Team;
  const Staged<A, M, K, LeadingA, Count> a(dynamic_shared(), arguments.a, arguments.batch, slot);
  const Staged<B, K, N, LeadingB, Count> b(dynamic_shared() + a.bytes, arguments.b, arguments.batch, slot);
  const Staged<C, M, N, LeadingC, Count> c(dynamic_shared(), arguments.c, arguments.batch, slot);
  using Output = typename C::Element;
  using Scale = ScaleType<SumType<typename A::Element, typename B::Element, Output>, Output>;
  const auto alpha = scalar_as<Scale>(arguments.alpha);
  const auto beta = scalar_as<Scale>(arguments.beta);

  a.fetch(block, team);
  b.fetch(block, team);
  copy_wait(block);
  const auto sums = product<Output>(team, a.values(), b.values());

  block.sync();
  if (!is_zero(beta)) {
    c.fetch(block, team);
    copy_wait(block);
  }
  store(alpha, sums, beta, c.values());
  block.sync();
  c.send(block, team);
}

}  // namespace inlay::detail
