#pragma once

#include "kernels/backends.hpp"
#include "kernels/box/langevin.hpp"
#include "yoke/team.hpp"

namespace yoke::solvate::kernels {

/// The back end of `Langevin` for one core. A box is too small to divide among cores, so more cores run more chains.
class CpuBox {
 public:
  /// `before_step` is called before each force evaluation, and may throw.
  CpuBox(const CpuCode& code, const BoxView& box, const BoxScratch& scratch, detail::FunctionRef<void()> before_step)
      : code_(code), box_(box), scratch_(scratch), before_step_(before_step) {
    std::fill_n(scratch.trial_positions, box.shape.system.size(), 0);
  }

  template <class Body>
  void for_each(std::size_t count, Body body) const {
    for (std::size_t index = 0; index < count; ++index) body(index);
  }

  void compute_forces(const BoxPositions& at, const Coupling& coupling) const {
    before_step_();
    std::fill_n(scratch_.forces, box_.shape.system.size(), 0);
    code_.solute_forces(box_.force_field, at.positions, scratch_.forces, nullptr);
    if (box_.shape.system.waters > 0) code_.box.add_forces(box_, at, coupling, scratch_.forces, scratch_.workspace);
  }
  void advance_waters(const BoxState& state, double kick, double drift) const {
    code_.box.advance_waters(box_.shape.system, state, scratch_.forces, kick, drift);
  }
  PairEnergy water_energy(const BoxPositions& at) const { return code_.box.water_energy(box_, at, scratch_.workspace); }
  PairEnergy solute_water_energy(const BoxPositions& at, const Coupling& coupling) const {
    return code_.box.solute_water_energy(box_, at, coupling, scratch_.workspace);
  }

 private:
  CpuCode code_;
  const BoxView& box_;
  const BoxScratch& scratch_;
  detail::FunctionRef<void()> before_step_;
};

}  // namespace yoke::solvate::kernels
