#pragma once

// The kernels' arguments once the plans have validated them, and the functions that each back end provides.

#include <span>

#include "kernels/box/backends.hpp"
#include "kernels/force_field.hpp"

namespace yoke::solvate::kernels {

struct EvaluateArgs {
  ForceFieldView force_field;
  const double* positions;
  double* forces;
  Energies* energies;
};

struct MoveArgs {
  ForceFieldView force_field;
  Move move;
  double* positions;
  Reply<MoveResult> reply;
};

struct StepArgs {
  ForceFieldView force_field;
  Move move;
  std::uint32_t evaluation;
  const double* solute;
  const double* start;
  TrajectoryState trajectory;
  Reply<Energies> reply;
};

/// The inner loops of a CPU back end. They add to `forces`, and also to `energy` unless it is null.
struct CpuCode {
  void (*solute_forces)(const ForceFieldView& force_field, const double* positions, double* forces, Energy* energy);
  /// Adds all terms that involve a water, including the wall.
  void (*water_forces)(const ForceFieldView& force_field, const double* positions, double* forces, Energy* energy,
                       std::byte* workspace);
  /// Does `kick_and_drift` for all slots, and zeroes the forces. It serves only the inner steps of a move that is not a
  /// quench.
  void (*kick_and_drift_all)(const Move& move, const TrajectoryState& trajectory, std::uint32_t evaluation,
                             double* forces);
  BoxCpuCode box;
};

/// Returns the size of the `workspace` that `water_forces` needs.
constexpr std::size_t workspace_bytes(const SystemShape& shape) { return 18 * padded(shape.waters) * sizeof(double); }

CpuCode reference_code();
CpuCode simd_code();

/// The GPU's implementations of the kernels.
struct GpuCode {
  std::size_t (*scratch_bytes)(const SystemShape& shape);
  void (*evaluate)(cuda::Context& context, const EvaluateArgs& args);
  void (*move)(cuda::Context& context, const MoveArgs& args);
  void (*step)(cuda::Context& context, const StepArgs& args);
  BoxGpuCode box;
};
/// Returns null pointers in a build without CUDA.
GpuCode gpu_code();

}  // namespace yoke::solvate::kernels
