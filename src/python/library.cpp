#include "python/library.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <unordered_map>

namespace inlay::python {

/// DLPack 1's table of C functions. Exporting a tensor by them takes nanoseconds, and by `__dlpack__`
/// microseconds. They return 0, or set a Python exception.
struct Exchange {
  std::uint32_t major;
  std::uint32_t minor;
  const Exchange* older;
  void (*unused[3])();
  int (*describe)(void* object, nb::dlpack::dltensor* description);
  int (*current_stream)(std::int32_t device_type, std::int32_t device, void** stream);
};

namespace {

using Kind = npy::Dtype::Kind;

/// An attribute's name, made once.
#define INLAY_NAME(name)                                            \
  [] {                                                              \
    static PyObject* const made = PyUnicode_InternFromString(name); \
    return nb::handle(made);                                        \
  }()

const Exchange* exchange_in(nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") == 0) return nullptr;
  const auto* table =
      static_cast<const Exchange*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  while (table != nullptr && table->major != 1) table = table->older;
  return table != nullptr && table->describe != nullptr ? table : nullptr;
}

std::optional<Element> element_for(nb::dlpack::dtype type) {
  using Code = nb::dlpack::dtype_code;
  const int bytes = type.bits / 8;
  const auto between = [&](Kind kind, int least, int most) -> std::optional<Element> {
    if (type.lanes != 1 || !std::has_single_bit(type.bits) || bytes < least || bytes > most) return {};
    return Element{{kind, bytes}};
  };
  switch (static_cast<Code>(type.code)) {
    case Code::Bool:
      return between(Kind::boolean, 1, 1);
    case Code::Int:
      return between(Kind::integer, 1, 8);
    case Code::UInt:
      return between(Kind::unsigned_integer, 1, 8);
    case Code::Float:
      return between(Kind::floating, 2, 8);
    case Code::Complex:
      return between(Kind::complex, 8, 16);
    case Code::Bfloat:
      if (between(Kind::floating, 2, 2)) return Element{{Kind::floating, 4}, true};
      [[fallthrough]];
    default:
      return {};
  }
}

/// False unless Inlay can work on the elements where they lie.
bool read_description(const nb::dlpack::dltensor& tensor, Array& array) {
  const auto [type, id] = tensor.device;
  const bool on_gpu = type == nb::device::cuda::value || type == nb::device::cuda_managed::value;
  const std::optional<Element> element = element_for(tensor.dtype);
  if (!element || !(on_gpu || type == nb::device::cpu::value || type == nb::device::cuda_host::value))
    return false;
  array.device = on_gpu ? id : -1;
  array.element = *element;
  array.data = static_cast<char*>(tensor.data) + tensor.byte_offset;

  arrays::Strided& layout = array.layout;
  layout.dtype = element->dtype;
  layout.shape.assign(tensor.shape, tensor.shape + tensor.ndim);
  if (tensor.strides != nullptr) {
    layout.strides.assign(tensor.strides, tensor.strides + tensor.ndim);
  } else {
    layout.strides = npy::Header{{}, layout.shape}.strides();
  }
  // CuPy divides a negative stride in bytes as an unsigned number, which loses its top bits.
  const unsigned bytes = tensor.dtype.bits / 8;
  const int shift = std::countr_zero(bytes);
  for (i64& stride : layout.strides) stride = stride << shift >> shift;

  return std::ranges::count(layout.shape, 0) > 0 ||
         (tensor.data != nullptr && reinterpret_cast<std::uintptr_t>(array.data) % bytes == 0);
}

nb::object tuple_of(const npy::Shape& shape) {
  nb::object tuple = nb::steal(PyTuple_New(std::ssize(shape)));
  if (!tuple.is_valid()) throw nb::python_error();
  for (Py_ssize_t axis = 0; axis < std::ssize(shape); ++axis)
    PyTuple_SetItem(tuple.ptr(), axis, nb::int_(shape[axis]).release().ptr());
  return tuple;
}

/// PyTorch parses extents faster as arguments than as a tuple.
nb::object new_empty(nb::handle like, const npy::Shape& shape) {
  const auto method = like.attr(INLAY_NAME("new_empty"));
  if (shape.size() == 1) return method(shape[0]);
  if (shape.size() == 2) return method(shape[0], shape[1]);
  if (shape.size() == 3) return method(shape[0], shape[1], shape[2]);
  return method(tuple_of(shape));
}

bool is_true(const nb::object& answer) { return answer.is(Py_True); }

}  // namespace

Library::Library(nb::handle type)
    : type_(nb::borrow(type)),
      adapter_(nb::module_::import_("inlay._libraries").attr("library_of")(type)),
      is_ndarray_(type.is(nb::module_::import_("numpy").attr("ndarray"))),
      waits_(is_true(adapter_.attr("waits"))),
      exchange_(exchange_in(adapter_.attr("exchange"))) {
  if (exchange_ != nullptr) forward_ad_ = nb::module_::import_("torch.autograd.forward_ad");
}

const Library& Library::of(nb::handle object) {
  static auto& known = *new std::unordered_map<const void*, Library>;
  const nb::handle type = object.type();
  if (const auto found = known.find(type.ptr()); found != known.end()) return found->second;
  Library library(type);  // Python code runs here, so another thread may add the type first
  return known.try_emplace(type.ptr(), std::move(library)).first->second;
}

std::string Library::name() const { return nb::str(adapter_.attr("name")).c_str(); }

bool Library::view(nb::object object, Array& array) const {
  array.object = std::move(object);
  nb::dlpack::dltensor tensor;
  if (exchange_ != nullptr) {
    if (exchange_->describe(array.object.ptr(), &tensor) == 0) return read_description(tensor, array);
    PyErr_Clear();
    return false;
  }
  const nb::object source = is_ndarray_ ? array.object : adapter_.attr(INLAY_NAME("export"))(array.object);
  nb::ndarray<nb::ro>& x = array.exported;
  if (!nb::try_cast(source, x, false)) return false;
  tensor = {
      x.data_handle(), {x.device_type(), x.device_id()},         static_cast<std::int32_t>(x.ndim()),
      x.dtype(),       const_cast<std::int64_t*>(x.shape_ptr()), const_cast<std::int64_t*>(x.stride_ptr()),
      x.byte_offset()};
  return read_description(tensor, array);
}

Array Library::viewed(nb::object object) const {
  Array array;
  if (view(std::move(object), array)) return array;
  throw nb::type_error(text("{} made an array that Inlay cannot use", name()).c_str());
}

/// DLPack cannot express what these mean for a tensor's values.
bool Library::needs_no_adoption(nb::handle tensor) const {
  return !is_true(tensor.attr(INLAY_NAME("requires_grad"))) &&
         !is_true(tensor.attr(INLAY_NAME("is_neg"))()) &&
         nb::cast<int>(nb::getattr(forward_ad_, INLAY_NAME("_current_level"), nb::int_(0))) < 0;
}

Array Library::take(nb::handle object, const char* name) const {
  Array array;
  if ((is_ndarray_ || (exchange_ != nullptr && needs_no_adoption(object))) &&
      view(nb::borrow(object), array)) {
    const bool may_be_conjugated = exchange_ != nullptr && array.element.dtype.kind == Kind::complex;
    if (!may_be_conjugated || !is_true(object.attr(INLAY_NAME("is_conj"))())) return array;
  }
  const nb::object adopted = adapter_.attr(INLAY_NAME("adopt"))(object, name);
  if (view(adopted, array) || view(adapter_.attr("rebuild")(adopted), array)) return array;
  throw nb::type_error(nb::str(adapter_.attr("refusal")(adopted, name)).c_str());
}

Array Library::empty(const Array& like, const npy::Shape& shape) const {
  if (exchange_ != nullptr) return viewed(new_empty(like.object, shape));
  return viewed(adapter_.attr(INLAY_NAME("empty"))(like.object, tuple_of(shape)));
}

Array Library::cast(const Array& array, Element element) const {
  return viewed(adapter_.attr("cast")(array.object, element.name().c_str()));
}

CUstream_st* Library::stream(const Array& array) const {
  if (exchange_ == nullptr) {
    return reinterpret_cast<CUstream_st*>(
        nb::cast<std::uintptr_t>(adapter_.attr(INLAY_NAME("stream"))(array.object)));
  }
  void* stream = nullptr;
  if (exchange_->current_stream(nb::device::cuda::value, array.device, &stream) != 0)
    throw nb::python_error();
  return static_cast<CUstream_st*>(stream);
}

nb::object Library::finish(const Array& array) const {
  if (exchange_ != nullptr || (is_ndarray_ && !array.layout.shape.empty())) return array.object;
  return adapter_.attr(INLAY_NAME("finish"))(array.object);
}

}  // namespace inlay::python
