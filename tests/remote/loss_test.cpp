// Tests what happens when a client or a server disconnects or stops answering.

#include <atomic>

#include "remote/raw_peer.hpp"

namespace yoke::testing {
namespace {

using namespace std::chrono_literals;

TEST_P(EveryTransport, AClientLostDuringUploadsLeaksNothing) {
  TestServer server(GetParam());
  for (int round = 0; round < 10; ++round) {
    RawPeer client(server.endpoint());
    client.handshake();
    client.allocate(1, mib, true);
    client.send_piece(wire::PayloadKind::upload, 1, kib);
    client.allocate(2, mib);
    client.send(RawTask(0, test_kernels::add, {following(mib), resident(2, 0, mib)}));
    client.send_piece(wire::PayloadKind::argument, 0, kib);
    client.send(RawTask(1, test_kernels::increment, {resident(2, 0, mib)}));
    client.allocate(3, 0);  // its reply shows that all earlier messages have arrived
  }
  EXPECT_TRUE(server.becomes_idle());
  EXPECT_TRUE(server.eventually_logs("has left, with 2 tasks unfinished"));
}

TEST_P(EveryTransport, AClientLostDuringATaskLeaksNothing) {
  static constexpr Kernel<InOut<int>> run_until_cancelled{"test.run_until_cancelled"};
  std::atomic<int> runs = 0;
  TestServer::Settings settings{.threads = 1, .memory_bytes = 3 * mib};
  settings.kernels.add(run_until_cancelled, {.plan = [](Extent) { return Plan{.scratch_bytes = mib}; },
                                             .cpu =
                                                 [&](Team& team, std::span<int>) {
                                                   ++runs;
                                                   eventually([&] { return team.throw_if_cancelled(), false; });
                                                 }});
  TestServer server(GetParam(), settings);
  const Device bystander = server.connect();
  {
    RawPeer client(server.endpoint());
    client.handshake();
    client.allocate(1, mib);
    for (unsigned slot = 0; slot < 3; ++slot) client.send(RawTask(slot, run_until_cancelled, {resident(1, 0, mib)}));
    ASSERT_TRUE(eventually([&] { return runs == 1; }));
    client.send_message(wire::CreateAllocate, 2, 2 * mib, false);  // waits for the task's scratch memory
  }
  EXPECT_TRUE(server.becomes_idle());
  EXPECT_EQ(runs, 1);
  EXPECT_TRUE(works(bystander));
}

TEST_P(EveryTransport, LosingTheServerFailsPendingAndLaterCalls) {
  const MockServer server(GetParam());
  const Device& device = server.client();
  const auto is_lost = throws<DeviceLost>(device.info().name, "the server is lost: the connection has closed");
  const std::vector<int> contents(4 * mib);
  const Event task = device.submit(test_kernels::nothing);
  const BlockingCall upload([&] { EXPECT_THAT([&] { return device.upload(contents); }, is_lost); });
  server.peer().read_message(wire::Body::Allocate);
  server.peer().send_message(wire::CreateReply, 1, 0, false, 0, 0, 0);
  server.peer().read_message(wire::Body::Piece);

  server.peer().hang_up();
  EXPECT_THAT(waiting_for(task), is_lost);
  EXPECT_FALSE(task.cancel());
  EXPECT_THAT(waiting_for(device.stream().mark()), is_lost);
  EXPECT_THAT([&] { return device.allocate<int>(1); }, is_lost);
  EXPECT_THAT([&] { device.status(); }, is_lost);
}

TEST_P(EveryTransport, ASilentServerIsLost) {
  const MockServer server(GetParam(), {.queue_tasks = 1, .patience = 500ms});
  const Device& device = server.client();
  const auto is_lost = throws<DeviceLost>("no sign of life for 0.5 s");
  const Event task = device.submit(test_kernels::nothing);
  const BlockingCall allocation([&] { EXPECT_THAT([&] { return device.allocate<int>(1); }, is_lost); });
  const BlockingCall status([&] { EXPECT_THAT([&] { device.status(); }, is_lost); });
  EXPECT_THAT(waiting_for(device.submit(test_kernels::nothing)), is_lost);  // blocked on the full queue first
  EXPECT_THAT(waiting_for(task), is_lost);
}

TEST_P(EveryTransport, OpeningAServerThatNeverAnswersFails) {
  const ScratchFolder folder;
  const std::string address = GetParam() == "unix" ? "unix:" + folder / "socket" : "tcp://127.0.0.1:0";
  const wire::Listener listener(wire::Address::parse(address), "");
  const DeviceOptions options{.key_file = folder.write("key", std::string(32, 'k')), .patience = 50ms};
  EXPECT_THAT([&] { open(listener.address().text(), options); }, throws<IoError>(listener.address().text()));
}

// Both timeouts are tested together, so that they share the five seconds that the server waits for a `Hello`.
TEST(Timeouts, EndASilentConnectionButNotOneToABusyServer) {
  TestServer server("tcp");
  const Device device = server.connect({.patience = 2s});
  const Gate gate;
  const Event long_task = occupy(device, gate);

  EXPECT_THAT(RawPeer(server.endpoint()).read_message(wire::Body::Goodbye).text, HasSubstr("no hello has come"));
  gate.open();
  EXPECT_NO_THROW(long_task.wait());
}

TEST_P(EveryTransport, APoolSurvivesLosingAServerWithMoreDevicesThanMaxAttempts) {
  const DeviceOptions options{.kernels = test_kernels::all(), .threads = 1};
  auto lost_server =
      std::make_unique<PrivateServer>(GetParam(), std::vector(Pool::max_attempts + 1, open("cpu", options)));
  const Pool pool = open_pool(std::array<std::string, 2>{lost_server->address(), "cpu"},
                              {.kernels = options.kernels, .threads = 1, .key_file = lost_server->key_file()});
  const Gate gate;
  const Event task = pool.submit(1, [&](std::size_t member) {
    return member + 1 < pool.devices().size() ? test_kernels::await_cancellation(gate.id()) : test_kernels::nothing();
  });
  gate.await_arrivals();
  lost_server.reset();

  EXPECT_NO_THROW(task.wait());
  EXPECT_TRUE(pool.devices().front().lost());
  EXPECT_FALSE(pool.devices().back().lost());
}

TEST_P(EveryTransport, APoolDeliversEachResultOnceThoughAServerIsLost) {
  constexpr int tasks = 20;
  auto lost_server = std::make_unique<TestServer>(GetParam());
  const TestServer survivor(GetParam());
  const Pool pool({{lost_server->connect(), 1.0}, {survivor.connect(), 1.0}});
  std::vector<Future<std::vector<int>>> results;
  std::vector<Event> counted;
  std::atomic<int> deliveries = 0;
  const std::array<Gate, 2> gates;
  for (int task = 0; task < tasks; ++task) {
    results.push_back(pool.submit(1, [&, task](std::size_t member) {
      return test_kernels::hold_then_read(gates.at(member).id(), std::vector{task});
    }));
    counted.push_back(results.back().then([&](const Event&) { ++deliveries; }));
  }
  gates[0].await_arrivals();

  const BlockingCall shutdown([&] { lost_server.reset(); });
  gates[1].open();
  for (int task = 0; task < tasks; ++task) EXPECT_THAT(results[task].get(), ElementsAre(task));
  gates[0].open();
  for (const Event& event : counted) event.wait();
  EXPECT_EQ(deliveries, tasks);
  EXPECT_EQ(gates[1].arrivals(), tasks);
}

}  // namespace
}  // namespace yoke::testing
