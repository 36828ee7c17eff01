// What the examples share: random matrices on the device, checks, a timer and the verdict.
#pragma once

#include <cstdio>
#include <ctime>
#include <inlay/dx.cuh>

#include "device_vector.hpp"
#include "reference.hpp"

namespace dx = inlay::dx;
using Half = inlay::Half;

// The oldest GPU that the program is built for. CMake defines ONLY_SM90A, which nvcc does not tell host code.
#if defined(INLAY_SIMULATED)
using Target = dx::SM<10 * INLAY_SM, dx::arch_specific>;
#elif defined(ONLY_SM90A)
using Target = dx::SM<900, dx::arch_specific>;
#else
constexpr unsigned built_for[] = {__CUDA_ARCH_LIST__};
using Target = dx::SM<built_for[0]>;
#endif

/// A size worth timing on a GPU, or one that the simulator can finish.
constexpr int sized([[maybe_unused]] int on_gpu, [[maybe_unused]] int simulated) {
#if defined(INLAY_SIMULATED)
  return simulated;
#else
  return on_gpu;
#endif
}

constexpr unsigned tiles(int extent, unsigned tile) { return (extent + tile - 1) / tile; }

/// Checks take all of up to 255 rows, columns or items, and beyond that an even sample that includes the
/// last.
constexpr int sampling_step(int extent) { return extent / 128 | 1; }

/// `count` dense matrices in device memory, of random fractions or of random 8-bit integers. `diagonal` is
/// added to the diagonal.
template <class T>
class Matrices {
 public:
  Matrices(int height, int width, dx::arrangement order = dx::col_major, int items = 1, double diagonal = 0)
      : rows(height), cols(width), count(items), order_(order), data_(pattern(diagonal), size() * count) {}

  T* data() const { return data_.data(); }

  /// One of the matrices as it is now, after the kernels have finished.
  Reference read(int item = 0, int row_step = 1, int col_step = 1) const {
    const std::vector<T> values = data_.to_host(size() * item, size());
    return Reference(tiles(rows, row_step), tiles(cols, col_step)).map([&](Estimate& x, int i, int j) {
      const T value =
          values[offset((rows - 1) % row_step + i * row_step, (cols - 1) % col_step + j * col_step)];
      const auto exact = inlay::convert<inlay::Complex<double>>(value);
      x = {exact.real, exact.imag};
    });
  }

  const int rows;
  const int cols;
  const int count;

 private:
  std::size_t size() const { return std::size_t{1} * rows * cols; }
  std::size_t offset(std::size_t i, std::size_t j) const {
    return order_ == dx::col_major ? i + j * rows : i * cols + j;
  }

  template <class Part>
  static T draw(inlay::Complex<Part> /*kind*/, double shift) {
    return inlay::convert<T>(inlay::Complex<double>{random_fraction() + shift, random_fraction()});
  }
  template <class Real>
  static T draw(Real /*kind*/, double shift) {
    return inlay::convert<T>((std::is_integral_v<T> ? 128 : 1) * random_fraction() + shift);
  }

  /// A long batch repeats its first 251 items.
  std::vector<T> pattern(double diagonal) const {
    std::vector<T> values(size() * std::min(count, 251));
    const int length = order_ == dx::col_major ? rows : cols;
    T* next = values.data();
    for (std::size_t line = 0; line < values.size() / length; ++line) {
      const auto on_diagonal = static_cast<int>(line % (size() / length));
      for (int i = 0; i < length; ++i)
        *next++ = draw(typename inlay::NativeScalar<T>::type{}, i == on_diagonal ? diagonal : 0);
    }
    return values;
  }

  dx::arrangement order_;
  DeviceVector<T> data_;
};

/// Compares a result with its reference, and prints a line.
inline bool check(const char* name, const Reference& found, const Reference& wanted,
                  const Speed& speed = {}) {
  Comparison comparison;
  comparison.add(found, wanted);
  return comparison.report(name, speed);
}

/// The same for a batch, where wanted(item) is an item's reference.
template <class T, class F>
bool check_items(const char* name, const Matrices<T>& found, const F& wanted, const Speed& speed = {}) {
  Comparison comparison;
  for (int item = found.count - 1; item >= 0; item -= sampling_step(found.count))
    comparison.add(found.read(item), wanted(item));
  return comparison.report(name, speed);
}

/// Whether c is a·b to within relative·|a|·|b| and one rounding. `ms` is the time that it took, if known.
template <class T, class Result>
bool check_product(const char* name, const Matrices<T>& a, const Matrices<T>& b, const Matrices<Result>& c,
                   double relative, double ms = 0) {
  const int down = sampling_step(c.rows);
  const int across = sampling_step(c.cols);
  const Reference wanted = product(a.read(0, down, 1), b.read(0, 1, across), relative);
  return check(name, c.read(0, down, across), rounded(wanted, roundoff<Result>),
               {ms, 2.0 * c.rows * c.cols * a.cols});
}

/// The mean milliseconds of run(), which enqueues work in the default stream and can be repeated.
template <class F>
double milliseconds(const F& run) {
#if defined(INLAY_SIMULATED)
  const std::clock_t start = std::clock();
  run();
  return 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
#else
  cudaEvent_t events[2];
  for (cudaEvent_t& event : events) check_cuda(cudaEventCreate(&event));
  float ms = 0;
  int runs = 0;
  while (ms < 20) {
    runs = runs == 0 ? 1 : 4 * runs;
    run();  // Loads the kernels, and keeps the GPU busy while the timed runs are enqueued.
    check_cuda(cudaEventRecord(events[0]));
    for (int i = 0; i < runs; ++i) run();
    check_cuda(cudaEventRecord(events[1]));
    check_cuda(cudaEventSynchronize(events[1]));
    check_cuda(cudaEventElapsedTime(&ms, events[0], events[1]));
  }
  for (const cudaEvent_t event : events) check_cuda(cudaEventDestroy(event));
  return ms / runs;
#endif
}

/// Runs every part, each of which returns whether it was right. Prints the verdict, and returns main's code.
template <class... Part>
int run_example(const Part&... parts) {
#if defined(INLAY_SIMULATED)
  std::puts("On the simulator, whose times say nothing of a GPU's.");
#endif
  bool right = true;
  try {
    ((right = parts() && right), ...);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    right = false;
  }
  std::puts(right ? "Success" : "Failure");
  return right ? 0 : 1;
}
