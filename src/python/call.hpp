// What every function does around its work: it takes arrays of one library and device, and returns another.
#pragma once

#include <array>
#include <initializer_list>
#include <string_view>

#include "python/library.hpp"

namespace inlay::python {

struct Argument {
  const char* name;
  nb::handle object;  ///< An optional one that is absent is null, and last.
};

/// Raises ValueError for an unknown name.
Backend backend_named(std::string_view name);

/// Turns the Error that `check` throws into ValueError.
template <class Check>
auto as_value_error(const Check& check) {
  try {
    return check();
  } catch (const Error& error) {
    throw nb::value_error(error.what());
  }
}

class Call {
 public:
  Call(std::initializer_list<Argument> arguments, Backend backend);

  const Array& operator[](std::size_t index) const { return arrays_[index]; }
  const Library& library() const { return library_; }

  /// Where the arrays lie, in the library's stream.
  const Context& home() const { return home_; }
  /// Where the work runs: at home, unless arrays in host memory are to go through a GPU.
  const Context& context() const { return context_; }

  /// The type that holds every argument's values.
  Element common_element() const;
  /// Replaces the arguments of another type by copies.
  void convert(Element element);

  Array empty(const npy::Shape& shape) const { return library_.empty(arrays_[0], shape); }

  /// Runs `work`, which returns a Report, without the GIL.
  template <class Work>
  void run(const Work& work) const {
    const nb::gil_scoped_release release;
    last_report = work();
    if (library_.waits()) home_.synchronize();
  }

  inline static thread_local Report last_report{Backend::automatic};

 private:
  const Library& library_;
  std::array<Array, 3> arrays_;
  std::size_t count_ = 0;
  Context home_ = Context::cpu();
  Context context_ = home_;
};

}  // namespace inlay::python
