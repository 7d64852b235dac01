#include "jobs/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/text_input.hpp"
#include "kernels/constants.hpp"
#include "kernels/declarations.hpp"
#include "kernels/triple.hpp"
#include "yoke/error.hpp"

namespace yoke::solvate {
namespace {

/// This is far above any real parameter or coordinate, and far below the values that would overflow an energy.
constexpr double max_magnitude = 1e6;
constexpr double overlap_distance = 0.1;

bool are_in_range(std::initializer_list<double> numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::fabs(number) <= max_magnitude; });
}

template <std::size_t Count>
bool are_distinct_atoms(std::array<std::uint32_t, Count> atoms, const Molecule& molecule) {
  std::ranges::sort(atoms);
  return atoms.back() < molecule.atoms.size() && std::ranges::adjacent_find(atoms) == atoms.end();
}

template <class Terms, class IsValid>
void check_terms(std::string_view kind, const Terms& terms, const Molecule& molecule, IsValid is_valid) {
  if (terms.size() > kernels::max_terms) {
    throw InvalidArgument(
        fmt::format("the molecule has {} {}s; the limit is {}", terms.size(), kind, kernels::max_terms));
  }
  for (std::size_t index = 0; index < terms.size(); ++index) {
    if (!are_distinct_atoms(terms[index].atoms, molecule)) {
      throw InvalidArgument(fmt::format("{} {} names an atom twice, or one that the molecule lacks", kind, index + 1));
    }
    if (!is_valid(terms[index]))
      throw InvalidArgument(fmt::format("{} {} has a parameter out of range", kind, index + 1));
  }
}

double distance_between(const Coordinates& coordinates, std::size_t first, std::size_t second) {
  return length_of(vector_to(coordinates[first]) - vector_to(coordinates[second]));
}

void check_overlaps(const Molecule& molecule, const Coordinates& coordinates) {
  std::vector<std::size_t> by_x(coordinates.size());
  std::iota(by_x.begin(), by_x.end(), 0);
  std::ranges::stable_sort(by_x, {}, [&](std::size_t atom) { return coordinates[atom][0]; });
  for (auto first = by_x.begin(); first != by_x.end(); ++first) {
    for (auto next = first + 1; next != by_x.end() && coordinates[*next][0] < coordinates[*first][0] + overlap_distance;
         ++next) {
      const double distance = distance_between(coordinates, *first, *next);
      if (distance >= overlap_distance) continue;
      throw InvalidArgument(fmt::format("atoms {} and {} overlap: they lie on the same spot, {:.3f} A apart",
                                        atom_label(molecule, std::min(*first, *next)),
                                        atom_label(molecule, std::max(*first, *next)), distance));
    }
  }
}

}  // namespace

std::string atom_label(const Molecule& molecule, std::size_t atom) {
  if (atom >= molecule.atoms.size()) {
    const std::size_t site = atom - molecule.atoms.size();
    return fmt::format("{} ({} of water {})", atom + 1, site % 3 == 0 ? "O" : "H", site / 3 + 1);
  }
  const std::string quoted = files::excerpt(molecule.atoms[atom].name);
  return fmt::format("{} ({})", atom + 1, quoted.substr(1, quoted.size() - 2));
}

