// What TMA needs of an mbarrier.
#pragma once

#include <vector>

namespace inlay::detail::sim {

/// Fails the launch unless a live mbarrier lies there.
void check_mbarrier(void* barrier);

/// Spoils the destination. The data lands once a thread waits for a phase that lacks only bytes.
/// The barrier has been checked.
void start_load(void* barrier, void* destination, std::vector<unsigned char> data);

}  // namespace inlay::detail::sim
