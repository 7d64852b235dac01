// Tests how a server handles a client that breaks the protocol.

#include "core/builtin_kernels.hpp"
#include "remote/raw_peer.hpp"

namespace yoke::testing {
namespace {

using test_kernels::increment;
using test_kernels::keep_positive;
using test_kernels::nothing;
using wire::Body;
using wire::PayloadKind;

/// Runs a server with one well-behaved client, the bystander, and checks after each test that it is unaffected.
class Protocol : public EveryTransport {
 protected:
  using Action = std::function<void(RawPeer&)>;

  static constexpr std::size_t quota_bytes = 4 * mib;
  /// The handle and the size of the buffer that `expect_disconnected` allocates for the misbehaving client.
  static constexpr std::uint64_t own = 100;
  static constexpr std::size_t own_bytes = 64;

  void TearDown() override {
    EXPECT_TRUE(works(bystander));
    EXPECT_THAT(bystander.download(bystander_buffer).get(), ElementsAre(7));
    EXPECT_TRUE(server.becomes_idle(sizeof(int)));
  }

  /// Runs `action` on a new connection, and expects the server to close it with a `Goodbye` that contains `reason`.
  void expect_refused(const std::string& reason, const Action& action) {
    SCOPED_TRACE(reason);
    RawPeer offender(server.endpoint());
    action(offender);
    EXPECT_THAT(offender.read_message(Body::Goodbye).text, HasSubstr(reason));
    EXPECT_EQ(offender.read_message().kind, Body::NONE);
  }

  /// Like `expect_refused`, but first does the handshake and allocates the buffer `own`.
  void expect_disconnected(const std::string& reason, const Action& action) {
    expect_refused(reason, [&](RawPeer& client) {
      client.handshake();
      client.allocate(own, own_bytes);
      action(client);
    });
  }

  void expect_disconnected(const std::string& reason, const RawTask& task, std::size_t payload_bytes = 0) {
    expect_disconnected(reason, [&](RawPeer& client) { client.send(task, payload_bytes); });
  }

