#include "hydration/estimates.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "hydration/mbar.hpp"
#include "jobs/series.hpp"

namespace yoke::solvate {
namespace {

using kernels::state_count;

/// The start of each chain is left out in proportion to its length, so that what remains of the warm-up's bias falls
/// faster than the error.
constexpr double discarded_fraction = 0.05;
constexpr std::size_t max_blocks = 256;

/// The samples of one cell that count, in the order of its chains.
class CellSamples {
 public:
  CellSamples(const HydrationSystem& system, const HydrationState& state, std::size_t cell, double fraction)
      : replicas_(system.settings.replicas), counts_(state_count) {
    for (std::size_t chain = 0; chain < system.chains_per_cell(); ++chain) {
      const std::span all(state.chains[cell * system.chains_per_cell() + chain].samples);
      const double end = std::ceil(fraction * static_cast<double>(all.size()));
      chains_.push_back(
          all.first(static_cast<std::size_t>(end)).subspan(static_cast<std::size_t>(discarded_fraction * end)));
      counts_[chain / replicas_] += static_cast<double>(chains_.back().size());
    }
    if (std::ranges::min(counts_) > 0) return;
    const auto& owners = system.cells.cell_of_conformer;
    throw TaskFailed(fmt::format("conformer {} turns into another one at once, so it has no samples; leave it out",
                                 std::ranges::find(owners, cell) - owners.begin() + 1));
  }

  Mbar solve() const {
    std::vector<double> energies;
    for (const std::span<const StateEnergies> chain : chains_) {
      for (const StateEnergies& sample : chain)
        energies.insert(energies.end(), sample.energies.begin(), sample.energies.end());
    }
    return {std::move(energies), counts_};
  }

  /// Returns the variance of the sum of `numbers`, which has one for each sample. The states are independent, so their
  /// variances add. The replicas thus give many degrees of freedom, though each state has few.
  Variance variance_of_sum(std::span<const double> numbers) const {
    Variance total;
    for (std::size_t state = 0; state < state_count; ++state) {
      std::vector<Series> series(replicas_);
      for (std::size_t replica = 0; replica < replicas_; ++replica) {
        const std::size_t count = chains_[state * replicas_ + replica].size();
        for (const double number : numbers.first(count)) series[replica].add(number * counts_[state], max_blocks);
        numbers = numbers.subspan(count);
      }
      total.of_blocks += std::pow(estimate_of(series).error.value_or(0), 2);
      total.of_replicas += variance_between(series);
    }
    return total;
  }

  /// Returns the mean number of waters in 1 Å³, with the solute decoupled.
  Measurement density(std::size_t waters) const {
    std::vector<Series> series(replicas_);
    for (std::size_t replica = 0; replica < replicas_; ++replica) {
      for (const StateEnergies& sample : chains_[decoupled_state * replicas_ + replica])
        series[replica].add(static_cast<double>(waters) / sample.volume, max_blocks);
    }
    const Estimate estimate = estimate_of(series);
    return {estimate.mean.value_or(0), estimate.error.value_or(0)};
  }

 private:
  static Estimate estimate_of(const std::vector<Series>& replicas) {
    std::vector<const Series*> pointers;
    for (const Series& each : replicas) pointers.push_back(&each);
    return estimate_from(pointers);
  }

  /// Returns the variance of the mean of all samples, from the spread of the replicas' means.
  static double variance_between(const std::vector<Series>& replicas) {
    Moments means;
    for (const Series& replica : replicas) {
      const Moments whole = replica.part(0, 1);
      means.merge({whole.count, whole.mean, 0});
    }
    return means.squares / means.count / static_cast<double>(replicas.size() - 1);
  }

  std::size_t replicas_;
  std::vector<std::span<const StateEnergies>> chains_;
  std::vector<double> counts_;
};

CellEstimate estimate_cell(const HydrationSystem& system, const CellSamples& samples) {
  const Mbar mbar = samples.solve();
  const double kt = system.thermal_energy();
  const auto variance_between = [&](std::size_t state, std::size_t from) {
    const Variance variance = samples.variance_of_sum(mbar.influences(state, from));
    return Variance{kt * kt * variance.of_blocks, kt * kt * variance.of_replicas};
  };
  CellEstimate cell{.variance = variance_between(0, decoupled_state),
                    .waters_per_volume = samples.density(system.tables.shape.system.waters)};
  // The tail sees bulk water, whose density is that of the box without the solute.
  const double tail = system.tables.solute_tail_per_density() * cell.waters_per_volume.mean;
  const std::vector<double>& reduced = mbar.free_energies();
  cell.energies = {
      {kt * (reduced[0] - reduced[decoupled_state]) + tail, std::sqrt(cell.variance.larger())},
      {kt * (reduced[0] - reduced[uncharged_state]), std::sqrt(variance_between(0, uncharged_state).larger())},
      {kt * (reduced[uncharged_state] - reduced[decoupled_state]) + tail,
       std::sqrt(variance_between(uncharged_state, decoupled_state).larger())}};
  for (std::size_t state = 0; state < state_count; ++state) {
    std::vector<double>& row = cell.overlap.emplace_back();
    for (std::size_t other = 0; other < state_count; ++other) row.push_back(mbar.overlap(state, other));
  }
  return cell;
}

/// Weights the cells by their shares in vacuum and by one of their free energies, and propagates the errors.
class Weighting {
 public:
  Weighting(const std::vector<std::vector<double>>& vacuum_runs, const std::vector<CellEstimate>& cells, double kt)
      : vacuum_runs_(vacuum_runs), vacuum_(cells.size(), vacuum_runs.empty() ? 1 : 0), cells_(cells), kt_(kt) {
    for (const std::vector<double>& run : vacuum_runs) {
      for (std::size_t cell = 0; cell < cells.size(); ++cell)
        vacuum_[cell] += run[cell] / static_cast<double>(vacuum_runs.size());
    }
  }

