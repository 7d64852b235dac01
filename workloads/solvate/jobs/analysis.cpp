// Pools the chains' samples into a `Report`, tests them for convergence, and writes the warnings.

#include "jobs/analysis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "jobs/checks.hpp"
#include "kernels/torsion_cell.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate {
namespace {

constexpr double max_r_hat = 1.05;
constexpr double min_effective_samples = 50;
constexpr double min_acceptance = 0.3;
constexpr double max_fraction_outside = 0.5;
constexpr double single_well_spread = 20 * degree;
constexpr double max_fraction_away = 0.05;

/// Pools the statistics of every `stride`th chain from `first` on: the chains of one conformer, or all chains.
class ChainGroup {
 public:
  ChainGroup(std::span<const Chain> all, std::size_t first, std::size_t stride) {
    for (std::size_t chain = first; chain < all.size(); chain += stride) chains_.push_back(&all[chain]);
  }

  template <class SeriesOf>
  Estimate estimate(SeriesOf series_of) const {
    std::vector<const Series*> series;
    for (const Chain* chain : chains_) series.push_back(series_of(*chain));
    return estimate_from(series);
  }

  template <class CountOf>
  std::int64_t sum(CountOf count_of) const {
    std::int64_t total = 0;
    for (const Chain* chain : chains_) total += count_of(*chain);
    return total;
  }

  Averages averages() const {
    const auto of = [this](Chain::Quantity quantity) {
      return estimate([quantity](const Chain& chain) { return &chain.series[quantity]; });
    };
    return {chains_.size(),
            sum([](const Chain& chain) { return chain.counters.sampled_steps; }),
            sum([](const Chain& chain) { return chain.counters.samples; }),
            sum([](const Chain& chain) { return chain.accepted_moves; }),
            sum([](const Chain& chain) { return chain.unstable_moves; }),
            sum([](const Chain& chain) { return chain.outside_moves; }),
            of(Chain::coulomb),
            of(Chain::lennard_jones),
            of(Chain::interaction),
            of(Chain::solute),
            of(Chain::potential),
            of(Chain::boltzmann)};
  }

