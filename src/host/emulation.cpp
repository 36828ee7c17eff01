#include "host/emulation.hpp"

#include <algorithm>
#include <cstdint>

#include "host/own_emulated.hpp"

namespace inlay::detail {

Emulation::Emulation(const GemmProblem& problem, const Options& options, const Situation& situation,
                     cuda::Device* device)
    : problem_(problem), options_(options), situation_(situation), device_(device) {}

const char* Emulation::obstacle(std::size_t limit) const {
  if (options_.backend == Backend::cpu) return "the cpu backend was asked for, and does not emulate";
  if (options_.backend == Backend::cublas) return "the cublas backend was asked for, and does not emulate";
  if (device_ == nullptr) return situation_.no_gpu;

  GemmProblem piece = as_staged(problem_, situation_.placement);
  const char* reason = why_not_emulated(piece, options_.mantissa_bits, device_->facts(), limit);
  if (reason != nullptr) return reason;
  if (situation_.placement.touches_host()) {
    const StagingPlan plan = plan_staging(problem_, situation_.placement, allowance(limit));
    piece.a.rows = piece.c.rows = plan.tile.m;
    piece.b.cols = piece.c.cols = plan.tile.n;
    piece.a.cols = piece.b.rows = plan.tile.k;
    if (why_not_emulated(piece, options_.mantissa_bits, device_->facts(), limit - plan.bytes) != nullptr) {
      return "emulation would be slower on the tiles that fit the workspace limit";
    }
  }
  return situation_.no_nvrtc();
}

std::size_t Emulation::staging_bytes() const {
  GemmProblem item = problem_;
  item.c.batch = 1;
  return plan_staging(item, situation_.placement, {SIZE_MAX}).bytes;
}

std::size_t Emulation::bytes() const {
  return staging_bytes() + emulation_bytes(problem_, options_.mantissa_bits);
}

Allowance Emulation::allowance(std::size_t limit) const {
  // It is not cut into panels, since each would split the other input again.
  return {limit,
          std::min(emulation_bytes(problem_, options_.mantissa_bits),
                   limit - std::min(staging_bytes(), limit / 2)),
          SIZE_MAX};
}

bool Emulation::enqueue(const GemmProblem& tile, cuda::StreamHandle stream, std::size_t spare_bytes) const {
  const int bits = options_.mantissa_bits;
  // Where the GPU has less free memory than the limit allows, smaller panels may still pay.
  for (std::size_t limit = std::min(spare_bytes, emulation_bytes(tile, bits));
       limit > 0 && why_not_emulated(tile, bits, device_->facts(), limit) == nullptr; limit /= 2) {
    if (emulated_gemm(tile, bits, *device_, stream, limit)) return true;
  }
  return false;
}

}  // namespace inlay::detail