  /// Returns the ensemble's free energy of the given kind, and sets `shares` to the cells' shares in that state.
  double mix(Measurement FreeEnergies::*kind, std::vector<double>& shares) const {
    shares.clear();
    for (std::size_t cell = 0; cell < cells_.size(); ++cell)
      shares.push_back(std::log(vacuum_[cell]) - (cells_[cell].energies.*kind).mean / kt_);
    const double largest = std::ranges::max(shares);
    for (double& share : shares) share = std::exp(share - largest);
    const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share /= sum;
    return -kt_ * (largest + std::log(sum));
  }

  /// Returns the variance that the runs in vacuum leave in a result. `slopes` has its derivatives by the logarithms of
  /// the shares in vacuum.
  double vacuum_variance(const std::vector<double>& slopes) const {
    Moments runs;
    for (const std::vector<double>& run : vacuum_runs_) {
      double change = 0;
      for (std::size_t cell = 0; cell < run.size(); ++cell)
        change += vacuum_[cell] > 0 ? slopes[cell] * run[cell] / vacuum_[cell] : 0;
      runs.merge({1, change, 0});
    }
    return runs.count > 1 ? runs.squares / (runs.count * (runs.count - 1)) : 0;
  }

  /// Returns the variance that the runs in vacuum leave in the free energy between two sets of shares.
  double vacuum_variance(const std::vector<double>& from, const std::vector<double>& to) const {
    std::vector<double> slopes;
    for (std::size_t cell = 0; cell < from.size(); ++cell) slopes.push_back(kt_ * (from[cell] - to[cell]));
    return vacuum_variance(slopes);
  }

  /// Returns a cell's share among `shares`. Its error includes that of the chains only if `is_in_water`.
  Measurement share_of(std::size_t cell, const std::vector<double>& shares, bool is_in_water) const {
    std::vector<double> slopes;
    double variance = 0;
    for (std::size_t other = 0; other < shares.size(); ++other) {
      slopes.push_back(shares[cell] * ((other == cell ? 1 : 0) - shares[other]));
      if (is_in_water) variance += std::pow(slopes.back() / kt_, 2) * cells_[other].variance.larger();
    }
    return {shares[cell], std::sqrt(variance + vacuum_variance(slopes))};
  }

  const std::vector<double>& vacuum() const { return vacuum_; }

 private:
  const std::vector<std::vector<double>>& vacuum_runs_;
  std::vector<double> vacuum_;
  const std::vector<CellEstimate>& cells_;
  double kt_;
};

}  // namespace

EnsembleEstimate estimate_ensemble(const HydrationSystem& system, const HydrationState& state, double fraction) {
  EnsembleEstimate all;
  for (std::size_t cell = 0; cell < system.cell_count(); ++cell)
    all.cells.push_back(estimate_cell(system, CellSamples(system, state, cell, fraction)));

  const Weighting weighting(state.vacuum_shares, all.cells, system.thermal_energy());
  std::vector<double> in_water;
  std::vector<double> uncharged;
  const double total = weighting.mix(&FreeEnergies::free_energy, in_water);
  const double vdw = weighting.mix(&FreeEnergies::vdw, uncharged);
  double total_variance = weighting.vacuum_variance(weighting.vacuum(), in_water);
  double charging_variance = weighting.vacuum_variance(uncharged, in_water);
  double vdw_variance = weighting.vacuum_variance(weighting.vacuum(), uncharged);
  for (std::size_t index = 0; index < all.cells.size(); ++index) {
    const CellEstimate& cell = all.cells[index];
    const double weight = in_water[index] * in_water[index];
    all.water_variance.of_blocks += weight * cell.variance.of_blocks;
    all.water_variance.of_replicas += weight * cell.variance.of_replicas;
    total_variance += weight * cell.variance.larger();
    // The two parts come from different chains, except for one state, so they count as independent.
    charging_variance += weight * std::pow(cell.energies.charging.error, 2) +
                         std::pow((in_water[index] - uncharged[index]) * cell.energies.vdw.error, 2);
    vdw_variance += std::pow(uncharged[index] * cell.energies.vdw.error, 2);
    all.shares_in_vacuum.push_back(weighting.share_of(index, weighting.vacuum(), false));
    all.shares_in_water.push_back(weighting.share_of(index, in_water, true));
  }
  all.energies = {
      {total, std::sqrt(total_variance)}, {total - vdw, std::sqrt(charging_variance)}, {vdw, std::sqrt(vdw_variance)}};
  return all;
}

}  // namespace yoke::solvate
