// Benchmarks solvation sampling against OpenMM, on one core against all cores, and in this process against a server.

#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <sstream>

#include "align/inputs.hpp"
#include "benchmarks.hpp"
#include "server/server_process.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::bench {
namespace {

constexpr std::array<std::size_t, 3> droplet_sizes{101, 302, 505};

/// The benchmarks' solute: octanol if the test data is present, and otherwise the demo's butanol.
struct Solute {
  Solute()
      : name(std::filesystem::exists(test_data() / "solvate") ? "Octanol" : "Simulated butanol"),
        topology(name == "Octanol" ? test_data() / "solvate/octanol.prmtop"
                                   : YOKE_SOURCE_DIR "/demo/simulated_butanol.prmtop"),
        molecule(solvate::read_prmtop(topology)),
        conformers(solvate::read_coordinates(name == "Octanol" ? test_data() / "solvate/octanol_conformers.pdb"
                                                               : YOKE_SOURCE_DIR "/demo/simulated_butanol.pdb",
                                             molecule)) {}

  /// Returns the number of atom pairs in one step, not counting the pairs within a water.
  double interactions(std::size_t waters) const {
    const auto atoms = static_cast<double>(molecule.atoms.size() + 3 * waters);
    return atoms * (atoms - 1) / 2 - 3 * static_cast<double>(waters);
  }
  /// Returns the number of steps that compute `total` interactions.
  std::int64_t steps_for(double total, std::size_t waters) const { return std::llround(total / interactions(waters)); }

  std::string name;
  std::string topology;
  solvate::Molecule molecule;
  std::vector<solvate::Coordinates> conformers;
};

Device open_cpu() {
  DeviceOptions options;
  solvate::register_kernels(options.kernels);
  return open("cpu", options);
}

/// A sampler that has completed its warm-up. Each call of `sample` runs more steps, and returns their time in seconds.
class Chains {
 public:
  Chains(const Solute& solute, const solvate::Settings& settings, const Device& device)
      : sampler(solute.molecule, solute.conformers, settings) {
    sample(device, 1);
  }

  double sample(const Device& device, std::int64_t steps) {
    return seconds_of([&] { sampler.run(device, {steps_ += steps}); });
  }
  double potential() const { return sampler.report({steps_}).overall.potential_energy.mean.value_or(NAN); }

  solvate::Sampler sampler;

