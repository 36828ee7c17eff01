// Links with nvJitLink, and checks that every function was inlined and every accumulator is in registers.
#include <gmock/gmock.h>

#include "cuda/kernel.hpp"
#include "cuda/memory.hpp"
#include "cuda/stream.hpp"
#include "jit/compiler.hpp"
#include "mathdx/program.hpp"
#include "support/linker.hpp"

namespace inlay::test {

namespace cuda = detail::cuda;

struct Machine::State {
  std::string cubin;
  std::optional<cuda::DeviceScope> scope;
  std::vector<cuda::Buffer> buffers;
};

const char* Machine::obstacle() { return why_not_sm90(); }

Machine::Machine(const std::string& source, const std::vector<std::string>& codes)
    : state_(std::make_unique<State>()) {
  const std::string shared =
      "inline char* shared_bytes() { extern __shared__ __align__(128) char dynamic[]; return dynamic; }";
  std::vector<std::string> all = codes;
  all.push_back(
      detail::jit::compile({"inlay/core/config.hpp", "", {90, cuda::CodeKind::lto_ir}, shared + source})
          .image);
  const Linked linked = link_for_sm90a(all);
  EXPECT_THAT(linked.log, testing::HasSubstr("bytes stack frame"));
  EXPECT_THAT(linked.log,
              Not(testing::ContainsRegex("[1-9][0-9]* bytes (stack frame|spill)|Performance Loss")));
  EXPECT_THAT(linked.cubin, Not(testing::HasSubstr("cublasdx_")));
  state_->cubin = linked.cubin;
  if (obstacle() == nullptr) state_->scope.emplace(cuda::Device::get(0));
}

Machine::~Machine() = default;

void* Machine::upload(const void* bytes, std::size_t size) {
  void* data = state_->buffers.emplace_back(cuda::Device::get(0), std::max<std::size_t>(size, 1)).data();
  cuda::copy_to_device(data, bytes, size, nullptr);
  cuda::synchronize(nullptr);
  return data;
}

void Machine::download(void* to, const void* from, std::size_t size) {
  cuda::copy_to_host(to, from, size, nullptr);
  cuda::synchronize(nullptr);
}

void Machine::launch(const std::string& kernel, const Geometry& geometry, const Arguments& arguments) {
  const auto [grid, block, shared_bytes] = geometry;
  cuda::Kernel(cuda::Device::get(0), state_->cubin, kernel)
      .with_shared_bytes(static_cast<int>(shared_bytes))
      .launch({grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, nullptr, arguments);
}

INSTANTIATE_TEST_SUITE_P(Gpu, Generated, testing::Values(Goal::link, Goal::run),
                         [](const auto& goal) { return goal.param == Goal::link ? "Links" : "Runs"; });

}  // namespace inlay::test
