// What every entry point does: it checks the client's pointers and buffers, and lets no exception out.
#pragma once

#include <algorithm>
#include <span>

#include "mathdx/handles.hpp"
#include "mathdx/names.hpp"

namespace inlay::detail::mathdx {

struct LastError {
  commondxStatusType status = COMMONDX_SUCCESS;
  std::string cause;
};

/// The calling thread's.
LastError& last_error();

/// Makes the exception in flight the last error.
commondxStatusType report(const char* function) noexcept;

template <class Body>
commondxStatusType guarded(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  try {
    body();
    return COMMONDX_SUCCESS;
  } catch (...) {
    return report(function);
  }
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse("'{}' is null", name);
  return *pointer;
}

/// The client's array. No array of this interface is anywhere near `most` long.
template <class T>
std::span<T> array_of(T* data, std::size_t count, const char* name, std::size_t most = 1 << 16) {
  if (count > most) refuse("'{}' is said to have {} elements, but may have at most {}", name, count, most);
  return count == 0 ? std::span<T>() : std::span<T>(&required(data, name), count);
}

Strings strings_of(const char* const* values, std::size_t count);

/// Appends COMMONDX_OPTION_EXTRA_NVRTC_ARGS, each string as one option, and refuses any other option.
void add_compiler_options(Strings& options, commondxOption option, const Strings& values);

// These write nothing unless the client has room for all.
void give_bytes(std::string_view bytes, std::size_t room, void* out);
void give_string(const std::string& value, std::size_t room, char* out);

template <class T>
void give_integers(const Integers& values, std::size_t count, T* out, const char* what) {
  if (count != values.size()) refuse("{} has {} values, not {}", what, values.size(), count);
  std::ranges::transform(values, &required(out, "the output"),
                         [](long long value) { return static_cast<T>(value); });
}

/// Gives the client a handle of the object.
template <class T>
void create(long long* out, T object) {
  long long& handle = required(out, "the output");
  handle = Handles().add(std::move(object));
}

/// Ends the time for options: for all of these and the pipelines' tensors, or if a handle is wrong, for none.
void finalize(const Handles& handles, std::span<const cublasdxTensor> tensors,
              std::span<const cublasdxPipeline> pipelines);

/// Generates `functions` into a code object. Others may use the library while the compiler runs.
void finalize_into(commondxCode handle, const std::vector<Function>& functions);

}  // namespace inlay::detail::mathdx
