#include "hydration/missed_conformers.hpp"

#include <cmath>

#include "jobs/bond_graph.hpp"
#include "jobs/vacuum_minimum.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate {
namespace {

/// A bond whose torsion terms can rise by more than this, in kcal/mol, is a double bond.
constexpr double max_single_bond_barrier = 35;
/// Water can favour a conformer by about this much, in kcal/mol, as it does the anti form of an acid.
constexpr double max_energy_above = 5.5;

double barrier_of(const Molecule& molecule, const BondGraph& graph, const Rotor& rotor) {
  double barrier = 0;
  for (const Torsion& torsion : molecule.torsions)
    barrier += graph.turns_with(torsion, rotor) ? 2 * std::fabs(torsion.barrier) : 0;
  return barrier;
}

Coordinates half_turned(Coordinates coordinates, const Rotor& rotor, const std::vector<std::uint32_t>& moving) {
  const Vector3 pivot = vector_to(coordinates[rotor.atoms[1]]);
  const Vector3 axis = vector_to(coordinates[rotor.atoms[2]]) - pivot;
  for (const std::uint32_t atom : moving) {
    const Vector3 arm = vector_to(coordinates[atom]) - pivot;
    coordinates[atom] = point_at(pivot + axis * (2 * arm.dot(axis) / axis.dot(axis)) - arm);
  }
  return coordinates;
}

}  // namespace

std::vector<MissedConformer> find_missed_conformers(const HydrationSystem& system, const HydrationState& state) {
  const BondGraph graph(system.molecule);
  const ForceFieldTables tables(system.molecule, 0, {});
  const ConformerCells& cells = system.cells;
  const VacuumMinimum given = vacuum_minimum(tables, cells.cells[0].start);
  const ConformerCells minimised(system.molecule, {given.coordinates});
  std::vector<MissedConformer> missed;
  for (std::size_t index = 0; index < cells.rotors.size(); ++index) {
    const Rotor& rotor = cells.rotors[index];
    const std::vector<std::uint32_t> moving = graph.far_side_of(rotor);
    if (moving.empty() || rotor.symmetry > 1 || cells.starts_differ_in(index) ||
        barrier_of(system.molecule, graph, rotor) > max_single_bond_barrier ||
        std::ranges::any_of(state.chains, [&](const BoxChain& chain) { return chain.has_turned[index] != 0; }))
      continue;
    VacuumMinimum turned = vacuum_minimum(tables, half_turned(given.coordinates, rotor, moving));
    const ConformerCells::Angles angles = cells.angles_in(turned.coordinates);
    const bool is_new =
        angle_between(angles[index], cells.cells[0].centres[0][index]) > 90 * degree && !minimised.cell_like(angles);
    if (is_new && turned.energy - given.energy < max_energy_above)
      missed.push_back({rotor, turned.energy - given.energy, std::move(turned.coordinates)});
  }
  return missed;
}

}  // namespace yoke::solvate
