#include "mathdx/random_calls.hpp"

#include <array>
#include <stdexcept>

namespace inlay::test {

Operators RandomCalls::operators() {
  const auto side = [&] { return one_of({1, 2, 3, 8, 13, 16, 24, 32, 64, 64, 128}); };
  const bool is_integer = below(4) == 0;
  const auto precision = [&] { return is_integer ? COMMONDX_PRECISION_I8 + below(8) : below(7); };
  const long long input = precision();
  Operators all{{CUBLASDX_OPERATOR_SIZE, {side(), side(), side()}},
                {CUBLASDX_OPERATOR_PRECISION, {input, below(4) == 0 ? precision() : input, precision()}},
                {CUBLASDX_OPERATOR_API, {below(3)}},
                {CUBLASDX_OPERATOR_TYPE, {below(5) == 0}},
                {CUBLASDX_OPERATOR_STATIC_BLOCK_DIM, {below(2)}}};
  if (below(2) == 0) all[CUBLASDX_OPERATOR_ALIGNMENT] = {16, 16, 16};
  if (below(4) == 0)
    all[CUBLASDX_OPERATOR_LEADING_DIMENSION] = {128 + below(9), 128 + below(9), 128 + below(9)};
  if (below(4) == 0) all[CUBLASDX_OPERATOR_SM] = {one_of({750, 800, 890, 900})};
  if (below(3) > 0)
    all[CUBLASDX_OPERATOR_BLOCK_DIM] = {one_of({1, 7, 32, 64, 128, 128, 256}), one_of({1, 1, 1, 2}), 1};
  if (below(3) > 0) {
    all[CUBLASDX_OPERATOR_ARRANGEMENT] = {below(2), below(2), below(2)};
  } else if (below(2) == 0) {
    all[CUBLASDX_OPERATOR_TRANSPOSE_MODE] = {below(3), below(3)};
  }
  if (below(8) == 0) {
    all[CUBLASDX_OPERATOR_EXECUTION] = {COMMONDX_EXECUTION_THREAD};
    all[CUBLASDX_OPERATOR_SIZE] = {1 + below(6), 1 + below(6), 1 + below(6)};
  } else {
    all[CUBLASDX_OPERATOR_WITH_PIPELINE] = {below(2)};
  }
  return all;
}

cublasdxTensor RandomCalls::strided_like(long long rows, long long cols, long long type) {
  Integers shape{rows, cols, 3};
  const long long leading = std::max(rows, cols) + one_of({0, 0, 1, 16});
  Integers strides = below(2) == 0 ? Integers{1, leading} : Integers{leading, one_of({1, 1, 1, 0})};
  strides.push_back(leading * leading);
  for (long long& extent : shape) extent = below(5) == 0 ? runtime : extent;
  for (long long& stride : strides) stride = below(5) == 0 ? runtime : stride;
  shape.resize(one_of({1, 2, 2, 2, 2, 2, 3}));
  return strided(
      static_cast<commondxValueType>(below(6) == 0 ? below(32) : type), shape, strides,
      static_cast<cublasdxMemorySpace>(below(4) == 0 ? below(4) : int{CUBLASDX_MEMORY_SPACE_GMEM}));
}

Handles RandomCalls::functions(int tries, Handles& made) {
  const cublasdxDescriptor h = describe(operators());
  made.push_back(h);
  const auto attempt = [&](Handles& list, const auto& make) {
    try {
      list.push_back(make());
      made.push_back(list.back());
    } catch (const std::runtime_error& refusal) {
      if (!std::string(refusal.what()).starts_with("COMMONDX_INVALID_VALUE")) throw;
    }
  };
  const Integers size = trait(h, CUBLASDX_TRAIT_SIZE);
  const Integers types = trait(h, CUBLASDX_TRAIT_VALUE_TYPE);
  std::array<Handles, 3> operands;
  constexpr std::array operand_of{0, 1, 2, 0, 1, 2, 2, 0, 1, 2, 2, 2, 2};
  for (int kind = 0; kind < static_cast<int>(operand_of.size()); ++kind)
    attempt(operands.at(operand_of.at(kind)),
            [&] { return tensor(h, static_cast<cublasdxTensorType>(kind)); });
  for (int i = 0; i < 3; ++i) {
    attempt(operands[i],
            [&] { return like(one_of(operands[i]), static_cast<commondxValueType>(below(32))); });
    attempt(operands[i], [&] { return strided_like(size[i == 1 ? 2 : 0], size[i == 0 ? 2 : 1], types[i]); });
  }
  Handles both;
  attempt(both, [&] {
    const long long k = one_of({0, 5, 64, 272});
    const Pipelines pair = pipelines(h, strided_like(256, k, types[0]), strided_like(k, 272, types[1]),
                                     below(20), static_cast<cublasdxBlockSizeStrategy>(below(2)));
    both.push_back(pair.device);
    return pair.tile;
  });

  Handles accepted;
  for (int i = 0; i < tries; ++i) {
    attempt(accepted, [&] {
      const auto type = static_cast<cublasdxDeviceFunctionType>(below(3) == 0 ? below(2) : below(16));
      const Handles& some = operands.at(one_of({0, 1, 2, 2, 2}));
      const Handles pipes = both.empty() || below(3) == 0 ? Handles{}
                            : below(4) == 0               ? both
                                                          : Handles{both[below(4) > 0]};
      Handles tensors{one_of(some), one_of(some)};
      tensors.resize(
          type == CUBLASDX_DEVICE_FUNCTION_COPY || type == CUBLASDX_DEVICE_FUNCTION_AXPBY ? 2 : below(3) > 0);
      if (type == CUBLASDX_DEVICE_FUNCTION_EXECUTE && pipes.empty())
        tensors = {one_of(operands[0]), one_of(operands[1]), one_of(operands[2])};
      const cublasdxDeviceFunction f = function(below(5) == 0 ? LIBMATHDX_NONE : h, type, tensors, pipes);
      // A function that has no such option refuses it.
      cublasdxSetDeviceFunctionOptionInt64(f, CUBLASDX_DEVICE_FUNCTION_OPTION_NUM_THREADS, 1 + below(256));
      cublasdxSetDeviceFunctionOptionInt64(f, CUBLASDX_DEVICE_FUNCTION_OPTION_COPY_ALIGNMENT, 1 << below(5));
      cublasdxSetDeviceFunctionOptionStr(f, CUBLASDX_DEVICE_FUNCTION_OPTION_CALLBACK, "callback");
      return f;
    });
  }
  return accepted;
}

}  // namespace inlay::test
