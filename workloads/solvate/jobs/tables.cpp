#include "jobs/tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/triple.hpp"

namespace yoke::solvate {
namespace {

using kernels::ColumnTable;
using kernels::TableLayout;

/// The torsion terms, grouped by their four atoms. A group shares one dihedral angle, so it becomes one Fourier series.
using FourierSeries = std::map<std::array<std::uint32_t, 4>, std::vector<Torsion>>;

FourierSeries series_of(const Molecule& molecule) {
  FourierSeries series;
  for (const Torsion& torsion : molecule.torsions) {
    if (torsion.barrier != 0) series[torsion.atoms].push_back(torsion);
  }
  return series;
}

double default_wall_radius(std::size_t solute_atoms, std::size_t waters) {
  const double volume = water_volume * static_cast<double>(waters) + 10 * static_cast<double>(solute_atoms);
  return std::round(10 * std::cbrt(volume * 3 / (4 * std::numbers::pi))) / 10;
}

LennardJones mixed(const Atom& atom, double sigma, double epsilon) {
  return LennardJones::of((atom.sigma + sigma) / 2, std::sqrt(atom.epsilon * epsilon));
}

/// Fills the table of the solute's nonbonded pairs. Excluded pairs keep their zeros, and 1-4 pairs are scaled.
void put_pairs(const Molecule& molecule, const TableLayout& layout, std::vector<double>& parameters) {
  const auto add = [&](std::size_t first, std::size_t second, double coulomb_divisor, double lj_divisor) {
    const Atom& one = molecule.atoms[first];
    const Atom& other = molecule.atoms[second];
    const LennardJones terms = mixed(one, other.sigma, other.epsilon);
    parameters[layout.pair(TableLayout::pair_charges, first, second)] +=
        coulomb_constant * (one.charge * other.charge) / coulomb_divisor;
    parameters[layout.pair(TableLayout::pair_repulsion, first, second)] += terms.repulsion / lj_divisor;
    parameters[layout.pair(TableLayout::pair_dispersion, first, second)] += terms.dispersion / lj_divisor;
  };
  const std::size_t count = molecule.atoms.size();
  std::vector<bool> is_excluded(count * count);
  for (const auto& [first, second] : molecule.exclusions) is_excluded[first * count + second] = true;
  for (const Pair14& pair : molecule.pairs14) {
    for (const std::size_t side : {0, 1}) {
      add(pair.atoms[side], pair.atoms[1 - side], pair.coulomb_divisor, pair.lj_divisor);
      parameters[layout.pair(TableLayout::pair_is_14, pair.atoms[side], pair.atoms[1 - side])] = 1;
    }
    is_excluded[pair.atoms[0] * count + pair.atoms[1]] = true;
  }
  for (std::size_t first = 0; first < count; ++first) {
    for (std::size_t second = 0; second < count; ++second) {
      if (first == second || is_excluded[first * count + second] || is_excluded[second * count + first]) continue;
      add(first, second, 1, 1);
    }
  }
}

/// Adds the torsion terms to the Fourier coefficients in one row of `table`.
void put_series(const std::vector<Torsion>& terms, const ColumnTable& table, std::size_t row,
                std::vector<double>& parameters) {
  for (const Torsion& term : terms) {
    parameters[table.at(0, row)] += term.barrier;
    const auto n = static_cast<std::size_t>(term.periodicity);
    parameters[table.at(n == 0 ? 0 : TableLayout::cosine(n), row)] += term.barrier * std::cos(term.phase);
    if (n > 0) parameters[table.at(TableLayout::sine(n), row)] += term.barrier * std::sin(term.phase);
  }
}

}  // namespace

ForceFieldTables::ForceFieldTables(const Molecule& molecule, std::size_t waters, const EnergyOptions& options) {
  const FourierSeries series = series_of(molecule);
  const auto narrow = [](auto count) { return static_cast<std::uint32_t>(count); };
  shape = {.solute_atoms = narrow(molecule.atoms.size()),
           .waters = narrow(waters),
           .bonds = narrow(molecule.bonds.size()),
           .angles = narrow(molecule.angles.size()),
           .torsions = narrow(series.size()),
           .precision = options.precision,
           .wall_radius = options.wall_radius.value_or(default_wall_radius(molecule.atoms.size(), waters))};
  for (const Torsion& torsion : molecule.torsions) {
    if (torsion.barrier != 0) shape.harmonics = std::max(shape.harmonics, narrow(torsion.periodicity));
  }
  const TableLayout layout(shape);
  parameters.resize(layout.parameter_count());
  term_atoms.resize(layout.term_atom_count());

  const auto put_row = [](auto& array, const ColumnTable& table, std::size_t row, const auto& values) {
    for (std::size_t column = 0; column < values.size(); ++column) array[table.at(column, row)] = values[column];
  };
  for (std::size_t row = 0; const Atom& atom : molecule.atoms) {
    const LennardJones terms = mixed(atom, tip3p::sigma, tip3p::epsilon);
    put_row(parameters, layout.atoms, row++, std::array{atom.mass, atom.charge, terms.repulsion, terms.dispersion});
  }
  for (std::size_t row = 0; const Bond& bond : molecule.bonds) {
    put_row(term_atoms, layout.bond_atoms, row, bond.atoms);
    put_row(parameters, layout.bonds, row++, std::array{bond.stiffness, bond.length});
  }
  for (std::size_t row = 0; const Angle& angle : molecule.angles) {
    put_row(term_atoms, layout.angle_atoms, row, angle.atoms);
    put_row(parameters, layout.angles, row++, std::array{angle.stiffness, angle.radians});
  }
  for (std::size_t row = 0; const auto& [atoms, terms] : series) {
    put_row(term_atoms, layout.torsion_atoms, row, atoms);
    put_series(terms, layout.torsions, row++, parameters);
  }
  put_pairs(molecule, layout, parameters);
}

void ForceFieldTables::add_cells(const std::vector<Rotor>& rotors, const std::vector<Coordinates>& conformers) {
  shape.rotors = static_cast<std::uint32_t>(rotors.size());
  shape.cells = static_cast<std::uint32_t>(conformers.size());
  const TableLayout layout(shape);
  parameters.resize(layout.parameter_count());
  term_atoms.resize(layout.term_atom_count());
  for (std::size_t row = 0; row < rotors.size(); ++row) {
    const Rotor& rotor = rotors[row];
    for (std::size_t nth = 0; nth < 4; ++nth) term_atoms[layout.rotor_atoms.at(nth, row)] = rotor.atoms[nth];
    parameters[layout.rotors.at(0, row)] = 360 * degree / rotor.symmetry;
    for (std::size_t cell = 1; cell <= conformers.size(); ++cell) {
      parameters[layout.rotors.at(cell, row)] = rotor.angle_in(conformers[cell - 1]);
    }
  }
}

std::vector<double> to_soa(const kernels::SystemShape& shape, const Coordinates& coordinates) {
  std::vector<double> array(shape.size());
  for (std::size_t atom = 0; atom < shape.atoms(); ++atom) {
    add_at(array.data(), shape.slots(), shape.slot_of(atom), vector_to(coordinates[atom]));
  }
  return array;
}

Coordinates from_soa(const kernels::SystemShape& shape, const double* array) {
  Coordinates points(shape.atoms());
  for (std::size_t atom = 0; atom < points.size(); ++atom) {
    points[atom] = point_at(vector_at(array, shape.slots(), shape.slot_of(atom)));
  }
  return points;
}

}  // namespace yoke::solvate
