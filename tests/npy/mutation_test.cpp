// Seeded mutations of good .npy files, under sanitizers. With a folder as its argument it writes the good
// files there instead, as a corpus for libFuzzer.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace inlay::npy {

bool check_reader(std::string_view bytes);

namespace {

struct File {
  char version;
  std::string dictionary;
  std::string data;

  std::string bytes() const {
    std::string start = std::string("\x93NUMPY") + version + '\0';
    for (int byte = 0; byte < (version == 1 ? 2 : 4); ++byte)
      start += static_cast<char>(dictionary.size() >> 8 * byte);
    return start + dictionary + data;
  }
};

std::vector<File> good_files() {
  std::string data(400, '\0');
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = static_cast<char>(37 * i + 11);
  std::vector<File> files;
  for (const char* descr : {"|b1", "|i1", ">u2", "<i4", ">i8", "<u8", ">f2", "<f4", ">f8", ">c8", "<c16"}) {
    for (const char* shape : {"()", "(5,)", "(2, 3, 4)", "(7, 0, 9)"}) {
      const std::size_t count = files.size();
      files.push_back({static_cast<char>(1 + count % 3),
                       std::string("{'descr': '") + descr + "', 'fortran_order': " +
                           (count % 5 < 2 ? "True" : "False") + ", 'shape': " + shape + ", }  \n",
                       data});
    }
  }
  return files;
}

class Mutator {
 public:
  std::size_t below(std::size_t limit) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return (state_ >> 33) % limit;
  }

  void mutate(std::string& text) {
    static constexpr std::array words{"0",
                                      "1, ",
                                      "-",
                                      "L",
                                      "u'",
                                      "'",
                                      "\"",
                                      "(",
                                      ")",
                                      "[",
                                      "}",
                                      ",",
                                      ":",
                                      "\n",
                                      "\xe2\x80",
                                      "\xc2\x9b",
                                      "True",
                                      "'shape': (3,), ",
                                      "'descr': 'f2', ",
                                      "2147483648, ",
                                      "4611686018427387904, ",
                                      "9223372036854775807",
                                      "99999999999999999999"};
    const std::size_t at = below(text.size() + 1);
    switch (below(5)) {
      case 0:
        text.replace(at, 1, 1, static_cast<char>(below(256)));
        break;
      case 1:
        text.erase(at, below(4) == 0 ? text.size() : 1 + below(6));
        break;
      case 2:  // most places would break the syntax before the numbers are judged
        text.insert(text.find('(') + 1, words.at(words.size() - 1 - below(4)));
        break;
      default:
        text.insert(at, words.at(below(words.size())));
    }
  }

 private:
  unsigned long long state_ = 1;
};

int write_corpus(const std::string& folder) {
  int count = 0;
  for (const File& file : good_files()) {
    const std::string path = folder + "/" + std::to_string(count++) + ".npy";
    const std::string bytes = file.bytes();
    std::FILE* const stream = std::fopen(path.c_str(), "wb");
    if (stream == nullptr || std::fwrite(bytes.data(), bytes.size(), 1, stream) != 1 ||
        std::fclose(stream) != 0) {
      std::perror(path.c_str());
      return EXIT_FAILURE;
    }
  }
  return EXIT_SUCCESS;
}

int try_mutations() {
  constexpr int trials = 3000;
  const std::vector<File> files = good_files();
  for (const File& file : files) {
    if (check_reader(file.bytes())) continue;
    std::fprintf(stderr, "A good file was refused: %s", file.dictionary.c_str());
    return EXIT_FAILURE;
  }
  Mutator mutator;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    File file = files[mutator.below(files.size())];
    for (std::size_t count = mutator.below(3); count > 0; --count) mutator.mutate(file.dictionary);
    std::string bytes = file.bytes();
    if (mutator.below(4) == 0) bytes.resize(mutator.below(bytes.size()));
    if (mutator.below(4) == 0 && bytes.size() > 12)
      bytes[mutator.below(12)] = static_cast<char>(mutator.below(256));
    accepted += check_reader(bytes) ? 1 : 0;
  }
  std::printf("%d of %d mutations were read, and the rest refused.\n", accepted, trials);
  return accepted > trials / 10 && accepted < trials / 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace inlay::npy

int main(int count, char** words) {
  return count > 1 ? inlay::npy::write_corpus(words[1]) : inlay::npy::try_mutations();
}
