#pragma once

// What host and device agree on.

#include <cstdint>

#include "yoke/anywhere.hpp"
#include "yoke/kernel.hpp"
#include "yoke/solvate/energy.hpp"

namespace yoke::solvate::kernels {

inline constexpr std::size_t max_terms = 100'000;
inline constexpr std::uint32_t max_move_steps = 1'000'000;

/// Whole vectors of any instruction set.
constexpr std::size_t padded(std::size_t count) { return (count + 15) / 16 * 16; }

/// The sizes of a solute and its droplet.
///
/// Positions, velocities and forces are arrays of all x, all y and all z. Each has places for the solute's atoms, then
/// for all oxygens, for all first hydrogens and for all second ones, and each of those four runs is padded with zeros.
struct SystemShape {
  static constexpr std::size_t no_atom = SIZE_MAX;

  constexpr std::size_t atoms() const { return solute_atoms + 3 * std::size_t{waters}; }
  constexpr std::size_t solute_slots() const { return padded(solute_atoms); }
  constexpr std::size_t slots() const { return solute_slots() + 3 * padded(waters); }
  constexpr std::size_t size() const { return 3 * slots(); }

  constexpr std::size_t water_slot(std::size_t site, std::size_t water) const {
    return solute_slots() + site * padded(waters) + water;
  }
  /// Atoms are numbered as in `Coordinates`.
  constexpr std::size_t slot_of(std::size_t atom) const {
    return atom < solute_atoms ? atom : water_slot((atom - solute_atoms) % 3, (atom - solute_atoms) / 3);
  }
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
};

/// A table within an array, column after column. Rows of padding hold zeros.
struct ColumnTable {
  constexpr std::size_t at(std::size_t column, std::size_t row) const { return offset + column * padded(rows) + row; }
  constexpr std::size_t end() const { return at(count, 0); }

  std::size_t offset;
  std::size_t rows;
  std::size_t count;
};

/// Where the solute's force field lies in two arrays: one of numbers, and one of the atoms of its bonded terms.
struct TableLayout {
  /// The last two are those of the atom with a water's oxygen.
  enum AtomColumn : std::uint8_t { mass, charge, repulsion, dispersion, atom_columns };
  enum SpringColumn : std::uint8_t { stiffness, rest, spring_columns };
  /// `pair_is_14` is 0 or 1.
  enum PairColumn : std::uint8_t { pair_charges, pair_repulsion, pair_dispersion, pair_is_14, pair_columns };

  constexpr explicit TableLayout(const SystemShape& shape)
      : atoms{0, shape.solute_atoms, atom_columns},
        bonds{atoms.end(), shape.bonds, spring_columns},
        angles{bonds.end(), shape.angles, spring_columns},
        torsions{angles.end(), shape.torsions, 2 * std::size_t{shape.harmonics} + 1},
        pairs{torsions.end(), shape.solute_atoms, pair_columns * std::size_t{shape.solute_atoms}},
        bond_atoms{0, shape.bonds, 2},
        angle_atoms{bond_atoms.end(), shape.angles, 3},
        torsion_atoms{angle_atoms.end(), shape.torsions, 4} {}

  /// A torsion is a Fourier series. Column 0 has its constant, and these the factors of cos nφ and sin nφ.
  static constexpr std::size_t cosine(std::size_t n) { return 2 * n - 1; }
  static constexpr std::size_t sine(std::size_t n) { return 2 * n; }
  /// Symmetric. `pair_charges` includes Coulomb's constant.
  constexpr std::size_t pair(PairColumn column, std::size_t atom, std::size_t other) const {
    return pairs.at(atom * pair_columns + column, other);
  }

  constexpr std::size_t parameter_count() const { return pairs.end(); }
  constexpr std::size_t term_atom_count() const { return torsion_atoms.end(); }

  ColumnTable atoms, bonds, angles, torsions, pairs;
  ColumnTable bond_atoms, angle_atoms, torsion_atoms;
};

enum class MovePurpose : std::uint16_t {
  sample,  ///< Metropolis decides.
  warm_up,    ///< Kept unless it blows up.
  quench,  ///< From rest, and only downhill. Kept if the potential falls.
};

/// One trajectory of velocity Verlet, from fresh velocities. Its random numbers depend on seed, chain and number alone.
struct Move {
  std::uint64_t seed = 0;
  std::uint64_t number = 0;
  std::uint32_t chain = 0;
  std::uint32_t steps = 1;
  double time_step = 0.5;
  double thermal_energy = 0;  ///< kT
  MovePurpose purpose = MovePurpose::sample;
  std::uint16_t holds_solute = 0;
  std::uint32_t unused = 0;
};

struct Energies {
  Energy energy;
  double kinetic = 0;
};

struct MoveResult {
  Energy energy;           ///< Of the state that was kept.
  double energy_change{};  ///< Over the trajectory, kinetic energy included. It need not be finite.
  double is_accepted{};
};

/// A result of doubles: a `Head`, and then an array for the solute, laid out as in vacuum.
template <class Head>
struct Reply {
  static constexpr std::size_t head_size = sizeof(Head) / sizeof(double);
  static constexpr std::size_t size_for(const SystemShape& shape) { return head_size + shape.in_vacuum().size(); }

  YOKE_ANYWHERE Head& head() const { return *reinterpret_cast<Head*>(data); }
  constexpr double* solute() const { return data + head_size; }

  double* data;
};

/// A trajectory under way, in one array. It evaluates the forces once more than it has steps.
struct TrajectoryState {
  static constexpr std::size_t size_for(const SystemShape& shape) { return 3 * shape.size() + shape.slots(); }

  /// Two take turns, since some of a GPU's blocks move their atoms while others still read them.
  constexpr double* positions(std::uint32_t evaluation) const { return data + evaluation % 2 * (3 * slots); }
  constexpr double* velocities() const { return data + 6 * slots; }
  /// Acceleration for each unit of force, by place. It is 0 for what is held still.
  constexpr double* mobilities() const { return data + 9 * slots; }

  double* data;
  std::size_t slots;
};

// Each takes the shape and the two arrays of its `TableLayout` first.

/// From positions to forces and energy.
inline constexpr Kernel<SystemShape, In<double>, In<std::uint32_t>, In<double>, Out<double>, Result<Energies>> evaluate_kernel{
    "solvate.evaluate"};

/// Makes a whole move, and changes the positions if it is accepted. Replies with an `MoveResult` and the solute's
/// positions.
inline constexpr Kernel<SystemShape, In<double>, In<std::uint32_t>, Move, InOut<double>, Result<double>> move_kernel{
    "solvate.move"};

/// One evaluation of a move for the water alone, which then steps on. Takes the evaluation's number, the solute's
/// positions, the positions that the move begins at, and a `TrajectoryState`. Replies with the forces of water and tether on the
/// solute, behind a `Energies` that is filled at the first and the last evaluation.
inline constexpr Kernel<SystemShape, In<double>, In<std::uint32_t>, Move, std::uint32_t, In<double>, In<double>,
                        InOut<double>, Result<double>>
    step_kernel{"solvate.step"};

}  // namespace yoke::solvate::kernels
