#pragma once

// The kernels for a solute in a periodic box of rigid water, and the types and layouts that host and devices share.

#include "kernels/declarations.hpp"

namespace yoke::solvate::kernels {

inline constexpr std::size_t state_count = 16;
/// A period is the unit of a simulation: the thermostat acts in its first step, and the barostat after its last.
inline constexpr std::uint32_t period_steps = 25;
inline constexpr std::uint32_t periods_per_sample = 2;
inline constexpr std::uint32_t max_segment_periods = 10'000;
inline constexpr std::size_t max_cell_numbers = 1 << 20;
inline constexpr std::uint32_t no_cell = UINT32_MAX;

/// The sizes of a box and of its tables. Per-atom arrays have the layout that `SystemShape` describes.
struct BoxShape {
  SystemShape system;
  std::uint32_t groups = 0;
  std::uint32_t centres = 0;
  double cutoff = 0;
};

/// Locates a box's own tables. They follow those of `TableLayout`, in the same two arrays.
///
/// A group is an atom with the hydrogens that are constrained to it; each atom of the solute is in one group. A centre
/// is a point in the space of the rotors' angles, and belongs to the cell of one conformer.
struct BoxLayout {
  static constexpr std::size_t max_hydrogens = 4;
  /// The columns of `group_atoms`. The hydrogens follow the last of them.
  enum GroupColumn : std::uint8_t { hydrogen_count, heavy_atom, first_hydrogen };

  constexpr explicit BoxLayout(const BoxShape& shape)
      : couplings{TableLayout(shape.system).parameter_count(), state_count, 2},
        group_lengths{couplings.end(), shape.groups, max_hydrogens},
        centres{group_lengths.end(), 2 * std::size_t{shape.system.rotors}, shape.centres},
        group_atoms{TableLayout(shape.system).term_atom_count(), shape.groups, first_hydrogen + max_hydrogens},
        centre_cells{group_atoms.end(), shape.centres, 1} {}

  constexpr std::size_t parameter_count() const { return centres.end(); }
  constexpr std::size_t term_atom_count() const { return centre_cells.end(); }

  ColumnTable couplings;  ///< A row for each state, with the fields of its `Coupling`.
  ColumnTable group_lengths;
  ColumnTable centres;  ///< A column for each centre, with the cosine and the sine of each rotor's angle.
  ColumnTable group_atoms, centre_cells;
};

/// A view of the array that holds a chain's state. The velocities lag the positions by half a step. Molecules are
/// whole, and are never wrapped into the box.
struct BoxState {
  static constexpr std::size_t size_for(const SystemShape& shape) { return 2 * shape.size() + 1; }

  constexpr double* positions() const { return data; }
  constexpr double* velocities() const { return data + 3 * slots; }
  constexpr double& edge() const { return data[6 * slots]; }

  double* data;
  std::size_t slots;
};

/// Some periods of Langevin dynamics. Their random numbers depend only on `seed`, `chain` and each period's number.
struct BoxSegment {
  std::uint64_t seed = 0;
  std::uint64_t first_period = 0;
  std::uint32_t chain = 0;
  std::uint32_t periods = 0;
  std::uint32_t state = 0;       ///< The state that is simulated.
  std::uint32_t cell = no_cell;  ///< The conformer whose cell a wall keeps the solute in.
  double time_step = 0;
  double thermal_energy = 0;
  double friction = 0;  ///< In 1/fs.
  double pressure = 0;  ///< In kcal/mol/Å³. If it is 0, the volume is constant.
};

/// What a segment reports after every `periods_per_sample` periods.
struct BoxSample {
  std::array<double, state_count> energies;  ///< The energy of the solute with the water, in each state.
  double water_energy;
  double volume;
  double is_in_cell;  ///< 1 or 0.
};

// Each kernel's first arguments are the shape and the two arrays that `TableLayout` and `BoxLayout` describe.

/// Computes all forces at the given positions, and the terms of the energy that involve water.
inline constexpr Kernel<BoxShape, In<double>, In<std::uint32_t>, PeriodicBox, In<double>, Out<double>, Result<Energy>>
    box_evaluate_kernel{"solvate.box_evaluate"};

/// Advances a `BoxState` by a segment.
inline constexpr Kernel<BoxShape, In<double>, In<std::uint32_t>, BoxSegment, InOut<double>, Result<BoxSample>>
    box_simulate_kernel{"solvate.box_simulate"};

}  // namespace yoke::solvate::kernels
