// Times the dynamics of a hydration run beside GROMACS, on one core, for the same box and state.

#include <fmt/format.h>

#include <filesystem>

#include "align/inputs.hpp"
#include "benchmarks.hpp"
#include "hydration/protocol.hpp"
#include "jobs/tables.hpp"
#include "solvate/gromacs.hpp"
#include "support/process.hpp"
#include "support/timing.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::bench {
namespace {

constexpr std::size_t box_waters = 325;

/// One chain of a hydration run, past its warm-up.
class WarmChain {
 public:
  WarmChain(const solvate::HydrationSystem& system, std::size_t state)
      : system_(system),
        chain_(state * system.settings.replicas),
        device_(open_core()),
        tables_(device_.upload(system.tables.parameters), device_.upload(system.tables.term_atoms)),
        state_(device_.upload(system.first_state_of(chain_))) {
    advance(solvate::warm_up_segments);
  }

  /// Runs segments as a real run does, and returns the mean energy between the waters.
  double advance(std::int64_t segments) {
    double sum = 0;
    for (const std::int64_t end = done_ + segments; done_ < end; ++done_) {
      const auto samples = device_.run(
          solvate::kernels::box_simulate_kernel(system_.tables.shape, tables_.parameters, tables_.term_atoms,
                                                system_.segment_of(chain_, done_, done_), state_));
      for (const solvate::kernels::BoxSample& sample : samples) sum += sample.water_energy;
      last_ = device_.download(state_).get();
    }
    return sum / static_cast<double>(segments * solvate::segment_samples);
  }

  solvate::Coordinates coordinates() const { return solvate::from_soa(system_.tables.shape.system, last_.data()); }
  double edge() const { return last_.back(); }

 private:
  static Device open_core() {
    DeviceOptions options{.threads = 1};
    solvate::register_kernels(options.kernels);
    return open("cpu", options);
  }

  const solvate::HydrationSystem& system_;
  std::size_t chain_;
  Device device_;
  solvate::ResidentTables tables_;
  Buffer<double> state_;
  std::vector<double> last_;
  std::int64_t done_ = 0;
};

void compare_gromacs(const Gromacs& gromacs, const solvate::HydrationSystem& system, std::size_t state) {
  const solvate::Coupling& coupling = solvate::hydration_states[state];
  print_heading(fmt::format("Butanol in {} waters, charges at {} and Lennard-Jones at {}, on one core", box_waters,
                            coupling.charge, coupling.lennard_jones));
  constexpr std::int64_t segments = 4;
  constexpr double nanoseconds = segments * solvate::segment_nanoseconds;
  const OnOneCore confined;
  WarmChain chain(system, state);
  gromacs.prepare(system.molecule, chain.coordinates(), chain.edge(), state, nanoseconds);

  // A run is right if a water has about TIP3P's energy of -9.6 kcal/mol. That of GROMACS includes the solute's terms.
  const auto is_water = [](double energy) { return std::fabs(energy / box_waters + 9.55) < 0.25; };
  const std::array cases{
      BenchCase{"GROMACS",
                [&] {
                  const Gromacs::Run run = gromacs.run();
                  return RunResult{nanoseconds / run.nanoseconds_per_day * 86'400, {is_water(run.potential_energy)}};
                }},
      BenchCase{"yoke", [&] {
                  double energy = 0;
                  const double seconds = seconds_of([&] { energy = chain.advance(segments); });
                  return RunResult{seconds, {is_water(energy)}};
                }}};
  const std::vector<Timing> timings = time_cases(cases, {1}, 7);
  for (const Timing& timing : timings) {
    const Figure seconds = Figure::of(timing.seconds);
    print_figure(timing.name, {nanoseconds / seconds.median * 86'400, seconds.spread}, "ns/day");
  }
  print_target_check("against " + gromacs.version(), ratio(timings[0].seconds, timings[1].seconds), "x",
                     Bound::at_least, 2);
}

}  // namespace

void bench_hydration() {
  const std::optional<Gromacs> gromacs = Gromacs::find();
  if (!gromacs)
    return print_heading(
        "SKIPPED: this needs conda-forge's GROMACS; 'make bench' installs it if there is a micromamba");
  const bool has_data = std::filesystem::exists(test_data() / "hydration");
  const std::string stem = has_data ? test_data() / "hydration/butanol" : YOKE_SOURCE_DIR "/demo/simulated_butanol";
  const solvate::Molecule molecule = solvate::read_prmtop(stem + ".prmtop");
  const solvate::HydrationSystem system(
      molecule, {solvate::read_coordinates(stem + (has_data ? ".inpcrd" : ".pdb"), molecule)[0]},
      {.waters = box_waters});
  for (const std::size_t state : {2, 8}) compare_gromacs(*gromacs, system, state);
}

}  // namespace yoke::bench
