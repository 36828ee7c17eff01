#include "npy/reader.hpp"

#include <algorithm>
#include <utility>

#include "inlay/host/options.hpp"
#include "text/text.hpp"

namespace inlay::npy {
namespace {

constexpr i64 step_bytes = i64{16} << 20;

template <int Width>
void reverse_each(char* data, i64 bytes) {
  for (i64 i = 0; i < bytes; i += Width) std::reverse(data + i, data + i + Width);
}

void normalise(const Header& header, char* data, i64 bytes) {
  if (header.dtype.kind == Dtype::Kind::boolean) {
    std::transform(data, data + bytes, data, [](char byte) { return static_cast<char>(byte != 0); });
  } else if (header.swapped) {
    const int width = detail::format_of(header.dtype.type().real).bytes;
    (width == 2 ? reverse_each<2> : width == 4 ? reverse_each<4> : reverse_each<8>)(data, bytes);
  }
}

}  // namespace

void Buffer::resize(i64 bytes, std::string_view purpose) {
  void* moved = std::realloc(data_.get(), static_cast<std::size_t>(std::max<i64>(bytes, 1)));
  if (moved == nullptr)
    throw Error(detail::text("out of memory: cannot allocate {} bytes for {}", bytes, purpose));
  static_cast<void>(data_.release());
  data_.reset(static_cast<char*>(moved));
}

Reader::Reader(std::string path)
    : file_(std::move(path)),
      array_{read_header(file_), {}},
      bytes_(array_bytes(header().shape, header().dtype).value_or(0)),
      is_pipe_(!file_.remaining()) {
  if (is_pipe_) {
    read_data({});
  } else if (const i64 available = file_.remaining().value_or(0); available < bytes_) {
    refuse_as_cut_off(available);
  }
}

Array Reader::load(const std::function<void(i64)>& on_read) {
  if (!is_pipe_) read_data(on_read);
  Array array{header(), std::move(array_.data)};
  array.header.swapped = false;
  return array;
}

void Reader::read_data(const std::function<void(i64)>& on_read) {
  // Nothing vouches for a pipe's header, so its buffer grows only as the data arrives.
  i64 capacity = is_pipe_ ? std::min(bytes_, step_bytes) : bytes_;
  array_.data.resize(capacity, quote(path()));
  for (i64 done = 0; done < bytes_;) {
    if (done == capacity) {
      capacity += std::min(capacity, bytes_ - capacity);
      array_.data.resize(capacity, quote(path()));
    }
    char* target = array_.data.data() + done;
    const i64 wanted = std::min(step_bytes, bytes_ - done);
    const auto count = static_cast<i64>(file_.read(target, static_cast<std::size_t>(wanted)));
    done += count;
    if (count < wanted) refuse_as_cut_off(done);
    normalise(header(), target, count);
    if (on_read) on_read(count);
  }
}

void Reader::refuse_as_cut_off(i64 available) const {
  throw Error(detail::text("{} is cut off: {} {} needs {} bytes of data, but it holds {}", quote(path()),
                           format_shape(header().shape), header().dtype.name(), bytes_, available));
}

}  // namespace inlay::npy
