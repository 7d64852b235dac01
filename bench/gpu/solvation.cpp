// Times solvation sampling on a GPU and on the CPU, and checks the energy of the GPU's droplets on the CPU.

#include <fmt/format.h>

#include <cmath>

#include "gpu/benchmarks.hpp"
#include "support/timing.hpp"
#include "yoke/solvate/sampler.hpp"

namespace yoke::bench {
namespace {

/// Prints the steps per second, and returns the first chain's final droplet.
solvate::Coordinates time_chains(const Device& device, const solvate::Molecule& ion, const solvate::Settings& settings,
                                 std::int64_t steps) {
  solvate::Sampler sampler(ion, {{{0, 0, 0}}}, settings);
  sampler.run(device, {1});
  const double seconds = seconds_of([&] { sampler.run(device, {1 + steps}); });
  print_figure(fmt::format("{}, {} chains", device.info().name, settings.chains),
               {static_cast<double>(steps * settings.chains) / seconds}, "steps/s");
  return sampler.droplet(0);
}

}  // namespace

void bench_gpu_solvation(bool toy) {
  const solvate::Molecule ion{.atoms = {{"NA", 11, 22.99, 1, 2.44, 0.087}}};
  DeviceOptions options;
  solvate::register_kernels(options.kernels);
  const Device cpu = open("cpu", options);
  const Device gpu = open("cuda:0", options);
  for (const std::size_t waters : toy ? std::vector<std::size_t>{1} : std::vector<std::size_t>{101, 505}) {
    print_heading(fmt::format("An ion in {} waters", waters));
    const std::int64_t steps = toy ? 2 : 2000;
    time_chains(cpu, ion, {.waters = waters, .chains = 16, .warm_up_steps = steps / 4}, steps);
    for (std::size_t chains = 1; chains <= (toy ? 1 : 64); chains *= 4) {
      const solvate::Coordinates droplet =
          time_chains(gpu, ion, {.waters = waters, .chains = chains, .warm_up_steps = steps / 4}, steps);
      const double found = solvate::evaluate(gpu, ion, droplet, {Precision::single}).energy.total();
      if (found < 0 && std::fabs(found - solvate::evaluate(cpu, ion, droplet).energy.total()) < 1e-2) continue;
      throw TaskFailed("the GPU's droplet has a wrong energy");
    }
  }
}

}  // namespace yoke::bench
