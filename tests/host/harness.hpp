// Products of random operands in any memory, judged against the reference.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <inlay/host.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda/memory.hpp"
#include "reference/matrix.hpp"

namespace inlay::test {

using detail::GemmProblem;
using detail::i64;
using detail::Operand;
using detail::Real;
using detail::Scalar;
using detail::Type;
using reference::Matrix;
using reference::Order;
using reference::Storage;
namespace cuda = detail::cuda;

inline constexpr Type fp16{Real::fp16};
inline constexpr Type bf16{Real::bf16};
inline constexpr Type fp32{Real::fp32};
inline constexpr Type fp64{Real::fp64};
inline constexpr Type complex32{Real::fp32, true};
inline constexpr Type complex64{Real::fp64, true};

enum class Memory { host, pinned, managed, device };

/// Where an operand's array of pointers is. It lists the items in reverse.
enum class Array { none, host, device };

/// Uninitialised. Any memory but Memory::host needs a GPU.
std::shared_ptr<void> allocate(const Context& context, Memory memory, std::size_t bytes);

// Between host memory and memory of any kind. They wait for the stream only if it is device memory.
void write(const Context& context, Memory memory, void* to, const void* from, std::size_t bytes);
void read(const Context& context, Memory memory, void* to, const void* from, std::size_t bytes);

struct Side {
  Type type = {};
  Storage storage = {};
  Memory memory = Memory::host;
  Array array = Array::none;
  bool conjugated = false;
  bool shared = false;  ///< One matrix serves the whole batch.
};

/// The operand that a call sees, but in the matrix's own memory.
Operand seen(const Matrix& matrix, const Side& side);

/// A copy of a matrix, with its guards, in the memory that `side` names.
class Placed {
 public:
  Placed(const Context& context, const Matrix& matrix, const Side& side);

  const Operand& operand() const { return operand_; }
  Matrix fetch() const;

 private:
  Context context_;
  Matrix matrix_;
  Memory memory_;
  std::shared_ptr<void> elements_;
  std::shared_ptr<void> pointers_;
  Operand operand_;
};

struct Case {
  i64 m = 9;
  i64 n = 7;
  i64 k = 5;
  i64 batch = 1;
  Side a = {};
  Side b = {};
  Side c = {};
  Scalar alpha = {1.5};
  Scalar beta = {-0.75};  ///< With 0, c starts as NaN. With an alpha of 0, a and b do.
  Precision precision = Precision::native;
  int mantissa_bits = 0;
  std::size_t workspace_limit = 0;            ///< 0 leaves the context's.
  std::optional<Activation> activation = {};  ///< With one, the call is `linear`, whose w is b's transpose.
  std::optional<Side> bias = {};              ///< A row of n.
  std::function<void(const GemmProblem&)> instead = {};  ///< Enqueues it, in place of the public call.

  Case& in(Memory memory);
  Case& of(Type input, Type output);
  /// Row-major x, w and y, and a bias of c's type in c's memory.
  Case& as_layer(Activation function);
};

/// Runs the case, and expects every element to be right and every guard whole. If the call throws, it expects
/// c to be unchanged and throws on.
Report expect_right(Context context, Backend backend, const Case& given);

/// The message of the Error that `call` throws, or "no error".
std::string error_of(const std::function<void()>& call);

/// Skips the test, or fails it if INLAY_REQUIRE_GPU is 1. Call it from SetUp.
void require_gpu();

/// The tests that every backend passes. Each program instantiates them for its backends.
class EveryBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;

  Context context() const { return GetParam() == Backend::cpu ? Context::cpu() : Context(); }
  Options options() const { return {GetParam()}; }
  Memory home() const { return GetParam() == Backend::cpu ? Memory::host : Memory::device; }

  void check(const Case& given) const;
  /// For a case that cuBLAS must refuse.
  void check_beyond_cublas(const Case& given) const;
};

/// The tests that the GPU backends pass too.
class GpuBackend : public EveryBackend {};

std::string backend_name(const testing::TestParamInfo<Backend>& info);

}  // namespace inlay::test