 private:
  std::int64_t steps_ = 0;
};

void write_inpcrd(const std::string& path, const solvate::Coordinates& droplet) {
  std::ofstream file(path);
  file << fmt::format("droplet\n{:6}\n", droplet.size());
  for (std::size_t atom = 0; const auto& [x, y, z] : droplet) {
    file << fmt::format("{:12.7f}{:12.7f}{:12.7f}{}", x, y, z, ++atom % 2 == 0 ? "\n" : "");
  }
}

void compare_openmm(const Solute& solute, std::size_t waters) {
  print_heading(fmt::format("{} in {} waters, whole steps on one core", solute.name, waters));
  const OnOneCore confined;
  const Device core = open_cpu();
  const std::int64_t steps = solute.steps_for(3e9, waters);
  const std::int64_t peer_steps = steps / 10;
  Chains single(solute, {.waters = waters, .chains = 1, .warm_up_steps = 3000}, core);
  Chains full(solute, {.waters = waters, .chains = 1, .warm_up_steps = 1000, .precision = Precision::full}, core);
  const std::string start = YOKE_SIMULATED_DATA "/droplet.inpcrd";
  write_inpcrd(start, single.sampler.droplet(0));
  const double energy =
      solvate::evaluate(core, solute.molecule, single.sampler.droplet(0), {Precision::single}).energy.total();

  std::string version;
  const auto with_openmm = [&] {
    const std::string script = YOKE_SOURCE_DIR "/bench/solvate/openmm_steps.py";
    std::istringstream printed(run_program({YOKE_PYTHON, script, solute.topology, start,
                                            std::to_string(single.sampler.wall_radius()), std::to_string(peer_steps)},
                                           Cores::one)
                                   .output);
    double openmm_energy = NAN;
    double seconds = NAN;
    printed >> version >> openmm_energy >> seconds;
    return RunResult{seconds / static_cast<double>(peer_steps), {std::fabs(openmm_energy - energy) < 0.05}};
  };
  const auto with_yoke = [&](Chains& chains, std::int64_t count) {
    const double seconds = chains.sample(core, count) / static_cast<double>(count);
    return RunResult{seconds, {chains.sampler.report({1}).overall.acceptance() > 0.4}};
  };
  const std::array cases{BenchCase{"OpenMM, CPU platform", with_openmm},
                         BenchCase{"yoke", [&] { return with_yoke(single, steps); }},
                         BenchCase{"yoke, all double", [&] { return with_yoke(full, steps / 2); }}};
  const std::vector<Timing> timings = time_cases(cases, {1}, 7);
  for (const Timing& timing : timings) {
    const Figure seconds = Figure::of(timing.seconds);
    print_figure(timing.name, {seconds.median * 1e6, seconds.spread}, "us",
                 fmt::format(" {:5.2f} G interactions/s", solute.interactions(waters) / seconds.median / 1e9));
  }
  print_target_check("against OpenMM " + version, ratio(timings[0].seconds, timings[1].seconds), "x", Bound::at_least,
                     12);
}

void compare_cores(const Solute& solute, std::size_t waters) {
  print_heading(fmt::format("Sixteen chains with {} waters", waters));
  const solvate::Settings settings{.waters = waters, .chains = 16, .warm_up_steps = 500};
  const std::int64_t steps = solute.steps_for(8e8, waters);
  Chains on_one(solute, settings, open_cpu());
  Chains on_all(solute, settings, open_cpu());
  const std::array cases{BenchCase{"one core",
                                   [&] {
                                     const OnOneCore confined;
                                     return RunResult{on_one.sample(open_cpu(), steps), {1}};
                                   }},
                         BenchCase{"all cores", [&] {
                                     const double seconds = on_all.sample(open_cpu(), steps);
                                     return RunResult{seconds, {on_all.potential() == on_one.potential()}};
                                   }}};
  const std::vector<Timing> timings = time_cases(cases, {1}, 9);
  for (const Timing& timing : timings) {
    const Figure seconds = Figure::of(timing.seconds);
    print_figure(timing.name, {16 * static_cast<double>(steps) / seconds.median, seconds.spread}, "steps/s");
  }
  print_target_check("all cores against one", ratio(timings[0].seconds, timings[1].seconds), "x", Bound::at_least, 1.9);
}

/// Returns the billions of interactions per second in this process, and through the server.
std::array<double, 2> interaction_rates(const Solute& solute, const solvate::Settings& settings, const Device& served) {
  const std::array devices{open_cpu(), served};
  const std::int64_t steps = solute.steps_for(1e9, settings.waters) / static_cast<std::int64_t>(settings.chains);
  std::array chains{Chains(solute, settings, devices[0]), Chains(solute, settings, devices[1])};
  const std::array cases{BenchCase{"embedded",
                                   [&] {
                                     return RunResult{chains[0].sample(devices[0], steps), {1}};
                                   }},
                         BenchCase{"served", [&] {
                                     const double seconds = chains[1].sample(devices[1], steps);
                                     return RunResult{seconds, {chains[1].potential() == chains[0].potential()}};
                                   }}};
  const std::vector<Timing> timings = time_cases(cases, {1}, 3);
  const double billions = solute.interactions(settings.waters) * static_cast<double>(steps * settings.chains) / 1e9;
  return {billions / Figure::of(timings[0].seconds).median, billions / Figure::of(timings[1].seconds).median};
}

}  // namespace

void bench_solvate() {
  if (!std::filesystem::exists(YOKE_PYTHON)) return print_heading("SKIPPED: 'make bench' installs OpenMM");
  for (const std::size_t waters : droplet_sizes) compare_openmm(Solute(), waters);
}

void bench_solvate_cores() {
  for (const std::size_t waters : droplet_sizes) compare_cores(Solute(), waters);
}

void bench_solvate_offload() {
  const Solute solute;
  const ServerProcess server;
  const Device served = server.connect(server.unix_address);
  print_heading(solute.name + ", G interactions a second on all cores (Wende et al. 2014, Figure 7)");
  for (const std::size_t waters : droplet_sizes) {
    for (const std::size_t count : {1, 2, 4, 8, 16}) {
      for (const bool split : {false, true}) {
        const std::array rates =
            interaction_rates(solute, {.waters = waters, .chains = count, .warm_up_steps = 0, .split = split}, served);
        const std::string name = fmt::format("{} waters, {} chains, {}", waters, count, split ? "split" : "whole");
        print_figure(name + ", embedded", {rates[0]}, "G/s");
        print_figure(name + ", served", {rates[1]}, "G/s");
      }
    }
  }
}

}  // namespace yoke::bench
