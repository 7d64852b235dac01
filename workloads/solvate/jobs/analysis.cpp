#include "jobs/analysis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "jobs/checks.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate {
namespace {

constexpr double greatest_r_hat = 1.05;
constexpr double fewest_effective_samples = 50;
constexpr double lowest_acceptance = 0.3;
constexpr double one_well = 20 * degree;
constexpr double tolerated_share_away = 0.05;

/// Every `stride`th chain, from `first` on.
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
            sum([](const Chain& chain) { return chain.cursor.sampled_steps; }),
            sum([](const Chain& chain) { return chain.cursor.samples; }),
            sum([](const Chain& chain) { return chain.accepted_moves; }),
            sum([](const Chain& chain) { return chain.unstable_moves; }),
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

std::optional<std::string> flaw_in(std::string_view name, const Estimate& estimate, const Goal& goal) {
  if (!estimate.r_hat || !estimate.effective_samples) return fmt::format("the {} has too few distinct samples", name);
  if (*estimate.r_hat > greatest_r_hat) {
    return fmt::format("the {} has an R-hat of {:.3f}, above {}", name, *estimate.r_hat, greatest_r_hat);
  }
  if (*estimate.effective_samples < fewest_effective_samples) {
    return fmt::format("the {} has {:.0f} effective samples, below {}", name, std::floor(*estimate.effective_samples),
                       fewest_effective_samples);
  }
  if (!goal.steps && *estimate.error > goal.error) {
    return fmt::format("the {} has an error of {:.3g} kcal/mol, above {}", name, *estimate.error, goal.error);
  }
  return std::nullopt;
}

/// Then the samples are mostly the ends of warm-ups, which no Metropolis test has seen.
bool is_stuck(const Averages& averages) { return averages.acceptance().value_or(1) < 0.05; }

std::optional<std::string> flaw_in_energies(const Study& study, const Goal& goal, const Averages& averages) {
  if (is_stuck(averages)) return "hardly any move was accepted";
  if (study.settings.waters > 0) {
    if (auto flaw = flaw_in("solute-water energy", averages.solute_water_energy, goal)) return flaw;
  }
  // A lone atom has no energy of its own.
  if (study.molecule.atoms.size() == 1) return std::nullopt;
  return flaw_in("solute's energy", averages.solute_energy, goal);
}

std::string name_of(const Study& study, const Rotor& rotor) {
  return fmt::format("the torsion about atoms {} and {}", atom_label(study.molecule, rotor.atoms[1]),
                     atom_label(study.molecule, rotor.atoms[2]));
}

std::vector<RotorReport> rotor_reports(const Study& study, const ChainGroup& group, std::size_t conformer) {
  const std::int64_t samples = group.sum([](const Chain& chain) { return chain.cursor.samples; });
  std::vector<RotorReport> reports;
  for (std::size_t index = 0; index < study.rotors.size(); ++index) {
    const std::int64_t away = group.sum([index](const Chain& chain) { return chain.rotors[index].samples_away; });
    const Estimate cosine = group.estimate([index](const Chain& chain) { return &chain.rotors[index].cosine; });
    const Estimate sine = group.estimate([index](const Chain& chain) { return &chain.rotors[index].sine; });
    const double resultant = std::clamp(std::hypot(cosine.mean.value_or(1), sine.mean.value_or(0)), 1e-9, 1.0);
    reports.push_back({study.rotors[index], study.conformers[conformer].rotor_angles[index],
                       static_cast<double>(away) / static_cast<double>(std::max<std::int64_t>(samples, 1)),
                       std::max(cosine.r_hat, sine.r_hat),
                       std::sqrt(2 * std::log(1 / resultant)) / study.rotors[index].symmetry});
  }
  return reports;
}

std::optional<std::string> flaw_in_torsions(const Study& study, const ConformerReport& report) {
  const auto r_hat_of = [](const RotorReport& rotor) { return rotor.spread < one_well ? 1 : rotor.r_hat.value_or(1); };
  const auto slowest = std::ranges::max_element(report.rotors, {}, r_hat_of);
  if (slowest == report.rotors.end() || r_hat_of(*slowest) <= greatest_r_hat) return std::nullopt;
  return fmt::format("{} has an R-hat of {:.3f}, above {}", name_of(study, slowest->rotor), r_hat_of(*slowest),
                     greatest_r_hat);
}

ConformerReport conformer_report(const Study& study, const Goal& goal, std::span<const Chain> chains,
                                 std::size_t conformer) {
  const ChainGroup group(chains, conformer, study.conformers.size());
  ConformerReport report{.averages = group.averages(),
                         .vacuum_minimum = study.conformers[conformer].vacuum_minimum,
                         .environments = chains[conformer].cursor.environment + 1,
                         .rotors = rotor_reports(study, group, conformer)};
  report.strain = report.averages.solute_energy;
  if (report.strain.mean) *report.strain.mean -= report.vacuum_minimum;
  report.energies_converged = !flaw_in_energies(study, goal, report.averages);
  report.torsions_converged =
      !flaw_in_torsions(study, report) &&
      std::ranges::all_of(report.rotors, [](const RotorReport& rotor) { return rotor.r_hat.has_value(); });
  for (std::size_t chain = conformer; chain < chains.size(); chain += study.conformers.size()) {
    const auto samples = static_cast<double>(chains[chain].cursor.samples);
    if (static_cast<double>(chains[chain].samples_away) > tolerated_share_away * samples) {
      report.departed_chains.push_back(chain);
    }
  }
  return report;
}

/// One warning for all conformers with a flaw, which gives the first as an example.
template <class FlawOf>
void warn_of(std::string_view problem, FlawOf flaw_of, Report& report) {
  constexpr std::size_t most_listed = 12;
  std::vector<std::size_t> flawed;
  std::string example;
  for (std::size_t number = 1; number <= report.conformers.size(); ++number) {
    const std::optional<std::string> flaw = flaw_of(report.conformers[number - 1]);
    if (flaw && flawed.empty()) example = *flaw;
    if (flaw) flawed.push_back(number);
  }
  if (flawed.empty()) return;
  std::string list = fmt::format("conformer{} {}", flawed.size() > 1 ? "s" : "",
                                 fmt::join(std::span(flawed).first(std::min(flawed.size(), most_listed)), ", "));
  if (flawed.size() > most_listed) list += fmt::format(" and {} more", flawed.size() - most_listed);
  report.warnings.push_back(fmt::format("{}: {}{}", fmt::format(fmt::runtime(problem), list),
                                        flawed.size() > 1 ? "in the first, " : "", example));
}

std::optional<std::string> departure_in(const Study& study, const ConformerReport& report) {
  if (report.departed_chains.empty()) return std::nullopt;
  const RotorReport& loosest = *std::ranges::max_element(report.rotors, {}, &RotorReport::away);
  return fmt::format("{} of {} chains did, and {} is over 60 degrees away in {:.0f}% of the samples",
                     report.departed_chains.size(), report.averages.chains, name_of(study, loosest.rotor),
                     100 * loosest.away);
}

void warn_of_run(const Study& study, const Averages& overall, std::vector<std::string>& warnings) {
  if (overall.acceptance().value_or(1) < lowest_acceptance) {
    warnings.push_back(fmt::format("{} of {} moves were rejected, {} of them as unstable; take a shorter time step",
                                   overall.moves - overall.accepted_moves, overall.moves, overall.unstable_moves));
  }
  if (study.unsampled_conformers > 0) {
    warnings.push_back(fmt::format("only the first {} of {} conformers have a chain; ask for more chains",
                                   study.conformers.size(), study.conformers.size() + study.unsampled_conformers));
  }
  double reach = 0;
  for (const Conformer& conformer : study.conformers) {
    for (const Point& atom : conformer.solute) reach = std::max(reach, length_of(vector_to(atom)));
  }
  if (study.settings.waters > 0 && reach > study.tables.shape.wall_radius) {
    warnings.push_back(
        fmt::format("the solute reaches {:.1f} A from its centre, out of a droplet of {:.1f} A; take more waters",
                    reach, study.tables.shape.wall_radius));
  }
}

std::vector<TracePoint> trace_of(const Chain& chain) {
  const std::vector<Moments>& potentials = chain.series[Chain::potential].bins;
  std::vector<TracePoint> trace;
  double samples = 0;
  for (std::size_t bin = 0; bin < potentials.size(); ++bin) {
    const double middle = samples + (potentials[bin].count + 1) / 2;
    trace.push_back(
        {middle * static_cast<double>(chain.cursor.sampled_steps) / static_cast<double>(chain.cursor.samples),
         potentials[bin].mean, chain.series[Chain::interaction].bins[bin].mean});
    samples += potentials[bin].count;
  }
  return trace;
}

}  // namespace

bool needs_fresh_water(const Study& study, const Goal& goal, std::span<const Chain> chains, std::size_t conformer) {
  const Averages averages = ChainGroup(chains, conformer, study.conformers.size()).averages();
  return !is_stuck(averages) && flaw_in_energies(study, goal, averages);
}

Report report_on(const Study& study, const Goal& goal, std::span<const Chain> chains) {
  Report report{.overall = ChainGroup(chains, 0, 1).averages()};
  warn_of_run(study, report.overall, report.warnings);
  for (std::size_t conformer = 0; conformer < study.conformers.size(); ++conformer) {
    report.conformers.push_back(conformer_report(study, goal, chains, conformer));
  }
  warn_of(
      "the energies of {} have not converged, and their errors may be too small",
      [&](const ConformerReport& each) { return flaw_in_energies(study, goal, each.averages); }, report);
  warn_of(
      "the torsions of {} have not converged",
      [&](const ConformerReport& each) { return flaw_in_torsions(study, each); }, report);
  warn_of(
      "chains have left {}, so the averages mix in other shapes",
      [&](const ConformerReport& each) { return departure_in(study, each); }, report);
  for (const Chain& chain : chains) report.traces.push_back(trace_of(chain));
  return report;
}

}  // namespace yoke::solvate
