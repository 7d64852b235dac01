#pragma once

#include <vector>

#include "kernels/force_field.hpp"
#include "yoke/device.hpp"

namespace yoke::solvate {

/// The force field of a validated molecule and the size of its droplet, in the flat arrays that the kernels take.
/// `kernels::TableLayout` describes the arrays.
struct ForceFieldTables {
  ForceFieldTables(const Molecule& molecule, std::size_t waters, const EnergyOptions& options);

  /// Appends the tables of `kernels::TorsionCell`, with a cell around each conformer. Call it at most once.
  void add_cells(const std::vector<Rotor>& rotors, const std::vector<Coordinates>& conformers);

  /// Returns a view for computing the solute alone on the host.
  kernels::ForceFieldView in_vacuum() const { return {shape.in_vacuum(), parameters.data(), term_atoms.data()}; }

  kernels::SystemShape shape;
  std::vector<double> parameters;
  std::vector<std::uint32_t> term_atoms;
};

/// A copy of the two arrays on a device.
struct ResidentTables {
  ResidentTables(const Device& device, const ForceFieldTables& tables)
      : parameters(device.upload(tables.parameters)), term_atoms(device.upload(tables.term_atoms)) {}
  ResidentTables(Buffer<double> numbers, Buffer<std::uint32_t> atoms)
      : parameters(std::move(numbers)), term_atoms(std::move(atoms)) {}

  Buffer<double> parameters;
  Buffer<std::uint32_t> term_atoms;
};

/// Converts the first `shape.atoms()` points to the structure of arrays that `kernels::SystemShape` describes.
std::vector<double> to_soa(const kernels::SystemShape& shape, const Coordinates& coordinates);
/// Converts such an array back to points.
Coordinates from_soa(const kernels::SystemShape& shape, const double* array);

/// The volume of one molecule of liquid water at 300 K, in Å³.
inline constexpr double water_volume = 29.9;

}  // namespace yoke::solvate
