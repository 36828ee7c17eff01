// Copies between an operand in host memory, of any strides, and its packed form in device memory.
#pragma once

#include "cuda/device.hpp"
#include "host/operands.hpp"

namespace inlay::detail {

// `device` holds packed_at(host, device). Both may return before the copy is done. Only elements are touched,
// never the gaps between them.
void upload(void* device, const Operand& host, cuda::StreamHandle stream);
void download(const Operand& host, const void* device, cuda::StreamHandle stream);

}  // namespace inlay::detail
