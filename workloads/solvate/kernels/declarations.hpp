#pragma once

// The kernels' declarations, and the types and array layouts that the host and the devices share.

#include <cstdint>

#include "yoke/anywhere.hpp"
#include "yoke/kernel.hpp"
#include "yoke/solvate/energy.hpp"

namespace yoke::solvate::kernels {

inline constexpr std::size_t max_terms = 100'000;
inline constexpr std::uint32_t max_move_steps = 1'000'000;

/// Rounds `count` up so that it fills whole vectors on every instruction set.
constexpr std::size_t padded(std::size_t count) { return (count + 15) / 16 * 16; }

/// The sizes of a solute and its droplet, and the layout of their per-atom arrays.
///
/// Positions, velocities and forces are each a structure of arrays: all x, then all y, then all z. An atom's index
/// within an axis is its slot. The slots come in four groups, each padded with zeros: the solute's atoms, all oxygens,
/// all first hydrogens and all second hydrogens.
struct SystemShape {
  static constexpr std::size_t no_atom = SIZE_MAX;

  constexpr std::size_t atoms() const { return solute_atoms + 3 * std::size_t{waters}; }
  constexpr std::size_t solute_slots() const { return padded(solute_atoms); }
  constexpr std::size_t slots() const { return solute_slots() + 3 * padded(waters); }
  /// Returns the number of doubles in an array of positions, velocities or forces.
  constexpr std::size_t size() const { return 3 * slots(); }

  /// Returns the slot of a water's oxygen (site 0) or of one of its hydrogens (sites 1 and 2).
  constexpr std::size_t water_slot(std::size_t site, std::size_t water) const {
    return solute_slots() + site * padded(waters) + water;
  }
  /// Returns the slot of an atom, which is numbered as in `Coordinates`.
  constexpr std::size_t slot_of(std::size_t atom) const {
    return atom < solute_atoms ? atom : water_slot((atom - solute_atoms) % 3, (atom - solute_atoms) / 3);
  }
  /// Returns the atom in a slot, or `no_atom` for padding.
  constexpr std::size_t atom_at(std::size_t slot) const {
    if (slot < solute_slots()) return slot < solute_atoms ? slot : no_atom;
    const std::size_t water = (slot - solute_slots()) % padded(waters);
    return water < waters ? solute_atoms + 3 * water + (slot - solute_slots()) / padded(waters) : no_atom;
  }

  constexpr SystemShape in_vacuum() const {
    SystemShape vacuum = *this;
    vacuum.waters = 0;
    return vacuum;
  }

  std::uint32_t solute_atoms = 0;
  std::uint32_t waters = 0;
  std::uint32_t bonds = 0;
  std::uint32_t angles = 0;
  std::uint32_t torsions = 0;
  std::uint32_t harmonics = 0;  ///< The highest periodicity of a torsion.
  Precision precision = Precision::full;
  std::array<std::uint8_t, 7> unused{};
  double wall_radius = 0;
  // These count the torsions and the conformers that define the `TorsionCell`s. Both are 0 if there are no cells.
  std::uint32_t rotors = 0;
  std::uint32_t cells = 0;
};

/// Locates a column-major table of `count` columns within an array. Each column is padded with zeros.
struct ColumnTable {
  constexpr std::size_t at(std::size_t column, std::size_t row) const { return offset + column * padded(rows) + row; }
  constexpr std::size_t end() const { return at(count, 0); }

  std::size_t offset;
  std::size_t rows;
  std::size_t count;
};

/// Locates the tables of the solute's force field in two arrays. The array `parameters` has the real numbers, and
/// `term_atoms` has the atoms of each bond, angle, torsion and rotor.
struct TableLayout {
  /// `repulsion` and `dispersion` are the Lennard-Jones coefficients of the atom with a water's oxygen.
  enum AtomColumn : std::uint8_t { mass, charge, repulsion, dispersion, atom_columns };
  enum SpringColumn : std::uint8_t { stiffness, rest, spring_columns };
  /// `pair_charges` includes Coulomb's constant. `pair_is_14` is 1 for a 1-4 pair, and 0 otherwise.
  enum PairColumn : std::uint8_t { pair_charges, pair_repulsion, pair_dispersion, pair_is_14, pair_columns };

  constexpr explicit TableLayout(const SystemShape& shape)
      : atoms{0, shape.solute_atoms, atom_columns},
        bonds{atoms.end(), shape.bonds, spring_columns},
        angles{bonds.end(), shape.angles, spring_columns},
        torsions{angles.end(), shape.torsions, 2 * std::size_t{shape.harmonics} + 1},
        pairs{torsions.end(), shape.solute_atoms, pair_columns * std::size_t{shape.solute_atoms}},
        rotors{pairs.end(), shape.rotors, std::size_t{shape.cells} + 1},
        bond_atoms{0, shape.bonds, 2},
        angle_atoms{bond_atoms.end(), shape.angles, 3},
        torsion_atoms{angle_atoms.end(), shape.torsions, 4},
        rotor_atoms{torsion_atoms.end(), shape.rotors, 4} {}

