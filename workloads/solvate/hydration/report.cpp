#include "hydration/report.hpp"

#include <fmt/format.h>

#include <cmath>

namespace yoke::solvate {
namespace {

/// Converts waters in 1 Å³ to g/cm³.
constexpr double density_unit = (tip3p::oxygen_mass + 2 * tip3p::hydrogen_mass) / 0.602214076;
/// The least overlap of neighbouring states that Klimovich, Shirts and Mobley (2015) advise.
constexpr double advised_overlap = 0.03;
constexpr int convergence_points = 8;

std::vector<HydratedConformer> conformer_results(const HydrationSystem& system, const HydrationState& state,
                                                 const EnsembleEstimate& estimate) {
  const std::vector<std::size_t>& cell_of = system.cells.cell_of_conformer;
  std::vector<HydratedConformer> conformers;
  for (const std::size_t cell : cell_of) {
    const auto copies = static_cast<double>(std::ranges::count(cell_of, cell));
    const auto divided = [&](const Measurement& share) {
      return Measurement{share.mean / copies, share.error / copies};
    };
    const auto first = static_cast<std::size_t>(std::ranges::find(cell_of, cell) - cell_of.begin());
    conformers.push_back(
        {estimate.cells[cell].energies, divided(estimate.shares_in_vacuum[cell]),
         divided(estimate.shares_in_water[cell]), first < conformers.size() ? std::optional(first) : std::nullopt,
         nanoseconds_in(system, std::vector{state.round.segments[cell]}),
         conformers.size() >= system.given_conformers.size(), system.completed.conformers[conformers.size()]});
  }
  return conformers;
}

double least_overlap(const EnsembleEstimate& estimate) {
  double least = 1;
  for (const CellEstimate& cell : estimate.cells) {
    for (std::size_t state = 1; state < cell.overlap.size(); ++state)
      least = std::min({least, cell.overlap[state][state - 1], cell.overlap[state - 1][state]});
  }
  return least;
}

void add_hydration_warnings(const HydrationSystem& system, const HydrationState& state, bool has_met_goal,
                            HydrationReport& report) {
  std::vector<std::string>& warnings = report.warnings;
  if (!has_met_goal) {
    warnings.push_back(fmt::format(
        "the results have not reached the error that was asked for, after {:.3g} ns in water and {} runs in vacuum",
        report.nanoseconds, state.vacuum_shares.size()));
  }
  if (report.min_overlap < advised_overlap) {
    warnings.push_back(fmt::format(
        "two neighbouring states overlap by only {:.3f}, so the free energy converges slowly", report.min_overlap));
  }
  std::int64_t unstable = 0;
  for (const BoxChain& chain : state.chains) unstable += chain.unstable_segments;
  if (unstable > 0) warnings.push_back(fmt::format("{} segments of 5 ps blew up, and were run again", unstable));
  for (const Rotor& rotor : system.completed.left_out) {
    const auto& [first, near, far, last] = rotor.atoms;
    warnings.push_back(fmt::format(
        "the torsion {}-{}-{}-{} has a second well behind a high barrier, and its conformers would exceed the limit of "
        "{}; give fewer conformers",
        first + 1, near + 1, far + 1, last + 1, max_hydration_conformers));
  }
}

}  // namespace

HydrationReport hydration_report(const HydrationSystem& system, const HydrationState& state,
                                 const EnsembleEstimate& estimate, bool is_converged) {
  const auto& shares = estimate.shares_in_water;
  const CellEstimate& main = estimate.cells[std::ranges::max_element(shares, {}, &Measurement::mean) - shares.begin()];
  HydrationReport report{estimate.energies};
  report.converged = is_converged && system.completed.left_out.empty();
  report.block_error = std::sqrt(estimate.water_variance.of_blocks);
  report.replica_error = std::sqrt(estimate.water_variance.of_replicas);
  report.conformers = conformer_results(system, state, estimate);
  report.states.assign(hydration_states.begin(), hydration_states.end());
  report.overlap = main.overlap;
  report.min_overlap = least_overlap(estimate);
  report.waters = system.tables.shape.system.waters;
  report.water_density = {density_unit * main.waters_per_volume.mean, density_unit * main.waters_per_volume.error};
  report.nanoseconds = nanoseconds_in(system, state.round.segments);

  const double warm_up = nanoseconds_in(system, std::vector(system.cell_count(), warm_up_segments));
  for (int point = 1; point < convergence_points; ++point) {
    const double fraction = point / double{convergence_points};
    report.convergence.push_back({warm_up + fraction * (report.nanoseconds - warm_up),
                                  estimate_ensemble(system, state, fraction).energies.free_energy});
  }
  report.convergence.push_back({report.nanoseconds, report.free_energy});
  add_hydration_warnings(system, state, is_converged, report);
  return report;
}

}  // namespace yoke::solvate
