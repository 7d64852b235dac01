// Repeats the experiments of Wende et al. (2014), in which many clients offload to one device, by running `yoke bench`.

#include <fmt/format.h>

#include <future>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "bench/offload_client.hpp"
#include "benchmarks.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"

namespace yoke::bench {
namespace {

nlohmann::json run_bench_command(const std::string& arguments) {
  std::istringstream words("yoke bench " + arguments + " --json");
  return nlohmann::json::parse(run_program({std::istream_iterator<std::string>(words), {}}, Cores::all).output);
}

double throughput_of(const nlohmann::json& figures) {
  return figures.at(figures.contains("gflops") ? "gflops" : "gb_per_second");
}

/// Runs every command once in each round, so that a drift in the machine's speed affects all alike, and prints a
/// figure for each.
void run_sweep(std::string_view title, const std::vector<std::string>& runs) {
  print_heading(title);
  std::vector<std::vector<nlohmann::json>> figures(runs.size());
  for (int round = 0; round < 5; ++round) {
    for (std::size_t run = 0; run < runs.size(); ++run)
      figures[run].push_back(run_bench_command(runs[run] + " --seconds 0.4"));
  }
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const auto figure_of = [&](const auto& pick) {
      std::vector<double> samples;
      for (const nlohmann::json& each : figures[run]) samples.push_back(pick(each));
      return Figure::of(samples);
    };
    print_figure(runs[run], figure_of(throughput_of), figures[run][0].contains("gflops") ? "GF/s" : "GB/s",
                 fmt::format("  concurrency {:.2f}, of kernels {:.2f}",
                             figure_of([](const auto& each) { return each.at("concurrency"); }).median,
                             figure_of([](const auto& each) { return each.at("kernel_concurrency"); }).median));
  }
}

/// Returns the GFLOP/s of OpenBLAS without yoke. There is one thread for each core, and each has its own matrices.
double direct_gflops() {
  constexpr int side = 512;
  const cli::OffloadProblem problem(cli::Operation::sgemm, side, 0);
  const auto multiply_for_a_second = [&problem] {
    const std::vector<float> a = problem.a;
    const std::vector<float> b = problem.b;
    std::vector<float> c(a.size());
    const auto multiply = [&] { cli::multiply_by_openblas({side, side, side, a.data(), b.data(), 0, c.data()}); };
    multiply();
    double calls = 0;
    double seconds = 0;
    for (; seconds < 1; ++calls) seconds += seconds_of(multiply);
    problem.check(c);
    return calls * problem.work() / seconds / 1e9;
  };
  std::vector<std::future<double>> rates(open().info().threads);
  for (std::future<double>& rate : rates) rate = std::async(std::launch::async, multiply_for_a_second);
  double total = 0;
  for (std::future<double>& rate : rates) total += rate.get();
  return total;
}

void compare_rates(std::string_view what, const std::function<double()>& rate, const std::function<double()>& base,
                   double target_percent) {
  std::vector<double> rates;
  std::vector<double> bases;
  while (rates.size() < 11) {
    rates.push_back(rate());
    bases.push_back(base());
  }
  print_figure(what, Figure::of(rates), "GF/s", fmt::format("  against {:.0f}", Figure::of(bases).median));
  print_target_check(what, 100 * ratio(rates, bases), "%", Bound::at_least, target_percent);
}

}  // namespace

void bench_sgemm_targets() {
  print_heading(fmt::format("SGEMM of 512 in GFLOP/s, on {}", cli::openblas_name()));
  const auto sgemm = [](const std::string& flags) {
    return [=] { return throughput_of(run_bench_command("sgemm " + flags)); };
  };
  const std::string each_core = fmt::format("--clients {}", 2 * open().info().threads);
  compare_rates("60 threads against 2", sgemm("--clients 60"), sgemm("--clients 2"), 90);
  compare_rates("60 processes against 2", sgemm("--clients 60 --processes"), sgemm("--clients 2 --processes"), 90);
  compare_rates("resident, against OpenBLAS on each core", sgemm(each_core), direct_gflops, 95);
  compare_rates("all sent to a server, against resident", sgemm(each_core + " --processes --sent 100"),
                sgemm(each_core + " --processes"), 80);
}

void bench_many_clients() {
  std::vector<std::string> by_clients;
  std::vector<std::string> by_data;
  std::vector<std::string> streams;
  for (const char* kind : {"", " --processes"}) {
    for (const int clients : {1, 2, 4, 15, 30, 60})
      by_clients.push_back(fmt::format("sgemm --clients {}{}", clients, kind));
    for (const int size : {256, 512, 1024, 2048}) {
      for (const int sent : {0, 25, 50, 100}) {
        by_data.push_back(fmt::format("sgemm --size {} --sent {} --clients 4{}", size, sent, kind));
      }
    }
  }
  for (const char* kernel : {"copy", "triad"}) {
    for (const int clients : {1, 2, 15, 60})
      streams.push_back(fmt::format("stream --kernel {} --clients {}", kernel, clients));
  }
  run_sweep("Concurrent products, by clients", by_clients);
  run_sweep("By size, and by the part that is sent", by_data);
  run_sweep("STREAM", streams);
  run_sweep("By pinning", {"sgemm --clients 4 --pinning scatter-compact", "sgemm --clients 4 --pinning compact",
                           "sgemm --clients 4 --pinning none"});
}

}  // namespace yoke::bench
