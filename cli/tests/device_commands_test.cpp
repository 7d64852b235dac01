// Tests `yoke devices`, `yoke bench latency`, and the device options that all commands share.

#include <sched.h>

#include "shell.hpp"

namespace yoke::testing {
namespace {

class DeviceCommands : public ::testing::Test, public Shell {};

TEST_F(DeviceCommands, DevicesShowsTheBudget) {
  const nlohmann::json device = json_of("yoke devices --json --threads 3 --memory 1.5G").at("devices").at(0);
  EXPECT_EQ(device.at("name"), "cpu");
  EXPECT_EQ(device.at("threads"), 3);
  EXPECT_EQ(device.at("memory_bytes"), 1'610'612'736);
  EXPECT_EQ(parse_table(output_of("yoke devices --memory 64MiB")).at(0).at("memory_bytes"), "67108864");
}

TEST_F(DeviceCommands, UnderTasksetThereIsOneWorker) {
  EXPECT_EQ(parse_table(output_of(fmt::format("taskset -c {} yoke devices", sched_getcpu()))).at(0).at("threads"), "1");
}

TEST_F(DeviceCommands, UlimitBoundsTheMemoryAndIsNamedWhenThreadsFail) {
  const std::string limited = "ulimit -v 1048576 && ulimit -s 8192 && yoke devices --threads ";
  EXPECT_EQ(parse_table(output_of(limited + "1")).at(0).at("memory_bytes"), std::to_string(768 << 20));
  expect_failure(limited + "256", 1, "raise ulimit -v");
}

TEST_F(DeviceCommands, TheDeviceOptionOverridesYokeDevices) {
  const std::string core = std::to_string(sched_getcpu());
  const auto listed = parse_table(output_of("YOKE_DEVICES=' cpu  cpu:" + core + "' yoke devices"));
  ASSERT_EQ(listed.size(), 2);
  EXPECT_EQ(listed[1].at("pinned_cores"), core);
  EXPECT_EQ(parse_table(output_of("YOKE_DEVICES=tpu yoke devices --device cpu")).size(), 1);
}

TEST_F(DeviceCommands, LatencyReportsItsFigures) {
  const nlohmann::json figures = json_of("yoke bench latency --json");
  EXPECT_GT(figures.at("round_trip_us").get<double>(), 0);
  EXPECT_GT(figures.at("tasks_per_second").get<double>(), 0);
}

TEST_F(DeviceCommands, ReportsAndTracesStateVersion1) {
  EXPECT_EQ(json_of("yoke devices --json").at("version"), 1);
  EXPECT_EQ(json_of("yoke npb mg -o /dev/null --trace t.json && cat t.json").at("otherData").at("version"), 1);
}

TEST_F(DeviceCommands, TheTraceHasASliceForEachTask) {
  // These pairs are too large to be batched.
  for (const char letter : {'A', 'C'}) {
    const std::string record = ">r\n" + std::string(6000, letter) + "\n";
    folder.write(letter == 'A' ? "a.fa" : "c.fa", fmt::format("{0}{0}{0}", record));
  }
  const nlohmann::json trace =
      json_of("yoke align a.fa c.fa --pairs --threads 1 -o /dev/null --trace t.json && cat t.json");
  const nlohmann::json& events = trace.at("traceEvents");
  EXPECT_EQ(std::count_if(events.begin(), events.end(),
                          [](const auto& event) { return event.at("name") == "align.trace_pairs"; }),
            3);
}

}  // namespace
}  // namespace yoke::testing
