// A table for warm paths: finding a value takes no lock and allocates nothing.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <string_view>
#include <type_traits>

namespace inlay::detail::jit {

/// Only grows, and never frees its values, so declare it `static`: it is then usable until the process ends.
template <class Key, class Value>
class Memo {
  static_assert(std::has_unique_object_representations_v<Key>,
                "A key is compared as bytes: give it no padding and no floating-point member.");

 public:
  /// The value of `key`, from `make()` the first time. Threads that miss together may each call `make`.
  template <class Make>
  const Value& get(const Key& key, const Make& make) {
    const std::string_view bytes = bytes_of(key);
    std::atomic<const Node*>& bucket = buckets_[std::hash<std::string_view>{}(bytes) % buckets_.size()];
    for (const Node* node = bucket.load(std::memory_order_acquire); node != nullptr; node = node->next) {
      if (bytes_of(node->key) == bytes) return node->value;
    }
    auto* node = new Node{key, make(), bucket.load()};
    while (!bucket.compare_exchange_weak(node->next, node)) {
    }
    return node->value;
  }

 private:
  static std::string_view bytes_of(const Key& key) {
    return {reinterpret_cast<const char*>(&key), sizeof(Key)};
  }

  struct Node {
    Key key;
    Value value;
    const Node* next;
  };

  std::array<std::atomic<const Node*>, 1024> buckets_{};
};

}  // namespace inlay::detail::jit
