// The objects behind handles. No handle is issued twice, so a stale one never names another object.
#pragma once

#include <mutex>
#include <variant>

#include "mathdx/code.hpp"
#include "mathdx/pipeline.hpp"

namespace inlay::detail::mathdx {

using Object = std::variant<std::shared_ptr<Code>, std::shared_ptr<Descriptor>, std::shared_ptr<Tensor>,
                            std::shared_ptr<Pipeline>, std::shared_ptr<Function>>;

/// While it lives, its thread alone may touch any object.
class Handles {
 public:
  Handles();

  template <class T>
  long long add(T object) {
    return insert(std::make_shared<T>(std::move(object)));
  }

  /// Refuses a handle that names no T.
  template <class T>
  std::shared_ptr<T> share(long long handle) const {
    return std::get<std::shared_ptr<T>>(find(handle, Object(std::shared_ptr<T>()).index()));
  }
  template <class T>
  T& get(long long handle) const {
    return *share<T>(handle);
  }
  template <class T>
  void remove(long long handle) {
    share<T>(handle);
    erase(handle);
  }

 private:
  struct Table;
  static Table& table();

  long long insert(Object object);
  const Object& find(long long handle, std::size_t kind) const;
  void erase(long long handle);

  Table& table_;
  std::lock_guard<std::mutex> lock_;
};

}  // namespace inlay::detail::mathdx
