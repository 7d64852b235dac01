// Tests flow control: large transfers must not delay small tasks, and a slow reader must not delay other clients.

#include "core/builtin_kernels.hpp"
#include "remote/raw_peer.hpp"

namespace yoke::testing {
namespace {

/// Far more than a ring or a socket can buffer while nobody reads.
constexpr std::size_t bulk_bytes = 16 * mib;

/// Returns how many payload bytes arrive before the message of this kind for slot 1.
std::size_t bytes_ahead_of_second_task(RawPeer& peer, wire::Body kind) {
  for (std::size_t bytes = 0;;) {
    const RawPeer::Received received = peer.read_message();
    if (received.kind == wire::Body::NONE) return SIZE_MAX;
    if (received.kind == kind && received.slot == 1) return bytes;
    bytes += received.payload_bytes;
  }
}

TEST_P(EveryTransport, ASmallTaskOvertakesALargeArgument) {
  MockServer server(GetParam());
  server.client().submit(test_kernels::keep_positive, std::vector<int>(bulk_bytes / sizeof(int)));
  server.client().submit(test_kernels::nothing);
  EXPECT_LT(bytes_ahead_of_second_task(server.peer(), wire::Body::Submit), bulk_bytes / 2);
}

TEST_P(EveryTransport, ASmallArrayOvertakesALargeOne) {
  MockServer server(GetParam());
  server.client().submit(test_kernels::keep_positive, std::vector<int>(bulk_bytes / sizeof(int)));
  server.client().submit(test_kernels::keep_positive, std::vector<int>(wire::max_attached_bytes));
  EXPECT_LT(bytes_ahead_of_second_task(server.peer(), wire::Body::Piece), bulk_bytes / 2);
}

TEST_P(EveryTransport, ATaskRunsWhileUploadsAreUnderWay) {
  TestServer server(GetParam());
  RawPeer client(server.endpoint());
  client.handshake();
  client.allocate(1, 16, true);
  client.send_piece(wire::PayloadKind::upload, 1, 8);
  client.send(RawTask(0, test_kernels::keep_positive, {following(16)}));
  client.send_piece(wire::PayloadKind::argument, 0, 8);

  client.send(RawTask(1, test_kernels::nothing));
  EXPECT_EQ(client.read_message(wire::Body::Done).slot, 1);
  EXPECT_EQ(server.status().queued, 1);
  client.send_piece(wire::PayloadKind::argument, 0, 8);
  EXPECT_THAT(client.read_message(wire::Body::Done).text, IsEmpty());
}

TEST_P(EveryTransport, ASmallTaskOvertakesALargeResult) {
  TestServer server(GetParam(), {.threads = 1});
  const Device bystander = server.connect();
  RawPeer client(server.endpoint());
  client.handshake();
  client.allocate(1, bulk_bytes);
  client.send(RawTask(0, detail::download_kernel, {resident(1, 0, bulk_bytes)}));
  client.read_message(wire::Body::Done);

  client.send(RawTask(1, test_kernels::nothing));
  client.send_message(wire::CreateDrop, 1);
  ASSERT_TRUE(server.becomes_idle());
  bystander.submit(test_kernels::nothing).wait();  // ensures the only worker has posted slot 1's `Done`
  EXPECT_LT(bytes_ahead_of_second_task(client, wire::Body::Done), bulk_bytes / 2);
}

TEST_P(EveryTransport, AClientThatDoesNotReadPausesOnlyItself) {
  constexpr std::size_t result_bytes = mib;
  constexpr unsigned tasks = 24;
  TestServer server(GetParam(), {.client_memory_bytes = 2 * result_bytes});
  const Device bystander = server.connect();
  RawPeer non_reader(server.endpoint());
  non_reader.handshake();
  non_reader.allocate(1, result_bytes);
  for (unsigned slot = 0; slot < tasks; ++slot) {
    non_reader.send(RawTask(slot, detail::download_kernel, {resident(1, 0, result_bytes)}));
  }

  ASSERT_TRUE(eventually([&] {
    const ClientStatus client = bystander.status().other_clients.at(0);
    return client.queued >= tasks / 2 && client.running == 0 &&
           client.tasks.at(0).state == "waiting for its client to read results";
  }));
  EXPECT_TRUE(works(bystander));
  EXPECT_GE(server.status().queued, tasks / 2);

  for (std::size_t bytes = 0; bytes < tasks * result_bytes;)
    bytes += non_reader.read_message(wire::Body::Piece).payload_bytes;
  EXPECT_TRUE(server.becomes_idle(result_bytes));
}

}  // namespace
}  // namespace yoke::testing
