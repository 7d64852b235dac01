#include "solvate/summary.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace yoke::cli {
namespace {

Json or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

Json json_of(const solvate::Estimate& estimate) {
  return {{"mean", or_null(estimate.mean)},
          {"error", or_null(estimate.error)},
          {"deviation", or_null(estimate.deviation)},
          {"effective_samples", or_null(estimate.effective_samples)},
          {"r_hat", or_null(estimate.r_hat)}};
}

Json json_of(const solvate::Averages& averages) {
  return {{"chains", averages.chains},
          {"steps", averages.steps / static_cast<std::int64_t>(averages.chains)},
          {"moves", averages.moves},
          {"rejected_moves", averages.moves - averages.accepted_moves},
          {"unstable_moves", averages.unstable_moves},
          {"outside_moves", averages.outside_moves},
          {"acceptance", or_null(averages.acceptance())},
          {"solute_water_energy", json_of(averages.solute_water_energy)},
          {"solute_water_coulomb", json_of(averages.solute_water_coulomb)},
          {"solute_water_lj", json_of(averages.solute_water_lj)},
          {"solute_energy", json_of(averages.solute_energy)},
          {"potential_energy", json_of(averages.potential_energy)},
          {"boltzmann_factor", json_of(averages.boltzmann_factor)}};
}

Json json_of(const solvate::RotorReport& report) {
  const auto [first, second, third, fourth] = report.rotor.atoms;
  const auto if_sampled = [&](double number) { return report.samples > 0 ? Json(number) : Json(); };
  return {{"atoms", {first + 1, second + 1, third + 1, fourth + 1}},
          {"start_degrees", report.start_angle * 180 / std::numbers::pi},
          {"spread_degrees", if_sampled(report.spread * 180 / std::numbers::pi)},
          {"share_away", if_sampled(report.away)},
          {"r_hat", or_null(report.r_hat)}};
}

bool has_converged(const solvate::ConformerReport& report) {
  return report.energies_converged && report.torsions_converged;
}

Json json_of(const solvate::ConformerReport& report, std::size_t number) {
  Json fields{{"conformer", number}, {"environments", report.environments}};
  fields.update(json_of(report.averages));
  fields.update({{"strain", json_of(report.strain)},
                 {"vacuum_minimum", report.vacuum_minimum},
                 {"energies_converged", report.energies_converged},
                 {"torsions_converged", report.torsions_converged},
                 {"duplicate_of", report.duplicate_of ? Json(*report.duplicate_of + 1) : Json()},
                 {"departed_chains", Json::array()},
                 {"torsions", Json::array()}});
  for (const std::size_t chain : report.departed_chains) fields["departed_chains"].push_back(chain + 1);
  for (const solvate::RotorReport& rotor : report.rotors) fields["torsions"].push_back(json_of(rotor));
  return fields;
}

}  // namespace

Json solvation_summary(const solvate::Report& report, const solvate::Settings& settings, const solvate::Goal& goal,
                       double wall_radius) {
  Json summary{{"units", {{"energy", "kcal/mol"}, {"length", "angstrom"}, {"time", "fs"}, {"temperature", "K"}}},
               {"waters", settings.waters},
               {"wall_radius", wall_radius},
               {"temperature", settings.kelvin},
               {"time_step", settings.time_step},
               {"trajectory_steps", settings.trajectory_steps},
               {"warm_up_steps", settings.warm_up_steps},
               {"seed", settings.seed},
               {"precision", settings.precision == Precision::full ? "double" : "single"},
               {"split", settings.split},
               {"unrestrained", settings.unrestrained},
               {"frame_every", settings.frame_every},
               {"goal", goal.steps ? Json{{"steps", *goal.steps}}
                                   : Json{{"error", goal.error},
                                          {"environment_steps", goal.environment_steps},
                                          {"max_environments", goal.max_environments}}}};
  summary.update(json_of(report.overall));
  summary["converged"] = std::ranges::all_of(report.conformers, has_converged);
  summary["warnings"] = report.warnings;
  for (std::size_t number = 0; const solvate::ConformerReport& conformer : report.conformers) {
    summary["conformers"].push_back(json_of(conformer, ++number));
  }
  return summary;
}

std::string conformer_table(const solvate::Report& report) {
  Json rows;
  for (std::size_t number = 0; const solvate::ConformerReport& conformer : report.conformers) {
    const solvate::Averages& averages = conformer.averages;
    Json row{{"conformer", ++number}};
    for (const auto& [name, estimate] : {std::pair{"solute_water", averages.solute_water_energy},
                                         {"coulomb", averages.solute_water_coulomb},
                                         {"lj", averages.solute_water_lj},
                                         {"strain", conformer.strain},
                                         {"potential", averages.potential_energy}}) {
      row[fmt::format("{}_kcal_mol", name)] = or_null(estimate.mean);
      row[fmt::format("{}_error_kcal_mol", name)] = or_null(estimate.error);
    }
    // The table shows the worse diagnostic of the two energies. In vacuum, only the solute's own energy has any.
    const std::optional<double> samples = averages.solute_energy.effective_samples;
    const std::optional<double> in_water = averages.solute_water_energy.effective_samples;
    std::optional<double> torsion_r_hat;
    for (const solvate::RotorReport& rotor : conformer.rotors) torsion_r_hat = std::max(torsion_r_hat, rotor.r_hat);
    row.update({{"effective_samples", or_null(in_water && (!samples || in_water < samples) ? in_water : samples)},
                {"energy_r_hat", or_null(std::max(averages.solute_water_energy.r_hat, averages.solute_energy.r_hat))},
                {"torsion_r_hat", or_null(torsion_r_hat)},
                {"acceptance", or_null(averages.acceptance())},
                {"chains", averages.chains},
                {"departed_chains", conformer.departed_chains.size()},
                {"energies_converged", conformer.energies_converged},
                {"converged", has_converged(conformer)}});
    rows.push_back(row);
  }
  return ReportFlags().format("conformers", rows);
}

std::string torsion_table(const solvate::Report& report) {
  Json rows = Json::array();
  for (std::size_t conformer = 0; conformer < report.conformers.size(); ++conformer) {
    for (const solvate::RotorReport& rotor : report.conformers[conformer].rotors) {
      rows.push_back({{"conformer", conformer + 1}});
      rows.back().update(json_of(rotor));
    }
  }
  return rows.empty() ? "conformer\tatoms\tstart_degrees\tspread_degrees\tshare_away\tr_hat\n"
                      : ReportFlags().format("torsions", rows);
}

std::string trace_table(const solvate::Report& report) {
  std::string text = "chain\tconformer\tstep\tpotential_kcal_mol\tsolute_water_kcal_mol\n";
  for (std::size_t chain = 0; chain < report.traces.size(); ++chain) {
    for (const solvate::TracePoint& point : report.traces[chain]) {
      text += fmt::format("{}\t{}\t{:.0f}\t{:.4f}\t{:.4f}\n", chain + 1, chain % report.conformers.size() + 1,
                          point.step, point.potential_energy, point.solute_water_energy);
    }
  }
  return text;
}

}  // namespace yoke::cli
