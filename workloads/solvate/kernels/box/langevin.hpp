#pragma once

// Langevin dynamics at constant pressure, for the CPU and the GPU.

#include "kernels/box/backends.hpp"
#include "kernels/box/cells.hpp"
#include "kernels/random.hpp"

namespace yoke::solvate::kernels {

/// Divides a task's scratch memory, which is aligned to 64 bytes.
struct BoxScratch {
  static constexpr std::size_t bytes_for(const BoxShape& shape) {
    return (2 * shape.system.size() + 2 * padded(shape.system.rotors)) * sizeof(double) +
           box_workspace_bytes(shape.system);
  }

  BoxScratch(const BoxShape& shape, std::byte* memory)
      : forces(reinterpret_cast<double*>(memory)),
        trial_positions(forces + shape.system.size()),
        angles(trial_positions + shape.system.size()),
        workspace(reinterpret_cast<std::byte*>(angles + 2 * padded(shape.system.rotors))) {}

  double* forces;
  double* trial_positions;
  double* angles;
  std::byte* workspace;
};

/// Accelerates one group of the solute for `kick` fs, and moves it for `drift` fs. SHAKE keeps its bonds' lengths.
YOKE_ANYWHERE inline void advance_group(const BoxView& box, std::size_t group, const BoxState& state,
                                        const double* forces, double kick, double drift) {
  constexpr std::size_t max_atoms = BoxLayout::max_hydrogens + 1;
  const ColumnTable& table = box.layout.group_atoms;
  const std::size_t hydrogens = box.force_field.term_atoms[table.at(BoxLayout::hydrogen_count, group)];
  const std::size_t count = hydrogens < max_atoms ? hydrogens + 1 : max_atoms;
  const auto atom = [&](std::size_t nth) {
    return box.force_field.term_atom(table, BoxLayout::heavy_atom + nth, group);
  };
  std::array<Vector3, max_atoms> before{};
  std::array<Vector3, max_atoms> after{};
  std::array<double, max_atoms> mobility{};
  for (std::size_t nth = 0; nth < count; ++nth) {
    mobility[nth] = acceleration_unit / box.force_field.of_atom(TableLayout::mass, atom(nth));
    before[nth] = vector_at(state.positions(), state.slots, atom(nth));
    after[nth] = before[nth] + (vector_at(state.velocities(), state.slots, atom(nth)) +
                                vector_at(forces, state.slots, atom(nth)) * (kick * mobility[nth])) *
                                   drift;
  }
  double worst = 1;
  for (int iteration = 0; iteration < 100 && worst > 1e-9; ++iteration) {
    worst = 0;
    for (std::size_t nth = 1; nth < count; ++nth) {
      const double length = box.force_field.parameters[box.layout.group_lengths.at(nth - 1, group)];
      const Vector3 old_bond = before[nth] - before[0];
      const Vector3 bond = after[nth] - after[0];
      const double error = length * length - bond.dot(bond);
      const Vector3 impulse = old_bond * (error / (2 * old_bond.dot(bond) * (mobility[0] + mobility[nth])));
      after[nth] = after[nth] + impulse * mobility[nth];
      after[0] = after[0] - impulse * mobility[0];
      worst = std::max(worst, std::fabs(error));
    }
  }
  for (std::size_t nth = 0; nth < count; ++nth) {
    put_at(state.positions(), state.slots, atom(nth), after[nth]);
    put_at(state.velocities(), state.slots, atom(nth), (after[nth] - before[nth]) * (1 / drift));
  }
}

/// Runs the periods of a segment. The integrator is the leapfrog form of BAOAB (Leimkuhler and Matthews 2016), whose
/// positions keep the Boltzmann distribution well at long time steps. The noise is applied only once in each period.
///
/// `Backend` has these functions. On a GPU all threads of a block call each of them, and each ends with a barrier.
///
///     for_each(count, body)                  calls body(index) for each index, in any order
///     compute_forces(at, coupling)           sets the scratch's forces
///     advance_waters(state, kick, drift)
///     water_energy(at), solute_water_energy(at, coupling)
template <class Backend>
class Langevin {
 public:
  YOKE_ANYWHERE Langevin(Backend& backend, const SimulateArgs& args, const BoxScratch& scratch)
      : backend_(backend), args_(args), box_(args.box), segment_(args.segment), state_(args.state), scratch_(scratch) {}

  /// Runs the period with that index in the segment.
  YOKE_ANYWHERE void run_period(std::uint32_t period) {
    const Move key{.seed = segment_.seed, .number = segment_.first_period + period, .chain = segment_.chain};
    const double time_step = segment_.time_step;
    for (std::uint32_t step = 0; step < period_steps; ++step) {
      compute_forces();
      advance(time_step, step == 0 ? time_step / 2 : time_step);
      if (step > 0) continue;
      apply_thermostat(key);
      advance(0, time_step / 2);
    }
    if (box_.shape.system.waters == 0) return;
    double water_energy = water_energy_at(now());
    if (segment_.pressure != 0) water_energy = try_another_volume(key, water_energy);
    if ((period + 1) % periods_per_sample == 0) take_sample(water_energy, args_.samples[period / periods_per_sample]);
  }

 private:
  YOKE_ANYWHERE BoxPositions now() const { return {state_.positions(), state_.edge()}; }
  YOKE_ANYWHERE Coupling coupling() const { return box_.coupling_of(segment_.state); }
  YOKE_ANYWHERE double water_energy_at(const BoxPositions& at) {
    return backend_.water_energy(at).total() + box_.water_tail(at.edge);
  }
  YOKE_ANYWHERE TorsionPoint torsions() const { return {box_, state_.positions(), scratch_.angles}; }

