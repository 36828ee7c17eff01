// How the kernels of fused.cuh share out a block and its shared memory. Host and device call the same
// functions. Every side is a power of two, from 8.
#pragma once

#include "../core/shared_layout.hpp"
#include "../core/types.hpp"

namespace inlay::detail {

/// `team` threads take each of a block's `items` problems.
struct FusedPlan {
  int team;
  int items;
  int left_leading;   ///< Of a product's left factor, and of a result.
  int right_leading;  ///< Of its right factor.
  int shared_bytes;

  INLAY_FN constexpr int threads() const { return team * items; }
};

/// Everything but the bytes, for products of m × n × k in which a thread holds up to `sums` results.
INLAY_FN constexpr FusedPlan plan_teams(Type type, int m, int n, int k, int sums) {
  const bool suits_tensor_cores = type.real != Real::fp32;
  const int team = max(m * n / sums, suits_tensor_cores ? 32 : 1);
  // Padding splits a copy's requests, so only columns that would start in the same few banks get it.
  // Those of 16-bit elements are swizzled instead.
  const auto leading = [bytes = type.bytes()](int rows, int period) {
    return bytes > 2 && rows * bytes % period == 0 ? padded_leading(rows, bytes) : rows;
  };
  return {team, max(1, 128 / team), leading(m, 128), leading(k, suits_tensor_cores ? 128 : 64), 0};
}

INLAY_FN constexpr FusedPlan plan_gemm_gemm(Type type, int n) {
  FusedPlan plan = plan_teams(type, n, n, n, 32);
  plan.shared_bytes = (2 * plan.left_leading + plan.right_leading) * n * plan.items * type.bytes();
  return plan;
}

INLAY_FN constexpr FusedPlan plan_gemm_fft(Type type, int m, int n, int k) {
  FusedPlan plan = plan_teams(type, m, n, k, 16);
  plan.shared_bytes =
      max(plan.left_leading * k + plan.right_leading * n, plan.left_leading * n) * plan.items * type.bytes();
  return plan;
}

}  // namespace inlay::detail
