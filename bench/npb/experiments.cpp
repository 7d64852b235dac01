// Repeats two experiments of Aleksahin et al. (2015): the gain from SIMD on SP's right-hand side, and the balancing of
// EP between two devices of unequal speed.

#include <fmt/format.h>

#include "benchmarks.hpp"
#include "npb/residual.hpp"
#include "yoke/npb/npb.hpp"
#include "yoke/team.hpp"

namespace yoke::bench {

void bench_npb_simd() {
  print_heading("SP's right-hand side on one core");
  for (const char letter : std::string_view("WABC")) {
    const std::int64_t n = npb::Class::of(npb::Benchmark::sp, letter).problem.size;
    const std::array cases{scalar_residual(n), vector_residual(n)};
    const std::vector<Timing> timings = time_cases(cases, cases[0].run().answer, 9);
    print_figure(fmt::format("class {}, without SIMD", letter), in_milliseconds(timings[0]), "ms");
    print_figure(fmt::format("class {}, with it", letter), in_milliseconds(timings[1]), "ms");
    print_figure(fmt::format("class {}, their ratio", letter), {ratio(timings[0].seconds, timings[1].seconds)}, "x");
  }
}

void bench_npb_balance() {
  const std::vector<unsigned> cores = open("cpu", {.pinning = Pinning::compact}).info().cores;
  if (cores.size() < 2) return print_heading("SKIPPED: two devices need two cores");
  print_heading("EP, class A, on two one-core devices; other work takes half of the second core");
  const std::string shared_core = fmt::format("cpu:{}", cores.back());
  const grid::Machine equal({.devices = {fmt::format("cpu:{}", cores.front()), shared_core}});

  const Device background_device = open(shared_core);
  const Event background_load = background_device.submit(closure([](Team& team) {
    while (true) team.throw_if_cancelled();
  }));
  const std::shared_ptr<void> stop_on_return(nullptr, [&](void*) { background_load.cancel(); });

  const npb::Class standard = npb::Class::of(npb::Benchmark::ep, 'A');
  const auto on = [&](const std::string& name, const std::function<grid::Machine()>& machine) {
    return BenchCase{name, [&standard, machine] {
                       const npb::Outcome outcome = npb::run(machine(), standard.problem);
                       return RunResult{outcome.seconds, {standard.verifies(outcome) ? 1 : 0}};
                     }};
  };
  std::vector cases{on("measured weights", [&] { return npb::balanced(equal, standard.problem); })};
  for (const double weight : {1.0, 1.5, 2.0, 2.5, 3.0}) {
    cases.push_back(on(weight == 1 ? "equal weights" : fmt::format("given weights, {} : 1", weight), [&, weight] {
      return equal.weighted(std::array{weight, 1.0});
    }));
  }
  const std::vector<Timing> timings = time_cases(cases, {1}, 7);
  double slowdown = 0;
  for (const Timing& timing : timings) {
    print_figure(timing.name, Figure::of(timing.seconds), "s");
    slowdown = std::max(slowdown, ratio(timings[0].seconds, timing.seconds));
  }
  print_target_check("measured against the best", slowdown, "x", Bound::at_most, 1.1);
}

}  // namespace yoke::bench
