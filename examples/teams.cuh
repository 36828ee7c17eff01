// A launch in which `Threads` threads work on each problem, and a block holds `Problems` of them.
#pragma once

#include <inlay/inlay.cuh>
#include <inlay/launch.cuh>

/// A nonzero `Resident` asks the compiler for few enough registers that a multiprocessor holds so many
/// blocks.
template <int Threads, int Problems, int Resident = 0>
struct Teams {
  static_assert(Threads <= 32 || Problems == 1, "A team of several warps needs the block to itself.");
  static constexpr int block_size = Threads * Problems;
  static constexpr int resident = Resident;

  __device__ static auto scope() {
    if constexpr (Threads <= 32) {
      return inlay::this_group<Threads>();
    } else {
      return inlay::this_block<Threads>();
    }
  }

  __device__ static unsigned slot() { return Problems == 1 ? 0 : threadIdx.x / Threads; }
  __device__ static size_t problem() { return size_t{blockIdx.x} * Problems + slot(); }

  /// The calling team's own shared memory.
  template <class Storage>
  __device__ static Storage& storage() {
    return inlay::dynamic_shared<Storage>()[slot()];
  }

  template <class Storage>
  static inlay::Launch launch(int count) {
    return {dim3((count + Problems - 1) / Problems), block_size, Problems * sizeof(Storage)};
  }
};

/// A column-major view of an array in shared memory that is aligned to 16 bytes.
template <int Rows, int Cols, int Leading = Rows>
__device__ auto staged(float* array) {
  return in_shared(inlay::aligned<16>(inlay::matrix(array, inlay::col_major<Rows, Cols, Leading>())));
}

/// Item `index` of an array of tight matrices in global memory, as cudaMalloc aligns it.
template <int Rows, int Cols, class T>
__device__ auto item(T* array, size_t index) {
  constexpr int alignment = Rows * Cols % 4 == 0 ? 16 : 4;
  return in_global(inlay::aligned<alignment>(inlay::matrix<Rows, Cols>(array + index * Rows * Cols)));
}
