// Tests the shared-memory transport: its layout, its rings, and its checks on what the peer writes.

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "remote/test_server.hpp"
#include "wire/ring.hpp"
#include "wire/sockets.hpp"

namespace yoke::testing {
namespace {

using wire::Ring;

/// Connects to a server and receives the shared memory's descriptor, so that a test can access the memory directly.
class SharedMemory : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_TRUE(works(server.connect())); }

  wire::Descriptor receive_memory() const {
    pollfd readable{socket.number(), POLLIN};
    wire::poll_until({&readable, 1}, deadline);
    std::array<char, 8> greeting{};
    iovec part{greeting.data(), greeting.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    int number = -1;
    if (recvmsg(socket.number(), &message, 0) > 0) std::memcpy(&number, &control[CMSG_LEN(0)], sizeof number);
    return {number, "receive shared memory"};
  }

  TestServer server{"unix"};
  const detail::Clock::time_point deadline = detail::Clock::now() + patience;
  const wire::Descriptor socket = wire::connect_to(wire::Address::parse(server.endpoint().address()), deadline);
  const wire::Descriptor memory = receive_memory();
};

TEST_F(SharedMemory, IsSealed) {
  EXPECT_EQ(ftruncate(memory.number(), 0), -1);
  EXPECT_EQ(ftruncate(memory.number(), 4 * sizeof(Ring)), -1);
  EXPECT_EQ(fcntl(memory.number(), F_ADD_SEALS, F_SEAL_FUTURE_WRITE), -1);
}

TEST_F(SharedMemory, HasTheLayoutOfVersion1) {
  EXPECT_EQ(lseek(memory.number(), 0, SEEK_END), 2 * (4096 + 2 * mib));
  EXPECT_THAT((std::array{offsetof(Ring, written), offsetof(Ring, read), offsetof(Ring, reader_sleeps),
                          offsetof(Ring, writer_sleeps), offsetof(Ring, bytes)}),
              ElementsAre(0, 128, 256, 384, 4096));
}

TEST_F(SharedMemory, WithADamagedCountEndsTheConnection) {
  const std::uint64_t written = Ring::capacity + 1;
  ASSERT_EQ(pwrite(memory.number(), &written, sizeof written, offsetof(Ring, written)), sizeof written);
  send(socket.number(), "!", 1, MSG_NOSIGNAL);
  EXPECT_TRUE(server.eventually_logs("is refused: the peer has damaged the shared memory"));
}

TEST_F(SharedMemory, TakesOnlyWakeUpsOverItsSocket) {
  send(socket.number(), "!hello", 6, MSG_NOSIGNAL);
  EXPECT_TRUE(server.eventually_logs("is refused: stray bytes came over the socket"));
}

class OneRing : public ::testing::Test {
 protected:
  const std::unique_ptr<Ring> ring = std::make_unique<Ring>();
  wire::RingWriter writer{*ring};
  wire::RingReader reader{*ring};
  std::vector<std::byte> bytes = std::vector<std::byte>(Ring::capacity + 1);
};

TEST_F(OneRing, TakesWhatFitsAndWrapsAround) {
  EXPECT_EQ(writer.write(std::span(bytes).first(Ring::capacity - 2)), Ring::capacity - 2);
  EXPECT_EQ(writer.write(std::as_bytes(std::span("abc"))), 2);
  EXPECT_TRUE(writer.may_sleep());
  EXPECT_EQ(reader.read(std::span(bytes).first(Ring::capacity - 2)), Ring::capacity - 2);
  EXPECT_TRUE(reader.must_wake_writer());
  EXPECT_EQ(writer.write(std::as_bytes(std::span("cd"))), 3);
  EXPECT_EQ(reader.read(bytes), 5);
  EXPECT_STREQ(reinterpret_cast<const char*>(bytes.data()), "abcd");
}

TEST_F(OneRing, ChecksBothOfThePeersCounters) {
  writer.write(std::span(bytes).first(8));
  reader.read(bytes);
  ring->written = 7;
  EXPECT_THROW(reader.read(bytes), IoError);
  ring->read = 9;
  EXPECT_THROW(writer.write(bytes), IoError);
}

}  // namespace
}  // namespace yoke::testing
