// Tests that the child of a `fork` can neither use nor damage its parent's connections and servers.

#include "remote/test_server.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryTransport, AForkedChildCannotUseOrHarmItsParentsConnection) {
  const TestServer server(GetParam());
  auto stream = std::make_unique<Stream>(server.connect().stream());
  const Device other = server.connect();
  Buffer<int> buffer = other.upload(std::vector{1});
  const Gate gate;
  const Event held = stream->submit(test_kernels::hold, gate.id());
  gate.await_arrivals();

  const auto use_and_drop = [&] {
    const auto says_so = throws<InvalidOperation>("fork");
    EXPECT_THAT([&] { stream->mark(); }, says_so);
    EXPECT_THAT([&] { other.status(); }, says_so);
    EXPECT_THAT([&] { held.cancel(); }, says_so);
    buffer = {};
    stream.reset();
    if (thread_sanitizer) return;  // ThreadSanitizer cannot start threads after a fork
    EXPECT_TRUE(works(server.connect()));
  };
  EXPECT_EQ(status_of_child(use_and_drop), 0);

  gate.open();
  EXPECT_NO_THROW(stream->mark().wait());
  EXPECT_THAT(other.download(buffer).get(), ElementsAre(1));
}

TEST_P(EveryTransport, AForkedChildCannotDrainOrCloseItsParentsServer) {
  auto server = std::make_unique<PrivateServer>(GetParam(), open("cpu", {test_kernels::all(), 1}));
  const Device client = server->connect();
  const auto drain_and_drop = [&] {
    EXPECT_THAT([&] { server->server.drain({}); }, throws<InvalidOperation>("fork"));
    std::destroy_at(&server->server);
  };
  EXPECT_EQ(status_of_child(drain_and_drop), 0);
  EXPECT_TRUE(works(client));
  EXPECT_TRUE(works(server->connect()));
}

}  // namespace
}  // namespace yoke::testing
