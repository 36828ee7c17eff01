#include <atomic>
#include <fstream>
#include <thread>

#include "jit/compiler.hpp"
#include "jit/disk_cache.hpp"
#include "jit/folder.hpp"
#include "jit/memo.hpp"

namespace inlay::detail::jit {
namespace {

using DiskCache = WithFolder;

const Code sample{std::string("ima\0ge", 6), "symbol", "log"};

TEST_F(DiskCache, ReturnsWhatWasWrittenUnderThatKey) {
  write_entry(folder / "new" / "folder", "key", sample);
  const auto code = read_entry(folder / "new" / "folder", "key");
  ASSERT_TRUE(code);
  EXPECT_EQ(code->image + code->symbol + code->log, sample.image + "symbollog");
  EXPECT_FALSE(read_entry(folder / "new" / "folder", "other"));
}

TEST_F(DiskCache, RejectsEveryCutAndEveryChangedByte) {
  write_entry(folder, "key", sample);
  const auto path = files().at(0);
  std::string whole(std::filesystem::file_size(path), '\0');
  std::ifstream(path).read(whole.data(), static_cast<std::streamsize>(whole.size()));
  const auto accepts = [&](const std::string& bytes) {
    std::ofstream(path) << bytes;
    return read_entry(folder, "key").has_value();
  };
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 0x40;
    EXPECT_FALSE(accepts(changed)) << i;
    EXPECT_FALSE(accepts(whole.substr(0, i))) << i;
  }
  EXPECT_FALSE(accepts(whole + "x"));
  EXPECT_TRUE(accepts(whole));
}

TEST_F(DiskCache, RejectsAnotherKeysEntryUnderThisName) {
  write_entry(folder, "key", sample);
  const auto path = files().at(0);
  std::filesystem::remove(path);
  write_entry(folder, "other", sample);
  std::filesystem::rename(files().at(0), path);
  EXPECT_FALSE(read_entry(folder, "key"));
}

TEST_F(DiskCache, AFailedWriteLeavesNothing) {
  write_entry(folder, "key", sample);
  const auto path = files().at(0);
  std::filesystem::remove(path);
  std::filesystem::create_directory(path);
  write_entry(folder, "key", sample);
  EXPECT_EQ(files().size(), 1U);
  EXPECT_FALSE(read_entry(folder, "key"));
}

TEST_F(DiskCache, ReadersNeverSeeAnEntryHalfWritten) {
  const Code large{std::string(1 << 16, 'x'), "", ""};
  write_entry(folder, "key", large);
  std::atomic<bool> done = false;
  std::thread writer([&] {
    for (int i = 0; i < 200; ++i) write_entry(folder, "key", large);
    done = true;
  });
  int misses = 0;
  while (!done) misses += read_entry(folder, "key") ? 0 : 1;
  writer.join();
  EXPECT_EQ(misses, 0);
}

TEST_F(DiskCache, LivesWhereTheEnvironmentSays) {
  setenv("XDG_CACHE_HOME", "/cache", 1);
  setenv("HOME", "/home", 1);
  EXPECT_EQ(cache_directory(), folder);
  setenv("INLAY_CACHE_DIR", "", 1);
  EXPECT_EQ(cache_directory(), "/cache/inlay");
  setenv("XDG_CACHE_HOME", "relative", 1);
  EXPECT_EQ(cache_directory(), "/home/.cache/inlay");
  unsetenv("HOME");
  EXPECT_EQ(cache_directory(), "");
}

TEST(Memo, KeepsEachKeysValueUnderManyThreads) {
  static Memo<int, long> squares;
  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int key = 0; key < 5000; ++key)
        wrong += squares.get(key, [&] { return long{key} * key; }) != long{key} * key;
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (int key = 0; key < 5000; ++key) wrong += squares.get(key, [] { return -1L; }) != long{key} * key;
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace inlay::detail::jit
