// Which bytes a product may touch, and how many it may allocate.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

#include "cpu/harness.hpp"
#include "cpu/schedule.hpp"

namespace inlay::detail::cpu {
namespace {

INLAY_ON_EACH_ISA(Memory);

/// Address space that faults on any access, except in the pages that are opened.
class Reservation {
 public:
  explicit Reservation(i64 bytes)
      : bytes_(bytes),
        start_(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (start_ == MAP_FAILED) throw std::runtime_error("cannot reserve " + std::to_string(bytes) + " bytes");
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { munmap(start_, bytes_); }

  static i64 page() { return sysconf(_SC_PAGESIZE); }

  unsigned char* at(i64 offset) const { return static_cast<unsigned char*>(start_) + offset; }

  void open(const unsigned char* first, i64 bytes) const {
    const i64 offset = first - at(0);
    const i64 start = offset / page() * page();
    if (mprotect(at(start), offset + bytes - start, PROT_READ | PROT_WRITE) != 0) {
      throw std::runtime_error("cannot open a page");
    }
  }

 private:
  i64 bytes_;
  void* start_;
};

/// Fills the operands, multiplies in place and judges.
testing::AssertionResult multiplies(Isa isa, GemmProblem problem) {
  reference::fill_random(problem.a, 1);
  reference::fill_random(problem.b, 2);
  reference::fill_random(problem.c, 3);
  gemm(problem, Precision::native, isa, 1);
  const Operand result = problem.c;
  const auto before = reference::Matrix::random(result.type, {result.rows, result.cols, result.batch}, 3);
  problem.c = before.operand();
  const reference::Verdict verdict = reference::judge(problem, result, {.random_inputs = true});
  return verdict.passed() ? testing::AssertionSuccess() : testing::AssertionFailure() << verdict.worst;
}

TEST_P(Memory, OperandsMayBorderUnmappedPages) {
  const i64 room = round_up<i64>(64 << 10, Reservation::page());
  const Reservation memory(7 * room);
  for (const i64 slot : {1, 3, 5}) memory.open(memory.at(slot * room), room);

  for (const Type type : main_types) {
    for (i64 m = 1; m <= geometry(type).rows + 2; ++m) {
      for (const unsigned bits : {0U, 1U, 2U, 3U, 4U, 5U, 7U}) {
        const bool by_rows = (bits & 1) != 0;
        const i64 n = (bits & 2) != 0 ? 1 : 1 + m % 11;
        const i64 k = (bits & 2) != 0 ? 32 + m : 1 + m % 6;
        const auto place = [&](i64 slot, i64 rows, i64 cols, bool row_major) {
          const i64 gap = (bits & 4) != 0 ? 0 : room - rows * cols * type.bytes();
          return Operand{type, memory.at(slot * room + gap), rows,
                         cols, row_major ? cols : 1,         row_major ? 1 : rows};
        };
        const GemmProblem problem{
            {2}, place(1, m, k, by_rows), place(3, k, n, by_rows), {1}, place(5, m, n, false)};
        ASSERT_TRUE(multiplies(isa(), problem))
            << describe({.a = type, .m = m, .n = n, .k = k}) << ", " << bits;
      }
    }
  }
}

TEST_P(Memory, ComplexOperandsNeedOnlyTheAlignmentOfAPart) {
  const i64 room = round_up<i64>(16 << 10, Reservation::page());
  const Reservation memory(3 * room);
  memory.open(memory.at(0), 3 * room);
  for (const Type real : {fp32, fp64}) {
    for (const double imag : {0.0, 0.5}) {
      const auto place = [&](i64 slot) {
        return Operand{complex_of(real), memory.at(slot * room + real.bytes()), 25, 25, 1, 25};
      };
      EXPECT_TRUE(multiplies(isa(), {{1, imag}, place(0), place(1), {2, imag}, place(2)}));
    }
  }
}

TEST_P(Memory, OffsetsPassTwoToThe32) {
  constexpr i64 huge = (i64{1} << 31) + 4099;
  for (const Type type : {fp32, int8, complex_of(fp32)}) {
    for (i64 Operand::*stride : {&Operand::row_stride, &Operand::col_stride, &Operand::batch_stride}) {
      for (const i64 sign : {1, -1}) {
        // Three operands of 3×3×3, interleaved, with one stride that is huge.
        const Reservation memory((2 * huge + 1024) * type.bytes());
        for (i64 step = 0; step < 3; ++step)
          memory.open(memory.at(step * huge * type.bytes()), 1024 * i64{type.bytes()});
        const auto place = [&](i64 slot) {
          Operand x{type, memory.at((slot * 64 + (sign < 0 ? 2 * huge : 0)) * type.bytes()), 3, 3, 1, 3, 3,
                    9};
          x.*stride = sign * huge;
          return x;
        };
        EXPECT_TRUE(multiplies(isa(), {{2}, place(0), place(1), {3}, place(2)}));
        EXPECT_TRUE(multiplies(isa(), {{0}, place(0), place(1), {3}, place(2)}));
      }
    }
  }
}

TEST_P(Memory, WorkspaceIsBoundedWhateverTheSizes) {
  constexpr std::array<i64, 9> sizes{1, 9, 16, 130, 257, 513, 1056, 5000, i64{1} << 24};
  const auto& dots = std::get<Families<double>>(*kernels_of(isa())).dot_products.geometry;
  for (const Type type : main_types) {
    for (const i64 m : sizes) {
      for (const i64 n : sizes) {
        for (const i64 k : sizes) {
          for (const bool by_rows : {false, true}) {
            const auto operand = [&](i64 rows, i64 cols) {
              return Operand{type, nullptr, rows, cols, by_rows ? cols : 1, by_rows ? 1 : rows};
            };
            const GemmProblem problem =
                arranged({{1}, operand(m, k), operand(k, n), {1}, {type, nullptr, m, n, 1, m}});
            const Plan plan =
                make_plan(problem, Precision::native, sum_type(type, type, type), geometry(type), dots, 1);
            ASSERT_LE(buffers_for(plan, make_schedule(plan, 1, 1)).end, 16 << 20)
                << describe({.a = type, .m = m, .n = n, .k = k});
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace inlay::detail::cpu
