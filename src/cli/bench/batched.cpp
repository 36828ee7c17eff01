// The suite `batched`: many small square products on the GPU, against cuBLAS and against a copy.
#include <algorithm>

#include "cli/bench/cublas.hpp"

namespace inlay::cli::bench {
namespace {

std::vector<Product> products_of(const Settings& settings) {
  std::vector<Product> products = settings.products_or(
      {fp64, fp32, fp16, tf32}, {2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 24, 27, 32, 35, 48, 64, 96, 128});
  // Up to 32 plain fp32 can reach the memory's limit, so TF32 runs there only when it is asked for.
  if (settings.precision != Precision::tf32 && (settings.elements.empty() || !settings.has_shapes())) {
    std::erase_if(products,
                  [](const Product& product) { return product.element == tf32 && product.n <= 32; });
  }
  for (Product& product : products) {
    const i64 largest = std::max({product.m * product.k, product.k * product.n, product.m * product.n});
    product.batch = settings.operand_bytes / (largest * product.element.type.bytes());
  }
  return products;
}

std::string batched_obstacle(const Settings& settings) {
  if (std::string mixed = settings.mixed_types_obstacle(); !mixed.empty()) return mixed;
  for (const Product& product : products_of(settings)) {
    if (product.batch > 0) continue;
    return product.name() + " does not fit in " + std::to_string(settings.operand_bytes) +
           " bytes an operand";
  }
  return gpu_obstacle(settings);
}

class Bench {
 public:
  explicit Bench(const Settings& settings)
      : backend_(settings.backend.value_or(Backend::inlay)),
        operand_bytes_(settings.operand_bytes),
        // Such a copy moves as many bytes as a product does, so fixed costs weigh the same on both.
        copied_bytes_(operand_bytes_ * 3 / 2) {
    try {
      cublas_.emplace(gpu_);
    } catch (const Error& error) {
      why_no_peer_ = error.what();
    }
  }

  void run(const std::vector<Product>& products, Recorder& recorder) {
    recorder.expect(products.size());
    gpu_.warm_up(products, a(), b(), our_c_.data(), backend_);
    for (const Product& product : products) {
      if (filled_ != product.element.type) gpu_.fill_random(inputs_, product.element.type);
      filled_ = product.element.type;
      recorder.measure(product, [&] { return measure(product); });
      gpu_.synchronize();  // Ends the suite if that row has spoilt the context.
    }
  }

 private:
  void* a() const { return inputs_.data(); }
  void* b() const { return static_cast<std::byte*>(inputs_.data()) + operand_bytes_; }

  Row measure(const Product& product) const {
    const Options options{backend_, product.element.precision};
    const GemmProblem ours = product.on(a(), b(), our_c_.data());
    const GemmProblem theirs = product.on(a(), b(), peer_c_.data());
    Sample sample(gpu_, product, ours);
    const Backend ran = detail::gemm(gpu_.context(), ours, options).backend;

    const Work copy = [&] { cuda::copy_on_device(copy_.data(), a(), copy_.size(), gpu_.stream()); };
    const Timer timer = gpu_.timer(copy);
    std::optional<Variant> peer;
    if (cublas_) {
      peer = best_variant(
          cublas_->variants(theirs, options.precision), product.batch, timer, [&] { gpu_.poison(theirs.c); },
          [&] { return sample.accuracy(theirs.c).enough_for_peer; });
    }

    std::vector<Work> contenders{copy, [&] { detail::gemm(gpu_.context(), ours, options); }};
    if (peer) contenders.emplace_back([&] { peer->run(product.batch); });
    gpu_.poison(ours.c);
    gpu_.poison(theirs.c);
    const auto ms = time_alternately(timer, contenders, {.milliseconds = 30, .least = 3, .most = 31});

    Row row = make_row("gemm", product, ran, ms[1], sample.accuracy(ours.c));
    row.percent_of_copy = percent_of_copy(product.traffic(), ms[1], copied_bytes_, ms[0]);
    row.note = peer ? peer->note : "no peer: " + why_no_peer_;
    if (peer) row.set_peer(peer->library, ms[2], sample.accuracy(theirs.c));
    return row;
  }

  Backend backend_;
  i64 operand_bytes_;
  i64 copied_bytes_;
  Gpu gpu_;
  cuda::Buffer inputs_ = gpu_.allocate(2 * operand_bytes_);
  cuda::Buffer our_c_ = gpu_.allocate(operand_bytes_);
  cuda::Buffer peer_c_ = gpu_.allocate(operand_bytes_);
  cuda::Buffer copy_ = gpu_.allocate(copied_bytes_);
  std::optional<Type> filled_;
  std::optional<Cublas> cublas_;
  std::string why_no_peer_ = "cuBLAS gives no right result";
};

void run_batched(const Settings& settings, Recorder& recorder) {
  Bench(settings).run(products_of(settings), recorder);
}

}  // namespace

const Suite batched_suite{"batched", batched_obstacle, gpu_name, run_batched};

}  // namespace inlay::cli::bench
