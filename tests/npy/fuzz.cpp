// Feeds any bytes to the .npy reader, and aborts if it breaks a promise. libFuzzer calls it, and so does
// mutation_test.cpp.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "inlay/host/options.hpp"
#include "npy/cast.hpp"
#include "npy/dictionary.hpp"

namespace inlay::npy {
namespace {

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "The reader broke a promise: %s\n", promise);
  std::abort();
}

Descriptor holding(std::string_view bytes, bool is_pipe) {
  std::array<int, 2> ends{};
  if (is_pipe) {
    require(pipe(ends.data()) == 0, "the harness has a pipe");
  } else {
    ends[1] = dup(ends[0] = memfd_create("npy", 0));
  }
  const Descriptor writer(ends[1]);
  require(write(writer.number(), bytes.data(), bytes.size()) == std::ssize(bytes), "the harness can write");
  return Descriptor(ends[0]);
}

/// The array's header and data as numpy.save would write them, or nothing if the bytes are refused.
std::optional<std::string> read_back(std::string_view bytes, bool is_pipe) {
  const Descriptor source = holding(bytes, is_pipe);
  const std::string path = "/proc/self/fd/" + std::to_string(source.number());
  Array array;
  i64 size = 0;
  try {
    Reader reader(path);
    size = reader.bytes();
    array = reader.load();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(message.starts_with(quote(path)), "an error names the file");
    require(message == escaped(message) && message.size() < 2000, "an error is one short, printable line");
    return {};
  }
  const Header& header = array.header;
  require(size == array_bytes(header.shape, header.dtype) && size < std::ssize(bytes),
          "the file holds the array");
  require(std::ranges::all_of(header.strides(), [](i64 stride) { return stride > 0; }),
          "strides are positive");
  const std::string_view data(array.data.data(), size);
  if (header.dtype.kind == Dtype::Kind::boolean)
    require(data.find_first_not_of(std::string_view("\0\1", 2)) == data.npos, "a bool is 0 or 1");
  std::string saved = encode_header(header) + std::string(data);

  // The input picks the type that it is widened to.
  constexpr std::array others{"i2", "u4", "i8", "f2", "f4", "f8", "c8", "c16"};
  const Dtype wider = promote(header.dtype, parse_descr(others.at(bytes.size() % others.size())).dtype);
  if (array_bytes(header.shape, wider)) widen(array, wider);
  return saved;
}

}  // namespace

/// Whether the bytes are an array.
bool check_reader(std::string_view bytes) {
  const std::optional<std::string> saved = read_back(bytes, false);
  // A pipe is sure to hold this much before anyone reads.
  if (bytes.size() <= PIPE_BUF) require(read_back(bytes, true) == saved, "a pipe reads as a file does");
  if (saved) require(read_back(*saved, false) == saved, "what was read can be written and read again");
  return saved.has_value();
}

}  // namespace inlay::npy

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  inlay::npy::check_reader({reinterpret_cast<const char*>(data), size});
  return 0;
}
