// A client's kernels and the functions that they call, run on a GPU or in the simulator.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <memory>

#include "mathdx/client.hpp"
#include "reference/judge.hpp"
#include "reference/matrix.hpp"

namespace inlay::test {

/// The one parameter of each kernel. `kernel_preamble` repeats it.
struct Arguments {
  void* a;
  void* b;
  void* c;
  void* state;
  void* alpha;
  void* beta;
  std::array<long long, 8> n;
};

inline constexpr const char* kernel_preamble = R"(
struct Arguments { char *a, *b, *c; void *state, *alpha, *beta; long long n[8]; };
struct libmathdx_tensor_0s_0s { void* ptr; };
struct libmathdx_tensor_1s_0s { void* ptr; long long strides[1]; };
struct libmathdx_tensor_1s_2s { void* ptr; long long shapes[2]; long long strides[1]; };
struct libmathdx_tensor_2s_3s { void* ptr; long long shapes[3]; long long strides[2]; };
struct libmathdx_pipeline { void* ptr; };
using T = libmathdx_tensor_0s_0s;
using Leading = libmathdx_tensor_1s_0s;
using Ragged = libmathdx_tensor_1s_2s;
using Batch = libmathdx_tensor_2s_3s;
using P = libmathdx_pipeline;
#define FUNCTION extern "C" __device__ void
#define KERNEL extern "C" __global__ void
)";

struct Geometry {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  long long shared_bytes = 0;
};

/// There is one definition for a GPU, and one for the simulator.
class Machine {
 public:
  /// Null if kernels can run.
  static const char* obstacle();

  /// `source` may call shared_bytes() for its dynamic shared memory.
  Machine(const std::string& source, const std::vector<std::string>& codes);
  ~Machine();

  /// A copy of these bytes that kernels can reach, for as long as the machine lives.
  void* upload(const void* bytes, std::size_t size);
  static void download(void* to, const void* from, std::size_t size);
  void launch(const std::string& kernel, const Geometry& geometry, const Arguments& arguments);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

enum class Goal { link, run };

class Generated : public testing::TestWithParam<Goal> {
 public:
  /// The kernels know the function as `name`.
  void add(const std::string& name, cublasdxDeviceFunction function);
  void add_descriptor(const std::string& name, cublasdxDescriptor descriptor);
  void define(const std::string& name, long long value);
  /// Defines NAME_BYTES and NAME_ALIGNMENT.
  void define_storage(const std::string& name, cublasdxTensor tensor);
  /// Puts the functions that were added since the last time into a code object.
  void generate();

 protected:
  void SetUp() override;

  /// Returns whether the test is to go on and run the kernels.
  bool build(const std::string& kernels);

  struct Problem {
    reference::Matrix a;
    reference::Matrix b;
    reference::Matrix c;
    detail::Scalar alpha;
    detail::Scalar beta;
  };
  /// Its pointers are those of the first elements, and its scalars have C's type.
  Arguments upload(const Problem& problem, const std::array<long long, 8>& numbers = {});
  reference::Matrix download_c(const Problem& problem, const Arguments& arguments);
  /// `seen` is the product that the kernel was to compute.
  void judge(const Problem& problem, const Arguments& arguments, const detail::GemmProblem& seen,
             const reference::Criteria& criteria = {});
  static detail::GemmProblem product_of(const Problem& problem);

  std::unique_ptr<Machine> machine_;

 private:
  std::string macros_;
  Handles pending_;
  std::vector<std::string> codes_;
};

}  // namespace inlay::test
