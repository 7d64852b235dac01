// Tests how key files are found, created and read.

#include "wire/key.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <latch>

#include "remote/test_server.hpp"

namespace yoke::testing {
namespace {

namespace fs = std::filesystem;
using wire::Key;

class KeyFile : public ::testing::Test {
 protected:
  const ScratchFolder folder;
  const std::string path = folder / "new/key";
};

TEST_F(KeyFile, IsCreatedForItsOwnerAloneAndThenKept) {
  const Key key = Key::read_or_create(path);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0600});
  EXPECT_EQ(Key::read_or_create(path).secret, key.secret);
  EXPECT_NE(Key::read_or_create(folder / "other").secret, key.secret);
}

TEST_F(KeyFile, IsCreatedOnceByServersThatStartTogether) {
  std::array<std::future<Key>, 8> keys;
  std::latch start(keys.size());
  for (std::future<Key>& key : keys) {
    key = std::async(std::launch::async, [&] {
      start.arrive_and_wait();
      return Key::read_or_create(path);
    });
  }
  for (const std::future<Key>& key : keys) key.wait();
  for (std::future<Key>& key : keys) EXPECT_EQ(key.get().secret, Key::read(path).secret);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "new"), {}), 1);
}

TEST_F(KeyFile, IgnoresWhitespaceAndAByteOrderMark) {
  const std::string text(32, 'k');
  const auto secret_in = [&](const std::string& content) { return Key::read(folder.write("key", content)).secret; };
  for (const std::string& edited : {text + "\n", text + "\r\n", "\xEF\xBB\xBF" + text, "\n\r\n " + text + "\t\n\n"}) {
    EXPECT_EQ(secret_in(edited), secret_in(text));
  }
  EXPECT_NE(secret_in(text + "k"), secret_in(text));
}

TEST_F(KeyFile, OfVersion1GivesTheSameSecret) {
  const Key key = Key::read(folder.write("key", "yoke-key-1:" + std::string(64, '0') + "\n"));
  EXPECT_EQ(fmt::format("{:02x}", fmt::join(key.secret, "")),
            "92b0fdb2d07e0828e49b942cd20939050ba14f99d9e168cc87fe6dc4cc5d0f98");  // computed with sha256sum
}

TEST_F(KeyFile, MustExistAndHoldAKey) {
  EXPECT_THAT([&] { Key::read(path); }, throws<IoError>("there is no key file " + path, "--key-file"));
  EXPECT_THAT([&] { Key::read(folder.path()); }, throws<IoError>("cannot read the key file"));
  for (const std::string& content :
       {std::string(), std::string(40, '\n'), std::string(23, 'k') + "\n", std::string(4097, 'k')}) {
    EXPECT_THAT([&] { Key::read(folder.write("key", content)); }, throws<IoError>("a key has 24 to 4096 bytes"));
  }
}

TEST_F(KeyFile, ThatEveryoneCanReadIsRefusedByAServer) {
  Key::read_or_create(path);
  fs::permissions(path, fs::perms{0640});
  EXPECT_NO_THROW(Key::read_or_create(path));
  fs::permissions(path, fs::perms{0644});
  EXPECT_THAT([&] { Key::read_or_create(path); }, throws<IoError>("chmod 600 " + path));
}

// NOLINTBEGIN(concurrency-mt-unsafe): the child has one thread
TEST_F(KeyFile, LiesInTheConfigFolderByDefault) {
  const auto look_up = [&] {
    setenv("HOME", (folder / "home").c_str(), 1);
    setenv("XDG_CONFIG_HOME", (folder / "config").c_str(), 1);
    EXPECT_EQ(Key::read_or_create("").path, folder / "config/yoke/key");
    setenv("XDG_CONFIG_HOME", "", 1);
    EXPECT_EQ(Key::read_or_create("").path, folder / "home/.config/yoke/key");
    unsetenv("HOME");
    EXPECT_THAT([] { Key::read(""); }, throws<IoError>("HOME is not set"));
  };
  EXPECT_EQ(status_of_child(look_up), 0);
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace yoke::testing