  /// A torsion's row is a Fourier series. Column 0 has the constant, and these return the columns of the coefficients
  /// of cos nφ and sin nφ.
  static constexpr std::size_t cosine(std::size_t n) { return 2 * n - 1; }
  static constexpr std::size_t sine(std::size_t n) { return 2 * n; }
  /// Returns the index of a parameter of two solute atoms. Both orders of the atoms hold the same value.
  constexpr std::size_t pair(PairColumn column, std::size_t atom, std::size_t other) const {
    return pairs.at(atom * pair_columns + column, other);
  }

  constexpr std::size_t parameter_count() const { return rotors.end(); }
  constexpr std::size_t term_atom_count() const { return rotor_atoms.end(); }

  ColumnTable atoms, bonds, angles, torsions, pairs;
  /// Column 0 has each rotor's period, and column n has its angle at the centre of cell n.
  ColumnTable rotors;
  ColumnTable bond_atoms, angle_atoms, torsion_atoms, rotor_atoms;
};

/// What a move is for, which decides how it is accepted.
enum class MovePurpose : std::uint16_t {
  sample,   ///< The Metropolis test accepts or rejects it.
  warm_up,  ///< It is accepted unless its energy blows up.
  quench,   ///< It minimises the energy from rest, and is accepted if the potential energy falls.
};

/// One hybrid Monte Carlo move: a velocity Verlet trajectory from fresh velocities. Its random numbers depend only on
/// `seed`, `chain` and `number`.
struct Move {
  std::uint64_t seed = 0;
  std::uint64_t number = 0;
  std::uint32_t chain = 0;
  std::uint32_t steps = 1;
  double time_step = 0.5;
  double thermal_energy = 0;  ///< kT
  MovePurpose purpose = MovePurpose::sample;
  std::uint16_t holds_solute = 0;  ///< If this is not 0, the solute's atoms stay still.
  /// The `TorsionCell` in which the move must end to be accepted, counted from 1. With 0 it may end anywhere.
  std::uint32_t cell = 0;
};

/// The potential and kinetic energy of one state.
struct Energies {
  Energy energy;
  double kinetic = 0;
};

struct MoveResult {
  Energy energy;           ///< The potential energy of the state that was kept.
  double energy_change{};  ///< The change of the total energy over the trajectory. It may not be finite.
  double is_accepted{};    ///< 1 or 0. It is a double because a `Reply` is an array of doubles.
  double is_outside{};     ///< 1 if the trajectory ended outside the move's cell, and otherwise 0.
};

/// A view of a kernel's result: a `Head`, followed by the solute's positions or forces in the layout for vacuum.
template <class Head>
struct Reply {
  static constexpr std::size_t head_size = sizeof(Head) / sizeof(double);
  static constexpr std::size_t size_for(const SystemShape& shape) { return head_size + shape.in_vacuum().size(); }

  YOKE_ANYWHERE Head& head() const { return *reinterpret_cast<Head*>(data); }
  constexpr double* solute() const { return data + head_size; }

  double* data;
};

/// A view of the array that holds a running trajectory. A trajectory of n steps has the force evaluations 0 to n.
struct TrajectoryState {
  static constexpr std::size_t size_for(const SystemShape& shape) { return 3 * shape.size() + shape.slots(); }

  /// Returns the positions for an evaluation. Two arrays alternate, because on a GPU some blocks move their atoms while
  /// others still read the old positions.
  constexpr double* positions(std::uint32_t evaluation) const { return data + evaluation % 2 * (3 * slots); }
  constexpr double* velocities() const { return data + 6 * slots; }
  /// Returns each slot's acceleration per unit of force. It is 0 for padding and for atoms that are held still.
  constexpr double* mobilities() const { return data + 9 * slots; }

  double* data;
  std::size_t slots;
};

// Each kernel's first arguments are the shape and the two arrays that `TableLayout` describes.

/// Computes the forces and the energy at the given positions.
inline constexpr Kernel<SystemShape, In<double>, In<std::uint32_t>, In<double>, Out<double>, Result<Energies>>
    evaluate_kernel{"solvate.evaluate"};

/// Runs a whole move, and updates the positions if it is accepted. Replies with a `MoveResult` and the solute's
/// positions.
inline constexpr Kernel<SystemShape, In<double>, In<std::uint32_t>, Move, InOut<double>, Result<double>> move_kernel{
    "solvate.move"};

/// Runs one step of a split move: it computes the forces that involve water, and advances the waters.
///
/// After the move, it takes the evaluation's number, the solute's positions, the positions at the start of the move,
/// and a `TrajectoryState`. It replies with `Energies`, which are filled only at the first and the last evaluation, and
/// with the forces of the water and the tether on the solute.
inline constexpr Kernel<SystemShape, In<double>, In<std::uint32_t>, Move, std::uint32_t, In<double>, In<double>,
                        InOut<double>, Result<double>>
    step_kernel{"solvate.step"};

}  // namespace yoke::solvate::kernels
