#pragma once

// The arguments of the box's kernels once the plans have validated them, and the functions that each back end provides.

#include "kernels/box/model.hpp"

namespace yoke::solvate::kernels {

struct BoxEvaluateArgs {
  BoxView box;
  Coupling coupling;
  BoxPositions at;
  double* forces;
  Energy* energy;
};

struct SimulateArgs {
  BoxView box;
  BoxSegment segment;
  BoxState state;
  BoxSample* samples;
};

/// Returns the size of a back end's `workspace`.
constexpr std::size_t box_workspace_bytes(const SystemShape& shape) { return 40 * shape.slots(); }

/// The inner loops of a CPU back end.
struct BoxCpuCode {
  /// Adds the forces of all pairs that involve water, and of the solute's own reaction field.
  void (*add_forces)(const BoxView& box, const BoxPositions& at, const Coupling& coupling, double* forces,
                     std::byte* workspace);
  /// Returns the energy of the pairs of waters, without the tail.
  PairEnergy (*water_energy)(const BoxView& box, const BoxPositions& at, std::byte* workspace);
  /// Returns the energy of the solute with the water. Its Coulomb part includes the solute's own reaction field.
  PairEnergy (*solute_water_energy)(const BoxView& box, const BoxPositions& at, const Coupling& coupling,
                                    std::byte* workspace);
  /// Accelerates the waters for `kick` fs, and then moves them rigidly for `drift` fs.
  void (*advance_waters)(const SystemShape& shape, const BoxState& state, const double* forces, double kick,
                         double drift);
};

BoxCpuCode box_reference_code();

/// The GPU's implementations of the two kernels.
struct BoxGpuCode {
  void (*evaluate)(cuda::Context& context, const BoxEvaluateArgs& args);
  void (*simulate)(cuda::Context& context, const SimulateArgs& args);
};

}  // namespace yoke::solvate::kernels
