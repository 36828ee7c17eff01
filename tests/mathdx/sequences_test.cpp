// Seeded sequences of calls, with any handle, count, enumerator or pointer, alone and in many threads.
#include <gmock/gmock.h>
#include <libmathdx.h>

#include <functional>
#include <mutex>
#include <thread>
#include <tuple>

#include "mathdx/fake_compiler.hpp"
#include "mathdx/random_calls.hpp"

namespace inlay::test {
namespace {

/// Handles of every kind, live or not, which all threads use.
class Pool {
 public:
  void add(const Handles& more) {
    const std::lock_guard lock(mutex_);
    for (const long long handle : more) handles_.at(added_++ % handles_.size()) = handle;
  }
  long long any(RandomCalls& random) {
    const std::lock_guard lock(mutex_);
    return handles_.at(random.below(handles_.size()));
  }

 private:
  std::mutex mutex_;
  std::array<long long, 16> handles_{};
  std::size_t added_ = 0;
};

/// Objects in each state that some call needs.
Handles one_of_each() {
  const cublasdxDescriptor on_pointers = describe({{CUBLASDX_OPERATOR_API, {CUBLASDX_API_SMEM}}});
  const commondxCode as_lto_ir = new_code();
  const commondxCode as_ptx = new_code();
  must(commondxSetCodeOptionInt64(as_ptx, COMMONDX_OPTION_TARGET_CODE, COMMONDX_CODE_TYPE_PTX));
  for (const commondxCode code : {as_lto_ir, as_ptx}) must(cublasdxFinalizeCode(code, on_pointers));

  const cublasdxDescriptor h = describe({{CUBLASDX_OPERATOR_WITH_PIPELINE, {1}}});
  const cublasdxTensor square = strided(COMMONDX_R_32F, {64, 64}, {64, 1});
  const auto [device, tile] = pipelines(h, square, square);
  cublasdxTensor open_tensor = 0;
  cublasdxPipeline open_pipeline = 0;
  must(cublasdxCreateTensor(h, CUBLASDX_TENSOR_SMEM_A, &open_tensor));
  must(cublasdxCreateTilePipeline(h, CUBLASDX_TILE_PIPELINE_DEFAULT, device, &open_pipeline));
  const cublasdxDeviceFunction copy = function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {square, square});
  return {on_pointers, as_lto_ir, as_ptx,      new_code(),    h,   square,
          device,      tile,      open_tensor, open_pipeline, copy};
}

/// The arguments of one call. An array is as long as the call says, and no longer.
class Draw {
 public:
  Draw(RandomCalls& random, Pool& pool, bool fills_bytes)
      : random_(random),
        pool_(pool),
        count_(random.one_of({0, 1, 1, 1, 2, 3, 3, 4, fills_bytes ? 1 << 14 : 200})) {}

  template <class T>
  T next() {
    using Pointee = std::remove_const_t<std::remove_pointer_t<T>>;
    if constexpr (std::is_same_v<T, std::size_t>) {
      length_ = count_;
      return count_;
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(random_.below(8) == 0 ? random_.one_of({-1, 99, 1 << 30})
                                                  : random_.below(1 + random_.below(16)));
    } else if constexpr (std::is_same_v<T, long long>) {
      const bool is_handle = random_.below(10) < (std::exchange(is_first_, false) ? 9 : 3);
      return is_handle ? pool_.any(random_)
                       : random_.one_of({0, 1, 1, 2, 3, 16, 64, 900, -1, runtime, LLONG_MAX, 1LL << 32});
    } else if (random_.below(16) == 0) {
      length_ = unsaid;
      return nullptr;
    } else if constexpr (std::is_same_v<T, const char*>) {
      constexpr std::array texts{"", "name", "other", "1st", "a b", "f(){}", "int", "-lineinfo", "\xff"};
      return texts.at(random_.below(texts.size()));
    } else if constexpr (std::is_void_v<Pointee>) {
      return length_ == unsaid ? nullptr : array<char>(length_);
    } else if constexpr (std::is_same_v<Pointee, void*>) {
      void** all = array<void*>(length_);
      for (std::size_t i = 0; i < length_; ++i) all[i] = array<char>(1 << 14);
      return all;
    } else if constexpr (std::is_const_v<std::remove_pointer_t<T>> || std::is_same_v<Pointee, const char*>) {
      const std::size_t length = length_ == unsaid ? 3 : length_;
      auto* all = array<Pointee>(length);
      is_first_ = random_.below(2) == 0;
      for (std::size_t i = 0; i < length; ++i) all[i] = next<Pointee>(), is_first_ = i % 2 == 0;
      length_ = unsaid;
      return all;
    } else {
      return array<Pointee>(length_ == unsaid ? 1 : length_);
    }
  }

 private:
  static constexpr std::size_t unsaid = -1;

  template <class T>
  T* array(std::size_t length) {
    const std::shared_ptr<T[]> made(new T[length]{});
    kept_.push_back(made);
    return made.get();
  }

  RandomCalls& random_;
  Pool& pool_;
  std::size_t count_;
  std::size_t length_ = unsaid;
  bool is_first_ = true;
  std::vector<std::shared_ptr<void>> kept_;
};

struct EntryPoint {
  template <class... Parameters>
  EntryPoint(const char* given, commondxStatusType (*function)(Parameters...))
      : name(given), call([=](RandomCalls& random, Pool& pool) {
          Draw draw(random, pool,
                    ((std::is_same_v<Parameters, void*> || std::is_same_v<Parameters, char*>) || ...));
          return std::apply(function, std::tuple<Parameters...>{draw.next<Parameters>()...});
        }) {}

