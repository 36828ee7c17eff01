// Counts the bank conflicts of a transform in shared memory, from its plan.
#include <gtest/gtest.h>

#include <inlay/core/shared_layout.hpp>
#include <inlay/fft/plan.hpp>
#include <set>

namespace inlay::test {
namespace {

using detail::FftPlan;
using detail::FftSeat;
using detail::u32;

struct Conflicts {
  int at_the_ends = 0;  ///< In the first load and the last store.
  int between_passes = 0;
};

/// For 256 threads on 32 columns.
Conflicts conflicts_of(int length, int element_bytes, int row_stride, int col_stride) {
  constexpr int threads = 256;
  const int col_step = detail::power_of_two_in(col_stride);
  const FftPlan plan = detail::plan_fft(length, element_bytes, threads, 32, col_step).within(threads);
  const auto conflicts = [&](const auto& row_of) {
    int count = 0;
    for (int first = 0; first < threads; first += plan.banks) {
      for (int e = 0; e < plan.radix; ++e) {
        std::set<u32> banks;
        for (int rank = first; rank < first + plan.banks; ++rank) {
          const FftSeat seat = plan.seat(rank);
          banks.insert((row_of(seat, e) * row_stride + seat.col * col_stride) % plan.banks);
        }
        count += plan.banks - static_cast<int>(banks.size());
      }
    }
    return count;
  };
  Conflicts found{conflicts([&](FftSeat seat, u32 e) { return seat.first + e * plan.threads; })};
  for (int done = 1; done * plan.radix < length; done *= plan.radix) {
    const auto row = [&](FftSeat seat, u32 position) {
      return plan.row(position, done) ^ plan.twist(seat.col);
    };
    found.between_passes +=
        conflicts(
            [&](FftSeat seat, u32 k) { return row(seat, plan.first_output(seat.first, done) + k * done); }) +
        conflicts([&](FftSeat seat, u32 e) { return row(seat, seat.first + e * plan.threads); });
  }
  return found;
}

TEST(FftPlan, PaddedColumnsHaveNoBankConflicts) {
  for (const int bytes : {4, 8, 16}) {
    for (int length = 16; length <= 4096; length *= 2) {
      const Conflicts found = conflicts_of(length, bytes, 1, detail::padded_leading(length, bytes));
      EXPECT_EQ(found.at_the_ends + found.between_passes, 0) << length << " of " << bytes << " bytes";
    }
  }
}

TEST(FftPlan, TightColumnsConflictOnlyAtTheEndsOfShortTransforms) {
  for (const auto& [bytes, shortest_free] : {std::pair{4, 512}, {8, 256}, {16, 64}}) {
    for (int length = std::max(16, 128 / bytes); length <= 4096; length *= 2) {
      const Conflicts found = conflicts_of(length, bytes, 1, length);
      EXPECT_EQ(found.between_passes, 0) << length << " of " << bytes << " bytes";
      EXPECT_EQ(found.at_the_ends == 0, length >= shortest_free) << length << " of " << bytes << " bytes";
    }
  }
}

TEST(FftPlan, RowMajorColumnsHaveNoBankConflictsWhileNeighboursFillTheBanks) {
  for (const auto& [bytes, longest] : {std::pair{4, 128}, {8, 256}, {16, 256}}) {
    for (int length = 2; length <= longest; length *= 2) {
      const Conflicts found = conflicts_of(length, bytes, 32, 1);
      EXPECT_EQ(found.at_the_ends + found.between_passes, 0) << length << " of " << bytes << " bytes";
    }
  }
}

}  // namespace
}  // namespace inlay::test
