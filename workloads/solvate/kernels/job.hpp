#pragma once

// Checked tasks, and the back ends that take them.

#include <span>

#include "kernels/model.hpp"

namespace yoke::solvate::kernels {

struct EvaluateJob {
  Model model;
  const double* positions;
  double* forces;
  Tally* tally;
};

struct MoveJob {
  Model model;
  Move move;
  double* positions;
  Reply<Outcome> reply;
};

struct StepJob {
  Model model;
  Move move;
  std::uint32_t evaluation;
  const double* solute;
  const double* start;
  Flight flight;
  Reply<Tally> reply;
};

/// The inner loops on a core. Forces are added to what is there, and so is the energy unless it is null.
struct CpuCode {
  void (*solute_forces)(const Model& model, const double* positions, double* forces, Energy* energy);
  /// All terms with a water in them, and the wall.
  void (*water_forces)(const Model& model, const double* positions, double* forces, Energy* energy,
                       std::byte* workspace);
  /// As `leap` on all places, inside a move that is no quench. Zeroes the forces.
  void (*leap_all)(const Move& move, const Flight& flight, std::uint32_t evaluation, double* forces);
};

constexpr std::size_t workspace_bytes(const Shape& shape) { return 18 * padded(shape.waters) * sizeof(double); }

CpuCode reference_code();
CpuCode simd_code();

struct GpuCode {
  std::size_t (*scratch_bytes)(const Shape& shape);
  void (*evaluate)(cuda::Context& context, const EvaluateJob& job);
  void (*move)(cuda::Context& context, const MoveJob& job);
  void (*step)(cuda::Context& context, const StepJob& job);
};
/// Null in a build without CUDA.
GpuCode gpu_code();

}  // namespace yoke::solvate::kernels
