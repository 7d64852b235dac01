#include "hydration/vacuum.hpp"

#include <cmath>

#include "hydration/mbar.hpp"
#include "jobs/bond_graph.hpp"
#include "jobs/tables.hpp"
#include "kernels/box/cpu.hpp"

namespace yoke::solvate {
namespace {

/// The scale of the top rung. It brings an amide's barrier of 20 kcal/mol down to about 2 kT.
constexpr double min_scale = 0.06;
constexpr std::uint64_t vacuum_periods = 4000;
constexpr std::uint64_t vacuum_warm_up_periods = 400;

/// Scales the terms that separate the conformers. The other angles stay whole, so no stereocentre inverts.
Molecule softened(const HydrationSystem& system, double scale) {
  Molecule molecule = system.molecule;
  const BondGraph graph(molecule);
  for (Atom& atom : molecule.atoms) {
    atom.charge *= std::sqrt(scale);
    atom.epsilon *= scale;
  }
  for (std::size_t rotor = 0; rotor < system.cells.rotors.size(); ++rotor) {
    if (!system.cells.starts_differ_in(rotor)) continue;
    for (Torsion& torsion : molecule.torsions)
      torsion.barrier *= graph.turns_with(torsion, system.cells.rotors[rotor]) ? scale : 1;
  }
  for (Angle& angle : molecule.angles) {
    const bool is_at_amine =
        molecule.atoms[angle.atoms[1]].atomic_number == 7 && graph.neighbours(angle.atoms[1]).size() == 3;
    if (is_at_amine) angle.stiffness *= 0.25 + 0.75 * scale;
  }
  return molecule;
}

/// One run of replica exchange. The energy of a rung is linear in its scale.
class ReplicaExchange {
 public:
  ReplicaExchange(const HydrationSystem& system, std::size_t run)
      : system_(system), first_chain_(static_cast<std::uint32_t>((1U << 31) + 256 * run)) {
    const std::size_t count = std::min<std::size_t>(6 + system.molecule.atoms.size() / 10, 64);
    for (std::size_t rung = 0; rung < count; ++rung) {
      const double scale = std::pow(min_scale, static_cast<double>(rung) / static_cast<double>(count - 1));
      BoxTables tables(softened(system, scale), 0, system.cells);
      std::vector<double> state =
          to_soa(tables.shape.system, system.cells.cells[(run + rung) % system.cell_count()].start);
      state.resize(kernels::BoxState::size_for(tables.shape.system));
      rungs_.push_back({scale, std::move(tables), std::move(state)});
    }
    memory_.resize(kernels::BoxScratch::bytes_for(rungs_[0].tables.shape));
  }

  std::vector<double> run(const std::stop_token& stop) {
    std::vector<double> energies;
    std::vector<std::uint32_t> cells;
    for (std::uint64_t period = 0; period < vacuum_periods; ++period) {
      Control{stop}.check();
      for (std::size_t rung = 0; rung < rungs_.size(); ++rung) advance(rung, period);
      for (std::size_t rung = period % 2; rung + 1 < rungs_.size(); rung += 2) try_swap(rung, period);
      if (period < vacuum_warm_up_periods) continue;
      for (const Rung& sampled : rungs_) {
        for (const Rung& rung : rungs_) energies.push_back(rung.scale * sampled.soft_energy);
        cells.push_back(kernels::TorsionPoint(sampled.tables.view(), sampled.state.data(), scratch().angles).cell());
      }
    }
    const Mbar mbar(std::move(energies), std::vector<double>(rungs_.size(), vacuum_periods - vacuum_warm_up_periods));
    std::vector<double> shares(system_.cell_count());
    for (std::size_t sample = 0; sample < cells.size(); ++sample) shares[cells[sample]] += mbar.weight(sample, 0);
    return shares;
  }

 private:
  struct Rung {
    double scale;
    BoxTables tables;
    std::vector<double> state;
    double soft_energy = 0;  ///< The derivative of the energy by the scale, in kT.
  };

  kernels::BoxScratch scratch() { return {rungs_[0].tables.shape, memory_.data()}; }

  void advance(std::size_t index, std::uint64_t period) {
    Rung& rung = rungs_[index];
    // The first periods have short steps and much friction, since the given geometry may be strained.
    const bool is_start = period < 20;
    const kernels::SimulateArgs args{rung.tables.view(),
                                     {.seed = system_.settings.seed,
                                      .first_period = period,
                                      .chain = first_chain_ + static_cast<std::uint32_t>(index),
                                      .periods = 1,
                                      .time_step = is_start ? 1 : box_time_step,
                                      .thermal_energy = system_.thermal_energy(),
                                      .friction = is_start ? 1 : 3e-3},
                                     {rung.state.data(), rung.tables.shape.system.slots()},
                                     nullptr};
    const kernels::BoxScratch memory = scratch();
    const auto nothing = [] {};
    const kernels::CpuBox backend(code_, args.box, memory, nothing);
    kernels::Langevin(backend, args, memory).run_period(0);

    const auto energy_in = [&](const Rung& other) {
      Energy energy;
      code_.solute_forces(other.tables.view().force_field, rung.state.data(), memory.forces, &energy);
      return energy.total();
    };
    rung.soft_energy =
        (energy_in(rungs_.front()) - energy_in(rungs_.back())) / (1 - min_scale) / system_.thermal_energy();
    if (!std::isfinite(rung.soft_energy))
      throw TaskFailed("the dynamics of the solute in vacuum is unstable; check its parameters");
  }

  void try_swap(std::size_t index, std::uint64_t period) {
    Rung& lower = rungs_[index];
    Rung& upper = rungs_[index + 1];
    const kernels::Move key{
        .seed = system_.settings.seed, .number = period, .chain = first_chain_ + static_cast<std::uint32_t>(index)};
    const double rise = (lower.scale - upper.scale) * (upper.soft_energy - lower.soft_energy);
    if (std::log(kernels::uniforms(key, kernels::for_metropolis)[0]) > -rise) return;
    std::swap(lower.state, upper.state);
    std::swap(lower.soft_energy, upper.soft_energy);
  }

  const HydrationSystem& system_;
  std::uint32_t first_chain_;  ///< The chains in water have smaller numbers.
  kernels::CpuCode code_ = kernels::simd_code();
  std::vector<Rung> rungs_;
  std::vector<std::byte> memory_;
};

}  // namespace

std::vector<double> sample_vacuum_shares(const HydrationSystem& system, std::size_t run, const std::stop_token& stop) {
  return ReplicaExchange(system, run).run(stop);
}

}  // namespace yoke::solvate
