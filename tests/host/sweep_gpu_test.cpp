// Seeded random problems through the host's planner and compiler: each is a kernel of its own.
#include <array>
#include <random>

#include "host/harness.hpp"
#include "host/type_names.hpp"

namespace inlay::test {
namespace {

class Sweep : public testing::TestWithParam<int> {
 protected:
  void SetUp() override { require_gpu(); }

  int below(int limit) { return static_cast<int>(random_() % limit); }

  Case draw(int longest, int most_items) {
    constexpr std::array<std::pair<Type, Type>, 10> types{{{{Real::fp32}, {Real::fp32}},
                                                           {{Real::fp64}, {Real::fp64}},
                                                           {{Real::fp16}, {Real::fp16}},
                                                           {{Real::bf16}, {Real::fp32}},
                                                           {{Real::e4m3}, {Real::bf16}},
                                                           {{Real::int8}, {Real::int32}},
                                                           {{Real::int64}, {Real::int64}},
                                                           {{Real::fp32, true}, {Real::fp32, true}},
                                                           {{Real::fp64, true}, {Real::fp64, true}},
                                                           {{Real::fp32}, {Real::fp32}}}};
    const auto [input, output] = types.at(GetParam() % types.size());
    const int unit = below(2) == 0 ? 1 : 8;
    const auto side = [&] { return unit * (1 + below(1 + below(longest / unit))); };
    Case given{.m = side(), .n = side(), .k = side(), .batch = 1 + below(most_items)};
    given.in(Memory::device).of(input, output);
    given.alpha = {3};
    given.beta = {below(2) == 0 ? 0.0 : -2.0};
    if (GetParam() % types.size() == types.size() - 1) given.precision = static_cast<Precision>(1 + below(3));
    for (Side* operand : {&given.a, &given.b, &given.c}) {
      if (below(2) == 0) operand->storage.order = Order::row_major;
      if (below(4) == 0) operand->storage.leading = std::max({given.m, given.n, given.k}) + unit;
      if (below(6) == 0) operand->storage.offset = 1;
      if (below(8) == 0) operand->array = Array::device;
      operand->conjugated = below(3) == 0;
    }
    given.b.shared = below(8) == 0;
    return given;
  }

  static void check(const Case& given) {
    SCOPED_TRACE(testing::Message() << given.batch << " of " << given.m << " x " << given.n << " x "
                                    << given.k << " in " << name_of(given.a.type));
    expect_right(Context(), Backend::inlay, given);
  }

 private:
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

TEST_P(Sweep, Tiny) { check(draw(16, 400)); }
TEST_P(Sweep, Small) { check(draw(96, 20)); }
TEST_P(Sweep, Large) { check(draw(400, 2)); }

INSTANTIATE_TEST_SUITE_P(Seed, Sweep, testing::Range(0, 60));

class Tf32Orders : public Sweep {};

// An input that lies across K passes through registers. Of two, one is repacked at the last size.
TEST_P(Tf32Orders, Multiply) {
  for (Case given : {Case{.m = 100, .n = 92, .k = 88, .batch = 600}, Case{.m = 72, .n = 136, .k = 9000},
                     Case{.m = 1304, .n = 1320, .k = 1284}}) {
    given.in(Memory::device).of({Real::fp32}, {Real::fp32});
    given.precision = Precision::tf32;
    given.beta = {given.m == 72 ? -2.0 : 0.0};
    if (GetParam() % 2 == 1) given.a.storage.order = Order::row_major;
    if (GetParam() / 2 == 1) given.b.storage.order = Order::row_major;
    check(given);
  }
}

INSTANTIATE_TEST_SUITE_P(Of, Tf32Orders, testing::Range(0, 4));

}  // namespace
}  // namespace inlay::test
