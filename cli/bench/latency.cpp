// `yoke bench latency`: measures the runtime's overhead by timing tasks that do nothing.

#include <algorithm>
#include <chrono>

#include "all_kernels.hpp"
#include "bench/subcommands.hpp"
#include "support/device_flags.hpp"
#include "support/report.hpp"

namespace yoke::cli {
namespace {

struct LatencyFlags {
  DeviceFlags devices;
  ReportFlags report;
};

/// Returns the median time of one repetition, over several rounds of `repeat(count)`. It first doubles `count` until a
/// round is long enough that reading the clock costs nothing in comparison.
template <class Repeat>
double median_seconds_each(const Repeat& repeat) {
  using Clock = std::chrono::steady_clock;
  constexpr double round_seconds = 0.02;
  std::vector<double> rounds;
  for (std::size_t count = 16; rounds.size() < 11;) {
    const Clock::time_point start = Clock::now();
    repeat(count);
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    if (rounds.empty() && seconds < round_seconds) {
      count *= 2;
    } else {
      rounds.push_back(seconds / static_cast<double>(count));
    }
  }
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2];
}

void measure_latency(const LatencyFlags& flags) {
  OutputFile output(flags.report.path);
  OpenDevices devices(flags.devices);
  const Device& device = devices.only();

  const double round_trip = median_seconds_each([&](std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) device.submit(empty_kernel).wait();
  });
  const double in_bulk = median_seconds_each([&](std::size_t count) {
    const Stream stream = device.stream();
    for (std::size_t i = 0; i < count; ++i) stream.submit(empty_kernel);
    stream.mark().wait();
  });
  const double by_caller = median_seconds_each([&](std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) device.run(empty_kernel());
  });

  output.write(flags.report.format({{"device", device.info().name},
                                    {"round_trip_us", 1e6 * round_trip},
                                    {"tasks_per_second", std::llround(1 / in_bulk)},
                                    {"run_us", 1e6 * by_caller}}));
  devices.finish({&output});
}

}  // namespace

void add_latency(CLI::App& latency) {
  const auto flags = std::make_shared<LatencyFlags>();
  latency.footer(
      "round_trip_us     from submitting a task until the caller sees that a worker has run it\n"
      "tasks_per_second  on one stream, submitted without waiting\n"
      "run_us            a call of Queue::run, in which the caller may work in place of a worker");
  flags->report.add_to(latency);
  flags->devices.add_to(latency);
  latency.callback([flags] { measure_latency(*flags); });
}

}  // namespace yoke::cli
