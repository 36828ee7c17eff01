// The ways between accumulators, fragments and tensors.
#include "dx/harness.cuh"

namespace inlay::test {
namespace {

/// Each is a way to c = alpha·a·b + beta·c.
enum class Way { fragments, transforms, reduction, partition, coordinates, store };

/// c may be smaller than the description's C.
template <class G>
__global__ void update(Described<G> p, Way way) {
  const auto a = dx::get_tile(tensor_of(p.a, 0), G::a_shape, 0, 0);
  const auto b = dx::get_tile(tensor_of(p.b, 0), G::b_shape, 0, 0);
  const auto c = dx::get_tile(tensor_of(p.c, 0), G::c_shape, 0, 0);
  const auto combined = [&](float sum, float old) { return p.alpha * sum + p.beta * old; };
  auto sums = G::get_accumulator();
  for (int round = 0; round < 2; ++round) {
    sums.clear();
    G().execute(a, b, sums);
  }
  sums.finish_accumulation();
  const auto results = sums.get_results();

  if (way == Way::fragments) {
    auto fragment = sums.make_partition_and_copy(c);
    dx::axpby(p.alpha, results, p.beta, fragment);
    sums.partition_and_copy(fragment, c);
  } else if (way == Way::transforms) {
    auto wide = dx::make_fragment_like<double>(results);
    auto fragment = sums.make_empty_fragment();
    dx::copy_fragment(c, wide, sums);
    dx::transform_fragment(wide, [](double x) { return 2 * x; });
    dx::transform_fragment(wide, fragment, [](double x) { return x / 2; });
    dx::transform_fragment(results, fragment, fragment, combined);
    dx::clear(wide);
    for (int i = 0; i < dx::size(wide); ++i) wide[i] += fragment(i);
    dx::copy_fragment<16>(wide, c, sums);
  } else if (way == Way::reduction) {
    sums.reduce_and_store(c, [&](float sum, float old, auto place) {
      const auto [row, col] = place;
      return combined(sum, old) + (old - c(row, col));
    });
  } else if (way == Way::store) {
    sums.partition_and_store(c);
  } else {
    const auto partition = sums.partition_like_C(c);
    for (int i = 0; i < sums.size(); ++i) {
      const auto [row, col] = sums.map_fragment_index(i);
      if (!sums.is_thread_active() || (sums.is_predicated() && !sums.is_index_in_bounds(i))) continue;
      float& element = way == Way::partition ? partition(i) : c(row, col);
      element = combined(results(i), element);
    }
  }
}

template <class G>
void check_ways(unsigned threads) {
  const Launch config{1, threads};
  const Case whole = case_of<G>();
  const Case edge(whole.m - 2, whole.n - 1, whole.k - 1);
  for (const Case& given : {whole, whole.padded(1, 1), edge}) {
    for (const Way way : {Way::fragments, Way::transforms, Way::reduction})
      check(update<G>, config, given, way);
    check(update<G>, config, given.scaled(2, 0), Way::fragments);
    check(update<G>, config, given.scaled(1, 0), Way::store);
  }
  for (const Way way : {Way::partition, Way::coordinates}) check(update<G>, config, whole, way);
}

TEST(Accumulators, OfTensorCores) {
  check_ways<BlockGemm<20, 12, 16, dx::Precision<Half, Half, float>, dx::BlockDim<96>>>(130);
}

TEST(Accumulators, OfThreads) { check_ways<BlockGemm<8, 7, 3, dx::BlockDim<11>>>(12); }

using Gram = BlockGemm<64, 64, 16, dx::Precision<Half>, dx::BlockDim<128>>;

/// B is A's transpose, in the same memory, which is not aligned for wgmma if `skew` is 16.
__global__ void gram(const Half* a, float* plain, float* rounded, int skew) {
  const auto [skipped, shared] =
      dx::shared_memory::slice<char, Half>(dynamic_shared(), 256, skew, 16, Gram::suggest_layout_smem_a());
  dx::copy<Gram, 16>(dx::make_tensor(a, Gram::get_layout_gmem_a()), shared);
  dx::copy_wait();
  auto sums = Gram::get_accumulator();
  Gram().execute(shared, dx::transpose_view(shared), sums);
  sums.partition_and_store(dx::make_tensor(plain, Gram::get_layout_gmem_c()));
  const auto suited = Gram().execute(shared, dx::transpose_view(shared));
  suited.partition_and_copy(suited.get_results(),
                            dx::transpose_view(dx::make_tensor(rounded, Gram::get_layout_gmem_c())));
}

TEST(Accumulators, TakeAnyLayoutAndRoundOnlyTheirResults) {
  std::vector<Half> a;
  a.reserve(Gram::a_size);
  for (unsigned i = 0; i < Gram::a_size; ++i)
    a.emplace_back(static_cast<float>(i * i % 251) / 8);  // sums are exact
  const DeviceArray<Half> input(a);
  for (const int skew : {0, 16}) {
    std::vector<float> sums(Gram::c_size);
    const DeviceArray<float> plain(sums);
    const DeviceArray<float> rounded(sums);
    launch(gram, {1, 128, 256 + 16 + Gram::a_size * sizeof(Half)}, input.data(), plain.data(), rounded.data(),
           skew);
    for (int i = 0; i < 64 * 64 * 16; ++i) sums[i / 16] += a[i % 1024] * a[i / 1024 * 16 + i % 16];
    EXPECT_EQ(plain.to_host(), sums);
    for (float& sum : sums) sum = Half(sum);
    EXPECT_EQ(rounded.to_host(), sums);
  }
}

}  // namespace
}  // namespace inlay::test
