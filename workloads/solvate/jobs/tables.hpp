#pragma once

#include <vector>

#include "kernels/force_field.hpp"
#include "yoke/device.hpp"

namespace yoke::solvate {

/// A checked molecule and its droplet, as the kernels take them.
struct ForceFieldTables {
  ForceFieldTables(const Molecule& molecule, std::size_t waters, const EnergyOptions& options);

  /// For the solute alone, on the host.
  kernels::ForceFieldView in_vacuum() const { return {shape.in_vacuum(), parameters.data(), term_atoms.data()}; }

  kernels::SystemShape shape;
  std::vector<double> parameters;
  std::vector<std::uint32_t> term_atoms;
};

struct ResidentTables {
  ResidentTables(const Device& device, const ForceFieldTables& tables)
      : parameters(device.upload(tables.parameters)), term_atoms(device.upload(tables.term_atoms)) {}

  Buffer<double> parameters;
  Buffer<std::uint32_t> term_atoms;
};

/// The first `shape.atoms()` of them, by axis and place.
std::vector<double> to_soa(const kernels::SystemShape& shape, const Coordinates& coordinates);
Coordinates from_soa(const kernels::SystemShape& shape, const double* array);

/// In Å³, at 300 K.
inline constexpr double water_volume = 29.9;

}  // namespace yoke::solvate
