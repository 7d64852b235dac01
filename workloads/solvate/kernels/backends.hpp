#pragma once

// Checked tasks, and the back ends that take them.

#include <span>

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

/// The inner loops on a core. Forces are added to what is there, and so is the energy unless it is null.
struct CpuCode {
  void (*solute_forces)(const ForceFieldView& force_field, const double* positions, double* forces, Energy* energy);
  /// All terms with a water in them, and the wall.
  void (*water_forces)(const ForceFieldView& force_field, const double* positions, double* forces, Energy* energy,
                       std::byte* workspace);
  /// As `kick_and_drift` on all places, inside a move that is no quench. Zeroes the forces.
  void (*kick_and_drift_all)(const Move& move, const TrajectoryState& trajectory, std::uint32_t evaluation, double* forces);
};

constexpr std::size_t workspace_bytes(const SystemShape& shape) { return 18 * padded(shape.waters) * sizeof(double); }

CpuCode reference_code();
CpuCode simd_code();

struct GpuCode {
  std::size_t (*scratch_bytes)(const SystemShape& shape);
  void (*evaluate)(cuda::Context& context, const EvaluateArgs& args);
  void (*move)(cuda::Context& context, const MoveArgs& args);
  void (*step)(cuda::Context& context, const StepArgs& args);
};
/// Null in a build without CUDA.
GpuCode gpu_code();

}  // namespace yoke::solvate::kernels
