#include "python/call.hpp"

#include "host/type_names.hpp"

namespace inlay::python {
namespace {

std::string device_name(const Array& array) {
  return array.device < 0 ? "in host memory" : text("on GPU {}", array.device);
}

}  // namespace

Backend backend_named(std::string_view name) {
  if (name == "auto") return Backend::automatic;
  if (const std::optional<Backend> backend = detail::parse_backend(name)) return *backend;
  throw nb::value_error(
      text("backend is '{}', but must be 'auto', 'inlay', 'cublas' or 'cpu'", name).c_str());
}

Call::Call(std::initializer_list<Argument> arguments, Backend backend)
    : library_(Library::of(arguments.begin()->object)) {
  const char* const first = arguments.begin()->name;
  for (const auto& [name, object] : arguments) {
    if (!object.is_valid()) break;
    const Library& library = count_ == 0 ? library_ : Library::of(object);
    if (!library.is_same_as(library_)) {
      throw nb::type_error(text("{} is for {} and {} for {}: give arrays of one library", first,
                                library_.name(), name, library.name())
                               .c_str());
    }
    const Array& array = arrays_.at(count_++) = library.take(object, name);
    if (array.device != arrays_[0].device) {
      throw nb::value_error(text("{} is {} and {} is {}: move them to one device", first,
                                 device_name(arrays_[0]), name, device_name(array))
                                .c_str());
    }
  }
  if (arrays_[0].device >= 0) {
    context_ = home_ = Context(arrays_[0].device, library_.stream(arrays_[0]));
  } else if (backend == Backend::inlay || backend == Backend::cublas) {
    const nb::gil_scoped_release release;  // CUDA may take a second to start
    context_ = Context();
  }
}

Element Call::common_element() const {
  Element element = arrays_[0].element;
  for (std::size_t i = 1; i < count_; ++i) element = promote(element, arrays_[i].element);
  return element;
}

void Call::convert(Element element) {
  for (std::size_t i = 0; i < count_; ++i) {
    if (arrays_[i].element != element) arrays_[i] = library_.cast(arrays_[i], element);
    element = arrays_[0].element;
    if (arrays_[i].element != element)
      throw nb::type_error(
          text("{} cannot convert an argument to {}", library_.name(), element.name()).c_str());
  }
}

}  // namespace inlay::python
