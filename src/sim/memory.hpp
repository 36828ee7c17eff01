// Which of a GPU's memory spaces a host address stands for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <inlay/sim/runtime.hpp>
#include <iosfwd>
#include <vector>

namespace inlay::detail::sim {

struct AddressRange {
  std::uintptr_t start = 0;
  std::size_t bytes = 0;

  /// With `count` 0, the address just past the end is inside.
  [[nodiscard]] bool holds(const void* pointer, std::size_t count) const {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(pointer) - start;
    return offset <= bytes && count <= bytes - offset;
  }
};

/// The memory of the launch in progress.
class Memory {
 public:
  explicit Memory(std::size_t shared_bytes);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  /// Fills dynamic shared memory with garbage.
  void start_block();

  [[nodiscard]] void* dynamic_shared() const { return shared_; }
  [[nodiscard]] const AddressRange& dynamic_range() const { return dynamic_; }
  [[nodiscard]] Space space_of(const void* pointer, std::size_t bytes) const;

 private:
  std::vector<AddressRange> statics_;
  AddressRange host_stack_;
  std::byte* shared_;
  AddressRange dynamic_;
};

/// Prints as an offset in dynamic shared memory, or else as an address.
struct SharedPlace {
  const void* pointer;
};
std::ostream& operator<<(std::ostream& out, SharedPlace place);

/// Fails the launch unless `bytes` bytes at `pointer` lie in `space`, and are aligned.
/// `role` names the operand, as "the source of cp.async".
void check_range(const char* role, const void* pointer, std::size_t bytes, std::size_t alignment,
                 Space space);

inline void check_address(const char* role, const void* pointer, std::size_t bytes, Space space) {
  check_range(role, pointer, bytes, bytes, space);
}

}  // namespace inlay::detail::sim