 private:
  std::vector<const Chain*> chains_;
};

/// Says why the estimate has not converged, or returns nothing if it has. The other `_problem` functions do likewise.
std::optional<std::string> estimate_problem(std::string_view name, const Estimate& estimate, const Goal& goal) {
  if (!estimate.r_hat || !estimate.effective_samples) return fmt::format("the {} has too few distinct samples", name);
  if (*estimate.r_hat > max_r_hat) {
    return fmt::format("the {} has an R-hat of {:.3f}, above {}", name, *estimate.r_hat, max_r_hat);
  }
  if (*estimate.effective_samples < min_effective_samples) {
    return fmt::format("the {} has {:.0f} effective samples, below {}", name, std::floor(*estimate.effective_samples),
                       min_effective_samples);
  }
  if (!goal.steps && *estimate.error > goal.error) {
    return fmt::format("the {} has an error of {:.3g} kcal/mol, above {}", name, *estimate.error, goal.error);
  }
  return std::nullopt;
}

/// If hardly any move is accepted, the samples are mostly the final states of warm-ups, which have passed no Metropolis
/// test.
bool is_stuck(const Averages& averages) { return averages.acceptance().value_or(1) < 0.05; }

std::optional<std::string> energy_problem(const System& system, const Goal& goal, const Averages& averages) {
  if (is_stuck(averages)) return "hardly any move was accepted";
  if (system.settings.waters > 0) {
    if (auto problem = estimate_problem("solute-water energy", averages.solute_water_energy, goal)) return problem;
  }
  // A single atom has no internal energy.
  if (system.molecule.atoms.size() == 1) return std::nullopt;
  return estimate_problem("solute's energy", averages.solute_energy, goal);
}

std::string name_of(const System& system, const Rotor& rotor) {
  return fmt::format("the torsion about atoms {} and {}", atom_label(system.molecule, rotor.atoms[1]),
                     atom_label(system.molecule, rotor.atoms[2]));
}

std::vector<RotorReport> rotor_reports(const System& system, const ChainGroup& group, std::size_t conformer) {
  std::vector<RotorReport> reports;
  for (std::size_t index = 0; index < system.rotors.size(); ++index) {
    const std::int64_t samples = group.sum([index](const Chain& chain) { return chain.rotors[index].samples(); });
    const std::int64_t away = group.sum([index](const Chain& chain) { return chain.rotors[index].samples_away; });
    const Estimate cosine = group.estimate([index](const Chain& chain) { return &chain.rotors[index].cosine; });
    const Estimate sine = group.estimate([index](const Chain& chain) { return &chain.rotors[index].sine; });
    const double resultant = std::clamp(std::hypot(cosine.mean.value_or(1), sine.mean.value_or(0)), 1e-9, 1.0);
    reports.push_back({system.rotors[index], system.conformers[conformer].rotor_angles[index],
                       static_cast<double>(away) / static_cast<double>(std::max<std::int64_t>(samples, 1)),
                       std::max(cosine.r_hat, sine.r_hat),
                       std::sqrt(2 * std::log(1 / resultant)) / system.rotors[index].symmetry, samples});
  }
  return reports;
}

std::optional<std::string> torsion_problem(const System& system, const ConformerReport& report) {
  for (const RotorReport& rotor : report.rotors) {
    if (rotor.samples > 0 || report.averages.moves == 0) continue;
    return fmt::format("{} has no samples, since the release that began this run did not watch it; ask for more steps",
                       name_of(system, rotor.rotor));
  }
  const auto r_hat_of = [](const RotorReport& rotor) {
    return rotor.spread < single_well_spread ? 1 : rotor.r_hat.value_or(1);
  };
  const auto slowest = std::ranges::max_element(report.rotors, {}, r_hat_of);
  if (slowest == report.rotors.end() || r_hat_of(*slowest) <= max_r_hat) return std::nullopt;
  return fmt::format("{} has an R-hat of {:.3f}, above {}", name_of(system, slowest->rotor), r_hat_of(*slowest),
                     max_r_hat);
}

bool has_departed(const Chain& chain) {
  const auto is_often = [](std::int64_t away, std::int64_t samples) {
    return static_cast<double>(away) > max_fraction_away * static_cast<double>(samples);
  };
  return is_often(chain.samples_away, chain.counters.samples) ||
         std::ranges::any_of(chain.rotors,
                             [&](const RotorRecord& rotor) { return is_often(rotor.samples_away, rotor.samples()); });
}

/// Returns the first conformer before this one that is a duplicate of it, in a restrained run.
std::optional<std::size_t> earlier_duplicate(const System& system, std::size_t conformer) {
  if (system.settings.unrestrained) return std::nullopt;
  const kernels::ForceFieldView force_field = system.tables.in_vacuum();
  const kernels::TorsionCell cell(force_field, system.cell_of(conformer));
  for (std::size_t earlier = 0; earlier < conformer; ++earlier) {
    if (cell.is_duplicate_of(system.cell_of(earlier))) return earlier;
  }
  return std::nullopt;
}

ConformerReport conformer_report(const System& system, const Goal& goal, std::span<const Chain> chains,
                                 std::size_t conformer) {
  const ChainGroup group(chains, conformer, system.conformers.size());
  ConformerReport report{.averages = group.averages(),
                         .vacuum_minimum = system.conformers[conformer].vacuum_minimum,
                         .environments = chains[conformer].counters.environment + 1,
                         .rotors = rotor_reports(system, group, conformer),
                         .duplicate_of = earlier_duplicate(system, conformer)};
  report.strain = report.averages.solute_energy;
  if (report.strain.mean) *report.strain.mean -= report.vacuum_minimum;
  report.energies_converged = !energy_problem(system, goal, report.averages);
  report.torsions_converged =
      !torsion_problem(system, report) &&
      std::ranges::all_of(report.rotors, [](const RotorReport& rotor) { return rotor.r_hat.has_value(); });
  for (std::size_t chain = conformer; chain < chains.size(); chain += system.conformers.size()) {
    if (has_departed(chains[chain])) report.departed_chains.push_back(chain);
  }
  return report;
}

/// Adds one warning that lists all conformers with a problem, and describes the first of them as an example.
template <class ProblemOf>
void warn_of(std::string_view heading, ProblemOf problem_of, Report& report) {
  constexpr std::size_t max_listed = 12;
  std::vector<std::size_t> affected;
  std::string example;
  for (std::size_t number = 1; number <= report.conformers.size(); ++number) {
    const std::optional<std::string> problem = problem_of(report.conformers[number - 1]);
    if (problem && affected.empty()) example = *problem;
    if (problem) affected.push_back(number);
  }
  if (affected.empty()) return;
  std::string list = fmt::format("conformer{} {}", affected.size() > 1 ? "s" : "",
                                 fmt::join(std::span(affected).first(std::min(affected.size(), max_listed)), ", "));
  if (affected.size() > max_listed) list += fmt::format(" and {} more", affected.size() - max_listed);
  report.warnings.push_back(fmt::format("{}: {}{}", fmt::format(fmt::runtime(heading), list),
                                        affected.size() > 1 ? "in the first, " : "", example));
}

std::optional<std::string> departure_problem(const System& system, const ConformerReport& report) {
  if (report.departed_chains.empty()) return std::nullopt;
  const RotorReport& loosest = *std::ranges::max_element(report.rotors, {}, &RotorReport::away);
  return fmt::format("{} of {} chains did, and {} is over 60 degrees away in {:.0f}% of the samples",
                     report.departed_chains.size(), report.averages.chains, name_of(system, loosest.rotor),
                     100 * loosest.away);
}

std::optional<std::string> edge_problem(const ConformerReport& report) {
  const Averages& averages = report.averages;
  if (static_cast<double>(averages.outside_moves) <= max_fraction_outside * static_cast<double>(averages.moves)) {
    return std::nullopt;
  }
  return fmt::format("{} of {} moves ended outside; minimise the conformer, or take shorter trajectories",
                     averages.outside_moves, averages.moves);
}

std::optional<std::string> duplicate_problem(const ConformerReport& report) {
  if (!report.duplicate_of) return std::nullopt;
  return fmt::format("every torsion is within 30 degrees of conformer {}", *report.duplicate_of + 1);
}

void warn_of_run(const System& system, const Averages& overall, std::vector<std::string>& warnings) {
  // A move that ends outside its cell says nothing about the time step.
  const std::int64_t tested = overall.moves - overall.outside_moves;
  if (static_cast<double>(overall.accepted_moves) < min_acceptance * static_cast<double>(tested)) {
    warnings.push_back(fmt::format("{} of {} moves were rejected, {} of them as unstable; take a shorter time step",
                                   tested - overall.accepted_moves, tested, overall.unstable_moves));
  }
  if (!system.unsampled_conformers.empty()) {
    warnings.push_back(fmt::format("only the first {} of {} conformers have a chain; ask for more chains",
                                   system.conformers.size(),
                                   system.conformers.size() + system.unsampled_conformers.size()));
  }
  double solute_radius = 0;
  for (const Conformer& conformer : system.conformers) {
    for (const Point& atom : conformer.solute) solute_radius = std::max(solute_radius, length_of(vector_to(atom)));
  }
  if (system.settings.waters > 0 && solute_radius > system.tables.shape.wall_radius) {
    warnings.push_back(
        fmt::format("the solute reaches {:.1f} A from its centre, out of a droplet of {:.1f} A; take more waters",
                    solute_radius, system.tables.shape.wall_radius));
  }
  double charge = 0;
  for (const Atom& atom : system.molecule.atoms) charge += atom.charge;
  if (system.settings.waters > 0 && std::abs(charge) > 0.05) {
    // By Born's formula, the mean energy between an ion and water beyond a radius is twice its free energy there.
    warnings.push_back(fmt::format(
        "the solute has a net charge of {:+.2f}, so about {:.0f} kcal/mol of its energy with water lies beyond the "
        "droplet, and is left out",
        charge, -332.06 * (1 - 1 / 78.4) * charge * charge / system.tables.shape.wall_radius));
  }
}

std::vector<TracePoint> trace_of(const Chain& chain) {
  const std::vector<Moments>& potentials = chain.series[Chain::potential].bins;
  std::vector<TracePoint> trace;
  double samples = 0;
  for (std::size_t bin = 0; bin < potentials.size(); ++bin) {
    const double middle = samples + (potentials[bin].count + 1) / 2;
    trace.push_back(
        {middle * static_cast<double>(chain.counters.sampled_steps) / static_cast<double>(chain.counters.samples),
         potentials[bin].mean, chain.series[Chain::interaction].bins[bin].mean});
    samples += potentials[bin].count;
  }
  return trace;
}

}  // namespace