  std::string name;
  std::function<commondxStatusType(RandomCalls&, Pool&)> call;
};

#define E(function) EntryPoint(#function, function)
const std::vector<EntryPoint>& entry_points() {
  static const std::vector<EntryPoint> all{E(commondxCreateCode),
                                           E(commondxDestroyCode),
                                           E(commondxSetCodeOptionInt64),
                                           E(commondxSetCodeOptionInt64s),
                                           E(commondxSetCodeOptionStr),
                                           E(commondxSetCodeOptionStrs),
                                           E(commondxGetCodeOptionInt64),
                                           E(commondxGetCodeOptionsInt64s),
                                           E(commondxGetCodeLTOIRSize),
                                           E(commondxGetCodeLTOIR),
                                           E(commondxGetCodeNumLTOIRs),
                                           E(commondxGetCodeLTOIRSizes),
                                           E(commondxGetCodeLTOIRs),
                                           E(commondxGetCodePTXSize),
                                           E(commondxGetCodePTX),
                                           E(mathdxGetVersion),
                                           E(mathdxGetVersionEx),
                                           E(mathdxGetPackageVersion),
                                           E(mathdxGetCommit),
                                           E(cublasdxGetVersion),
                                           E(cublasdxCreateDescriptor),
                                           E(cublasdxDestroyDescriptor),
                                           E(cublasdxSetOperatorInt64),
                                           E(cublasdxSetOperatorInt64s),
                                           E(cublasdxSetOptionStr),
                                           E(cublasdxSetOptionStrs),
                                           E(cublasdxGetTraitInt64),
                                           E(cublasdxGetTraitInt64s),
                                           E(cublasdxGetTraitCommondxDataTypes),
                                           E(cublasdxGetTraitStrSize),
                                           E(cublasdxGetTraitStr),
                                           E(cublasdxFinalizeCode),
                                           E(cublasdxGetLTOIRSize),
                                           E(cublasdxGetLTOIR),
                                           E(cublasdxCreateTensor),
                                           E(cublasdxCreateTensorStrided),
                                           E(cublasdxMakeTensorLike),
                                           E(cublasdxDestroyTensor),
                                           E(cublasdxSetTensorOptionInt64),
                                           E(cublasdxSetTensorOptionStr),
                                           E(cublasdxSetTensorOptionStrs),
                                           E(cublasdxFinalizeTensors),
                                           E(cublasdxGetTensorTraitInt64),
                                           E(cublasdxGetTensorTraitStrSize),
                                           E(cublasdxGetTensorTraitStr),
                                           E(cublasdxCreateDevicePipeline),
                                           E(cublasdxCreateTilePipeline),
                                           E(cublasdxDestroyPipeline),
                                           E(cublasdxSetPipelineOptionStr),
                                           E(cublasdxSetPipelineOptionStrs),
                                           E(cublasdxFinalizePipelines),
                                           E(cublasdxFinalize),
                                           E(cublasdxGetPipelineTraitInt64),
                                           E(cublasdxGetPipelineTraitInt64s),
                                           E(cublasdxGetPipelineTraitStrSize),
                                           E(cublasdxGetPipelineTraitStr),
                                           E(cublasdxCreateDeviceFunction),
                                           E(cublasdxCreateDeviceFunctionWithPipelines),
                                           E(cublasdxDestroyDeviceFunction),
                                           E(cublasdxSetDeviceFunctionOptionInt64),
                                           E(cublasdxSetDeviceFunctionOptionStr),
                                           E(cublasdxGetDeviceFunctionTraitStrSize),
                                           E(cublasdxGetDeviceFunctionTraitStr),
                                           E(cublasdxFinalizeDeviceFunctions)};
  return all;
}
#undef E

/// Returns how often each entry point refused, and how often it succeeded.
std::map<std::string, std::array<int, 2>> call_at_random(unsigned seed, int rounds, Pool& pool,
                                                         bool is_alone) {
  RandomCalls random(seed);
  std::map<std::string, std::array<int, 2>> counts;
  for (int round = 0; round < rounds; ++round) {
    Handles made;
    random.functions(8, made);
    pool.add(made);
    pool.add(one_of_each());
    for (int i = 0; i < 16; ++i) {
      const EntryPoint& entry = entry_points()[random.below(static_cast<long long>(entry_points().size()))];
      // It is called until it succeeds, or has refused often.
      for (int tries = 0; tries < 100; ++tries) {
        const long before = compilations();
        const commondxStatusType status = entry.call(random, pool);
        ++counts[entry.name][status == COMMONDX_SUCCESS ? 1 : 0];
        if (status == COMMONDX_SUCCESS) break;
        EXPECT_EQ(status, COMMONDX_INVALID_VALUE) << last_error();
        EXPECT_THAT(last_error(), testing::StartsWith(entry.name + ": "));
        // Only the compiler can tell that a buffer is too short for its code.
        EXPECT_TRUE(compilations() == before || entry.name == "cublasdxGetLTOIR" || !is_alone)
            << last_error();
      }
    }
  }
  return counts;
}

TEST(Sequences, GetAStatusAndACause) {
  Pool pool;
  std::vector<std::string> unreached;
  for (const auto& [name, counts] : call_at_random(1, 200, pool, true)) {
    EXPECT_GT(counts[0], 0) << name;
    if (counts[1] == 0) unreached.push_back(name);
  }
  EXPECT_LT(unreached.size(), entry_points().size() / 5) << testing::PrintToString(unreached);
}

TEST(Sequences, InManyThreadsShareTheirHandles) {
  Pool pool;
  std::vector<std::jthread> threads(8);
  for (unsigned i = 0; i < threads.size(); ++i)
    threads[i] = std::jthread([&pool, i] { call_at_random(i + 2, 2, pool, false); });
}

}  // namespace
}  // namespace inlay::test
