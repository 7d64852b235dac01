#include "hydration/conformer_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "hydration/symmetry.hpp"
#include "jobs/rotors.hpp"
#include "kernels/constants.hpp"
#include "yoke/error.hpp"

namespace yoke::solvate {
namespace {

constexpr double same_conformer_angle = 30 * degree;

bool are_within(const ConformerCells::Angles& first, const ConformerCells::Angles& second, double tolerance) {
  return std::ranges::equal(first, second, [=](double a, double b) { return angle_between(a, b) < tolerance; });
}

}  // namespace

double angle_between(double first, double second) { return std::fabs(std::remainder(first - second, 360 * degree)); }

ConformerCells::ConformerCells(const Molecule& molecule, const std::vector<Coordinates>& conformers)
    : rotors(watched_torsions_of(molecule)) {
  for (const Coordinates& conformer : conformers) {
    if (add(molecule, conformer)) continue;
    throw InvalidArgument(fmt::format("conformer {} is another stereoisomer than conformer 1; run them separately",
                                      cell_of_conformer.size() + 1));
  }
}

bool ConformerCells::add(const Molecule& molecule, const Coordinates& conformer) {
  const std::vector<Coordinates> copies =
      symmetric_copies(molecule, rotors, conformer, cells.empty() ? conformer : cells[0].start);
  if (copies.empty()) return false;
  cell_of_conformer.push_back(cell_like(angles_in(copies[0])).value_or(cells.size()));
  if (cell_of_conformer.back() < cells.size()) return true;
  Cell& cell = cells.emplace_back(Cell{copies[0], {}});
  for (const Coordinates& copy : copies) {
    const Angles angles = angles_in(copy);
    if (std::ranges::none_of(cell.centres, [&](const Angles& known) { return are_within(known, angles, degree); }))
      cell.centres.push_back(angles);
  }
  return true;
}

ConformerCells::Angles ConformerCells::angles_in(const Coordinates& coordinates) const {
  Angles angles;
  for (const Rotor& rotor : rotors) angles.push_back(rotor.angle_in(coordinates));
  return angles;
}

std::optional<std::size_t> ConformerCells::cell_like(const Angles& angles) const {
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    for (const Angles& centre : cells[cell].centres) {
      if (are_within(centre, angles, same_conformer_angle)) return cell;
    }
  }
  return std::nullopt;
}

bool ConformerCells::starts_differ_in(std::size_t rotor) const {
  return std::ranges::any_of(cells, [&](const Cell& cell) {
    return angle_between(cell.centres[0][rotor], cells[0].centres[0][rotor]) >= same_conformer_angle;
  });
}

}  // namespace yoke::solvate
