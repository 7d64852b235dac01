#include "hydration/rounds.hpp"

#include <cmath>

namespace yoke::solvate {
namespace {

/// A conformer with at least this share in water must reach the goal by itself.
constexpr double major_share = 0.1;
constexpr std::int64_t max_vacuum_runs = 400;

/// Returns the next length of something that should become `factor` times as long. Early errors are rough, so a round
/// grows by a limited factor.
std::int64_t grown(std::int64_t length, double factor) {
  if (!(factor > 1)) return length;
  return static_cast<std::int64_t>(std::ceil(static_cast<double>(length) * std::clamp(1.03 * factor, 1.1, 2.5)));
}

}  // namespace

RoundPlan plan_next_round(const HydrationSystem& system, const Round& last, const EnsembleEstimate& estimate,
                          const HydrationGoal& goal) {
  const double kt = system.thermal_energy();
  const double goal_variance = goal.error * goal.error;
  // Each factor is a variance divided by what it may be, which is how many times as long its sampling should be.
  const double molecule_factor = std::pow(estimate.energies.free_energy.error, 2) / goal_variance;
  std::vector<double> factors;
  double vacuum_factor = 0;
  for (std::size_t cell = 0; cell < system.cell_count(); ++cell) {
    const double share = estimate.shares_in_water[cell].mean;
    const double importance = std::min(1.0, share / major_share);
    factors.push_back(estimate.cells[cell].variance.larger() * importance / goal_variance);
    // The vacuum is cheap, so it gets half the error. A cell that it has not reached needs more in any case.
    const Measurement& in_vacuum = estimate.shares_in_vacuum[cell];
    vacuum_factor = std::max(
        vacuum_factor,
        in_vacuum.mean > 0 ? std::pow(2 * kt * in_vacuum.error / in_vacuum.mean, 2) * importance / goal_variance : 2);
  }
  if (std::max(std::ranges::max(factors), vacuum_factor) <= 1) {
    std::ranges::fill(factors, molecule_factor);
    vacuum_factor = molecule_factor;
  }

  RoundPlan plan{.is_converged = std::max(std::ranges::max(factors), vacuum_factor) <= 1, .next = last};
  plan.next.vacuum_runs = std::min(grown(last.vacuum_runs, vacuum_factor), max_vacuum_runs);
  std::vector<double> expected;
  for (std::size_t cell = 0; cell < factors.size(); ++cell) {
    const std::int64_t sampled = last.segments[cell] - warm_up_segments;
    plan.next.segments[cell] = warm_up_segments + grown(sampled, factors[cell]);
    expected.push_back(std::max(static_cast<double>(plan.next.segments[cell]),
                                warm_up_segments + static_cast<double>(sampled) * factors[cell]));
  }

  const double done = nanoseconds_in(system, last.segments);
  const double wanted = nanoseconds_in(system, plan.next.segments) - done;
  const double allowed = std::max(0.0, goal.max_nanoseconds - done);
  for (std::size_t cell = 0; cell < factors.size() && wanted > allowed; ++cell) {
    const auto growth = static_cast<double>(plan.next.segments[cell] - last.segments[cell]);
    plan.next.segments[cell] = last.segments[cell] + static_cast<std::int64_t>(growth * allowed / wanted);
  }
  plan.expected_nanoseconds = std::min(nanoseconds_in(system, expected), done + allowed);
  return plan;
}

}  // namespace yoke::solvate
