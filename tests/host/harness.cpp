#include "host/harness.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "cuda/driver.hpp"
#include "cuda/stream.hpp"
#include "host/operands.hpp"
#include "host/type_names.hpp"
#include "reference/judge.hpp"

namespace inlay::test {
namespace {

/// Pages that are never touched cost nothing.
std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  void* data =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  return {data, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

#if INLAY_WITH_CUDA
#define INLAY_ALLOCATORS(X) X(cuMemAllocManaged) X(cuMemAllocHost) X(cuMemFreeHost)

std::shared_ptr<void> allocate_with_driver(cuda::Device& device, Memory memory, std::size_t bytes) {
  struct {
    INLAY_ALLOCATORS(INLAY_FUNCTION_POINTER)
  } table;
  cuda::Library library = cuda::open_driver();
  INLAY_ALLOCATORS(INLAY_BIND_FUNCTION)
  const cuda::DeviceScope scope(device);
  void* data = nullptr;
  CUdeviceptr address = 0;
  cuda::check(memory == Memory::pinned ? table.cuMemAllocHost(&data, bytes)
                                       : table.cuMemAllocManaged(&address, bytes, CU_MEM_ATTACH_GLOBAL),
              "allocate");
  return {data != nullptr ? data : reinterpret_cast<void*>(address), [&device, table, memory](void* made) {
            const cuda::DeviceScope later(device);
            memory == Memory::pinned ? table.cuMemFreeHost(made)
                                     : cuda::driver().cuMemFree(cuda::address_of(made));
          }};
}
#endif

Matrix matrix_for(const Side& side, reference::Shape shape, detail::u64 seed, bool filled) {
  if (side.shared) shape.batch = 1;
  return filled ? Matrix::random(side.type, shape, seed, side.storage)
                : Matrix(side.type, shape, side.storage);
}

}  // namespace

Operand seen(const Matrix& matrix, const Side& side) {
  Operand x = matrix.operand();
  x.conjugated = side.conjugated;
  if (side.array != Array::none && x.batch > 0) {
    x.data = detail::start_of(x, x.batch - 1);
    x.batch_stride = -x.batch_stride;
  }
  return x;
}

std::shared_ptr<void> allocate(const Context& context, Memory memory, std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  if (memory == Memory::host) return allocate_on_host(bytes);
  cuda::Device& device = cuda::Device::get(context.device());
#if INLAY_WITH_CUDA
  if (memory != Memory::device) return allocate_with_driver(device, memory, bytes);
#endif
  const auto buffer = std::make_shared<cuda::Buffer>(device, bytes);
  return {buffer, buffer->data()};
}

void write(const Context& context, Memory memory, void* to, const void* from, std::size_t bytes) {
  if (memory != Memory::device) {
    std::memcpy(to, from, bytes);
    return;
  }
  const cuda::DeviceScope scope(cuda::Device::get(context.device()));
  cuda::copy_to_device(to, from, bytes, context.stream());
  context.synchronize();
}

void read(const Context& context, Memory memory, void* to, const void* from, std::size_t bytes) {
  if (memory != Memory::device) {
    if (memory == Memory::managed) context.synchronize();
    std::memcpy(to, from, bytes);
    return;
  }
  const cuda::DeviceScope scope(cuda::Device::get(context.device()));
  cuda::copy_to_host(to, from, bytes, context.stream());
  context.synchronize();
}

Placed::Placed(const Context& context, const Matrix& matrix, const Side& side)
    : context_(context),
      matrix_(matrix),
      memory_(side.memory),
      elements_(allocate(context, side.memory, matrix.allocation_bytes())),
      operand_(matrix.operand_in(elements_.get())) {
  write(context, memory_, elements_.get(), matrix.allocation(), matrix.allocation_bytes());
  operand_.conjugated = side.conjugated;
  if (side.array == Array::none) return;
  std::vector<void*> pointers;
  for (i64 item = operand_.batch; item-- > 0;) pointers.push_back(detail::start_of(operand_, item));
  const Memory where = side.array == Array::host ? Memory::host : Memory::device;
  pointers_ = allocate(context, where, pointers.size() * sizeof(void*));
  write(context, where, pointers_.get(), pointers.data(), pointers.size() * sizeof(void*));
  operand_.data = pointers_.get();
  operand_.indirect = true;
  operand_.batch_stride = 0;
}

Matrix Placed::fetch() const {
  Matrix now = matrix_;
  read(context_, memory_, now.allocation(), elements_.get(), now.allocation_bytes());
  return now;
}

Case& Case::in(Memory memory) {
  a.memory = b.memory = c.memory = memory;
  return *this;
}

Case& Case::of(Type input, Type output) {
  a.type = b.type = input;
  c.type = output;
  return *this;
}

Case& Case::as_layer(Activation function) {
  alpha = {1};
  beta = {0};
  a.storage.order = c.storage.order = Order::row_major;
  activation = function;
  bias = Side{.type = c.type, .memory = c.memory};
  return *this;
}

Report expect_right(Context context, Backend backend, const Case& given) {
  if (given.workspace_limit > 0) context.set_workspace_limit(given.workspace_limit);
  const bool reads_inputs = !detail::equals(given.alpha, 0);
  const Matrix a = matrix_for(given.a, {given.m, given.k, given.batch}, 1, reads_inputs);
  const Matrix b = matrix_for(given.b, {given.k, given.n, given.batch}, 2, reads_inputs);
  const Matrix c = matrix_for(given.c, {given.m, given.n, given.batch}, 3, !detail::equals(given.beta, 0));
  const Placed placed_a(context, a, given.a);
  const Placed placed_b(context, b, given.b);
  const Placed placed_c(context, c, given.c);
  const Side bias_side = given.bias.value_or(Side{});
  const Matrix bias = matrix_for(bias_side, {1, given.bias ? given.n : 0}, 4, true);
  const Placed placed_bias(context, bias, bias_side);

  Report report;
  try {
    const Options options{backend, given.precision, given.mantissa_bits};
    const auto [x, w, y] = std::tie(placed_a.operand(), placed_b.operand(), placed_c.operand());
    const Operand* vector = given.bias ? &placed_bias.operand() : nullptr;
    if (given.instead) {
      given.instead({given.alpha, x, w, given.beta, y, given.bias ? detail::as_bias(*vector, y) : Operand{},
                     given.activation.value_or(Activation::none)});
      report = {backend, "the test ran it", given.mantissa_bits > 0};
    } else if (given.activation) {
      report = detail::linear(context, {x, detail::transposed(w), vector, y, *given.activation}, options);
    } else {
      report = detail::gemm(context, {given.alpha, x, w, given.beta, y}, options);
    }
  } catch (const Error&) {
    EXPECT_EQ(std::memcmp(placed_c.fetch().allocation(), c.allocation(), c.allocation_bytes()), 0);
    throw;
  }

  const Matrix result = placed_c.fetch();
  const bool is_fp8 = given.a.type.bytes() == 1 && !given.a.type.is_integer();
  GemmProblem problem{given.alpha, seen(a, given.a), seen(b, given.b), given.beta, seen(c, given.c)};
  if (given.bias) problem.bias = detail::as_bias(bias.operand(), problem.c);
  problem.activation = given.activation.value_or(Activation::none);
  const reference::Verdict verdict =
      reference::judge(problem, seen(result, given.c),
                       {.precision = given.precision,
                        .random_inputs = true,
                        .sum_digits = is_fp8 && report.backend != Backend::cpu ? 14 : 0,
                        .mantissa_bits = report.is_emulated ? given.mantissa_bits : 0});
  EXPECT_TRUE(verdict.passed()) << verdict.worst << "; on " << detail::name_of(report.backend) << ", as "
                                << report.reason;
  EXPECT_EQ(verdict.compared, given.m * given.n * given.batch);
  EXPECT_TRUE(result.guards_intact());
  EXPECT_NE(report.backend, Backend::automatic);
  EXPECT_TRUE(backend == Backend::automatic || report.backend == backend);
  return report;
}

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

void require_gpu() {
  const Context context;
  if (context.has_gpu()) return;
  const char* required = std::getenv("INLAY_REQUIRE_GPU");
  if (required != nullptr && std::string(required) == "1") {
    FAIL() << "INLAY_REQUIRE_GPU=1, but: " << context.why_no_gpu();
  }
  GTEST_SKIP() << context.why_no_gpu();
}

void EveryBackend::SetUp() {
  if (GetParam() != Backend::cpu) require_gpu();
}

void EveryBackend::check(const Case& given) const { expect_right(context(), GetParam(), given); }

void EveryBackend::check_beyond_cublas(const Case& given) const {
  if (GetParam() != Backend::cublas) return check(given);
  const std::string error = error_of([&] { check(given); });
  const std::string call = given.activation ? "linear" : "gemm";
  EXPECT_TRUE(error.starts_with(call + ": the cublas backend cannot run: cuBLAS")) << error;
}

std::string backend_name(const testing::TestParamInfo<Backend>& info) { return detail::name_of(info.param); }

}  // namespace inlay::test
