// Joins LTO-IR into kernels, with nvJitLink.
#pragma once

#include <gtest/gtest.h>
#include <nvJitLink.h>

#include <array>
#include <string>
#include <vector>

#include "cuda/device.hpp"

namespace inlay::test {

struct Linked {
  std::string cubin;  ///< Empty if the link failed.
  std::string log;    ///< With ptxas's counts of stack and registers.
};

inline Linked link_for_sm90a(const std::vector<std::string>& codes) {
  std::array options{"-lto", "-arch=sm_90a", "-Xptxas=-v", "-no-cache"};
  nvJitLinkHandle linker = nullptr;
  EXPECT_EQ(nvJitLinkCreate(&linker, options.size(), options.data()), NVJITLINK_SUCCESS);
  for (const std::string& code : codes)
    EXPECT_EQ(nvJitLinkAddData(linker, NVJITLINK_INPUT_LTOIR, code.data(), code.size(), "code"),
              NVJITLINK_SUCCESS);
  const bool is_linked = nvJitLinkComplete(linker) == NVJITLINK_SUCCESS;
  const auto read = [&](auto get_size, auto get) {
    std::size_t size = 0;
    get_size(linker, &size);
    std::string bytes(size, '\0');
    get(linker, bytes.data());
    return bytes;
  };
  Linked linked{is_linked ? read(nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin) : "",
                read(nvJitLinkGetInfoLogSize, nvJitLinkGetInfoLog) +
                    read(nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog)};
  std::erase(linked.log, '\0');
  nvJitLinkDestroy(&linker);
  return linked;
}

/// Null if the first GPU can run what that links.
inline const char* why_not_sm90() {
  const bool can = detail::cuda::why_no_device() == nullptr && detail::cuda::Device::get(0).facts().sm == 90;
  return can ? nullptr : "This needs a GPU of sm_90.";
}

}  // namespace inlay::test
