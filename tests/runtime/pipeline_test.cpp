// Tests the pipeline, and waiting for several events.

#include <atomic>

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

class Pipelines : public ::testing::Test {
 protected:
  Future<std::vector<int>> echo_after(const Gate& gate, int value) const {
    return device.submit(test_kernels::hold_then_read, gate.id(), std::vector{value});
  }
  Future<std::vector<int>> echo(int value) const {
    return device.submit(test_kernels::keep_positive, std::vector{value});
  }
  auto keep() {
    return [this](const std::vector<int>& result) { delivered.push_back(result.at(0)); };
  }

  const Device device = open_embedded({.threads = 2});
  std::vector<int> delivered;
};

TEST_F(Pipelines, DeliverInTheOrderOfSubmission) {
  const Gate gate;
  Pipeline pipeline;
  pipeline.add(echo_after(gate, 1), keep());
  auto second = echo(2);
  second.wait();
  pipeline.add(std::move(second), keep());
  EXPECT_THAT(delivered, IsEmpty());
  gate.open();
  pipeline.drain();
  EXPECT_THAT(delivered, ElementsAre(1, 2));
}

TEST_F(Pipelines, CanDeliverInTheOrderOfCompletion) {
  const Gate gate;
  Pipeline pipeline({.order = PipelineOptions::Order::completion, .max_entries = 1});
  pipeline.add(echo_after(gate, 1), keep());
  pipeline.add(echo(2), keep());
  gate.open();
  pipeline.drain();
  EXPECT_THAT(delivered, ElementsAre(2, 1));
}

TEST_F(Pipelines, KeepWithinTheirEntriesAndBytes) {
  for (const PipelineOptions& options : {PipelineOptions{.max_entries = 3}, PipelineOptions{.max_bytes = 35}}) {
    Pipeline pipeline(options);
    const Gate gate;
    for (int value = 1; value <= 3; ++value) pipeline.add(echo_after(gate, value), keep(), 10);
    const BlockingCall fourth([&] { pipeline.add(echo(4), keep(), 10); });
    EXPECT_TRUE(fourth.blocks());
    gate.open();
  }
}

TEST_F(Pipelines, ThrowATasksErrorInItsTurnAndCancelTheRest) {
  const Gate gate;
  const Event endless = device.submit(test_kernels::await_cancellation, gate.id());
  EXPECT_THAT(
      [&] {
        const Gate start;
        Pipeline pipeline;
        pipeline.add(echo_after(start, 1), keep());
        pipeline.add(device.submit([](Team&) -> std::vector<int> { throw BadInput("on purpose"); }), keep());
        pipeline.then(endless, [] {});
        start.open();
        pipeline.drain();
      },
      throws<BadInput>("on purpose"));
  EXPECT_THAT(delivered, ElementsAre(1));
  EXPECT_THROW(endless.wait(), Cancelled);
}

TEST_F(Pipelines, RunJobsThatWaitForTasksAndStopThem) {
  std::atomic<bool> was_stopped = false;
  {
    Pipeline pipeline;
    pipeline.add_job([&](const std::stop_token&) { return echo(7).get(); }, keep());
    pipeline.drain();
    pipeline.add_job(
        [&](const std::stop_token& stop) { return was_stopped = eventually([&] { return stop.stop_requested(); }); },
        [](bool) {});
  }
  EXPECT_THAT(delivered, ElementsAre(7));
  EXPECT_TRUE(was_stopped);
}

TEST_F(Pipelines, ReportProgressWhileTheyWaitAndStopOnRequest) {
  const Gate gate;
  std::stop_source source;
  int reports = 0;
  const auto stop_at_third = [&] {
    if (++reports == 3) source.request_stop();
  };
  Pipeline pipeline({.control = {source.get_token(), stop_at_third}});
  pipeline.add(echo_after(gate, 1), keep());
  EXPECT_THROW(pipeline.drain(), Cancelled);
  EXPECT_EQ(reports, 3);
}

TEST(Waiting, ForAnyNamesOneThatIsReadyAndForAllThrowsOnlyAfterAll) {
  const Device device = open_embedded({.threads = 2});
  const Gate gate;
  const std::array events{device.submit(test_kernels::hold, gate.id()), device.submit(test_kernels::fail)};
  EXPECT_EQ(wait_any(events), 1);
  const BlockingCall all([&] { EXPECT_THROW(wait_all(std::array{events[1], events[0]}), TaskFailed); });
  EXPECT_TRUE(all.blocks());
  gate.open();
  EXPECT_THROW(wait_any(std::vector<Event>()), InvalidArgument);
}

TEST(Waiting, TakesAListOfFuturesOfDifferentTypes) {
  const Device device = open_embedded({.threads = 2});
  const Gate gate;
  Future<int> slow = device.submit([id = gate.id()](Team&) {
    pass_through(id);
    return 1;
  });
  Future<double> quick = device.submit([](Team&) { return 0.5; });
  EXPECT_EQ(wait_any({slow, quick}), 1);
  gate.open();
  wait_all({slow, quick});
  EXPECT_EQ(slow.get() + quick.get(), 1.5);
}

}  // namespace
}  // namespace yoke::testing
