#include "cli/bench/fused.hpp"

#include <algorithm>

#include "host/type_names.hpp"
#include "inlay/fft/plan.hpp"
#include "text/text.hpp"

namespace inlay::cli::bench {

detail::FusedPlan Fused::plan() const {
  const Type type = product.element.type;
  const auto m = static_cast<int>(product.m);
  if (!has_fft()) return detail::plan_gemm_gemm(type, m);
  return detail::plan_gemm_fft(type, m, static_cast<int>(product.n), static_cast<int>(product.k));
}

std::string Fused::instantiation() const {
  const std::string type = detail::source_name_of(product.element.type);
  if (!has_fft()) return detail::text("inlay::detail::gemm_gemm_kernel<{}, {}>", type, product.n);
  return detail::text("inlay::detail::gemm_fft_kernel<{}, {}, {}, {}>", type, product.m, product.n,
                      product.k);
}

std::string Fused::obstacle() const {
  constexpr int most_threads = 512;
  for (const i64 side : {product.m, product.n, product.k}) {
    if (side < 8 || side > detail::longest_fft || !detail::is_power_of_two(static_cast<int>(side)))
      return name() + " has a side that is not a power of two from 8 to " +
             std::to_string(detail::longest_fft);
  }
  return plan().threads() > most_threads || product.batch == 0 ? name() + " is too large for one block" : "";
}

std::vector<Fused> fused_cases(const Settings& settings) {
  std::vector<Fused> cases;
  for (const bool has_fft : {false, true}) {
    for (Element element : settings.elements_or({fp64, fp32, fp16})) {
      if (has_fft && element.type.bytes() < 4) continue;
      std::vector<Shape> shapes;
      for (const i64 n : settings.sizes) shapes.push_back({n, n, n});
      if (has_fft) shapes.insert(shapes.end(), settings.shapes.begin(), settings.shapes.end());
      if (!settings.has_shapes()) {
        shapes = has_fft ? std::vector<Shape>{{16, 16, 16}, {64, 8, 8}, {256, 8, 8}, {32, 32, 32}}
                         : std::vector<Shape>{{16, 16, 16}, {32, 32, 32}, {64, 64, 64}};
        // Without tensor cores, arithmetic is the limit of the last.
        if (element == fp32) shapes.pop_back();
      }
      element.type.complex = has_fft;
      for (const auto& [m, n, k] : shapes) {
        const i64 largest = std::max({m * k, k * n, m * n}) * element.type.bytes();
        cases.push_back({{element, nn, m, n, k, settings.operand_bytes / largest}});
      }
    }
  }
  return cases;
}

}  // namespace inlay::cli::bench
