// An fp64 product on int8 tensor cores, by Ozaki's scheme. Each row of A and column of B is scaled to below
// 1, and cut into digits of 7 bits. Products of digits are exact, and their weighted sum is the result. It
// takes finite inputs of even size: the library's own scheme, in emulation.cu, is the one that guards them.
#include <cmath>

#include "../support.cuh"

using Int8 = signed char;

constexpr int m = sized(2048, 136), n = sized(2048, 40), k = sized(2048, 48);
constexpr int tile_m = 128, tile_n = 64;
constexpr int digits = 8;
constexpr int base = 128;
static_assert(1LL * digits * k * (base - 1) * (base - 1) < (1LL << 31),
              "The int32 sums must not wrap around.");

using Gemm = decltype(dx::Size<tile_m, tile_n, 128>() + dx::Precision<Int8, Int8, int>() +
                      dx::Function<dx::function::MM>() + dx::Arrangement<dx::row_major, dx::col_major>() +
                      dx::Block() + dx::MaxAlignment() + dx::WithPipeline() + Target());

/// A warp takes a line of k elements. The digits of each place make one matrix of a batch.
__global__ void split(const double* x, Int8* places, int* exponents) {
  const size_t start = size_t{k} * blockIdx.x;
  double largest = 0;
  for (int i = threadIdx.x; i < k; i += warpSize) largest = fmax(largest, fabs(x[start + i]));
  for (int lanes = warpSize / 2; lanes > 0; lanes /= 2)
    largest = fmax(largest, __shfl_xor_sync(~0U, largest, lanes));
  int exponent = 0;
  frexp(largest, &exponent);
  if (threadIdx.x == 0) exponents[blockIdx.x] = exponent;

  for (int i = threadIdx.x; i < k; i += warpSize) {
    double rest = ldexp(x[start + i], -exponent);
    for (size_t place = 0; place < digits; ++place) {
      const double digit = trunc(rest * base);
      rest = rest * base - digit;
      places[place * gridDim.x * k + start + i] = static_cast<Int8>(digit);
    }
  }
}

template <class Handle>
__global__ void __launch_bounds__(Handle::max_threads_per_block)
    multiply_digits(const __grid_constant__ Handle pipeline, const int* of_rows, const int* of_cols,
                    double* c) {
  auto tile = pipeline.get_tile(inlay::dynamic_shared(), blockIdx.x, blockIdx.y);
  auto accumulator = tile.get_accumulator();
  auto total = dx::make_fragment_like<double>(accumulator.get_results());

  // Digits whose places have the same sum have the same weight, so they share the accumulator. Horner's rule
  // adds the weights up from the smallest. Sums of `digits` and more are too small to matter.
  for (int sum = digits - 1; sum >= 0; --sum) {
    accumulator.clear();
    for (int place = 0; place <= sum; ++place) {
      pipeline.reset_tile(tile, dx::make_coord(blockIdx.x, place), dx::make_coord(blockIdx.y, sum - place));
      tile.execute(accumulator);
    }
    dx::axpby(1.0, accumulator.get_results(), 1.0 / base, total);
  }

#pragma unroll
  for (int index = 0; index < total.size(); ++index) {
    const auto [row, col] = accumulator.map_fragment_index(index);
    const size_t i = blockIdx.x * tile_m + row, j = blockIdx.y * tile_n + col;
    if (accumulator.is_index_in_bounds(index) && i < m && j < n)
      c[i + j * m] = ldexp(total(index) / (base * base), of_rows[i] + of_cols[j]);
  }
}

bool by_digits() {
  const Matrices<double> a(m, k, dx::row_major), b(k, n), c(m, n);
  const DeviceVector<Int8> a_digits({0}, size_t{digits} * m * k), b_digits({0}, size_t{digits} * k * n);
  const DeviceVector<int> of_rows({0}, m), of_cols({0}, n);
  const auto pipeline = dx::suggest_pipeline<Gemm, dx::reusable_accumulator>(
      dx::make_gmem_tensor_batched<dx::row_major>(a_digits.data(), m, k, digits),
      dx::make_gmem_tensor_batched<dx::col_major>(b_digits.data(), k, n, digits));
  const dim3 grid(tiles(m, tile_m), tiles(n, tile_n));

  const double ms = milliseconds([&] {
    inlay::launch(split, {m, 32}, a.data(), a_digits.data(), of_rows.data());
    inlay::launch(split, {n, 32}, b.data(), b_digits.data(), of_cols.data());
    inlay::launch(multiply_digits<decltype(pipeline->get_device_handle())>,
                  {grid, pipeline->get_block_dim(), pipeline->buffer_size()}, pipeline->get_device_handle(),
                  of_rows.data(), of_cols.data(), c.data());
  });
  // Each term loses less than 10·2⁻⁵⁶, and the mean term of these inputs is 1/4. That is 5 roundings in fp64.
  return check_product("fp64 from 36 int8 products", a, b, c, 16 * roundoff<double>, ms);
}

int main() { return run_example(by_digits); }