  TestServer server{GetParam(), {.client_memory_bytes = quota_bytes}};
  const Device bystander = server.connect();
  const Buffer<int> bystander_buffer = bystander.upload(std::vector{7});
  const wire::Parameter ints = remote::encode(detail::Passing<In<int>>::parameter);
};

INSTANTIATE_TEST_SUITE_P(Remote, Protocol, ::testing::Values("unix", "tcp"),
                         [](const auto& transport) { return transport.param; });

RawTask held(RawTask task) {
  task.held = true;
  return task;
}

TEST_P(Protocol, RefusesABadHello) {
  expect_refused("versions 2 to 3 of the protocol, and the server version 1",
                 [](RawPeer& peer) { peer.send_message(wire::CreateHelloDirect, 2, 3, 0, "newer"); });
  expect_refused("versions 0 to 0",
                 [](RawPeer& peer) { peer.send_message(wire::CreateHelloDirect, 0, 0, 0, "older"); });
  expect_refused("no device #1", [](RawPeer& peer) { peer.send_message(wire::CreateHelloDirect, 1, 1, 1, "lost"); });
  expect_refused("must be a hello", [](RawPeer& peer) { peer.send_message(wire::CreateAllocate, 1, 8, false); });
  expect_refused("must be a hello", [](RawPeer& peer) { peer.send(RawTask(0, nothing), 8); });
  expect_disconnected("and no other",
                      [](RawPeer& peer) { peer.send_message(wire::CreateHelloDirect, 1, 1, 0, "again"); });
}

TEST_P(Protocol, SanitisesAClientsNameForLogs) {
  RawPeer peer(server.endpoint());
  peer.send_message(wire::CreateHelloDirect, 1, 9, 0, ("a\n\x1b\xff" + std::string(100, 'b')).c_str());
  EXPECT_EQ(peer.read_message().kind, Body::Welcome);
  EXPECT_TRUE(server.eventually_logs("a???" + std::string(60, 'b') + " ("));
}

TEST_P(Protocol, RefusesBadFrames) {
  const auto prefix = [](std::uint32_t message_bytes, std::uint32_t payload_bytes) {
    return [sizes = std::array{message_bytes, payload_bytes}](RawPeer& peer) {
      peer.send_bytes(std::as_bytes(std::span(sizes)));
    };
  };
  expect_refused("outside the limits",
                 [](RawPeer& peer) { peer.send_bytes(std::as_bytes(std::span("GET / HTTP/1.1\r\n"))); });
  expect_disconnected("outside the limits", prefix(0, 0));
  expect_disconnected("outside the limits", prefix(wire::max_message_bytes + 1, 0));
  expect_disconnected("outside the limits", prefix(8, wire::max_payload_bytes + 1));
  expect_disconnected("malformed", [](RawPeer& peer) { peer.send_frame(std::as_bytes(std::span("no FlatBuffer"))); });
  expect_disconnected("malformed", [](RawPeer& peer) { peer.send_frame(std::as_bytes(std::span(""))); });
  expect_disconnected("no use for", [](RawPeer& peer) { peer.send(wire::CreatePing, 8); });
  expect_disconnected("no use for", [](RawPeer& peer) { peer.send_piece(PayloadKind::result, 0, 8); });
  expect_disconnected("does not take",
                      [](RawPeer& peer) { peer.send_message(wire::CreateGoodbyeDirect, "I am a server"); });
}

TEST_P(Protocol, CleansUpAfterAClientThatHangsUpInsideAFrame) {
  wire::Builder builder;
  const RawTask task(0, test_kernels::fill, {attached(4), resident(own, 0, 4)});
  builder.Finish(wire::CreateMessage(builder, Body::Submit, task(builder).Union()));
  const wire::FramePrefix prefix{builder.GetSize(), 4};
  std::string frame(reinterpret_cast<const char*>(&prefix), sizeof prefix);
  frame.append(reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()).append(4, '\0');

  for (const std::size_t kept : {sizeof prefix - 1, frame.size() / 2, frame.size() - 1}) {
    RawPeer peer(server.endpoint());
    peer.handshake();
    peer.allocate(own, own_bytes);
    peer.send_bytes(std::as_bytes(std::span(frame).first(kept)));
    peer.hang_up();
    EXPECT_TRUE(server.becomes_idle(sizeof(int)));
  }
  EXPECT_TRUE(server.eventually_logs("has left, with 0 tasks unfinished"));
}

TEST_P(Protocol, RefusesHandlesThatAreNotTheClients) {
  constexpr std::uint64_t bystanders = 1;
  const wire::Slice theirs(bystanders, 0, sizeof(int));
  expect_disconnected("has no buffer 1", RawTask(0, increment, {resident(bystanders, 0, sizeof(int))}));
  expect_disconnected("has no buffer 1",
                      [&](RawPeer& peer) { peer.send_piece(PayloadKind::upload, bystanders, sizeof(int)); });
  expect_disconnected("has no buffer 1",
                      [&](RawPeer& peer) { peer.send_message(wire::CreatePublishDirect, 2, "x", &ints, &theirs); });
  expect_disconnected("has no buffer 100", [&](RawPeer& peer) {
    peer.send_message(wire::CreateDrop, bystanders);
    peer.send_message(wire::CreateDrop, own);
    peer.send(RawTask(0, increment, {resident(own, 0, 4)}));
  });
  expect_disconnected("has no buffer 5", [](RawPeer& peer) {
    EXPECT_THROW(peer.allocate(5, SIZE_MAX), OutOfMemory);
    peer.send(RawTask(0, increment, {resident(5, 0, 4)}));
  });
  expect_disconnected("buffer 100 already",
                      [](RawPeer& peer) { peer.send_message(wire::CreateAllocate, own, 8, false); });
}

TEST_P(Protocol, RefusesSlicesThatAreOutOfRangeOrMisaligned) {
  const auto on_slice = [](std::size_t offset, std::size_t bytes) {
    return RawTask(0, increment, {resident(own, offset, bytes)});
  };
  expect_disconnected("has 64 bytes, and not 68 from 0", on_slice(0, 68));
  expect_disconnected("has 64 bytes, and not 0 from 68", on_slice(68, 0));
  expect_disconnected("has 64 bytes", on_slice(8, SIZE_MAX - 3));
  expect_disconnected("has 64 bytes", on_slice(SIZE_MAX - 3, 8));
  expect_disconnected("cut within an element", on_slice(2, 4));
  expect_disconnected("does not suit", on_slice(0, 6));
}

TEST_P(Protocol, RefusesToWriteAPublishedBufferOrReadBeyondIt) {
  const Buffer<int> whole = bystander.upload(std::vector{1, 2, 3});
  bystander.publish("middle", whole.slice(1, 1));
  const auto after_finding = [&](const RawTask& task) {
    return [&, task](RawPeer& peer) {
      peer.send_message(wire::CreateFindDirect, 5, "middle", &ints);
      peer.send(task);
    };
  };
  expect_disconnected("read-only", after_finding(RawTask(0, increment, {resident(5, 0, 4)})));
  expect_disconnected("read-only", after_finding(RawTask(0, detail::clear_failure_kernel, {resident(5, 0, 4)})));
  expect_disconnected("has 4 bytes", after_finding(RawTask(0, keep_positive, {resident(5, 0, 8)})));
  expect_disconnected("overruns buffer 5", [&](RawPeer& peer) {
    peer.send_message(wire::CreateFindDirect, 5, "middle", &ints);
    peer.send_piece(PayloadKind::upload, 5, 4);
  });
  expect_disconnected("too long", [&](RawPeer& peer) {
    peer.send_message(wire::CreateFindDirect, 5, std::string(256, 'x').c_str(), &ints);
  });
  EXPECT_THAT(bystander.download(whole).get(), ElementsAre(1, 2, 3));
}

TEST_P(Protocol, RefusesToShowAHalfUploadedBuffer) {
  const auto upload_half = [](RawPeer& peer) {
    peer.allocate(5, 16, true);
    peer.send_piece(PayloadKind::upload, 5, 8);
  };
  expect_disconnected("not been uploaded whole", [&](RawPeer& peer) {
    upload_half(peer);
    peer.send(RawTask(0, detail::download_kernel, {resident(5, 0, 16)}));
  });
  expect_disconnected("not been uploaded whole", [&](RawPeer& peer) {
    upload_half(peer);
    const wire::Slice all(5, 0, 16);
    peer.send_message(wire::CreatePublishDirect, 6, "half", &ints, &all);
  });
  expect_disconnected("overruns buffer 5", [&](RawPeer& peer) {
    upload_half(peer);
    peer.send_piece(PayloadKind::upload, 5, 9);
  });
}

TEST_P(Protocol, RefusesPiecesThatOverrunTheirArgument) {
  const auto piece = [](std::size_t bytes, std::uint8_t argument) {
    return [=](RawPeer& peer) {
      peer.send(RawTask(0, keep_positive, {following(16)}));
      peer.send_piece(PayloadKind::argument, 0, 8);
      peer.send_piece(PayloadKind::argument, 0, bytes, argument);
    };
  };
  expect_disconnected("overruns its argument", piece(9, 0));
  expect_disconnected("overruns its argument", piece(1, 1));
  expect_disconnected("overruns its argument", piece(1, 255));
}

TEST_P(Protocol, RefusesSlotsThatAreBusyOrUnknown) {
  expect_disconnected("slot 4096 is not free", RawTask(wire::max_queue_tasks, nothing));
  expect_disconnected("slot 3 is not free", [](RawPeer& peer) {
    peer.send(held(RawTask(3, increment, {resident(own, 0, 4)})));
    peer.send(RawTask(3, nothing));
  });
  RawTask follower(0, nothing);
  follower.after = {0};
  expect_disconnected("slot 0 has had no task", follower);
  follower.after.resize(wire::max_queue_tasks + 1);
  expect_disconnected("follows too many", follower);
  expect_disconnected("slot 9 has had no task",
                      [](RawPeer& peer) { peer.send_message(wire::CreateCancel, 1, 9, false); });
  expect_disconnected("has had no task", [](RawPeer& peer) { peer.send_piece(PayloadKind::argument, UINT64_MAX, 4); });
  expect_disconnected("waits for nothing", [](RawPeer& peer) {
    peer.send(RawTask(0, nothing));
    peer.send_message(wire::CreateRelease, 0, 0);
  });
}

TEST_P(Protocol, SaysGoodbyeLastThoughWorkersAreReporting) {
  for (int round = 0; round < 20; ++round) {
    expect_disconnected("has had no task", [&](RawPeer& peer) {
      for (int slot = 0; slot <= round; ++slot) peer.send(RawTask(slot, nothing));
      peer.send_message(wire::CreateCancel, 1, 99, false);
    });
  }
}

TEST_P(Protocol, RefusesArgumentsThatDoNotSuitTheirParameters) {
  using test_kernels::fill;
  using test_kernels::gather;
  expect_disconnected("does not suit", RawTask(0, increment, {attached(4)}), 4);
  expect_disconnected("does not suit", RawTask(0, increment, {following(4)}));
  expect_disconnected("does not suit", RawTask(0, increment, {{{own, 0, 4}, static_cast<wire::Source>(3)}}));
  expect_disconnected("does not suit", RawTask(0, fill, {resident(own, 0, 4), resident(own, 0, 4)}));
  expect_disconnected("does not suit", RawTask(0, gather, {following(4), resident(own, 0, 4)}));
  expect_disconnected("does not suit", RawTask(0, gather, {resident(own, 0, 4), resident(own, 0, 4)}));
  expect_disconnected("wrong size", RawTask(0, fill, {attached(8), resident(own, 0, 4)}), 8);
  expect_disconnected("overrun its payload", RawTask(0, keep_positive, {attached(8)}), 4);
  expect_disconnected("longer than its arguments", RawTask(0, keep_positive, {attached(4)}), 8);
  expect_disconnected("don't match", RawTask(0, increment));

  RawTask odd(0, increment, {resident(own, 0, 4)});
  odd.parameters = {{0, 0, 0, 0}};
  expect_disconnected("no known type", odd);
  odd.parameters.assign(detail::max_parameters + 1, ints);
  expect_disconnected("too many parameters", odd);
}

// A task above the quota does not count against the client's queue, and a transfer uses none of the quota. So without
// this rule, nothing would limit the memory of such tasks.
TEST_P(Protocol, RefusesALargeArrayThatDoesNotComeInPieces) {
  constexpr std::size_t bytes = quota_bytes + 1;
  expect_disconnected("must follow in pieces", [](RawPeer& peer) {
    peer.send(held(RawTask(0, detail::download_kernel, {attached(bytes)})), bytes);
    peer.send_message(wire::CreateGoodbyeDirect, "this would be refused too");
  });
}

TEST_P(Protocol, FailsTasksThatClaimHugeSizesAndKeepsTheirClient) {
  RawPeer peer(server.endpoint());
  peer.handshake();
  EXPECT_THAT([&] { peer.allocate(1, SIZE_MAX, true); }, throws<OutOfMemory>("each client's quota"));
  peer.send(RawTask(0, keep_positive, {following(SIZE_MAX - 3)}));
  EXPECT_THAT(peer.read_message(Body::Done).text, HasSubstr("each client's quota"));
  peer.send(RawTask(0, detail::download_kernel, {following(SIZE_MAX)}));
  EXPECT_THAT(peer.read_message(Body::Done).text, HasSubstr("the server has no room"));
  peer.send_piece(PayloadKind::argument, 0, 8);
  peer.send(RawTask(0, nothing));
  EXPECT_THAT(peer.read_message(Body::Done).text, IsEmpty());
}

TEST_P(Protocol, DisconnectsAClientThatOverfillsItsQueue) {
  expect_disconnected("more than its queue holds", [](RawPeer& peer) {
    for (unsigned slot = 0; slot <= wire::max_queue_bytes / quota_bytes; ++slot) {
      peer.send(RawTask(slot, detail::download_kernel, {following(quota_bytes)}));
    }
  });
}

}  // namespace
}  // namespace yoke::testing
