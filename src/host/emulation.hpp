// Whether a call that asks for mantissa bits is emulated, and with how much workspace.
#pragma once

#include "host/choice.hpp"
#include "host/staging_plan.hpp"

namespace inlay::detail {

/// For a valid, simplified problem that is not empty. Its arguments must outlive it.
class Emulation {
 public:
  /// `device` is null where there is no GPU.
  Emulation(const GemmProblem& problem, const Options& options, const Situation& situation,
            cuda::Device* device);

  /// Why the call runs natively, as one phrase that lives as long as the program; or null.
  const char* obstacle(std::size_t limit) const;

  // The rest need a limit at which there is no obstacle.

  /// What one item borrows to go in one piece, with its operands from host memory.
  std::size_t bytes() const;

  /// Staging takes what one item needs, up to half of the limit. Emulation has the first claim on the rest.
  Allowance allowance(std::size_t limit) const;

  /// Enqueues the problem or a tile of it. False, with nothing written, if it would not pay in the memory
  /// that is to be had.
  [[nodiscard]] bool enqueue(const GemmProblem& tile, cuda::StreamHandle stream,
                             std::size_t spare_bytes) const;

 private:
  std::size_t staging_bytes() const;

  const GemmProblem& problem_;
  const Options& options_;
  const Situation& situation_;
  cuda::Device* device_;
};

}  // namespace inlay::detail
