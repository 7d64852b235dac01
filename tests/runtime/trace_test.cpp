// Tests the JSON that a `Trace` writes.

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/device_trace.hpp"
#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

using Json = nlohmann::json;

class Tracing : public ::testing::Test {
 protected:
  /// Finishes the trace, and returns its events of one phase: "X" for slices, "M" for names.
  std::vector<Json> events(const std::string& phase) {
    trace->finish();
    const Json document = Json::parse(output.str());
    std::vector<Json> found;
    std::ranges::copy_if(document.at("traceEvents"), std::back_inserter(found),
                         [&](const Json& event) { return event.at("ph") == phase; });
    return found;
  }

  std::vector<std::string> names() {
    std::vector<std::string> found;
    for (const Json& event : events("M")) found.push_back(event.at("args").at("name"));
    return found;
  }

  std::ostringstream output;
  std::shared_ptr<Trace> trace = std::make_shared<Trace>(output);
};

TEST_F(Tracing, AnEmptyTraceIsValid) { EXPECT_THAT(events("X"), IsEmpty()); }

TEST_F(Tracing, EachTaskThatRanHasASliceOnEachOfItsCores) {
  const Stream stream = open_embedded({.threads = 2, .trace = trace}).stream();
  const Gate open_gate;
  open_gate.open();
  stream.submit(test_kernels::hold_scratch(open_gate.id(), kib).threads(2));
  stream.submit(test_kernels::fail);
  EXPECT_THROW(stream.submit(test_kernels::nothing).wait(), TaskFailed);

  std::vector<Json> slices = events("X");
  ASSERT_THAT(slices, SizeIs(3));
  EXPECT_THAT((std::array{slices[0]["tid"], slices[1]["tid"]}), ::testing::UnorderedElementsAre(1, 2));
  EXPECT_EQ(slices[0]["name"], "test.hold_scratch");
  EXPECT_EQ(slices[0]["args"]["threads"], 2);
  EXPECT_EQ(slices[0]["args"]["memory_bytes"], kib);
  EXPECT_EQ(slices[0]["args"]["failed"], false);
  EXPECT_EQ(slices[2]["name"], "test.fail");
  EXPECT_EQ(slices[2]["args"]["failed"], true);
  EXPECT_GE(slices[2]["ts"].get<double>(), slices[0]["ts"].get<double>() + slices[0]["dur"].get<double>());
}

TEST_F(Tracing, ASliceAgreesWithTheEventsTimes) {
  const Event task = open_embedded({.threads = 1, .trace = trace}).submit(test_kernels::nothing);
  task.wait();
  const Json slice = events("X").at(0);
  EXPECT_DOUBLE_EQ(slice.at("dur"), static_cast<double>(task.times().running.count()) / 1000);
  EXPECT_DOUBLE_EQ(slice.at("args").at("queued_us"), static_cast<double>(task.times().queued.count()) / 1000);
}

TEST_F(Tracing, DevicesShareATraceAsProcessesWithATrackForEachCore) {
  const std::string core = std::to_string(cores_of().back());
  {
    const std::array devices{open("cpu", {.threads = 2, .trace = trace}), open("cpu:" + core, {.trace = trace})};
    for (std::size_t i = 0; i < 300; ++i) devices[i % 3 / 2].submit(closure([](Team&) {}));
  }
  EXPECT_THAT(names(), ElementsAre("cpu", "core 0", "core 1", "cpu:" + core, "core " + core));
  std::map<int, int> slices_by_process;
  for (const Json& slice : events("X")) ++slices_by_process[slice.at("pid")];
  EXPECT_EQ(slices_by_process, (std::map<int, int>{{1, 200}, {2, 100}}));
}

TEST_F(Tracing, TasksThatEndAfterTheFinishAreLeftOut) {
  const Device device = open_embedded({.threads = 1, .trace = trace});
  trace->finish();
  device.run(test_kernels::nothing());
  EXPECT_THAT(events("X"), IsEmpty());
}

TEST_F(Tracing, UnusualNamesAreEscaped) {
  const std::string odd = std::string("\"},{\\ {} \n\t\x01 µs 核 🧬 ") + '\0';
  const std::array tracks{0U};
  detail::DeviceTrace(trace, odd, {}).record({.kernel = odd, .tracks = tracks});

  EXPECT_THAT(names(), ElementsAre(odd));
  EXPECT_EQ(events("X").at(0).at("name"), odd);
}

TEST_F(Tracing, BytesThatAreNotUtf8AreReplaced) {
  // A stray byte, a truncated sequence, an overlong one, a surrogate, and a code point beyond Unicode.
  for (const char* name : {"a\xFFz", "a\xE6\xA0", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80"})
    const detail::DeviceTrace device(trace, name, {});
  EXPECT_THAT(names(), ElementsAre("a�z", "a�", "��", "���", "����"));
}

TEST(TraceOutput, ThatFailsHarmsNoTask) {
  struct FullDisk : std::streambuf {
    int_type overflow(int_type letter) override { return full ? traits_type::eof() : letter; }
    bool full = false;
  };
  FullDisk disk;
  std::ostream output(&disk);
  output.exceptions(std::ios::badbit);
  const Device device = open_embedded({.threads = 1, .trace = std::make_shared<Trace>(output)});
  disk.full = true;

  EXPECT_NO_THROW(device.submit(test_kernels::nothing).wait());
  EXPECT_TRUE(output.bad());
}

}  // namespace
}  // namespace yoke::testing
