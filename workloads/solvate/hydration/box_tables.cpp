#include "hydration/box_tables.hpp"

#include <fmt/format.h>

#include <cmath>

#include "jobs/bond_graph.hpp"
#include "jobs/tables.hpp"

namespace yoke::solvate {
namespace {

using kernels::BoxLayout;

/// For each atom, the bonds that hold its hydrogens at a fixed distance. The atom itself comes first in each bond.
using ConstrainedBonds = std::vector<std::vector<Bond>>;

/// Chooses the constrained bonds, and sets the masses. An atom with stiff flexible bonds is made heavier, until no
/// vibration can advance by more than 1.3 radians in a step.
ConstrainedBonds constrain_and_weigh(Molecule& molecule) {
  const BondGraph graph(molecule);
  const auto is_hydrogen = [&](std::uint32_t atom) { return molecule.atoms[atom].atomic_number == 1; };
  ConstrainedBonds constrained(molecule.atoms.size());
  std::vector<bool> is_held(molecule.atoms.size());
  std::vector<double> stiffness(molecule.atoms.size());
  for (Bond bond : molecule.bonds) {
    if (is_hydrogen(bond.atoms[0])) std::swap(bond.atoms[0], bond.atoms[1]);
    const auto [heavy, light] = bond.atoms;
    if (!is_hydrogen(heavy) && is_hydrogen(light) && graph.neighbours(light).size() == 1 && !is_held[light] &&
        constrained[heavy].size() < BoxLayout::max_hydrogens) {
      constrained[heavy].push_back(bond);
      is_held[light] = true;
    } else {
      stiffness[heavy] += bond.stiffness;
      stiffness[light] += bond.stiffness;
    }
  }
  constexpr double mass_per_stiffness = 4 * acceleration_unit * box_time_step * box_time_step / (1.3 * 1.3);
  for (std::size_t atom = 0; atom < molecule.atoms.size(); ++atom) {
    double& mass = molecule.atoms[atom].mass;
    mass = std::max({mass, kernels::heavy_hydrogen_mass, mass_per_stiffness * stiffness[atom]});
  }
  return constrained;
}

/// Returns the first atom of each group, which are all atoms but the constrained hydrogens.
std::vector<std::uint32_t> heads_of_groups(const ConstrainedBonds& constrained) {
  std::vector<bool> is_held(constrained.size());
  for (const std::vector<Bond>& bonds : constrained) {
    for (const Bond& bond : bonds) is_held[bond.atoms[1]] = true;
  }
  std::vector<std::uint32_t> heads;
  for (std::uint32_t atom = 0; atom < constrained.size(); ++atom) {
    if (!is_held[atom]) heads.push_back(atom);
  }
  return heads;
}

void put_cells(const ConformerCells& cells, BoxTables& tables) {
  const BoxLayout layout(tables.shape);
  std::size_t centre = 0;
  for (std::uint32_t cell = 0; cell < cells.cells.size(); ++cell) {
    for (const ConformerCells::Angles& angles : cells.cells[cell].centres) {
      for (std::size_t rotor = 0; rotor < angles.size(); ++rotor) {
        tables.parameters[layout.centres.at(centre, 2 * rotor)] = std::cos(angles[rotor]);
        tables.parameters[layout.centres.at(centre, 2 * rotor + 1)] = std::sin(angles[rotor]);
      }
      tables.term_atoms[layout.centre_cells.at(0, centre++)] = cell;
    }
  }
}

}  // namespace

BoxTables::BoxTables(Molecule molecule, std::size_t waters, const ConformerCells& cells) {
  const ConstrainedBonds constrained = constrain_and_weigh(molecule);
  const std::vector<std::uint32_t> heads = heads_of_groups(constrained);
  ForceFieldTables solute(molecule, waters, {Precision::single});
  solute.add_cells(cells.rotors, {});
  shape = {.system = solute.shape, .groups = static_cast<std::uint32_t>(heads.size()), .cutoff = box_cutoff};
  for (const ConformerCells::Cell& cell : cells.cells) shape.centres += static_cast<std::uint32_t>(cell.centres.size());
  if ((cells.rotors.size() + 1) * shape.centres > kernels::max_cell_numbers) {
    throw InvalidArgument(
        fmt::format("the conformers have {} symmetric copies with {} rotors each, which is too many; give fewer",
                    shape.centres, cells.rotors.size()));
  }

  const BoxLayout layout(shape);
  parameters = std::move(solute.parameters);
  term_atoms = std::move(solute.term_atoms);
  parameters.resize(layout.parameter_count());
  term_atoms.resize(layout.term_atom_count());
  for (std::size_t group = 0; group < heads.size(); ++group) {
    const std::vector<Bond>& bonds = constrained[heads[group]];
    term_atoms[layout.group_atoms.at(BoxLayout::hydrogen_count, group)] = static_cast<std::uint32_t>(bonds.size());
    term_atoms[layout.group_atoms.at(BoxLayout::heavy_atom, group)] = heads[group];
    for (std::size_t nth = 0; nth < bonds.size(); ++nth) {
      term_atoms[layout.group_atoms.at(BoxLayout::first_hydrogen + nth, group)] = bonds[nth].atoms[1];
      parameters[layout.group_lengths.at(nth, group)] = bonds[nth].length;
    }
  }
  for (std::size_t state = 0; state < kernels::state_count; ++state) {
    parameters[layout.couplings.at(0, state)] = hydration_states[state].charge;
    parameters[layout.couplings.at(1, state)] = hydration_states[state].lennard_jones;
  }
  put_cells(cells, *this);
}

double BoxTables::solute_tail_per_density() const {
  const double end = shape.cutoff;
  const double start = end - kernels::switch_width;
  // Returns the integral over all space of r to the power -n, times what the switch leaves out.
  const auto left_out = [&](int n) {
    constexpr int slices = 1000;
    double sum = std::pow(end, 3 - n) / (n - 3);
    for (int slice = 0; slice < slices; ++slice) {
      const double r = start + (slice + 0.5) * kernels::switch_width / slices;
      const double t = (end * end - r * r) / (end * end - start * start);
      sum += (1 - t * t * (3 - 2 * t)) * std::pow(r, 2 - n) * kernels::switch_width / slices;
    }
    return 4 * std::numbers::pi * sum;
  };
  double repulsion = 0;
  double dispersion = 0;
  for (std::size_t atom = 0; atom < shape.system.solute_atoms; ++atom) {
    repulsion += view().force_field.of_atom(kernels::TableLayout::repulsion, atom);
    dispersion += view().force_field.of_atom(kernels::TableLayout::dispersion, atom);
  }
  return repulsion * left_out(12) - dispersion * left_out(6);
}

}  // namespace yoke::solvate
