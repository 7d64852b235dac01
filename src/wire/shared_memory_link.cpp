// Implements the shared-memory link, and the exchange over the unix socket that sets it up.

#include "wire/shared_memory_link.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "wire/ring.hpp"

namespace yoke::wire {
namespace {

/// The layout of the shared memory.
struct Segment {
  Ring to_server;
  Ring to_client;
};

/// The server sends this text with the segment's descriptor. Its last character is the version of the layout.
constexpr std::array<char, 8> greeting{'y', 'o', 'k', 'e', 's', 'h', 'm', '1'};
constexpr char wake_up = '!';

using Mapping = std::unique_ptr<Segment, void (*)(Segment*)>;

Mapping map_segment(const Descriptor& memory) {
  void* pages = mmap(nullptr, sizeof(Segment), PROT_READ | PROT_WRITE, MAP_SHARED, memory.number(), 0);
  if (pages == MAP_FAILED) throw_errno("map shared memory");
  return {static_cast<Segment*>(pages), [](Segment* segment) { munmap(segment, sizeof(Segment)); }};
}

/// The greeting and one file descriptor, in the form that `sendmsg` and `recvmsg` take.
struct DescriptorMessage {
  std::array<char, greeting.size()> text{};
  iovec part{text.data(), text.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

/// Either side's end of the link. It writes a byte to the socket only if the peer has flagged that it is asleep.
class SharedMemoryLink final : public Link {
 public:
  SharedMemoryLink(Descriptor socket, Mapping segment, Ring Segment::*input, Ring Segment::*output)
      : socket_(std::move(socket)),
        segment_(std::move(segment)),
        reader_(*segment_.*input),
        writer_(*segment_.*output) {}

  std::size_t read(std::span<std::byte> buffer) override {
    const bool hung_up = hung_up_;  // loaded first, so that all bytes sent before a hang-up are read
    const std::size_t count = reader_.read(buffer);
    if (count == 0 && hung_up) throw HangUp();
    if (count > 0 && reader_.must_wake_writer()) wake_peer();
    return count;
  }

  std::size_t write(std::span<const std::byte> bytes) override {
    const std::size_t count = writer_.write(bytes);
    if (count > 0 && writer_.must_wake_reader()) wake_peer();
    return count;
  }

  bool writes_are_costly() const override { return false; }

  bool arm() override {
    reader_.set_sleeping(true);
    return reader_.unread() > 0 || hung_up_;
  }
  void disarm() override { reader_.set_sleeping(false); }

  void wait(bool until_writable, detail::Clock::time_point deadline) override {
    if (until_writable && !writer_.may_sleep()) return;
    pollfd readable{socket_.number(), POLLIN};
    waker_.sleep({&readable, 1}, deadline);
    if (readable.revents == 0) return;
    std::array<char, 64> wake_ups{};
    const ssize_t count = recv(socket_.number(), wake_ups.data(), wake_ups.size(), 0);
    if (count <= 0) {
      hung_up_ = true;
    } else if (std::count(wake_ups.begin(), wake_ups.end(), wake_up) != count) {
      throw IoError("stray bytes came over the socket");
    }
  }
  void interrupt() override { waker_.wake(); }
  void shut_down() override { shutdown(socket_.number(), SHUT_RDWR); }

 private:
  /// Errors are ignored: if the socket is full or closed, the peer needs no further wake-up.
  void wake_peer() const { send(socket_.number(), &wake_up, 1, MSG_NOSIGNAL); }

  Descriptor socket_;
  Waker waker_;
  Mapping segment_;
  RingReader reader_;
  RingWriter writer_;
  std::atomic<bool> hung_up_{false};
};

}  // namespace

std::unique_ptr<Link> accept_shared_memory(Descriptor socket) {
  const Descriptor memory(memfd_create("yoke", MFD_CLOEXEC | MFD_ALLOW_SEALING), "create shared memory");
  // Without the seals a client could shrink the memory, and the server would die of SIGBUS.
  if (ftruncate(memory.number(), sizeof(Segment)) != 0 ||
      fcntl(memory.number(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    throw_errno("seal shared memory");
  }
  Mapping segment = map_segment(memory);

  DescriptorMessage transfer{greeting};
  cmsghdr* rights = CMSG_FIRSTHDR(&transfer.message);
  *rights = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  const int number = memory.number();
  std::memcpy(CMSG_DATA(rights), &number, sizeof number);
  if (sendmsg(socket.number(), &transfer.message, MSG_NOSIGNAL) < 0) throw HangUp();
  return std::make_unique<SharedMemoryLink>(std::move(socket), std::move(segment), &Segment::to_server,
                                            &Segment::to_client);
}

std::unique_ptr<Link> connect_shared_memory(Descriptor socket, detail::Clock::time_point deadline) {
  for (pollfd readable{socket.number(), POLLIN}; readable.revents == 0;) {
    if (!poll_until({&readable, 1}, deadline)) throw IoError("the server does not answer");
  }
  DescriptorMessage transfer;
  if (recvmsg(socket.number(), &transfer.message, MSG_CMSG_CLOEXEC) <= 0) throw HangUp();
  const cmsghdr* rights = CMSG_FIRSTHDR(&transfer.message);
  if (!rights || rights->cmsg_type != SCM_RIGHTS) throw IoError("what listens there is no yoke server");
  int number = -1;
  std::memcpy(&number, CMSG_DATA(rights), sizeof number);
  const Descriptor memory(number, "receive shared memory");
  if (transfer.text != greeting || lseek(number, 0, SEEK_END) != sizeof(Segment)) {
    throw IoError("the server lays out its shared memory in a way that this version does not know");
  }
  return std::make_unique<SharedMemoryLink>(std::move(socket), map_segment(memory), &Segment::to_client,
                                            &Segment::to_server);
}

}  // namespace yoke::wire
