#include <fmt/format.h>

#include <cmath>

#include "check/checks.hpp"
#include "yoke/solvate/hydration.hpp"
#include "yoke/solvate/sampler.hpp"

namespace yoke::cli {
namespace {

/// A molecule like hydrogen peroxide, which has every kind of term.
solvate::Molecule peroxide() {
  const solvate::Atom oxygen{"O", 8, 16, -0.4, 3.07, 0.21};
  const solvate::Atom hydrogen{"H", 1, 1.008, 0.4, 0, 0};
  return {.atoms = {hydrogen, oxygen, oxygen, hydrogen},
          .bonds = {{{0, 1}, 370, 0.97}, {{1, 2}, 340, 1.47}, {{2, 3}, 370, 0.97}},
          .angles = {{{0, 1, 2}, 50, 1.72}, {{1, 2, 3}, 50, 1.72}},
          .torsions = {{{0, 1, 2, 3}, 1.6, 2, 0}},
          .pairs14 = {{{0, 3}}},
          .exclusions = {{0, 1}, {1, 2}, {2, 3}, {0, 2}, {1, 3}}};
}

solvate::Coordinates peroxide_conformer() { return {{-0.9, 0.95, 0}, {-0.73, 0, 0}, {0.73, 0, 0}, {0.9, -0.3, 0.9}}; }

/// Two atoms at the distance sigma have only their Coulomb energy.
CheckJob known_energy_job() {
  return {"2 atoms",
          [](const Pool& devices) {
            const solvate::Molecule ions{.atoms = {{"A", 11, 23, 1, 4, 0.1}, {"B", 17, 35, -1, 4, 0.1}}};
            return CheckAnswer{solvate::evaluate(devices.devices()[0], ions, {{0, 0, 0}, {0, 0, 4}}).energy.total()};
          },
          CheckAnswer{-332.0637 / 4}, 1e-4};
}

CheckJob droplet_job(int size) {
  const solvate::Settings settings{.waters = std::size_t{2} << (2 * size),
                                   .chains = size < 3 ? 2U : 8U,
                                   .trajectory_steps = 10,
                                   .warm_up_steps = 0,
                                   .precision = Precision::full};
  return {fmt::format("{} x {} waters", settings.chains, settings.waters),
          [settings](const Pool& devices) {
            solvate::Sampler sampler(peroxide(), {peroxide_conformer()}, settings);
            sampler.run(devices, {30});
            const solvate::Averages averages = sampler.report({30}).overall;
            return CheckAnswer{averages.potential_energy.mean.value_or(NAN),
                               averages.solute_water_energy.mean.value_or(NAN)};
          },
          std::nullopt, 1e-4, 1e-5};
}

/// The answer is the energy and the forces of the molecule in a lattice of waters, in an intermediate state.
CheckJob box_forces_job() {
  constexpr int side = 7;
  constexpr double spacing = 3.1;
  solvate::Coordinates box = peroxide_conformer();
  for (int site = 1; site < side * side * side; ++site) {
    const std::array steps{site % side, site / side % side, site / side / side};
    const solvate::Point oxygen{spacing * steps[0], spacing * steps[1], spacing * steps[2]};
    for (const double turn : {0.0, 1.0 * site, site + 1.82}) {
      const double arm = turn == 0 ? 0 : 0.96;
      box.push_back({oxygen[0], oxygen[1] + arm * std::cos(turn), oxygen[2] + arm * std::sin(turn)});
    }
  }
  return {"342 waters, 1 step",
          [box](const Pool& devices) {
            const solvate::Evaluation found = solvate::evaluate(
                devices.devices()[0], peroxide(), box, {.box = solvate::PeriodicBox{side * spacing, {0.6, 0.7}}});
            CheckAnswer answer(found.energy.terms.begin(), found.energy.terms.end());
            for (const solvate::Point& force : found.forces) answer.insert(answer.end(), force.begin(), force.end());
            return answer;
          },
          std::nullopt, 0.1, 1e-3};
}

/// Runs until one chain has melted its lattice. The dynamics is chaotic, so only the water's mean energy can be
/// compared. It is about -8.7 kcal/mol.
CheckJob box_dynamics_job() {
  return {"300 waters, 1250 steps",
          [](const Pool& devices) {
            solvate::Hydration hydration(peroxide(), {peroxide_conformer()});
            std::stop_source source;
            const auto watch = [&] {
              if (hydration.progress().water_energy) source.request_stop();
            };
            try {
              hydration.run(devices, {}, {source.get_token(), watch});
            } catch (const Cancelled&) {
              if (!source.stop_requested()) throw;
            }
            return CheckAnswer{hydration.progress().water_energy.value_or(NAN)};
          },
          std::nullopt, 0.5};
}

}  // namespace

std::vector<Check> solvation_checks() {
  return {{"solvate, droplet", 5, 30, [](int size) { return size == 0 ? known_energy_job() : droplet_job(size); }},
          {"solvate, hydration", 2, 150, [](int size) { return size == 0 ? box_forces_job() : box_dynamics_job(); }}};
}

}  // namespace yoke::cli
