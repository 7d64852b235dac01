// Tests a GPU device together with servers, traces, pools and the CPU.

#include <fmt/format.h>

#include <sstream>

#include "cuda/gpu_test.hpp"
#include "cuda/launches.hpp"
#include "support/private_server.hpp"

namespace yoke::testing {
namespace {

using GpuDevice = GpuTest;

TEST_F(GpuDevice, DescribesItselfAlikeLocallyAndRemotely) {
  const Device device = open("cuda");
  EXPECT_EQ(device.info().name, "cuda");
  const PrivateServer server("unix", device);
  for (const DeviceInfo& info : {device.info(), server.connect().info()}) {
    EXPECT_EQ(info.kind, DeviceKind::cuda);
    EXPECT_EQ(info.threads, 16);
    EXPECT_THAT(info.model, AllOf(Ne(""), device.info().model));
    EXPECT_THAT(info.cores, IsEmpty());
  }
}

TEST_F(GpuDevice, EachKindRefusesAKernelThatOnlyTheOtherCanRun) {
  const Device gpu = open("cuda:0", {.kernels = test_kernels::all(), .threads = 1});
  const auto lacks_cuda = throws<InvalidArgument>("no CUDA implementation", "cuda:0");
  EXPECT_THAT(waiting_for(gpu.submit(test_kernels::nothing)), AllOf(lacks_cuda, throws<Error>("test.nothing")));
  EXPECT_THAT(waiting_for(gpu.submit(closure([](Team&) { ADD_FAILURE(); }))), lacks_cuda);

  const Device cpu = open("cpu", {.kernels = test_kernels::all_for_gpu(), .threads = 1});
  EXPECT_THAT(waiting_for(cpu.submit(test_kernels::nothing)), throws<InvalidArgument>("test.nothing", "only on a GPU"));
}

TEST_F(GpuDevice, TheTraceShowsAKernelsOwnTimeOnAStreamsTrack) {
  std::ostringstream output;
  const auto trace = std::make_shared<Trace>(output);
  const Device device = open_gpu({.trace = trace});
  const Event added = device.submit(test_kernels::add, counting(mib), device.allocate<int>(mib));
  added.wait();
  trace->finish();

  const TaskTimes times = added.times();
  EXPECT_GT(times.running.count(), 0);
  EXPECT_GT(times.copying.count(), 0);
  const double running_us = std::chrono::duration<double, std::micro>(times.running).count();
  EXPECT_THAT(output.str(), AllOf(HasSubstr(R"("name":"cuda:0")"), HasSubstr(R"("tid":1,"args":{"name":"stream 0"})"),
                                  HasSubstr(R"("tid":2,"args":{"name":"stream 1"})"), HasSubstr(R"("name":"test.add")"),
                                  HasSubstr(fmt::format(R"("dur":{:.3f},)", running_us))));
}

TEST_F(GpuDevice, SharesAPoolsWorkWithTheCpu) {
  constexpr Kernel<GateId, In<int>, Result<int>> copy{"test.copy"};
  const auto on_cpu = [](Team& /*team*/, GateId gate, std::span<const int> source, Result<int> result) {
    pass_through(gate);
    std::ranges::copy(source, result.elements().begin());
  };
  const auto on_gpu = [](cuda::Context& context, GateId gate, std::span<const int> source, Result<int> result) {
    pass_through(gate);
    launches::add(context, source, result.elements());
  };
  DeviceOptions options{.threads = 1};
  options.kernels.add(copy, {[](GateId, Extent source) { return Plan{.result_size = source.size}; }, on_cpu, on_gpu});
  const Pool pool = open_pool(std::array<std::string, 2>{"cpu", "cuda:0"}, options);
  const Replicated<int> numbers = pool.replicate<int>(100, [] { return counting(100); });

  const std::array<Gate, 2> gates;
  std::vector<Future<std::vector<int>>> results;
  results.reserve(20);
  for (std::size_t task = 0; task < 20; ++task) {
    results.push_back(pool.submit(
        1, [&, task](std::size_t member) { return copy(gates.at(member).id(), numbers.on(member).slice(task, 2)); }));
  }
  for (const Gate& gate : gates) gate.await_arrivals();
  for (const Gate& gate : gates) gate.open();

  for (int task = 0; task < 20; ++task) EXPECT_THAT(results[task].get(), ElementsAre(task + 1, task + 2));
  EXPECT_EQ(pool.devices()[1].info().kind, DeviceKind::cuda);
}

TEST_F(GpuDevice, CopiesToAndFromTheCpu) {
  const Device gpu = open_gpu();
  const Device cpu = open("cpu", {.threads = 1});
  const Buffer<int> on_cpu = cpu.upload(std::vector{1, 2});
  const Buffer<int> on_gpu = gpu.allocate<int>(2);
  gpu.copy(on_cpu, on_gpu);
  gpu.submit(test_kernels::increment, on_gpu);
  cpu.copy(on_gpu, on_cpu);
  EXPECT_THAT(cpu.download(on_cpu).get(), ElementsAre(2, 3));
}

}  // namespace
}  // namespace yoke::testing
