#include "solvate/hydration_summary.hpp"

#include <fmt/format.h>

namespace yoke::cli {
namespace {

Json json_of(const solvate::Measurement& measurement) {
  return {{"mean", measurement.mean}, {"error", measurement.error}};
}

Json json_of(const solvate::FreeEnergies& energies) {
  return {{"free_energy", json_of(energies.free_energy)},
          {"charging", json_of(energies.charging)},
          {"vdw", json_of(energies.vdw)}};
}

std::string with_error(const solvate::Measurement& energy) {
  return fmt::format("{:7.{}f} +- {:.{}f}", energy.mean, energy.error < 0.015 ? 3 : 2, energy.error,
                     energy.error < 0.015 ? 3 : 2);
}

std::string as_percent(const solvate::Measurement& share) {
  const int digits = share.error < 0.001 ? 2 : 1;
  return fmt::format("{:.{}f} +- {:.{}f}%", 100 * share.mean, digits, 100 * share.error, digits);
}

std::string remark_on(const solvate::HydratedConformer& conformer) {
  if (conformer.same_as) return fmt::format("  the same as {}", *conformer.same_as + 1);
  return conformer.is_added ? "  added" : "";
}

}  // namespace

Json hydration_summary(const solvate::HydrationReport& report, const solvate::HydrationSettings& settings,
                       const solvate::HydrationGoal& goal) {
  Json summary{{"version", 1}, {"unit", "kcal/mol"}};
  summary.update(json_of(report));
  summary.update({{"converged", report.converged},
                  {"block_error", report.block_error},
                  {"replica_error", report.replica_error},
                  {"conformers", Json::array()},
                  {"warnings", report.warnings},
                  {"nanoseconds", report.nanoseconds},
                  {"water_density", json_of(report.water_density)},
                  {"settings",
                   {{"waters", report.waters},
                    {"replicas", settings.replicas},
                    {"seed", settings.seed},
                    {"temperature", settings.kelvin},
                    {"error", goal.error},
                    {"max_nanoseconds", goal.max_nanoseconds}}},
                  {"convergence", Json::array()},
                  {"states", Json::array()},
                  {"min_overlap", report.min_overlap},
                  {"overlap", report.overlap}});
  for (const solvate::HydratedConformer& conformer : report.conformers) {
    Json fields{{"conformer", summary["conformers"].size() + 1},
                {"share_in_vacuum", conformer.share_in_vacuum.mean},
                {"share_in_vacuum_error", conformer.share_in_vacuum.error},
                {"share_in_water", conformer.share_in_water.mean},
                {"share_in_water_error", conformer.share_in_water.error}};
    fields.update(json_of(conformer));
    fields.update({{"same_as", conformer.same_as ? Json(*conformer.same_as + 1) : Json()},
                   {"added", conformer.is_added},
                   {"nanoseconds", conformer.nanoseconds}});
    summary["conformers"].push_back(fields);
  }
  for (const auto& [nanoseconds, energy] : report.convergence) {
    summary["convergence"].push_back({{"nanoseconds", nanoseconds}, {"mean", energy.mean}, {"error", energy.error}});
  }
  for (const auto& [charge, lennard_jones] : report.states)
    summary["states"].push_back({{"charge", charge}, {"lennard_jones", lennard_jones}});
  return summary;
}

std::string hydration_text(const solvate::HydrationReport& report) {
  std::string text =
      fmt::format("Hydration free energy {} kcal/mol\n  charging            {}\n  van der Waals       {}\n",
                  with_error(report.free_energy), with_error(report.charging), with_error(report.vdw));
  if (report.conformers.size() > 1) {
    text += fmt::format("\n{:>9}{:>18}{:>18}{:>18}\n", "conformer", "in vacuum", "in water", "free energy");
    for (std::size_t number = 0; const solvate::HydratedConformer& conformer : report.conformers) {
      text +=
          fmt::format("{:9}{:>18}{:>18}{:>18}{}\n", ++number, as_percent(conformer.share_in_vacuum),
                      as_percent(conformer.share_in_water), with_error(conformer.free_energy), remark_on(conformer));
    }
  }
  return text + fmt::format("\n{} after {:.1f} ns in {} waters. Neighbouring states overlap by at least {:.0f}%.\n",
                            report.converged ? "Converged" : "Not converged", report.nanoseconds, report.waters,
                            100 * report.min_overlap);
}

std::string hydration_table(const solvate::HydrationReport& report) {
  std::string text =
      "conformer\tshare_in_vacuum\tshare_in_vacuum_error\tshare_in_water\tshare_in_water_error\tfree_energy\t"
      "free_energy_error\tcharging\tcharging_error\tvdw\tvdw_error\tsame_as\tadded\n";
  for (std::size_t number = 0; const solvate::HydratedConformer& conformer : report.conformers) {
    text += std::to_string(++number);
    for (const auto& [mean, error] : {conformer.share_in_vacuum, conformer.share_in_water})
      text += fmt::format("\t{:.4g}\t{:.2g}", mean, error);
    for (const auto& [mean, error] : {conformer.free_energy, conformer.charging, conformer.vdw})
      text += fmt::format("\t{:.3f}\t{:.3f}", mean, error);
    text += fmt::format("\t{}\t{}\n", conformer.same_as ? std::to_string(*conformer.same_as + 1) : "NA",
                        conformer.is_added);
  }
  return text;
}

}  // namespace yoke::cli
