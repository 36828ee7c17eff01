#include "mathdx/entry.hpp"

#include <pthread.h>

#include <cstring>

namespace inlay::detail::mathdx {

// A thread_local would be destroyed before the handlers of exit() run, and those call this library.
LastError& last_error() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    if (pthread_key_create(&made, [](void* error) { delete static_cast<LastError*>(error); }) != 0)
      throw std::bad_alloc();
    return made;
  }();
  auto* error = static_cast<LastError*>(pthread_getspecific(key));
  if (error == nullptr) pthread_setspecific(key, error = new LastError);
  return *error;
}

commondxStatusType report(const char* function) noexcept {
  commondxStatusType status = COMMONDX_INTERNAL_ERROR;
  try {
    try {
      throw;
    } catch (const std::exception& error) {
      if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) status = refusal->status;
      last_error() = {status, text("{}: {}", function, error.what())};
    }
  } catch (...) {
    // Memory is exhausted, and the status must do.
  }
  return status;
}

Strings strings_of(const char* const* values, std::size_t count) {
  Strings strings;
  for (const char* value : array_of(values, count, "values"))
    strings.emplace_back(&required(value, "the string"));
  return strings;
}

void add_compiler_options(Strings& options, commondxOption option, const Strings& values) {
  if (enumerator(commondxOptionToStr, option, "the option") != COMMONDX_OPTION_EXTRA_NVRTC_ARGS)
    refuse("{} cannot be set to a string here", commondxOptionToStr(option));
  std::ranges::copy_if(values, std::back_inserter(options),
                       [](const std::string& value) { return !value.empty(); });
}

void give_bytes(std::string_view bytes, std::size_t room, void* out) {
  if (room < bytes.size()) refuse("the buffer has {} bytes, but {} are needed", room, bytes.size());
  std::memcpy(&required(static_cast<char*>(out), "the buffer"), bytes.data(), bytes.size());
}

void give_string(const std::string& value, std::size_t room, char* out) {
  give_bytes({value.c_str(), value.size() + 1}, room, out);
}

void finalize_into(commondxCode handle, const std::vector<Function>& functions) {
  const jit::Request request = Handles().get<Code>(handle).request_for(functions);
  const jit::Code& result = generate(request);
  const Handles handles;
  Code& code = handles.get<Code>(handle);
  const bool is_ptx = request.target.kind == jit::CodeKind::ptx;
  if (code.result != nullptr || is_ptx != (code.type == COMMONDX_CODE_TYPE_PTX))
    refuse("another thread changed the code object while it was generated");
  code.target.sm = 10 * request.target.sm;
  code.result = &result;
}

}  // namespace inlay::detail::mathdx
