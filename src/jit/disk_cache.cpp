// An entry is the key, the symbol, the log and the image, each after its 64-bit length, and then a checksum
// of all that. It is not flushed: what a crash cuts short fails its checksum.
#include "jit/disk_cache.hpp"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string_view>

#include "jit/hash.hpp"
#include "text/text.hpp"

namespace inlay::detail::jit {
namespace {

namespace fs = std::filesystem;
using Word = std::uint64_t;

constexpr std::uintmax_t largest_entry = std::uintmax_t{1} << 28;

fs::path path_of(const fs::path& folder, const std::string& key) {
  return folder / text("{:016x}.code", hash_of(key));
}

void append(std::string& bytes, Word word) {
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

Word first_word(std::string_view bytes) {
  Word word = 0;
  std::memcpy(&word, bytes.data(), sizeof word);
  return word;
}

bool take_field(std::string_view& rest, std::string& field) {
  if (rest.size() < sizeof(Word) || first_word(rest) > rest.size() - sizeof(Word)) return false;
  field = rest.substr(sizeof(Word), first_word(rest));
  rest.remove_prefix(sizeof(Word) + field.size());
  return true;
}

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written <= 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

std::optional<cuda::Code> read_entry(const fs::path& folder, const std::string& key) {
  const fs::path path = path_of(folder, key);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size < sizeof(Word) || size > largest_entry) return {};
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
    return {};

  std::string_view rest(bytes.data(), size - sizeof(Word));
  if (first_word(std::string_view(bytes).substr(rest.size())) != hash_of(rest)) return {};
  std::string stored_key;
  cuda::Code code;
  for (std::string* field : {&stored_key, &code.symbol, &code.log, &code.image}) {
    if (!take_field(rest, *field)) return {};
  }
  if (stored_key != key) return {};
  return code;
}

void write_entry(const fs::path& folder, const std::string& key, const cuda::Code& code) {
  std::string bytes;
  for (const std::string* field : {&key, &code.symbol, &code.log, &code.image}) {
    append(bytes, field->size());
    bytes += *field;
  }
  append(bytes, hash_of(bytes));

  std::error_code ignored;
  fs::create_directories(folder, ignored);
  const fs::path path = path_of(folder, key);
  std::string temporary = path.string() + ".XXXXXX";
  const int file = mkstemp(temporary.data());
  if (file < 0) return;
  const bool whole = write_all(file, bytes);
  const bool closed = close(file) == 0;
  if (!whole || !closed || rename(temporary.c_str(), path.c_str()) != 0) unlink(temporary.c_str());
}

}  // namespace inlay::detail::jit
