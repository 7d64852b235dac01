// Measures the cost of reaching a device through a server: latency, task throughput, bandwidth, and CPU use while idle.

#include <algorithm>
#include <array>
#include <cstring>
#include <ctime>
#include <numeric>
#include <thread>

#include "benchmarks.hpp"
#include "server/bare_tls.hpp"
#include "server/server_process.hpp"
#include "support/timing.hpp"

namespace yoke::bench {
namespace {

constexpr Kernel<> served_empty{"bench.empty"};

template <class Work>
BenchCase timed(std::string name, Work work) {
  return {std::move(name), [work] { return RunResult{seconds_of(work)}; }};
}

/// Prints `convert(seconds)` for each case's median time.
template <class Convert>
void print_all(std::span<const Timing> timings, std::string_view unit, const Convert& convert) {
  for (const Timing& timing : timings) {
    const Figure seconds = Figure::of(timing.seconds);
    print_figure(timing.name, {convert(seconds.median), seconds.spread}, unit);
  }
}

void compare_round_trips(const Device& unix_device, const Device& tcp_device) {
  constexpr int count = 10'000;
  const auto round_trips = [](const Device& device) {
    return [&device] {
      for (int i = 0; i < count; ++i) device.submit(served_empty).wait();
    };
  };
  print_heading("An empty task through a server in another process, waited for");
  const std::array cases{timed("unix socket with shared memory", round_trips(unix_device)),
                         timed("TCP with TLS", round_trips(tcp_device)),
                         BenchCase{"a bare TLS ping-pong", [] { return RunResult{bare_tls_seconds(count)}; }}};
  const std::vector<Timing> timings = time_cases(cases, {}, 15);
  print_all(timings, "us", [](double seconds) { return 1e6 * seconds / count; });
  print_target_check("same host", 1e6 * Figure::of(timings[0].seconds).median / count, " us", Bound::at_most, 5);
  print_target_check("TCP against bare TLS", ratio(timings[1].seconds, timings[2].seconds), "x", Bound::at_most, 1.5);
}

void compare_task_throughput(const Device& unix_device, const Device& tcp_device) {
  constexpr int count = 50'000;
  const auto submit_all = [](const Device& device) {
    return [&device] {
      const Stream stream = device.stream();
      for (int i = 0; i < count; ++i) stream.submit(served_empty);
      stream.mark().wait();
    };
  };
  print_heading("Empty tasks on one stream, submitted without waiting");
  const std::array cases{timed("unix socket with shared memory", submit_all(unix_device)),
                         timed("TCP with TLS", submit_all(tcp_device))};
  print_all(time_cases(cases, {}, 9), "M/s", [](double seconds) { return count / seconds / 1e6; });
}

void measure_pool_throughput(const ServerProcess& server) {
  constexpr int count = 50'000;
  const Pool pool({{server.connect(server.tcp_address)}, {server.connect(server.tcp_address)}});
  print_heading("Empty tasks through a pool of two TCP connections");
  const std::array cases{
      timed("a batch", [&] { pool.submit_batch(count, [](std::size_t) { return served_empty(); }).wait(); })};
  print_target_check("tasks", count / Figure::of(time_cases(cases, {}, 9)[0].seconds).median / 1e3, " k/s",
                     Bound::at_least, 150);
}

void compare_transfers(const Device& unix_device, const Device& tcp_device) {
  constexpr std::size_t bytes = std::size_t{64} << 20;
  std::vector<int> source(bytes / sizeof(int));
  std::iota(source.begin(), source.end(), 0);
  std::vector<int> copy(source.size());
  const Buffer<int> resident = unix_device.upload(source);

  // An upload is timed until the server has every byte. The server reuses the pages of a just-freed buffer of the same
  // size, so an upload that shrinks each time measures fresh pages.
  const auto upload = [&](const Device& device, std::size_t shrinking = 0) {
    return [&, shrinking, part = std::span<const int>(source)]() mutable {
      part = part.first(part.size() - shrinking);
      Buffer<int> buffer;
      const double seconds = seconds_of([&] {
        buffer = device.upload(part);
        device.stream().mark().wait();
      });
      return RunResult{seconds, {std::ranges::equal(device.download(buffer).get(), part) ? 1 : 0}};
    };
  };
  const auto checked = [&](auto work, auto arrived) {
    return [=, &source] { return RunResult{seconds_of(work), {arrived() == source ? 1 : 0}}; };
  };
  const auto in_copy = [&] { return std::exchange(copy, std::vector<int>(source.size())); };
  const auto on_device = [&] { return unix_device.download(resident).get(); };

  print_heading("64 MiB to a server and back");
  const std::array cases{
      BenchCase{"memcpy into memory that is in use",
                checked([&] { std::memcpy(copy.data(), source.data(), bytes); }, in_copy)},
      BenchCase{"upload, same host", upload(unix_device)},
      BenchCase{"upload into fresh pages, same host", upload(unix_device, 1)},
      BenchCase{"write into a buffer, same host",
                checked([&] { unix_device.write(Borrowed<int>(source), resident).wait(); }, on_device)},
      BenchCase{"download, same host", checked([&] { copy = unix_device.download(resident).get(); }, in_copy)},
      BenchCase{"upload, TCP with TLS", upload(tcp_device)}};
  const std::vector<Timing> timings = time_cases(cases, {1}, 15);
  print_all(timings, "GB/s", [](double seconds) { return bytes / seconds / 1e9; });
  print_target_check("upload against memcpy", 100 * ratio(timings[0].seconds, timings[1].seconds), "%", Bound::at_least,
                     70);
}

void measure_idle_cpu(const ServerProcess& server) {
  const auto own_cpu_seconds = [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; };
  const double client_before = own_cpu_seconds();
  const double server_before = server.cpu_seconds();
  const double seconds = seconds_of([] { std::this_thread::sleep_for(std::chrono::seconds(4)); });
  print_heading("The part of one core taken while idle, with a connection of each kind");
  print_target_check("client", 100 * (own_cpu_seconds() - client_before) / seconds, "%", Bound::at_most, 1);
  print_target_check("server", 100 * (server.cpu_seconds() - server_before) / seconds, "%", Bound::at_most, 1);
}

}  // namespace

void bench_transport() {
  const ServerProcess server;
  const Device unix_device = server.connect(server.unix_address);
  const Device tcp_device = server.connect(server.tcp_address);
  compare_round_trips(unix_device, tcp_device);
  compare_task_throughput(unix_device, tcp_device);
  measure_pool_throughput(server);
  compare_transfers(unix_device, tcp_device);
  measure_idle_cpu(server);
}

}  // namespace yoke::bench
