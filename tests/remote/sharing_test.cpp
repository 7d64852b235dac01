// Tests fairness, quotas and isolation among several clients of one device.

#include <fmt/format.h>

#include <cerrno>

#include "remote/test_server.hpp"

namespace yoke::testing {
namespace {

using ::testing::UnorderedElementsAre;

TEST_P(EveryTransport, ANewClientThatNeedsEveryCoreRunsBeforeTenBusyOnes) {
  const TestServer server(GetParam());
  std::vector<Device> flooders;
  for (int count = 0; count < 10; ++count) flooders.emplace_back(server.connect()).submit(test_kernels::nothing).wait();
  const Device newcomer = server.connect();
  const std::array<Gate, 2> gates;
  for (const std::size_t core : {0, 1}) {
    flooders[core].submit(test_kernels::hold, gates[core].id());
    gates[core].await_arrivals();
  }
  std::vector<Future<std::vector<std::uint64_t>>> flood;
  for (std::size_t task = 0; task < 200; ++task) flood.push_back(flooders[task % 10].submit(test_kernels::ticket));
  ASSERT_TRUE(server.eventually_queues(200));
  auto whole_device = newcomer.submit(test_kernels::ticket().threads(2));
  ASSERT_TRUE(server.eventually_queues(201));

  gates[0].open();
  ASSERT_TRUE(eventually([&] { return server.status().running < 2 || server.status().queued < 201; }));
  gates[1].open();

  const std::uint64_t ticket = whole_device.get().at(0);
  EXPECT_EQ(std::ranges::count_if(flood, [&](auto& task) { return task.get().at(0) < ticket; }), 0);
}

TEST_P(EveryTransport, AClientSeesItsQuotaAsItsDevice) {
  const TestServer server(GetParam(), {.threads = 3, .client_threads = 2, .client_memory_bytes = mib});
  const Device client = server.connect();
  EXPECT_EQ(client.info().threads, 2);
  EXPECT_EQ(client.info().memory_bytes, mib);
  EXPECT_EQ(client.status().memory_bytes, 64 * mib);
  EXPECT_THAT(client.submit(test_kernels::team_size, 1e9).get(), ElementsAre(2));

  EXPECT_THAT(waiting_for(client.submit(test_kernels::nothing().threads(3))),
              throws<InvalidArgument>("asks for 3 threads, but each client has 2"));
  const auto names_the_quota = throws<OutOfMemory>("each client's quota is", "(1048576 bytes)", "--client-memory");
  EXPECT_THAT(waiting_for(client.submit(test_kernels::use_scratch, 2 * mib)), names_the_quota);
  EXPECT_THAT(waiting_for(client.submit(test_kernels::keep_positive, std::vector<int>(mib))), names_the_quota);
  const Buffer<char> all = client.allocate<char>(mib);
  EXPECT_THAT([&] { return client.allocate<char>(1); }, names_the_quota);
  EXPECT_THAT(waiting_for(client.submit(test_kernels::use_scratch, kib)), names_the_quota);
  EXPECT_TRUE(works(server.connect()));
}

TEST_P(EveryTransport, AClientAtItsQuotaOfCoresHoldsUpNoOther) {
  const TestServer server(GetParam(), {.client_threads = 1});
  const Device greedy = server.connect();
  const Gate gate;
  for (int task = 0; task < 2; ++task) greedy.submit(test_kernels::hold, gate.id());
  gate.await_arrivals();
  ASSERT_TRUE(server.eventually_queues(1));
  EXPECT_TRUE(works(server.connect()));
  EXPECT_EQ(gate.arrivals(), 1);
}

TEST_P(EveryTransport, OneBudgetOfMemoryCoversAllClients) {
  const TestServer server(GetParam(), {.memory_bytes = mib});
  const Buffer<char> most = server.connect().allocate<char>(768 * kib);
  EXPECT_THAT([&] { return server.connect().allocate<char>(512 * kib); },
              throws<OutOfMemory>("the device's budget", "buffers hold 768"));
}

TEST_P(EveryTransport, APublishedBufferOutlivesItsPublisher) {
  TestServer server(GetParam());
  const Device reader = server.connect();
  std::optional<Buffer<int>> found;
  {
    const Device publisher = server.connect();
    const Buffer<int> database = publisher.upload(std::vector{1, 2, 3});
    EXPECT_FALSE(reader.find<int>("database"));
    EXPECT_TRUE(publisher.publish("database", database));
    EXPECT_FALSE(reader.publish("database", reader.allocate<int>(1)));
    found = reader.find<int>("database");
  }
  ASSERT_TRUE(server.eventually_logs("has left"));
  EXPECT_THAT(reader.download(found.value_or(Buffer<int>())).get(), ElementsAre(1, 2, 3));
  EXPECT_TRUE(server.connect().find<int>("database"));
  EXPECT_TRUE(server.becomes_idle(3 * sizeof(int)));

  found.reset();
  EXPECT_TRUE(server.becomes_idle());
  EXPECT_FALSE(reader.find<int>("database"));
}

std::vector<std::string> groups_of(const ClientStatus& client) {
  std::vector<std::string> lines;
  lines.reserve(client.tasks.size());
  for (const auto& [kernel, state, count] : client.tasks)
    lines.push_back(fmt::format("{} {} {}", count, kernel, state));
  return lines;
}

TEST_P(EveryTransport, StatusSaysWhyEachTaskOfOtherClientsWaits) {
  const TestServer server(GetParam(), {.threads = 3, .memory_bytes = 64 * kib, .client_threads = 2});
  const std::array clients{server.connect(), server.connect(), server.connect()};
  const Device elsewhere = open("cpu", {test_kernels::all(), 1});
  const Gate gate;
  clients[2].submit(test_kernels::nothing).wait();  // uses core time, so this client is scheduled last

  const Stream stream = clients[0].stream();
  stream.submit(test_kernels::hold_scratch(gate.id(), 40 * kib).threads(2));
  gate.await_arrivals();
  stream.mark();
  stream.mark();
  clients[0].submit(test_kernels::nothing);
  clients[0].submit(test_kernels::nothing().after(occupy(elsewhere, gate)));
  clients[1].submit(test_kernels::use_scratch, 40 * kib);
  clients[1].submit(test_kernels::nothing().threads(2));
  ASSERT_TRUE(server.eventually_queues(6));
  clients[2].submit(test_kernels::nothing);
  ASSERT_TRUE(server.eventually_queues(7));

  const std::vector<ClientStatus> others = server.connect().status().other_clients;
  ASSERT_THAT(others, SizeIs(3));
  EXPECT_THAT(groups_of(others[0]),
              UnorderedElementsAre("1 test.hold_scratch running", "2 yoke.mark waiting for earlier tasks",
                                   "1 test.nothing waiting for room in its client's quota",
                                   "1 test.nothing waiting for its data or for another device"));
  EXPECT_THAT(groups_of(others[1]),
              UnorderedElementsAre("1 test.use_scratch waiting for memory", "1 test.nothing waiting for cores"));
  EXPECT_THAT(groups_of(others[2]), ElementsAre("1 test.nothing waiting for its turn"));
  EXPECT_THAT(others[0].name, ::testing::StartsWith(program_invocation_short_name));
  EXPECT_EQ(others[0].running, 1);
  EXPECT_EQ(others[0].queued, 4);
  EXPECT_EQ(others[0].memory_used_bytes, 40 * kib);
}

TEST_P(EveryTransport, FreshMemoryNeverShowsAnotherClientsData) {
  static constexpr std::size_t size = 1000;
  static constexpr Kernel<Result<std::byte>> read_then_dirty_scratch{"test.read_then_soil_scratch"};
  TestServer::Settings settings{.threads = 1};
  settings.kernels.add(read_then_dirty_scratch,
                       {.plan = [] { return Plan{.scratch_bytes = size, .result_size = size}; },
                        .cpu =
                            [](Team& team, Result<std::byte> result) {
                              std::ranges::copy(team.scratch(), result.elements().begin());
                              std::ranges::fill(team.scratch(), std::byte{7});
                            }});
  const TestServer server(GetParam(), settings);
  const std::array clients{server.connect(), server.connect()};
  for (std::size_t round = 0; round < 10; ++round) {
    const Device& client = clients[round % 2];
    EXPECT_THAT(client.submit(read_then_dirty_scratch).get(), Each(std::byte{0}));
    EXPECT_THAT(client.submit(test_kernels::leave_result, size).get(), Each(0));
    const Buffer<int> buffer = client.allocate<int>(size);
    EXPECT_THAT(client.download(buffer).get(), Each(0));
    client.submit(test_kernels::fill, 7, buffer);
    EXPECT_THAT(client.download(buffer).get(), Each(7));
  }
}

// Large blocks are allocated differently from small ones, so they need their own test.
TEST_P(EveryTransport, LargeFreshMemoryNeverShowsAnotherClientsTransfers) {
  constexpr std::size_t size = 2 * mib / sizeof(int);
  const TestServer server(GetParam());
  const Device sender = server.connect();
  const Device other_client = server.connect();
  const std::vector<int> zeros(size);
  sender.download(sender.upload(std::vector(size, 7))).wait();
  ASSERT_TRUE(server.becomes_idle());
  EXPECT_TRUE(other_client.submit(test_kernels::leave_result, size).get() == zeros);
  EXPECT_TRUE(other_client.download(other_client.allocate<int>(size)).get() == zeros);
}

}  // namespace
}  // namespace yoke::testing
