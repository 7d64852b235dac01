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
struct Shape {
  static constexpr std::size_t no_atom = SIZE_MAX;

  constexpr std::size_t atoms() const { return solute_atoms + 3 * std::size_t{waters}; }
  constexpr std::size_t solute_places() const { return padded(solute_atoms); }
  constexpr std::size_t places() const { return solute_places() + 3 * padded(waters); }
  constexpr std::size_t size() const { return 3 * places(); }

  constexpr std::size_t water_place(std::size_t site, std::size_t water) const {
    return solute_places() + site * padded(waters) + water;
  }
  /// Atoms are numbered as in `Coordinates`.
  constexpr std::size_t place_of(std::size_t atom) const {
    return atom < solute_atoms ? atom : water_place((atom - solute_atoms) % 3, (atom - solute_atoms) / 3);
  }
  constexpr std::size_t atom_at(std::size_t place) const {
    if (place < solute_places()) return place < solute_atoms ? place : no_atom;
    const std::size_t water = (place - solute_places()) % padded(waters);
    return water < waters ? solute_atoms + 3 * water + (place - solute_places()) / padded(waters) : no_atom;
  }

  constexpr Shape in_vacuum() const {
    Shape vacuum = *this;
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
struct Columns {
  constexpr std::size_t at(std::size_t column, std::size_t row) const { return offset + column * padded(rows) + row; }
  constexpr std::size_t end() const { return at(count, 0); }

  std::size_t offset;
  std::size_t rows;
  std::size_t count;
};

/// Where the solute's force field lies in two arrays: one of numbers, and one of the atoms of its bonded terms.
struct Layout {
  /// The last two are those of the atom with a water's oxygen.
  enum AtomColumn : std::uint8_t { mass, charge, repulsion, dispersion, atom_columns };
  enum SpringColumn : std::uint8_t { stiffness, rest, spring_columns };
  /// `pair_is_14` is 0 or 1.
  enum PairColumn : std::uint8_t { pair_charges, pair_repulsion, pair_dispersion, pair_is_14, pair_columns };

  constexpr explicit Layout(const Shape& shape)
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

  constexpr std::size_t number_count() const { return pairs.end(); }
  constexpr std::size_t member_count() const { return torsion_atoms.end(); }

  Columns atoms, bonds, angles, torsions, pairs;
  Columns bond_atoms, angle_atoms, torsion_atoms;
};

enum class Purpose : std::uint16_t {
  sample,  ///< Metropolis decides.
  warm,    ///< Kept unless it blows up.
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
  Purpose purpose = Purpose::sample;
  std::uint16_t holds_solute = 0;
  std::uint32_t unused = 0;
};

struct Tally {
  Energy energy;
  double kinetic = 0;
};

struct Outcome {
  Energy energy;           ///< Of the state that was kept.
  double energy_change{};  ///< Over the trajectory, kinetic energy included. It need not be finite.
  double is_accepted{};
};

/// A result of doubles: a `Head`, and then an array for the solute, laid out as in vacuum.
template <class Head>
struct Reply {
  static constexpr std::size_t head_size = sizeof(Head) / sizeof(double);
  static constexpr std::size_t size_for(const Shape& shape) { return head_size + shape.in_vacuum().size(); }

  YOKE_ANYWHERE Head& head() const { return *reinterpret_cast<Head*>(numbers); }
  constexpr double* solute() const { return numbers + head_size; }

  double* numbers;
};

/// A trajectory under way, in one array. It evaluates the forces once more than it has steps.
struct Flight {
  static constexpr std::size_t size_for(const Shape& shape) { return 3 * shape.size() + shape.places(); }

  /// Two take turns, since some of a GPU's blocks move their atoms while others still read them.
  constexpr double* positions(std::uint32_t evaluation) const { return numbers + evaluation % 2 * (3 * places); }
  constexpr double* velocities() const { return numbers + 6 * places; }
  /// Acceleration for each unit of force, by place. It is 0 for what is held still.
  constexpr double* mobilities() const { return numbers + 9 * places; }

  double* numbers;
  std::size_t places;
};

// Each takes the shape and the two arrays of its `Layout` first.

/// From positions to forces and energy.
inline constexpr Kernel<Shape, In<double>, In<std::uint32_t>, In<double>, Out<double>, Result<Tally>> evaluate_kernel{
    "solvate.evaluate"};

/// Makes a whole move, and changes the positions if it is accepted. Replies with an `Outcome` and the solute's
/// positions.
inline constexpr Kernel<Shape, In<double>, In<std::uint32_t>, Move, InOut<double>, Result<double>> move_kernel{
    "solvate.move"};

/// One evaluation of a move for the water alone, which then steps on. Takes the evaluation's number, the solute's
/// positions, the positions that the move begins at, and a `Flight`. Replies with the forces of water and tether on the
/// solute, behind a `Tally` that is filled at the first and the last evaluation.
inline constexpr Kernel<Shape, In<double>, In<std::uint32_t>, Move, std::uint32_t, In<double>, In<double>,
                        InOut<double>, Result<double>>
    step_kernel{"solvate.step"};

}  // namespace yoke::solvate::kernels
