// Tests the behaviour of a remote device that the conformance suite does not cover.

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/block.hpp"
#include "remote/raw_peer.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryTransport, ACallbackMaySubmitAndCancelButNotWaitForTheServer) {
  const TestServer server(GetParam());
  const Device device = server.connect();
  const Stream stream = device.stream();
  std::vector<Event> submitted;
  const Gate first;
  const Gate second;
  const Event trigger = stream.submit(test_kernels::hold, first.id());
  stream.submit(test_kernels::hold, second.id());
  const Event to_cancel = stream.submit(test_kernels::nothing);
  const Event called = trigger.then([&](const Event&) {
    submitted.push_back(device.submit(test_kernels::nothing));
    EXPECT_FALSE(to_cancel.cancel());
    EXPECT_THAT([&] { device.status(); }, throws<InvalidOperation>("callback"));
    EXPECT_THAT([&] { return device.allocate<int>(1); }, throws<InvalidOperation>("callback"));
  });

  first.open();
  called.wait();
  EXPECT_NO_THROW(submitted.at(0).wait());
  EXPECT_THROW(to_cancel.wait(), Cancelled);
}

TEST_P(EveryTransport, ACallbackMayDropTheLastHandle) {
  TestServer server(GetParam());
  auto stream = std::make_unique<Stream>(server.connect().stream());
  const Gate gate;
  const Event trigger = stream->submit(test_kernels::hold, gate.id());
  auto later = stream->submit(test_kernels::keep_positive, std::vector{-1, 1});
  const Event called = trigger.then([&](const Event&) { stream.reset(); });

  gate.open();
  called.wait();
  EXPECT_THAT(later.get(), ElementsAre(1));
  EXPECT_TRUE(server.eventually_logs("has left, with 0 tasks unfinished"));
}

TEST_P(EveryTransport, RefusesWhatCannotBeSent) {
  const TestServer server(GetParam());
  const Device device = server.connect();
  EXPECT_THAT([&] { device.submit(closure([](Team&) {})); }, throws<InvalidArgument>("closure", "register a kernel"));

  const detail::Block untouched(wire::max_table_bytes + sizeof(unsigned), detail::Block::Contents::any);
  const Borrowed<unsigned> table(
      {reinterpret_cast<unsigned*>(untouched.data()), untouched.bytes().size() / sizeof(unsigned)});
  EXPECT_THAT([&] { device.submit(test_kernels::gather, table, std::vector{1}); },
              throws<InvalidArgument>("test.gather: its tables", "a server takes 64"));
  EXPECT_THAT(device.submit(test_kernels::gather, std::vector<unsigned>(wire::piece_bytes), std::vector{1}).get(),
              SizeIs(wire::piece_bytes));
}

TEST_P(EveryTransport, RefusesOptionsOutOfRange) {
  const TestServer server(GetParam());
  EXPECT_THAT([&] { server.connect({.queue_tasks = 0}); }, throws<InvalidArgument>("at least one task"));
  EXPECT_THAT([&] { server.connect({.patience = {}}); }, throws<InvalidArgument>("a patience of 0 ms"));
}

TEST_P(EveryTransport, AServerThatBreaksTheProtocolIsLost) {
  const auto expect_lost = [](const std::string& reason, const std::function<void(RawPeer&)>& answer) {
    const MockServer server(GetParam());
    const Event task = server.client().submit(test_kernels::leave_result, 1);
    server.peer().read_message(wire::Body::Submit);
    answer(server.peer());
    server.peer().send_message(wire::CreateGoodbyeDirect, "nothing was amiss");
    EXPECT_THAT(waiting_for(task), throws<DeviceLost>(reason));
  };
  const auto done = [](std::uint32_t slot, std::size_t result_bytes) {
    return [=](wire::Builder& builder) { return wire::CreateDone(builder, slot, 0, result_bytes); };
  };
  expect_lost("a task that it does not have", [&](RawPeer& peer) { peer.send(done(1, 0)); });
  expect_lost("longer than the server has said", [&](RawPeer& peer) { peer.send(done(0, 4), 8); });
  expect_lost("ends within an element", [&](RawPeer& peer) { peer.send(done(0, 3), 3); });
  expect_lost("has not reported", [](RawPeer& peer) { peer.send_piece(wire::PayloadKind::result, 0, 0); });
}

TEST_P(EveryTransport, ATraceShowsEachTaskThatRanOnAsManyTracksAsItHadThreads) {
  const TestServer server(GetParam());
  std::ostringstream output;
  const auto trace = std::make_shared<Trace>(output);
  const Stream stream = server.connect({.trace = trace}).stream();
  stream.submit(test_kernels::nothing().threads(2));
  stream.submit(test_kernels::fail);
  EXPECT_THROW(stream.submit(test_kernels::nothing).wait(), TaskFailed);
  trace->finish();

  const nlohmann::json document = nlohmann::json::parse(output.str());
  std::vector<std::pair<std::string, bool>> slices;
  for (const nlohmann::json& event : document.at("traceEvents")) {
    if (event.at("ph") == "X") slices.emplace_back(event.at("name"), event.at("args").at("failed"));
  }
  using ::testing::Pair;
  EXPECT_THAT(slices, ::testing::UnorderedElementsAre(Pair("test.nothing", false), Pair("test.nothing", false),
                                                      Pair("test.fail", true)));
  EXPECT_THAT(output.str(), HasSubstr(GetParam() + ":"));
}

}  // namespace
}  // namespace yoke::testing
