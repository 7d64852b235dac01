#include "yoke/npb/npb.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/checks.hpp"

namespace yoke::cli {
namespace {

/// The smallest job is smaller than any class. The others are NASA's classes, with their published values.
CheckJob npb_job(npb::Benchmark benchmark, int size) {
  CheckJob job{.size = "a toy", .relative_tolerance = npb::Class::tolerance};
  npb::Problem problem{benchmark, benchmark == npb::Benchmark::ep ? 16 : 8, 2, 0.01};
  if (size > 0) {
    const char letter = std::string_view("SWA")[size - 1];
    const npb::Class standard = npb::Class::of(benchmark, letter);
    problem = standard.problem;
    job.size = fmt::format("class {}", letter);
    job.known = standard.values;
  }
  job.run = [problem](const Pool& devices) {
    CheckAnswer answer;
    for (const npb::Value& value : npb::run(grid::Machine(devices), problem).values) answer.push_back(value.value);
    return answer;
  };
  return job;
}

/// A server runs a benchmark only alone, and only on its cores.
bool can_run_npb(const Pool& pool) {
  return std::ranges::none_of(pool.devices(), [&](const Device& device) {
    return device.info().is_remote && (device.info().kind != DeviceKind::cpu || pool.devices().size() > 1);
  });
}

}  // namespace

std::vector<Check> npb_checks() {
  std::vector<Check> checks;
  for (const std::string_view name : {"EP", "MG", "BT", "SP", "LU"}) {
    const auto benchmark = static_cast<npb::Benchmark>(checks.size());
    checks.push_back(
        {fmt::format("npb, {}", name), 4, 40, [benchmark](int size) { return npb_job(benchmark, size); }, can_run_npb});
  }
  return checks;
}

}  // namespace yoke::cli
