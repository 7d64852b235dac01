#pragma once

#include "kernels/backends.hpp"
#include "yoke/team.hpp"

namespace yoke::solvate::kernels {

/// Runs molecular dynamics on one core. A droplet is too small to divide among cores, so more cores run more chains.
class Dynamics {
 public:
  /// Returns the size of the scratch memory, which includes a `TrajectoryState`. If the shape has waters, the scratch
  /// must be aligned to 64 bytes.
  static std::size_t scratch_bytes(const SystemShape& shape);

  Dynamics(const CpuCode& code, const ForceFieldView& force_field, std::byte* scratch);

  const TrajectoryState& own_trajectory() const { return trajectory_; }
  /// Returns the forces that have been added since the last `kick_and_drift`.
  std::span<double> forces() const { return forces_; }

  /// Copies the positions from `start`, and draws the velocities.
  void begin_trajectory(const Move& move, const double* start, const TrajectoryState& trajectory) const;

  // These three also add to `energies`, unless it is null.
  void add_solute_forces(const double* positions, Energies* energies) const;
  /// Adds all terms that involve water, and the tether. In vacuum it adds nothing.
  void add_water_forces(const double* positions, Energies* energies) const;
  /// Advances all atoms by one step, and resets the forces to zero.
  void kick_and_drift(const Move& move, const TrajectoryState& trajectory, std::uint32_t evaluation,
                      Energies* energies) const;

  /// Runs all steps of a trajectory after `begin_trajectory`. Returns the energies at its start and at its end.
  std::array<Energies, 2> run_trajectory(const Move& move, const TrajectoryState& trajectory,
                                         detail::FunctionRef<void()> before_step) const;
  /// Says whether the trajectory's last positions are in the move's cell.
  bool ends_in_cell(const Move& move, const TrajectoryState& trajectory) const;

 private:
  CpuCode code_;
  ForceFieldView force_field_;
  std::span<double> forces_;
  TrajectoryState trajectory_;
  std::byte* workspace_;
};

// The CPU's implementations of the three kernels.
void run_on_cpu(const CpuCode& code, Team& team, const EvaluateArgs& args);
void run_on_cpu(const CpuCode& code, Team& team, const MoveArgs& args);
void run_on_cpu(const CpuCode& code, Team& team, const StepArgs& args);

}  // namespace yoke::solvate::kernels
