#include "cuda/kernel.hpp"

#include "cuda/driver.hpp"
#include "inlay/host/tensor_map.hpp"
#include "text/text.hpp"

namespace inlay::detail::cuda {

Kernel::Kernel(Device& device, const std::string& image, const std::string& symbol) {
  const DeviceScope scope(device);
  const RelaxedCapture relaxed;
  CUmodule module = nullptr;
  check(driver().cuModuleLoadData(&module, image.c_str()), "load a kernel on the GPU");
  check(driver().cuModuleGetFunction(&function_, module, symbol.c_str()), "find a kernel in its module");
  int static_bytes = 0;
  check(driver().cuFuncGetAttribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function_),
        "read a kernel's shared memory");
  available_shared_bytes_ = device.facts().shared_bytes_per_block - static_bytes;
  // Only a ceiling, set once so that threads that launch with different sizes cannot lower it for each other.
  check(driver().cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    available_shared_bytes_),
        "let a kernel use the GPU's shared memory");
}

Kernel Kernel::with_shared_bytes(int bytes) const {
  if (bytes < 0 || bytes > available_shared_bytes_) {
    throw Error(text("a kernel needs {} bytes of shared memory, and {} are available", bytes,
                     available_shared_bytes_));
  }
  Kernel sized = *this;
  sized.shared_bytes_ = bytes;
  return sized;
}

void Kernel::launch_with(Extent grid, Extent block, StreamHandle stream, void** arguments) const {
  std::array<CUlaunchAttribute, 2> attributes{};
  CUlaunchConfig config{grid.x,
                        grid.y,
                        grid.z,
                        block.x,
                        block.y,
                        block.z,
                        static_cast<unsigned>(shared_bytes_),
                        stream,
                        attributes.data(),
                        0};
  if (cluster_ > 1) {
    CUlaunchAttribute& attribute = attributes[config.numAttrs++];
    attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attribute.value.clusterDim = {static_cast<unsigned>(cluster_), 1, 1};
  }
  if (starts_early_) {
    CUlaunchAttribute& attribute = attributes[config.numAttrs++];
    attribute.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    attribute.value.programmaticStreamSerializationAllowed = 1;
  }
  const CUresult result = driver().cuLaunchKernelEx(&config, function_, arguments, nullptr);
  if (result == CUDA_SUCCESS) return;
  throw Error(text("cannot launch {}x{}x{} blocks of {}x{}x{} threads and {} shared bytes: {}", grid.x,
                   grid.y, grid.z, block.x, block.y, block.z, shared_bytes_, describe(result)));
}

int Kernel::blocks_per_multiprocessor(int threads) const {
  int blocks = 0;
  check(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function_, threads, shared_bytes_),
        "read a kernel's occupancy");
  return blocks;
}

void encode(TensorMap& map, const TensorShape& shape) {
  encode_tensor_map(
      reinterpret_cast<TensorMapEncoder>(reinterpret_cast<void*>(driver().cuTensorMapEncodeTiled)), map,
      shape);
}

}  // namespace inlay::detail::cuda
