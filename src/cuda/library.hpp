// CUDA's shared libraries, opened on first use, so that one binary serves machines with and without them.
#pragma once

#include <string>

namespace inlay::detail::cuda {

struct LibraryStatus {
  std::string failure;  ///< Why the library cannot be used, as one phrase; empty if it can.
  std::string path;
  int major = 0;
  int minor = 0;

  bool loaded() const { return failure.empty(); }
  /// The failure, or null if there is none.
  const char* obstacle() const { return loaded() ? nullptr : failure.c_str(); }
};

// Each loads its library at the first call and remembers the outcome for as long as the program lives.
// The driver's version is the newest CUDA that it runs; asking for it does not initialise CUDA.
const LibraryStatus& driver_status();
const LibraryStatus& nvrtc_status();
const LibraryStatus& cublas_status();

/// A shared library that stays loaded for good.
class Library {
 public:
  /// Opens the file that the environment's `variable` names, if it is set. Otherwise looks for `soname` where
  /// the dynamic loader does, then under $CUDA_HOME, then in the toolkit that Inlay was built with.
  /// `title` names the library in the failure.
  Library(std::string title, const std::string& soname, const char* variable);

  /// A missing symbol becomes the library's failure, and leaves `function` null.
  template <class Function>
  void bind(Function*& function, const char* symbol) {
    function = reinterpret_cast<Function*>(find(symbol));
  }

  const LibraryStatus& status() const { return status_; }

 private:
  void* find(const char* symbol);

  std::string title_;
  void* handle_ = nullptr;
  LibraryStatus status_;
};

}  // namespace inlay::detail::cuda

// A table of functions is a struct with INLAY_FUNCTION_POINTER(f) for each f, filled by
// INLAY_BIND_FUNCTION(f) where `library` and `table` are in scope. CUDA's headers rename functions by macro
// (cuMemAlloc is cuMemAlloc_v2), so f is expanded before it is quoted, and the symbol always matches the
// declaration. NOLINTBEGIN(bugprone-macro-parentheses)
#define INLAY_QUOTE(text) #text
#define INLAY_FUNCTION_POINTER(function) decltype(&::function) function = nullptr;
#define INLAY_BIND_FUNCTION(function) library.bind(table.function, INLAY_QUOTE(function));
// NOLINTEND(bugprone-macro-parentheses)