void check_molecule(const Molecule& molecule) {
  if (molecule.atoms.empty() || molecule.atoms.size() > max_solute_atoms) {
    throw InvalidArgument(
        fmt::format("the molecule has {} atoms; it needs from 1 to {}", molecule.atoms.size(), max_solute_atoms));
  }
  for (std::size_t index = 0; index < molecule.atoms.size(); ++index) {
    const Atom& atom = molecule.atoms[index];
    if (are_in_range({atom.mass, 1 / atom.mass, atom.charge, atom.sigma * 1e4, atom.epsilon}) && atom.mass > 0 &&
        atom.sigma >= 0 && atom.epsilon >= 0) {
      continue;
    }
    throw InvalidArgument(fmt::format("atom {} has mass {}, charge {}, sigma {} and epsilon {}; one is out of range",
                                      atom_label(molecule, index), atom.mass, atom.charge, atom.sigma, atom.epsilon));
  }
  check_terms("bond", molecule.bonds, molecule, [](const Bond& bond) {
    return are_in_range({bond.stiffness, bond.length});
  });
  check_terms("angle", molecule.angles, molecule, [](const Angle& angle) {
    return are_in_range({angle.stiffness, angle.radians});
  });
  check_terms("torsion", molecule.torsions, molecule, [](const Torsion& torsion) {
    return are_in_range({torsion.barrier, torsion.phase}) && torsion.periodicity >= 0 &&
           torsion.periodicity <= max_periodicity;
  });
  check_terms("1-4 pair", molecule.pairs14, molecule, [](const Pair14& pair) {
    return std::min(pair.coulomb_divisor, pair.lj_divisor) > 0 &&
           are_in_range({1 / pair.coulomb_divisor, 1 / pair.lj_divisor});
  });
  for (const auto& atoms : molecule.exclusions) {
    if (are_distinct_atoms(atoms, molecule)) continue;
    throw InvalidArgument("an exclusion names an atom twice, or one that the molecule lacks");
  }
}

void check_coordinates(const Molecule& molecule, const Coordinates& coordinates) {
  const std::size_t solute = molecule.atoms.size();
  if (coordinates.size() < solute || (coordinates.size() - solute) % 3 != 0) {
    throw InvalidArgument(fmt::format("there are {} atoms, but the molecule has {}{}", coordinates.size(), solute,
                                      coordinates.size() < solute ? "; are hydrogens missing, or is the file truncated?"
                                                                  : ", and only whole waters may follow them"));
  }
  if (coordinates.size() > solute + 3 * max_waters) {
    throw InvalidArgument(
        fmt::format("there are {} waters; the limit is {}", (coordinates.size() - solute) / 3, max_waters));
  }
  for (std::size_t atom = 0; atom < coordinates.size(); ++atom) {
    const auto [x, y, z] = coordinates[atom];
    if (are_in_range({x, y, z})) continue;
    throw InvalidArgument(fmt::format("atom {} lies at {}, {}, {}; coordinates must be numbers within {:g} A of 0",
                                      atom_label(molecule, atom), x, y, z, max_magnitude));
  }
  const auto is_short = [&](const Bond& bond) {
    return distance_between(coordinates, bond.atoms[0], bond.atoms[1]) < bond.length / 2;
  };
  if (molecule.bonds.size() > 1 && std::ranges::all_of(molecule.bonds, is_short)) {
    throw InvalidArgument("every bond has less than half its length; are the coordinates in angstroms?");
  }
  check_overlaps(molecule, coordinates);
}

void check_bonds(const Molecule& molecule, const Coordinates& coordinates, double slack) {
  const auto check = [&](std::size_t first, std::size_t second, double length, std::string_view advice) {
    const double distance = distance_between(coordinates, first, second);
    if (distance <= length + slack && distance >= length / 2) return;
    throw InvalidArgument(fmt::format("atoms {} and {} are {:.2f} A apart, but their bond is {:.2f} A long; {}",
                                      atom_label(molecule, first), atom_label(molecule, second), distance, length,
                                      advice));
  };
  for (const Bond& bond : molecule.bonds) {
    check(bond.atoms[0], bond.atoms[1], bond.length,
          "are atoms swapped, or of another molecule? They must be in the order of the topology");
  }
  for (std::size_t oxygen = molecule.atoms.size(); oxygen < coordinates.size(); oxygen += 3) {
    for (const std::size_t hydrogen : {oxygen + 1, oxygen + 2}) {
      check(oxygen, hydrogen, tip3p::bond_length, "after the solute come only waters, each as O, H and H");
    }
  }
}

}  // namespace yoke::solvate
