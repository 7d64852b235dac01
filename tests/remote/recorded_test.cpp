// Tests compatibility with protocol version 1, by replaying either side of a recorded exchange (exchange_v1.txt).

#include <future>

#include "remote/raw_peer.hpp"

namespace yoke::testing {
namespace {

struct RecordedFrame {
  bool from_client = false;
  std::string kind;  ///< The message's type, followed by "!" if it reports a failure.
  std::vector<std::byte> bytes;

  std::vector<std::byte> payload() const {
    wire::FramePrefix prefix;
    std::memcpy(&prefix, bytes.data(), sizeof prefix);
    return {bytes.end() - prefix.payload_bytes, bytes.end()};
  }
};

std::vector<RecordedFrame> recorded_frames() {
  std::ifstream file(YOKE_SOURCE_DIR "/tests/remote/exchange_v1.txt");
  std::vector<RecordedFrame> frames;
  for (std::string sender, kind, digits; file >> sender >> kind >> digits;) {
    RecordedFrame& frame = frames.emplace_back(RecordedFrame{sender == "client", kind});
    for (std::size_t at = 0; at < digits.size(); at += 2) {
      frame.bytes.push_back(static_cast<std::byte>(std::stoi(digits.substr(at, 2), nullptr, 16)));
    }
  }
  EXPECT_GT(frames.size(), 20);
  return frames;
}

/// Sends one side's recorded frames, and checks that the other side answers as recorded.
void replay(std::span<const RecordedFrame> frames, bool as_client, RawPeer& peer) {
  for (const RecordedFrame& frame : frames) {
    if (frame.from_client == as_client) {
      peer.send_bytes(frame.bytes);
      continue;
    }
    if (frame.kind == "Drop") continue;  // like a ping, it may come at any time
    RawPeer::Received received = peer.read_message();
    while (received.kind == wire::Body::Ping || received.kind == wire::Body::Drop) received = peer.read_message();
    const std::string kind = wire::EnumNameBody(received.kind);
    ASSERT_EQ(kind + (received.text.empty() ? "" : "!"), frame.kind)
        << "frame " << &frame - frames.data() << received.text;
    EXPECT_EQ(received.payload, frame.payload()) << "frame " << &frame - frames.data();
  }
}

/// Repeats the calls of the recorded client. It waits for each answer, so that the order of the frames is fixed.
void run_recorded_client(const Device& device) {
  EXPECT_EQ(device.info().threads, 2);
  EXPECT_EQ(device.info().memory_bytes, 64 * mib);
  const Buffer<int> numbers = device.upload(std::vector{5, -6, 7});
  const Stream stream = device.stream();
  const Event added = stream.submit(test_kernels::add, std::vector{10, 20}, numbers.slice(1, 2));
  added.wait();
  EXPECT_EQ(added.times().threads, 1);
  EXPECT_THAT(stream.download(numbers).get(), ElementsAre(5, 4, 27));
  auto gather = test_kernels::gather(std::vector{2U, 0U}, numbers).priority(3).threads(1);
  EXPECT_THAT(device.submit(std::move(gather)).get(), ElementsAre(27, 5));
  EXPECT_THAT(waiting_for(device.submit(test_kernels::fail_with, ErrorCode::bad_input)), throws<BadInput>(""));

  EXPECT_TRUE(device.publish("numbers", numbers));
  EXPECT_FALSE(device.find<int>("letters"));
  const std::optional<Buffer<int>> found = device.find<int>("numbers");
  EXPECT_EQ(found.value_or(Buffer<int>()).size(), 3);
  EXPECT_THAT(device.signature_of("test.gather").parameters, SizeIs(3));
  EXPECT_THAT([&] { return device.allocate<char>(65 * mib); }, throws<OutOfMemory>("65 MiB"));
  EXPECT_EQ(device.status().memory_bytes, 64 * mib);
}

TEST_P(EveryTransport, ServesAClientOfVersion1) {
  TestServer server(GetParam());
  RawPeer client(server.endpoint());
  replay(recorded_frames(), true, client);
  EXPECT_TRUE(server.becomes_idle());
}

TEST_P(EveryTransport, UsesAServerOfVersion1) {
  const std::vector<RecordedFrame> frames = recorded_frames();
  const MockServer server(GetParam(), {}, frames.at(1).bytes);
  std::future<void> client = std::async(std::launch::async, run_recorded_client, server.client());
  replay(std::span(frames).subspan(2), false, server.peer());
  if (HasFatalFailure()) server.peer().hang_up();
  client.get();
}

}  // namespace
}  // namespace yoke::testing
