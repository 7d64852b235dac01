// Tests the public `Server`: exporting devices, draining, and shutting down.

#include "remote/raw_peer.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryTransport, AServerExportsSeveralDevices) {
  const std::array devices{open("cpu", {test_kernels::all(), 1}), open("cpu", {test_kernels::all(), 3})};
  const PrivateServer server(GetParam(), devices);
  const DeviceOptions options{.key_file = server.key_file()};
  const auto threads_in_pool = [&](const std::string& spec) {
    const Pool pool = open_pool({&spec, 1}, options);
    std::vector<unsigned> threads;
    for (const Device& device : pool.devices()) threads.push_back(device.info().threads);
    return threads;
  };

  const Device first = server.connect();
  const Device second = open(server.address() + "#1", options);
  const Buffer<int> buffer = second.allocate<int>(1);
  second.publish("name", buffer);
  EXPECT_EQ(devices[1].status().memory_used_bytes, sizeof(int));
  EXPECT_FALSE(first.find<int>("name"));
  EXPECT_THAT(first.status().other_clients, IsEmpty());

  EXPECT_THAT(threads_in_pool(server.address()), ElementsAre(1, 3));
  EXPECT_THAT(threads_in_pool(server.address() + "#1"), ElementsAre(3));
  EXPECT_THAT([&] { open(server.address() + "#2", options); }, throws<IoError>("no device #2; its last is #1"));
}

TEST(Server, RefusesWhatItCannotServe) {
  const TestServer server("unix");
  EXPECT_THAT([&] { PrivateServer("unix", server.connect()); }, throws<InvalidArgument>("belongs to another server"));
  EXPECT_THAT([] { PrivateServer("unix", std::span<const Device>()); }, throws<InvalidArgument>("needs a device"));
}

TEST(Server, DrainingRefusesNewClientsAndLetsPresentOnesGoOn) {
  TestServer server("unix");
  Server& draining = server.endpoint().server;
  const Device busy = server.connect();
  const Device idle = server.connect();
  const Gate gate;
  const Event task = occupy(busy, gate);

  EXPECT_FALSE(draining.drain({}));
  EXPECT_THAT([&] { server.connect(); }, throws<IoError>("is `yoke serve` listening there?"));
  gate.open();
  EXPECT_NO_THROW(task.wait());
  EXPECT_TRUE(works(idle));
}

TEST(Server, DrainingEndsWithTheLastClient) {
  TestServer server("unix");
  auto client = std::make_unique<Device>(server.connect());
  const BlockingCall drain([&] { EXPECT_TRUE(server.endpoint().server.drain(patience)); });
  EXPECT_TRUE(drain.blocks());
  client.reset();
}

TEST_P(EveryTransport, AClosingServerTellsItsClientsAndCancelsTheirTasks) {
  auto server = std::make_unique<TestServer>(GetParam());
  const Device client = server->connect();
  const Gate gate;
  const Event task = client.submit(test_kernels::await_cancellation, gate.id());
  gate.await_arrivals();
  server.reset();
  EXPECT_THAT(waiting_for(task), throws<DeviceLost>("the server is shutting down"));
}

}  // namespace
}  // namespace yoke::testing
