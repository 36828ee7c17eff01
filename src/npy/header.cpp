#include "npy/header.hpp"

#include <algorithm>
#include <string_view>

#include "inlay/host/options.hpp"
#include "npy/dictionary.hpp"
#include "text/text.hpp"

namespace inlay::npy {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 1 << 20;

[[noreturn]] void refuse(const InputFile& file, std::string_view fault) {
  throw Error(detail::text("{} {}", quote(file.path()), fault));
}

std::string read_up_to(InputFile& file, std::size_t bytes) {
  std::string text(bytes, '\0');
  text.resize(file.read(text.data(), bytes));
  return text;
}

std::string read_exactly(InputFile& file, std::size_t bytes) {
  std::string text = read_up_to(file, bytes);
  if (text.size() < bytes) refuse(file, "is cut off inside its header");
  return text;
}

/// What a file is, when it does not begin with the magic string.
std::string_view diagnose(std::string_view start) {
  const auto is_text = [](char c) { return (c >= ' ' && c <= '~') || c == '\t' || c == '\n' || c == '\r'; };
  if (start.empty()) return "is empty";
  if (magic.starts_with(start)) return "is cut off inside its header";
  if (start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06")) {
    return "is a zip archive such as .npz, not a .npy file: unzip it, or save one array with numpy.save";
  }
  if (start.starts_with("\x1f\x8b")) return "is compressed with gzip, not a .npy file: decompress it first";
  if (start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5) {
    return "is a Python pickle, not a .npy file: save the array with numpy.save";
  }
  if (std::ranges::all_of(start, is_text)) return "is text, not a .npy file: save the array with numpy.save";
  return "is not a .npy file: it does not begin with \\x93NUMPY";
}

std::size_t read_length(InputFile& file) {
  const std::string version = read_exactly(file, 2);
  const auto major = static_cast<unsigned char>(version[0]);
  const auto minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    refuse(file, detail::text("has .npy format {}.{}; the known formats are 1.0, 2.0 and 3.0", major, minor));
  }
  std::size_t length = 0;
  int shift = 0;
  for (const char byte : read_exactly(file, major == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > longest_header)
    refuse(file, detail::text("has a damaged header: it claims to be {} bytes long", length));
  return length;
}

}  // namespace

std::string format_shape(const Shape& shape) {
  std::string text;
  for (const i64 extent : shape) text += detail::text("{}{}", text.empty() ? "" : ", ", extent);
  return detail::text("({}{})", text, shape.size() == 1 ? "," : "");
}

Shape Header::strides() const {
  Shape strides(shape.size());
  i64 stride = 1;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = fortran_order ? i : shape.size() - 1 - i;
    strides[axis] = stride;
    stride *= std::max<i64>(shape[axis], 1);
  }
  return strides;
}

Header read_header(InputFile& file) {
  const std::string start = read_up_to(file, magic.size());
  if (start != magic) refuse(file, diagnose(start));
  const std::string text = read_exactly(file, read_length(file));
  Header header;
  try {
    header = parse_dictionary(text);
  } catch (const Error& fault) {
    refuse(file, fault.what());
  }
  if (!array_bytes(header.shape, header.dtype)) {
    refuse(file, detail::text("has a damaged header: {} {} is more than 2^63 bytes",
                              format_shape(header.shape), header.dtype.name()));
  }
  return header;
}

std::string encode_header(const Header& header) {
  std::string text =
      detail::text("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", format_descr(header.dtype),
                   header.fortran_order ? "True" : "False", format_shape(header.shape));
  // NumPy leaves room for the slowest axis to grow in place, and aligns the data.
  constexpr std::size_t growth_digits = 21;
  constexpr std::size_t alignment = 64;
  if (!header.shape.empty()) {
    const i64 slowest = header.fortran_order ? header.shape.back() : header.shape.front();
    text.append(growth_digits - std::to_string(slowest).size(), ' ');
  }
  text.append(alignment - (magic.size() + 4 + text.size() + 1) % alignment, ' ');
  text += '\n';
  std::string bytes(magic);
  bytes += {1, 0, static_cast<char>(text.size() & 0xff), static_cast<char>(text.size() >> 8)};
  return bytes + text;
}

}  // namespace inlay::npy
