#pragma once

#include "kernels/backends.hpp"
#include "yoke/team.hpp"

namespace yoke::solvate::kernels {

/// Forces and steps on one core. A droplet is too small to share: cores are filled with more chains.
class Dynamics {
 public:
  /// With room for a `TrajectoryState`. The scratch must lie on a 64-byte boundary if the shape has waters.
  static std::size_t scratch_bytes(const SystemShape& shape);

  Dynamics(const CpuCode& code, const ForceFieldView& force_field, std::byte* scratch);

  const TrajectoryState& own_trajectory() const { return trajectory_; }
  /// The sum of what has been added since the last `kick_and_drift`.
  std::span<double> forces() const { return forces_; }

  void begin_trajectory(const Move& move, const double* start, const TrajectoryState& trajectory) const;
  // `energies` may be null.
  void add_solute_forces(const double* positions, Energies* energies) const;
  /// With the tether; nothing in vacuum.
  void add_water_forces(const double* positions, Energies* energies) const;
  void kick_and_drift(const Move& move, const TrajectoryState& trajectory, std::uint32_t evaluation, Energies* energies) const;

  /// All steps of a move that has taken off. Returns the tallies of its ends.
  std::array<Energies, 2> run_trajectory(const Move& move, const TrajectoryState& trajectory, detail::FunctionRef<void()> before_step) const;

 private:
  CpuCode code_;
  ForceFieldView force_field_;
  std::span<double> forces_;
  TrajectoryState trajectory_;
  std::byte* workspace_;
};

void run_on_cpu(const CpuCode& code, Team& team, const EvaluateArgs& args);
void run_on_cpu(const CpuCode& code, Team& team, const MoveArgs& args);
void run_on_cpu(const CpuCode& code, Team& team, const StepArgs& args);

}  // namespace yoke::solvate::kernels
