// Writes structures as PDB files, and trajectories as DCD files.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "io/elements.hpp"
#include "jobs/checks.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::solvate {
namespace {

std::string pdb_atom(std::size_t atom, std::string name, std::string_view element, std::string_view residue,
                     std::size_t residue_number, const Point& point) {
  name.resize(std::min<std::size_t>(name.size(), 4));
  std::ranges::replace_if(
      name, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  if (name.size() < 4 && element.size() < 2) name.insert(name.begin(), ' ');
  if (std::ranges::min(point) < -999.999 || std::ranges::max(point) > 9999.999) {
    throw InvalidArgument(fmt::format("atom {} lies beyond what the columns of a PDB file can hold", atom + 1));
  }
  // A residue number has only four digits, so the chain letter advances each time that they wrap around.
  const char chain = residue == "HOH" ? static_cast<char>('W' + (residue_number - 1) / 9999) : 'A';
  return fmt::format("HETATM{:5} {:4} {:3} {}{:4}    {:8.3f}{:8.3f}{:8.3f}  1.00  0.00          {:>2}  \n", atom + 1,
                     name, residue, chain, (residue_number - 1) % 9999 + 1, point[0], point[1], point[2], element);
}

/// Returns an unformatted Fortran record: the bytes of `elements`, with their byte count before and after them.
template <class Range>
std::string fortran_record(const Range& elements) {
  const auto size = static_cast<std::uint32_t>(std::size(elements) * sizeof(elements[0]));
  const std::string marker(reinterpret_cast<const char*>(&size), sizeof(size));
  return marker + std::string(reinterpret_cast<const char*>(std::data(elements)), size) + marker;
}

std::string pdb_atoms(const Molecule& molecule, const Coordinates& coordinates) {
  check_coordinates(molecule, coordinates);
  const std::size_t solute = molecule.atoms.size();
  std::string text;
  for (std::size_t atom = 0; atom < solute; ++atom) {
    const Atom& own = molecule.atoms[atom];
    text += pdb_atom(atom, own.name, element_symbol(own.atomic_number), "MOL", 1, coordinates[atom]);
  }
  for (std::size_t atom = solute; atom < coordinates.size(); ++atom) {
    const std::size_t site = (atom - solute) % 3;
    text += pdb_atom(atom, std::array{"O", "H1", "H2"}[site], site == 0 ? "O" : "H", "HOH", (atom - solute) / 3 + 1,
                     coordinates[atom]);
  }
  return text;
}

/// Returns the solute's bonds, and the file's last line.
std::string pdb_ending(const Molecule& molecule) {
  std::string text;
  for (const auto& [atoms, stiffness, length] : molecule.bonds) {
    text += fmt::format("CONECT{:5}{:5}\n", atoms[0] + 1, atoms[1] + 1);
  }
  return text + "END\n";
}

}  // namespace

void write_pdb(const Molecule& molecule, const Coordinates& coordinates, const Sink& sink) {
  check_molecule(molecule);
  sink(pdb_atoms(molecule, coordinates) + pdb_ending(molecule));
}

void write_conformers(const Molecule& molecule, const std::vector<Coordinates>& conformers, const Sink& sink) {
  check_molecule(molecule);
  for (std::size_t number = 0; const Coordinates& conformer : conformers) {
    sink(fmt::format("MODEL     {:4}\n{}ENDMDL\n", ++number, pdb_atoms(molecule, conformer)));
  }
  sink(pdb_ending(molecule));
}

std::string dcd_header(std::size_t atoms, std::int64_t frames, const Settings& settings) {
  constexpr double akma_femtoseconds = 48.88821;
  constexpr std::int32_t charmm_version = 24;
  const auto narrow = [](double number) { return static_cast<std::int32_t>(std::min<double>(number, INT32_MAX)); };
  const double interval = static_cast<double>(settings.frame_every) * static_cast<double>(settings.trajectory_steps);
  std::array<std::int32_t, 21> control{std::bit_cast<std::int32_t>(std::array{'C', 'O', 'R', 'D'}),
                                       narrow(static_cast<double>(frames)), 0, narrow(interval),
                                       narrow(static_cast<double>(frames) * interval)};
  control[10] = std::bit_cast<std::int32_t>(static_cast<float>(settings.time_step / akma_femtoseconds));
  control[20] = charmm_version;
  const std::string one_title = std::string("\1\0\0\0", 4) + fmt::format("{:80}", "yoke solvate: Hybrid Monte Carlo");
  return fortran_record(control) + fortran_record(one_title) +
         fortran_record(std::array{static_cast<std::int32_t>(atoms)});
}

std::string dcd_frame(const Coordinates& coordinates) {
  std::string frame;
  std::vector<float> values(coordinates.size());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::ranges::transform(coordinates, values.begin(),
                           [axis](const Point& point) { return static_cast<float>(point[axis]); });
    frame += fortran_record(values);
  }
  return frame;
}

}  // namespace yoke::solvate
