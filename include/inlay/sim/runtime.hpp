// The simulator library's entry points, which the builtins, launch.cuh and ptx/ call.
// It includes nothing of Inlay's, so that a source file can still define INLAY_SM.
#pragma once

#include <cstddef>
#include <cstdint>

// With the toolkit on the include path these two are its own, so that its other headers can follow.
#if __has_include(<vector_types.h>)
#include <vector_types.h>
#else
// NOLINTBEGIN(readability-identifier-naming): CUDA's names
struct uint3 {
  unsigned x, y, z;
};

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
// NOLINTEND(readability-identifier-naming)
#endif

namespace inlay::detail::sim {

struct Grid {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes;
  void (*call)(const void* closure);  ///< Runs the kernel for one thread.
  const void* closure;
};

/// Runs a grid whose shape has been checked. Launches from several host threads take turns.
void run(const Grid& grid);

/// Where the running thread is.
struct Position {
  uint3 thread;
  uint3 block;
  dim3 block_size;
  dim3 grid_size;
};
extern Position position;

enum class Space { neither, shared, global };
Space space_of(const void* pointer);
void* dynamic_shared();

[[noreturn]] void trap(const char* cause = "__trap() was called");

void sync_block(unsigned barrier);
void sync_threads(unsigned barrier, unsigned threads);
void sync_warp(unsigned mask);

enum class Shuffle { index, up, down, butterfly };
std::uint64_t shuffle(Shuffle kind, unsigned mask, std::uint64_t bits, unsigned operand, int width);
unsigned ballot(unsigned mask, bool vote);

// The twins of ptx/, each defined in the source file of its name.

template <class A, class B, class Sum>
void mma(Sum (&d)[4], const unsigned (&a)[4], const unsigned (&b)[2]);
void mma(double (&d)[4], const double (&a)[2], double b);

void ldmatrix(unsigned* words, int count, bool transpose, const void* row);

void cp_async(void* shared, const void* global, int bytes, bool valid);
void cp_async_commit();
void cp_async_wait(int pending);

void mbarrier_init(void* barrier, unsigned count);
void mbarrier_invalidate(void* barrier);
void mbarrier_arrive(void* barrier, unsigned expected_bytes);
void mbarrier_wait(void* barrier, unsigned parity);

// `map` holds a TensorShape.
void tma_load(void* shared, const void* map, int x, int y, int z, void* barrier);
void tma_store(const void* shared, const void* map, int x, int y, int z);
void tma_store_commit();
void tma_store_wait(int pending, bool only_reads);

/// One input of wgmma.
struct SharedMatrix {
  const unsigned char* start;
  unsigned leading_bytes;
  unsigned stride_bytes;
  unsigned swizzle_bytes;
};
struct Wgmma {
  void* sums;  ///< Two rows of n / 4, in float or int.
  int n;
  SharedMatrix a;
  SharedMatrix b;
  bool a_transposed;
  bool b_transposed;
  bool accumulates;
  const unsigned* held_a = nullptr;  ///< Four words that take the place of `a`, or null.
};
template <class A, class B>
void wgmma(const Wgmma& operands);
void wgmma_fence();
void wgmma_commit();
void wgmma_wait(int pending);

void set_register_count(int count);

}  // namespace inlay::detail::sim
