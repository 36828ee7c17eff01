// The suites `dense`, `linear` and `choice`: which single products they time.
#include <algorithm>
#include <cmath>

#include "cli/bench/gpu.hpp"
#include "cli/bench/large.hpp"
#include "reference/random.hpp"

namespace inlay::cli::bench {
namespace {

/// Every combination of these.
struct Cases {
  std::vector<Element> elements;
  std::vector<Layout> layouts;
  std::vector<Shape> shapes;
};

/// The chosen shapes; or else those of the cases that have the chosen types and layout, type by type.
std::vector<Product> select(const Settings& settings, const std::vector<Element>& usual,
                            const std::vector<Cases>& table) {
  if (settings.has_shapes()) return settings.products_or(usual, {}, tn);
  std::vector<Product> products;
  for (const Element element : {fp64, fp32, tf32, fp16, bf16, fp8, int8}) {
    const Element lowered = element == fp32 ? Element{fp32.type, settings.precision} : element;
    for (const Cases& cases : table) {
      if (!settings.wants(element) || std::ranges::count(cases.elements, element) == 0) continue;
      for (const Layout layout : cases.layouts) {
        if (layout != settings.layout.value_or(layout)) continue;
        for (const auto& [m, n, k] : cases.shapes) {
          const Product product{lowered, layout, m, n, k};
          if (std::ranges::count(products, product) == 0) products.push_back(product);
        }
      }
    }
  }
  return products;
}

std::vector<Product> dense_products(const Settings& settings) {
  const std::vector<Shape> large{{4096, 4096, 4096}, {8192, 8192, 8192}, {14336, 4096, 4096}};
  const std::vector<Shape> short_ones{
      {1024, 1024, 1024}, {2048, 2048, 2048}, {8192, 16, 8192}, {8192, 128, 8192}, {256, 256, 65536}};
  return select(settings, {tf32, bf16},
                {{{fp64, fp32, tf32, fp16, bf16, fp8, int8}, {tn}, large},
                 {{tf32, fp16, bf16}, {nn, nt, tt}, large},
                 {{fp64, fp32}, {nn, nt, tt}, {large[0]}},
                 {{tf32, bf16}, {tn}, short_ones},
                 {{fp16, bf16}, {tn}, {{4095, 4097, 4099}}}});
}

std::vector<Product> layers(const Settings& settings) {
  const auto layer = [](i64 rows, i64 in, i64 out) { return Shape{out, rows, in}; };
  const std::vector<Shape> shapes{layer(8192, 4096, 14336), layer(8192, 4096, 4096), layer(4096, 768, 3072),
                                  layer(4096, 3072, 768),   layer(2048, 1024, 4096), layer(16, 4096, 4096),
                                  layer(65536, 256, 256),   layer(16384, 512, 512),  layer(262144, 64, 64),
                                  layer(1024, 784, 256)};
  std::vector<Product> products = select(
      settings, {fp16, bf16},
      {{{fp16, bf16}, {tn}, shapes}, {{tf32}, {tn}, {layer(4096, 768, 3072), layer(16384, 512, 512)}}});
  for (Product& product : products) product.is_layer = true;
  return products;
}

/// Seeded shapes that played no part in tuning. Sides are log-uniform, and multiples of 64, of 8 or of
/// nothing.
std::vector<Product> untuned_products(const Settings& settings) {
  if (settings.has_shapes()) return settings.products_or({tf32, bf16}, {}, tn);
  detail::u64 draws = 0;
  const auto below = [&](detail::u64 count) { return reference::random_word(2028, draws++) % count; };
  std::vector<Cases> table;
  for (const Element element : {fp64, fp32, tf32, fp16, bf16}) {
    for (const i64 grain : {64, 64, 64, 64, 64, 8, 8, 8, 8, 1}) {
      const auto side = [&] {
        return detail::round_up(static_cast<i64>(32 * std::exp2(static_cast<double>(below(800)) / 100)),
                                grain);
      };
      table.push_back({{element}, {Layout{below(2) == 0, below(2) == 0}}, {{side(), side(), side()}}});
    }
  }
  return select(settings, {}, table);
}

std::string obstacle(const Settings& settings, const std::vector<Product>& products) {
  return products.empty() ? "it has no shape of its own for this type and layout: give --shape"
                          : gpu_obstacle(settings);
}

std::string dense_obstacle(const Settings& settings) { return obstacle(settings, dense_products(settings)); }

/// For the suites whose C has the type of A and B.
template <std::vector<Product> (*Products)(const Settings&)>
std::string one_type_obstacle(const Settings& settings) {
  const std::string mixed = settings.mixed_types_obstacle();
  return mixed.empty() ? obstacle(settings, Products(settings)) : mixed;
}

void run_choice(const Settings& settings, Recorder& recorder) {
  measure_choices(untuned_products(settings), recorder);
}

template <std::vector<Product> (*Products)(const Settings&)>
void run(const Settings& settings, Recorder& recorder) {
  measure_large(Products(settings), settings.backend.value_or(Backend::inlay), recorder);
}

}  // namespace

const Suite dense_suite{"dense", dense_obstacle, gpu_name, run<dense_products>};
const Suite choice_suite{"choice", one_type_obstacle<untuned_products>, gpu_name, run_choice};
const Suite linear_suite{"linear", one_type_obstacle<layers>, gpu_name, run<layers>};

}  // namespace inlay::cli::bench
