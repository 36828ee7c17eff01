// Two operations to be timed as one kernel.
#pragma once

#include <string>
#include <vector>

#include "cli/bench/suite.hpp"
#include "inlay/kernels/fused_plan.hpp"

namespace inlay::cli::bench {

inline constexpr const char* fused_header = "inlay/kernels/fused.cuh";

/// A batch of products, and then an FFT of each result's columns if it is complex. A real one is square, and
/// another matrix multiplies it from the left.
struct Fused {
  Product product;

  bool has_fft() const { return product.element.type.complex; }
  std::string op() const { return has_fft() ? "gemm_fft" : "gemm_gemm"; }
  std::string name() const { return op() + " " + product.name(); }

  /// The bytes of the inputs and the final result.
  i64 traffic() const { return has_fft() ? product.traffic() : product.traffic() / 3 * 4; }

  detail::FusedPlan plan() const;
  std::string instantiation() const;

  /// Why no kernel serves it; empty if one does.
  std::string obstacle() const;
};

/// The rows of the suite `fusion`.
std::vector<Fused> fused_cases(const Settings& settings);

}  // namespace inlay::cli::bench