  YOKE_ANYWHERE void compute_forces() {
    backend_.compute_forces(now(), coupling());
    if (segment_.cell == no_cell) return;
    backend_.for_each(1, [&](std::size_t /*index*/) { torsions().add_wall_forces(segment_.cell, scratch_.forces); });
  }

  YOKE_ANYWHERE void advance(double kick, double drift) {
    backend_.for_each(box_.shape.groups,
                      [&](std::size_t group) { advance_group(box_, group, state_, scratch_.forces, kick, drift); });
    backend_.advance_waters(state_, kick, drift);
  }

  /// Replaces a part of each velocity by noise. The next drift removes what the noise adds along constraints.
  YOKE_ANYWHERE void apply_thermostat(const Move& key) {
    const double kept = std::exp(-segment_.friction * segment_.time_step * period_steps);
    const double variance = (1 - kept * kept) * segment_.thermal_energy * acceleration_unit;
    backend_.for_each(box_.shape.system.atoms(), [&](std::size_t atom) {
      const std::size_t slot = box_.shape.system.slot_of(atom);
      const Vector3 noise = vector_to(normals(key, static_cast<std::uint32_t>(atom)));
      put_at(
          state_.velocities(), state_.slots, slot,
          vector_at(state_.velocities(), state_.slots, slot) * kept + noise * std::sqrt(variance / box_.mass_of(atom)));
    });
  }

  /// The Monte Carlo barostat. Returns the waters' energy after it.
  YOKE_ANYWHERE double try_another_volume(const Move& key, double water_energy) {
    const std::array<double, 4> uniform = uniforms(key, for_metropolis);
    const double edge = state_.edge();
    const double volume = edge * edge * edge;
    // About half of such changes are accepted in water. The step is symmetric in the logarithm of the volume.
    const double log_ratio = (2 * uniform[0] - 1) * 0.27 / std::sqrt(box_.shape.system.waters);
    const BoxPositions trial{scratch_.trial_positions, edge * std::exp(log_ratio / 3)};
    if (!(trial.edge > 2 * box_.shape.cutoff)) return water_energy;

    backend_.for_each(box_.shape.system.waters + 1,
                      [&](std::size_t molecule) { move_molecule(molecule, trial.edge / edge - 1); });
    const double trial_water_energy = water_energy_at(trial);
    const double solute_before = backend_.solute_water_energy(now(), coupling()).total();
    const double rise = trial_water_energy - water_energy + backend_.solute_water_energy(trial, coupling()).total() -
                        solute_before + segment_.pressure * volume * std::expm1(log_ratio);
    const double molecules = box_.shape.system.waters + 1.0;
    if (!(std::log(uniform[1]) < (molecules + 1) * log_ratio - rise / segment_.thermal_energy)) return water_energy;
    backend_.for_each(box_.shape.system.atoms(), [&](std::size_t atom) {
      const std::size_t slot = box_.shape.system.slot_of(atom);
      put_at(state_.positions(), state_.slots, slot, vector_at(trial.positions, state_.slots, slot));
      if (atom == 0) state_.edge() = trial.edge;
    });
    return trial_water_energy;
  }

  /// Sets the trial positions of the solute, which is molecule 0, or of a water. Its centroid moves with the box.
  YOKE_ANYWHERE void move_molecule(std::size_t molecule, double growth) const {
    const SystemShape& shape = box_.shape.system;
    const std::size_t count = molecule == 0 ? shape.solute_atoms : 3;
    const auto slot = [&](std::size_t nth) { return molecule == 0 ? nth : shape.water_slot(nth, molecule - 1); };
    const auto at = [&](std::size_t nth) { return vector_at(state_.positions(), state_.slots, slot(nth)); };
    Vector3 shift{};
    for (std::size_t nth = 0; nth < count; ++nth) shift = shift + at(nth) * (growth / static_cast<double>(count));
    for (std::size_t nth = 0; nth < count; ++nth)
      put_at(scratch_.trial_positions, state_.slots, slot(nth), at(nth) + shift);
  }

  YOKE_ANYWHERE void take_sample(double water_energy, BoxSample& sample) {
    for (std::size_t state = 0; state < state_count; ++state) {
      const double energy = backend_.solute_water_energy(now(), box_.coupling_of(state)).total();
      backend_.for_each(1, [&](std::size_t /*index*/) { sample.energies[state] = energy; });
    }
    backend_.for_each(1, [&](std::size_t /*index*/) {
      sample.water_energy = water_energy;
      sample.volume = state_.edge() * state_.edge() * state_.edge();
      sample.is_in_cell = segment_.cell == no_cell || torsions().cell() == segment_.cell ? 1 : 0;
    });
  }

  Backend& backend_;
  const SimulateArgs& args_;
  const BoxView& box_;
  const BoxSegment& segment_;
  const BoxState& state_;
  const BoxScratch& scratch_;
};

/// Returns the terms of the energy that involve water.
template <class Backend>
YOKE_ANYWHERE Energy box_energy(Backend& backend, const BoxEvaluateArgs& args) {
  const PairEnergy waters = backend.water_energy(args.at);
  const PairEnergy solute = backend.solute_water_energy(args.at, args.coupling);
  Energy energy;
  energy[Term::water_water_coulomb] = waters.coulomb;
  energy[Term::water_water_lj] = waters.lennard_jones + args.box.water_tail(args.at.edge);
  energy[Term::solute_water_coulomb] = solute.coulomb;
  energy[Term::solute_water_lj] = solute.lennard_jones;
  return energy;
}

}  // namespace yoke::solvate::kernels
