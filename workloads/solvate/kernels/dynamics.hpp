#pragma once

#include "kernels/job.hpp"
#include "yoke/team.hpp"

namespace yoke::solvate::kernels {

/// Forces and steps on one core. A droplet is too small to share: cores are filled with more chains.
class Dynamics {
 public:
  /// With room for a `Flight`. The scratch must lie on a 64-byte boundary if the shape has waters.
  static std::size_t scratch_bytes(const Shape& shape);

  Dynamics(const CpuCode& code, const Model& model, std::byte* scratch);

  const Flight& own_flight() const { return flight_; }
  /// The sum of what has been added since the last `leap`.
  std::span<double> forces() const { return forces_; }

  void take_off(const Move& move, const double* start, const Flight& flight) const;
  // `tally` may be null.
  void add_solute_forces(const double* positions, Tally* tally) const;
  /// With the tether; nothing in vacuum.
  void add_water_forces(const double* positions, Tally* tally) const;
  void leap(const Move& move, const Flight& flight, std::uint32_t evaluation, Tally* tally) const;

  /// All steps of a move that has taken off. Returns the tallies of its ends.
  std::array<Tally, 2> fly(const Move& move, const Flight& flight, detail::FunctionRef<void()> before_step) const;

 private:
  CpuCode code_;
  Model model_;
  std::span<double> forces_;
  Flight flight_;
  std::byte* workspace_;
};

void run_on_cpu(const CpuCode& code, Team& team, const EvaluateJob& job);
void run_on_cpu(const CpuCode& code, Team& team, const MoveJob& job);
void run_on_cpu(const CpuCode& code, Team& team, const StepJob& job);

}  // namespace yoke::solvate::kernels
