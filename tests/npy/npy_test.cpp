// What the end-to-end tests of the command line cannot reach.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <complex>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "inlay/host/options.hpp"
#include "npy/cast.hpp"
#include "npy/dictionary.hpp"
#include "npy/output_file.hpp"

namespace inlay::npy {
namespace {

namespace fs = std::filesystem;
using Kind = Dtype::Kind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Dictionary, TakesAnyOrderQuotesAndSpacing) {
  const Header header =
      parse_dictionary("{\"shape\":(2L,3L,),\n u'fortran_order' : True,'descr':'>c16'}  \n");
  EXPECT_EQ(header.dtype.name(), "complex128");
  EXPECT_TRUE(header.swapped);
  EXPECT_THAT(header.shape, ElementsAre(2, 3));
  EXPECT_THAT(header.strides(), ElementsAre(1, 2));
}

TEST(Dictionary, RefusesWhatNumpyRefuses) {
  for (const char* shape :
       {"(3)", "(-1,)", "(2.5,)", "[2, 3]", "(2 3)", "(,)", "((2,),)", "(2,), 'x': 1", "(2,)}"}) {
    const std::string text = std::string("{'descr': '<f4', 'fortran_order': False, 'shape': ") + shape + "}";
    EXPECT_THAT([&] { parse_dictionary(text); }, ThrowsMessage<Error>(HasSubstr("damaged header"))) << shape;
  }
  EXPECT_THAT([] { parse_dictionary("{'descr': '<f4', 'shape': ()}"); },
              ThrowsMessage<Error>(HasSubstr("no 'fortran_order'")));
}

TEST(Dictionary, RefusesEveryPrefixOfAGoodOne) {
  const std::string_view text = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }";
  for (std::size_t length = 0; length < text.size(); ++length) {
    EXPECT_THROW(parse_dictionary(text.substr(0, length)), Error);
  }
}

TEST(Escaped, KeepsUtf8AndNothingElse) {
  EXPECT_EQ(escaped("é π 行 \xf0\x9f\x98\x80"), "é π 行 \xf0\x9f\x98\x80");
  EXPECT_EQ(escaped("\x1b\n\xe9 \xed\xa0\x80\xe8\xa1"), "\\x1b\\x0a\\xe9 \\xed\\xa0\\x80\\xe8\\xa1");
}

template <class From, class To>
void expect_widens(Dtype from, Dtype to) {
  std::vector<short> values(2500);
  std::iota(values.begin(), values.end(), -1200);
  const std::vector<From> narrow(values.begin(), values.end());
  Array array{{from, {50, 50}}, {}};
  array.data.resize(i64{2500} * from.bytes, "a test");
  std::memcpy(array.data.data(), narrow.data(), narrow.size() * sizeof(From));
  widen(array, to);
  const auto* wide = reinterpret_cast<const To*>(array.data.data());
  EXPECT_EQ(std::vector<To>(wide, wide + 2500), std::vector<To>(narrow.begin(), narrow.end()));
  EXPECT_EQ(array.header.dtype, to);
}

TEST(Widen, KeepsEveryValue) {
  expect_widens<signed char, long long>({Kind::integer, 1}, {Kind::integer, 8});
  expect_widens<unsigned short, int>({Kind::unsigned_integer, 2}, {Kind::integer, 4});
  expect_widens<unsigned long long, double>({Kind::unsigned_integer, 8}, {Kind::floating, 8});
  expect_widens<short, std::complex<float>>({Kind::integer, 2}, {Kind::complex, 8});
  expect_widens<std::complex<float>, std::complex<double>>({Kind::complex, 8}, {Kind::complex, 16});
}

class Output : public testing::Test {
 protected:
  Output() {
    fs::create_directories(folder);
    std::ofstream(target) << "earlier";
  }
  ~Output() override { fs::remove_all(folder); }

  std::string contents() const {
    std::string text;
    std::getline(std::ifstream(target), text);
    return text;
  }

  auto files() const { return std::distance(fs::directory_iterator(folder), fs::directory_iterator()); }

  const fs::path folder = fs::temp_directory_path() / ("inlay-npy-test-" + std::to_string(getpid()));
  const fs::path target = folder / "c.npy";
};

TEST_F(Output, AppearsAtCommitWithoutItsSpareRoom) {
  OutputFile output(target);
  output.reserve(1 << 20);
  output.write("new", 3);
  EXPECT_EQ(contents(), "earlier");
  output.commit();
  EXPECT_EQ(contents(), "new");
  EXPECT_EQ(files(), 1);
}

TEST_F(Output, NamedTemporaryReplacesTheTargetOrVanishes) {
  for (const bool replace : {false, true}) {
    {
      Temporary temporary(target, Temporary::Naming::at_once);
      ASSERT_EQ(write(temporary.descriptor().number(), "new", 3), 3);
      EXPECT_EQ(files(), 2);
      EXPECT_TRUE(!replace || temporary.replace_target());
    }
    EXPECT_EQ(contents(), replace ? "new" : "earlier");
    EXPECT_EQ(files(), 1);
  }
}

TEST_F(Output, SignalRemovesANamedTemporary) {
  const auto interrupt = [&] {
    remove_temporaries_on_signals();
    const Temporary temporary(target, Temporary::Naming::at_once);
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(interrupt(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_EQ(files(), 1);
}

TEST_F(Output, LeavesAProgramsSignalsAlone) {
  const auto before = std::signal(SIGTERM, SIG_DFL);
  const Temporary temporary(target, Temporary::Naming::at_once);
  EXPECT_EQ(std::signal(SIGTERM, before), SIG_DFL);
}

TEST_F(Output, EvenSigkillLeavesNothing) {
  if (!Descriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY, 0600)).is_open()) {
    GTEST_SKIP() << "this file system has no unnamed files";
  }
  const auto kill_while_writing = [&] {
    OutputFile output(target);
    output.write("new", 3);
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(kill_while_writing(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(contents(), "earlier");
  EXPECT_EQ(files(), 1);
}

}  // namespace
}  // namespace inlay::npy
