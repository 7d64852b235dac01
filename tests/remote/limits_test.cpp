// Tests the server's limits on pending connections, handles and published names.

#include <list>

#include "core/directory.hpp"
#include "remote/raw_peer.hpp"
#include "remote/server/session_manager.hpp"

namespace yoke::testing {
namespace {

TEST(Limits, SilentConnectionsCannotLockAClientOut) {
  if (thread_sanitizer) GTEST_SKIP() << "its threads are too heavy";
  TestServer server("unix");
  std::list<wire::Descriptor> silent;
  while (silent.size() < remote::SessionManager::max_pending_connections) {
    silent.push_back(
        wire::connect_to(wire::Address::parse(server.endpoint().address()), detail::Clock::now() + patience));
  }
  EXPECT_TRUE(works(server.connect()));
  EXPECT_TRUE(server.eventually_logs("no hello has come"));
}

TEST(Limits, AClientWithAllItsHandlesIsRefusedABufferUntilItDropsOne) {
  TestServer server("unix", {.memory_bytes = 256 * mib});
  RawPeer client(server.endpoint());
  client.handshake();
  for (std::uint64_t handle = 1; handle < wire::max_handles; ++handle)
    client.send_message(wire::CreateAllocate, handle, 0, false);
  for (std::uint64_t handle = 1; handle < wire::max_handles; ++handle) client.read_message(wire::Body::Reply);
  client.allocate(wire::max_handles, 0);

  EXPECT_THAT([&] { client.allocate(wire::max_handles + 1, 0); }, throws<OutOfMemory>("131072 buffers and streams"));
  client.send_message(wire::CreateDrop, 1);
  EXPECT_NO_THROW(client.allocate(wire::max_handles + 1, 0));
}

TEST(Limits, DroppingABufferFreesItsNames) {
  const Device device = open();
  Buffer<int> many_named = device.allocate<int>(1);
  const Buffer<int> latecomer = device.allocate<int>(1);
  for (std::size_t name = 0; name < detail::Directory::max_names; ++name)
    device.publish(std::to_string(name), many_named);

  EXPECT_THAT([&] { device.publish("late", latecomer); }, throws<OutOfMemory>("4096 published buffers"));
  many_named = {};
  EXPECT_TRUE(device.publish("late", latecomer));
}

}  // namespace
}  // namespace yoke::testing
