#include "tests/checkpoints.hpp"

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

namespace yoke::npb::testing {
namespace {

constexpr std::array<const char*, 5> names{"ep", "mg", "bt", "sp", "lu"};

nlohmann::json published(Benchmark benchmark) {
  return nlohmann::json::parse(
      std::ifstream(YOKE_SOURCE_DIR "/workloads/npb/tests/npb.json"))[names.at(static_cast<std::size_t>(benchmark))];
}

Class class_from(Benchmark benchmark, const nlohmann::json& entry) {
  Class made{{benchmark, entry.value("M", entry.value("n", 0)), entry.value("iterations", 0),
              entry.value("time_step", 0.0), entry.value("smoother", "a") == "b"}};
  for (const char* key : {"sum_x", "sum_y", "sum_abs_x", "sum_abs_y", "accepted_pairs", "norm", "residual", "error",
                          "surface_integral"}) {
    // The JSON library iterates over a single number as over a list of one.
    for (const double value : entry.value(key, nlohmann::json())) made.values.push_back(value);
  }
  made.counts = entry.value("counts", made.counts);
  return made;
}

/// Computes EP's results for 2^size pairs serially, straight from the benchmark's definition.
Class ep_by_definition(int size) {
  Class made{{Benchmark::ep, size}, std::vector<double>(5), std::vector<std::int64_t>(10)};
  std::uint64_t state = 271828183;
  const auto next = [&] {
    return 2 * std::ldexp(static_cast<double>(state = state * 1220703125 % (1ULL << 46)), -46) - 1;
  };
  for (int pair = 0; pair < 1 << size; ++pair) {
    const double xi = next();
    const double eta = next();
    const double t = xi * xi + eta * eta;
    if (t > 1) continue;
    const double x = xi * std::sqrt(-2 * std::log(t) / t);
    const double y = eta * std::sqrt(-2 * std::log(t) / t);
    std::ranges::transform(made.values, std::array{x, y, std::abs(x), std::abs(y), 1.0}, made.values.begin(),
                           std::plus());
    ++made.counts[static_cast<std::size_t>(std::max(std::abs(x), std::abs(y)))];
  }
  return made;
}

}  // namespace

std::string EveryBenchmark::name_of(const ::testing::TestParamInfo<Benchmark>& each) {
  return names.at(static_cast<std::size_t>(each.param));
}

Class published_class(Benchmark benchmark, char letter) {
  return class_from(benchmark, published(benchmark)["classes"][std::string{letter}]);
}

void expect_checkpoints_match(const grid::Machine& machine, Benchmark benchmark) {
  std::vector<Class> checkpoints;
  if (benchmark == Benchmark::ep) checkpoints.push_back(ep_by_definition(14));
  for (const nlohmann::json& entry : published(benchmark).value("checkpoints", nlohmann::json()))
    checkpoints.push_back(class_from(benchmark, entry));
  ASSERT_FALSE(checkpoints.empty());
  for (const Class& checkpoint : checkpoints) {
    const Outcome outcome = run(machine, checkpoint.problem);
    EXPECT_EQ(outcome.counts, checkpoint.counts);
    ASSERT_EQ(outcome.values.size(), checkpoint.values.size());
    for (std::size_t index = 0; index < outcome.values.size(); ++index) {
      EXPECT_NEAR(outcome.values[index].value / checkpoint.values[index], 1, 1e-11)
          << outcome.values[index].name << " of size " << checkpoint.problem.size << " after "
          << checkpoint.problem.iterations;
    }
  }
}

}  // namespace yoke::npb::testing
