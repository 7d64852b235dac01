// Tests the parsing of addresses, and how a server creates and removes its listening sockets.

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "remote/test_server.hpp"
#include "wire/address.hpp"

namespace yoke::testing {
namespace {

using std::filesystem::perms;
using wire::Address;

TEST(Address, RoundTripsThroughText) {
  for (const char* text : {"unix:/run/yoke.sock", "unix:a:b", "tcp://node7:0", "tcp://[::1]:65535"}) {
    EXPECT_EQ(Address::parse(text).text(), text);
  }
  EXPECT_EQ(Address::parse("tcp://[::1]:80").host, "::1");
  EXPECT_EQ(Address::parse("tcp://node7").text(), "tcp://node7:7411");
  EXPECT_EQ(Address::parse("tcp://[::1]").text(), "tcp://[::1]:7411");
  EXPECT_EQ(Address::parse("unix:" + std::string(107, 'x')).path.size(), 107);
}

TEST(Address, SaysWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"node7:7411", "unix:PATH or tcp://HOST:PORT"},
      {"tcp:node7", "unix:PATH or tcp://HOST:PORT"},
      {"unix:", "1 to 107 bytes"},
      {"unix:" + std::string(108, 'x'), "1 to 107 bytes"},
      {"tcp://node7:", "the port must be"},
      {"tcp://node7:65536", "the port must be"},
      {"tcp://node7:-1", "the port must be"},
      {"tcp://node7:80/", "the port must be"},
      {"tcp://::1:7411", "in brackets"},
      {"tcp://:7411", "the host is missing"},
      {"tcp://[]", "the host is missing"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { Address::parse(bad.first); }, throws<InvalidArgument>(bad.first, bad.second));
  }
}

class UnixSocket : public ::testing::Test {
 protected:
  std::unique_ptr<Server> serve(const std::string& group = "") const {
    return std::make_unique<Server>(std::span(&device, 1), ServerOptions{.addresses = {address}, .group = group});
  }
  perms mode() const { return std::filesystem::status(path).permissions(); }

  const ScratchFolder folder;
  const std::string path = folder / "socket";
  const std::string address = "unix:" + path;
  const Device device = open("cpu", {test_kernels::all(), 1});
};

TEST_F(UnixSocket, IsPrivateToItsOwnerAndRemovedWithItsServer) {
  auto server = serve();
  EXPECT_EQ(mode(), perms{0600});
  server.reset();
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(UnixSocket, IsForAGroupThatIsNamed) {
  EXPECT_THAT([&] { serve("no such group"); }, throws<InvalidArgument>("there is no group"));
  const group* own = getgrgid(getegid());  // NOLINT(concurrency-mt-unsafe): no other thread looks up groups
  if (!own) GTEST_SKIP() << "this process's group has no name";
  const auto server = serve(own->gr_name);
  EXPECT_EQ(mode(), perms{0660});
}

TEST_F(UnixSocket, ReplacesAStaleOne) {
  ASSERT_EQ(mknod(path.c_str(), S_IFSOCK | 0600, 0), 0);
  EXPECT_THAT([&] { open(address); }, throws<IoError>(address, "is `yoke serve` listening there?"));
  const auto server = serve();
  EXPECT_TRUE(works(open(address)));
}

TEST_F(UnixSocket, LeavesALiveOneAlone) {
  const auto server = serve();
  EXPECT_THAT([&] { serve(); }, throws<IoError>("another server is listening there"));
  EXPECT_TRUE(works(open(address)));
}

TEST_F(UnixSocket, LeavesAPlainFileAlone) {
  folder.write("socket", "precious");
  EXPECT_THAT([&] { serve(); }, throws<IoError>("it exists and is not a socket"));
  EXPECT_EQ(read_file(path), "precious");
}

TEST_F(UnixSocket, LeavesItsSuccessorAlone) {
  auto predecessor = serve();
  std::filesystem::remove(path);
  const auto successor = serve();
  predecessor.reset();
  EXPECT_TRUE(works(open(address)));
}

TEST(TcpSocket, ThatIsTakenIsRefused) {
  TestServer server("tcp");
  const Device device = open("cpu", {.threads = 1});
  const ServerOptions options{{server.endpoint().address()}, server.endpoint().key_file()};
  EXPECT_THAT(
      [&] {
        Server({&device, 1}, options);
      },
      throws<IoError>("cannot listen on " + server.endpoint().address()));
}

}  // namespace
}  // namespace yoke::testing