bool needs_fresh_water(const System& system, const Goal& goal, std::span<const Chain> chains, std::size_t conformer) {
  const Averages averages = ChainGroup(chains, conformer, system.conformers.size()).averages();
  return !is_stuck(averages) && energy_problem(system, goal, averages);
}

Report report_on(const System& system, const Goal& goal, std::span<const Chain> chains) {
  Report report{.overall = ChainGroup(chains, 0, 1).averages()};
  warn_of_run(system, report.overall, report.warnings);
  for (std::size_t conformer = 0; conformer < system.conformers.size(); ++conformer) {
    report.conformers.push_back(conformer_report(system, goal, chains, conformer));
  }
  warn_of(
      "the energies of {} have not converged, and their errors may be too small",
      [&](const ConformerReport& each) { return energy_problem(system, goal, each.averages); }, report);
  warn_of(
      "the torsions of {} have not converged",
      [&](const ConformerReport& each) { return torsion_problem(system, each); }, report);
  warn_of(
      "chains have left {}, so the averages mix in other shapes",
      [&](const ConformerReport& each) { return departure_problem(system, each); }, report);
  warn_of("the chains of {} press against the edge of their cell", edge_problem, report);
  warn_of("an earlier row describes the same shape as {}", duplicate_problem, report);
  for (const Chain& chain : chains) report.traces.push_back(trace_of(chain));
  return report;
}

}  // namespace yoke::solvate
