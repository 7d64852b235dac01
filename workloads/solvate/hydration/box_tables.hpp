#pragma once

#include "hydration/conformer_cells.hpp"
#include "kernels/box/model.hpp"

namespace yoke::solvate {

/// The charges are turned off first, so that no charge is left without a repulsive core. The Lennard-Jones states are
/// closest where the solute's cavity collapses.
inline constexpr std::array<Coupling, kernels::state_count> hydration_states{{{1, 1},
                                                                              {0.8, 1},
                                                                              {0.58, 1},
                                                                              {0.32, 1},
                                                                              {0, 1},
                                                                              {0, 0.8},
                                                                              {0, 0.64},
                                                                              {0, 0.52},
                                                                              {0, 0.43},
                                                                              {0, 0.37},
                                                                              {0, 0.32},
                                                                              {0, 0.28},
                                                                              {0, 0.24},
                                                                              {0, 0.19},
                                                                              {0, 0.11},
                                                                              {0, 0}}};
inline constexpr std::size_t uncharged_state = 4;
inline constexpr std::size_t decoupled_state = kernels::state_count - 1;

/// The time step of the dynamics in a box, in fs.
inline constexpr double box_time_step = 4;

/// A validated molecule in a box of water, in the flat arrays that the box's kernels take.
struct BoxTables {
  /// Constrains the bonds to hydrogens, and changes the masses so that the dynamics is stable at `box_time_step`.
  BoxTables(Molecule molecule, std::size_t waters, const ConformerCells& cells = {});

  kernels::BoxView view() const { return {shape, parameters.data(), term_atoms.data()}; }
  /// Returns what the switch and the cutoff take from the Lennard-Jones energy of the fully coupled solute, divided by
  /// the number of waters in 1 Å³.
  double solute_tail_per_density() const;

  kernels::BoxShape shape;
  std::vector<double> parameters;
  std::vector<std::uint32_t> term_atoms;
};

}  // namespace yoke::solvate
