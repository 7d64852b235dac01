// Tests that clients of one server make room for each other: long tasks give way, and memory is waited for.

#include "remote/test_server.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryTransport, AnEndlessTaskGivesWayToAnotherClient) {
  for (const unsigned threads : {1, 2}) {
    const TestServer server(GetParam(), {.threads = threads});
    const Device long_client = server.connect();
    const Gate gate;
    const Event endless = long_client.submit(test_kernels::await_cancellation(gate.id()).threads(threads));
    gate.await_arrivals();

    for (int round = 0; round < 3; ++round) EXPECT_TRUE(works(server.connect()));
    EXPECT_FALSE(endless.ready());
    endless.cancel();
    EXPECT_THROW(endless.wait(), Cancelled);
  }
}

TEST_P(EveryTransport, ATaskThatHasGivenWayCanBeCancelled) {
  const TestServer server(GetParam(), {.threads = 1});
  const Device long_client = server.connect();
  const Device other = server.connect();
  const Gate started;
  const Gate gate;
  const Event endless = long_client.submit(test_kernels::await_cancellation, started.id());
  started.await_arrivals();
  occupy(other, gate);

  endless.cancel();
  EXPECT_TRUE(endless.wait_for(patience));
}

TEST_P(EveryTransport, AnEarlierClientWaitsForTheMemoryThatALaterOneHasTaken) {
  const TestServer server(GetParam(), {.memory_bytes = 4 * mib});
  const Device earlier = server.connect();
  ASSERT_TRUE(works(earlier));
  const Device later = server.connect();
  Buffer<char> held = later.allocate<char>(3 * mib);
  const Event task = earlier.submit(test_kernels::use_scratch, 2 * mib);
  ASSERT_TRUE(server.eventually_queues(1));

  held = {};
  EXPECT_NO_THROW(task.wait());
}

TEST_P(EveryTransport, TinyBuffersCannotOutgrowAQuota) {
  const TestServer server(GetParam(), {.client_memory_bytes = mib});
  const Device device = server.connect();
  std::vector<Buffer<char>> buffers;
  EXPECT_THROW(while (buffers.size() < 2000) buffers.push_back(device.allocate<char>(1)), OutOfMemory);
  buffers.clear();
  EXPECT_TRUE(works(device));
}

}  // namespace
}  // namespace yoke::testing
