// Problems and GPUs that exist only on paper.
#pragma once

#include "cuda/device.hpp"
#include "inlay/host/operand.hpp"

namespace inlay::detail {

inline cuda::DeviceFacts gpu(int sm, int shared_kib) {
  cuda::DeviceFacts facts;
  facts.sm = sm;
  facts.multiprocessors = 132;
  facts.shared_bytes_per_block = shared_kib * 1024;
  return facts;
}

inline GemmProblem dense(Type type, i64 m, i64 n, i64 k) {
  const auto operand = [&](i64 rows, i64 cols) {
    return Operand{type, nullptr, rows, cols, 1, rows, 1000, rows * cols};
  };
  return {{1}, operand(m, k), operand(k, n), {0}, operand(m, n)};
}

}  // namespace inlay::detail
