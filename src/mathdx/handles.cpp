#include "mathdx/handles.hpp"

#include <unordered_map>

#include "mathdx/refusal.hpp"

namespace inlay::detail::mathdx {
namespace {

constexpr std::array kind_names{"code object", "descriptor", "tensor", "pipeline", "device function"};
static_assert(kind_names.size() == std::variant_size_v<Object>);

/// Far from any count or enumerator that a client might pass by mistake.
constexpr long long first_handle = 1'000'000'000'001;

}  // namespace

struct Handles::Table {
  std::mutex mutex;
  std::unordered_map<long long, Object> objects;
  long long next = first_handle;
};

/// Never destroyed, since clients destroy handles while the process ends.
Handles::Table& Handles::table() {
  static Table& once = *new Table;
  return once;
}

Handles::Handles() : table_(table()), lock_(table_.mutex) {}

long long Handles::insert(Object object) {
  table_.objects.emplace(table_.next, std::move(object));
  return table_.next++;
}

const Object& Handles::find(long long handle, std::size_t kind) const {
  const auto found = table_.objects.find(handle);
  if (found == table_.objects.end()) {
    const bool was_issued = handle >= first_handle && handle < table_.next;
    refuse("{} is no {}: {}", handle, kind_names.at(kind),
           was_issued ? "that handle was destroyed" : "this library never gave out that handle");
  }
  if (found->second.index() != kind)
    refuse("{} is no {}: it is a {}", handle, kind_names.at(kind), kind_names.at(found->second.index()));
  return found->second;
}

void Handles::erase(long long handle) { table_.objects.erase(handle); }

}  // namespace inlay::detail::mathdx
