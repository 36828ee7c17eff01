// A stream of the CUDA runtime, and graphs captured in it.
#pragma once

#include <cuda_runtime_api.h>

#include "host/harness.hpp"

namespace inlay::test {

class RuntimeStream {
 public:
  RuntimeStream() { EXPECT_EQ(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), cudaSuccess); }
  ~RuntimeStream() { cudaStreamDestroy(stream_); }
  RuntimeStream(const RuntimeStream&) = delete;
  RuntimeStream& operator=(const RuntimeStream&) = delete;

  Context context() const { return Context(0, stream_); }

  /// Captures what `enqueue` does, and runs it `times` times.
  void replay(int times, const std::function<void()>& enqueue) const {
    ASSERT_EQ(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_EQ(error_of(enqueue), "no error");
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    ASSERT_EQ(cudaStreamEndCapture(stream_, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&ready, graph, 0), cudaSuccess);
    for (int i = 0; i < times; ++i) EXPECT_EQ(cudaGraphLaunch(ready, stream_), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(stream_), cudaSuccess);
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);
  }

 private:
  cudaStream_t stream_ = nullptr;
};

}  // namespace inlay::test
