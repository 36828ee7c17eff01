// Reads a .npy file in two steps, so that a caller can refuse its shape before its data is loaded.
#pragma once

#include <cstdlib>
#include <functional>
#include <memory>

#include "npy/header.hpp"

namespace inlay::npy {

/// Uninitialised bytes.
class Buffer {
 public:
  /// Keeps the contents. Throws Error, naming `purpose`, if the memory is not to be had.
  void resize(i64 bytes, std::string_view purpose);

  char* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(char* data) const { std::free(data); }
  };
  std::unique_ptr<char, Free> data_;
};

/// In this machine's byte order, with every bool 0 or 1.
struct Array {
  Header header;
  Buffer data;
};

/// Failures throw Error, naming the file. As in numpy.load, bytes after the array are ignored.
class Reader {
 public:
  /// Reads the header, and checks that the file holds what it claims. A pipe is read in full at once, as its
  /// writer may be waiting to fill the next one.
  explicit Reader(std::string path);

  const std::string& path() const { return file_.path(); }
  const Header& header() const { return array_.header; }
  i64 bytes() const { return bytes_; }

  /// Call it once. `on_read` hears of each step's bytes.
  Array load(const std::function<void(i64)>& on_read = {});

 private:
  void read_data(const std::function<void(i64)>& on_read);
  [[noreturn]] void refuse_as_cut_off(i64 available) const;

  InputFile file_;
  Array array_;
  i64 bytes_;
  bool is_pipe_;
};

}  // namespace inlay::npy
