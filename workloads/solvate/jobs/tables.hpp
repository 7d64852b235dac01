#pragma once

#include <vector>

#include "kernels/model.hpp"
#include "yoke/device.hpp"

namespace yoke::solvate {

/// A checked molecule and its droplet, as the kernels take them.
struct Tables {
  Tables(const Molecule& molecule, std::size_t waters, const EnergyOptions& options);

  /// For the solute alone, on the host.
  kernels::Model in_vacuum() const { return {shape.in_vacuum(), numbers.data(), members.data()}; }

  kernels::Shape shape;
  std::vector<double> numbers;
  std::vector<std::uint32_t> members;
};

struct ResidentTables {
  ResidentTables(const Device& device, const Tables& tables)
      : numbers(device.upload(tables.numbers)), members(device.upload(tables.members)) {}

  Buffer<double> numbers;
  Buffer<std::uint32_t> members;
};

/// The first `shape.atoms()` of them, by axis and place.
std::vector<double> laid_out(const kernels::Shape& shape, const Coordinates& coordinates);
Coordinates points_in(const kernels::Shape& shape, const double* array);

/// In Å³, at 300 K.
inline constexpr double water_volume = 29.9;

}  // namespace yoke::solvate
