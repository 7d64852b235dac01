// The native parts of `yoke.hydration`, `yoke.solvate` and `yoke.solvation_energies`.

#include <algorithm>

#include "gil.hpp"
#include "values.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::python {
namespace {

/// Coordinates, indexed by conformer, atom and axis.
using Positions = nb::ndarray<const double, nb::shape<-1, -1, 3>, nb::c_contig, nb::device::cpu>;
using Conformers = std::variant<Positions, Path>;

std::vector<solvate::Coordinates> coordinates_of(const Conformers& given, const solvate::Molecule& molecule) {
  if (const Path* path = std::get_if<Path>(&given)) return solvate::read_coordinates(*path, molecule);
  const auto& positions = std::get<Positions>(given);
  std::vector sets(positions.shape(0), solvate::Coordinates(positions.shape(1)));
  const double* next = positions.data();
  for (solvate::Coordinates& set : sets) {
    for (solvate::Point& point : set) point = {*next++, *next++, *next++};
  }
  return sets;
}

solvate::Settings settings_of(const Keywords& keywords) {
  solvate::Settings settings{.precision = keywords.precision()};
  keywords.read("waters", settings.waters);
  keywords.read("chains", settings.chains);
  keywords.read("seed", settings.seed);
  keywords.read("temperature", settings.kelvin);
  keywords.read("time_step", settings.time_step);
  keywords.read("trajectory_steps", settings.trajectory_steps);
  keywords.read("warm_up", settings.warm_up_steps);
  keywords.read("frame_every", settings.frame_every);
  keywords.read("split", settings.split);
  keywords.read("unrestrained", settings.unrestrained);
  return settings;
}

solvate::Goal goal_of(const Keywords& keywords) {
  solvate::Goal goal;
  keywords.read("steps", goal.steps);
  keywords.read("error", goal.error);
  keywords.read("environment_steps", goal.environment_steps);
  keywords.read("max_environments", goal.max_environments);
  return goal;
}

nb::tuple fields_of(const solvate::Estimate& estimate) {
  return nb::make_tuple(estimate.mean, estimate.error, estimate.deviation, estimate.effective_samples, estimate.r_hat);
}

/// Returns two dicts: the fields that are estimates, and the other fields.
nb::tuple fields_of(const solvate::Averages& averages) {
  nb::dict estimates;
  estimates["solute_water_energy"] = fields_of(averages.solute_water_energy);
  estimates["solute_water_coulomb"] = fields_of(averages.solute_water_coulomb);
  estimates["solute_water_lj"] = fields_of(averages.solute_water_lj);
  estimates["solute_energy"] = fields_of(averages.solute_energy);
  estimates["potential_energy"] = fields_of(averages.potential_energy);
  estimates["boltzmann_factor"] = fields_of(averages.boltzmann_factor);
  nb::dict others;
  others["chains"] = averages.chains;
  others["moves"] = averages.moves;
  others["unstable_moves"] = averages.unstable_moves;
  others["outside_moves"] = averages.outside_moves;
  others["acceptance"] = averages.acceptance();
  return nb::make_tuple(estimates, others);
}

nb::tuple fields_of(const solvate::ConformerReport& conformer) {
  nb::tuple fields = fields_of(conformer.averages);
  fields[0]["strain"] = fields_of(conformer.strain);
  fields[1]["converged"] = conformer.energies_converged && conformer.torsions_converged;
  fields[1]["departed_chains"] = conformer.departed_chains;
  fields[1]["duplicate_of"] = conformer.duplicate_of;
  return fields;
}

nb::tuple sample(const GilFreeHandle<Pool>& pool, const Path& topology, const Conformers& conformers,
                 const nb::kwargs& given) {
  const solvate::Settings settings = settings_of(Keywords(given));
  const solvate::Goal goal = goal_of(Keywords(given));
  std::vector<std::vector<float>> frames;
  std::size_t atoms = 0;
  const solvate::Report report = interruptibly([&](const std::stop_token& stop) {
    const solvate::Molecule molecule = solvate::read_prmtop(topology);
    solvate::Sampler sampler(molecule, coordinates_of(conformers, molecule), settings);
    atoms = molecule.atoms.size() + 3 * settings.waters;
    frames.resize(sampler.chains());
    const auto keep_frame = [&](std::size_t chain, const solvate::Coordinates& droplet) {
      for (const solvate::Point& point : droplet) frames[chain].insert(frames[chain].end(), point.begin(), point.end());
    };
    sampler.run(*pool, goal, {.on_frame = keep_frame, .stop = stop});
    return sampler.report(goal);
  });
  nb::list by_conformer;
  for (const solvate::ConformerReport& conformer : report.conformers) by_conformer.append(fields_of(conformer));
  nb::list by_chain;
  for (std::vector<float>& chain : frames)
    by_chain.append(as_array<float>(std::move(chain)).attr("reshape")(-1, atoms, 3));
  return nb::make_tuple(fields_of(report.overall), by_conformer, report.warnings, by_chain);
}

nb::dict fields_of(const solvate::FreeEnergies& energies) {
  const auto pair = [](const solvate::Measurement& each) { return nb::make_tuple(each.mean, each.error); };
  nb::dict fields;
  fields["free_energy"] = pair(energies.free_energy);
  fields["charging"] = pair(energies.charging);
  fields["vdw"] = pair(energies.vdw);
  return fields;
}

/// Returns two dicts: the fields that are measurements, and the other fields.
nb::tuple fields_of(const solvate::HydratedConformer& conformer) {
  nb::dict others;
  others["share_in_vacuum"] = conformer.share_in_vacuum.mean;
  others["share_in_vacuum_error"] = conformer.share_in_vacuum.error;
  others["share_in_water"] = conformer.share_in_water.mean;
  others["share_in_water_error"] = conformer.share_in_water.error;
  others["same_as"] = conformer.same_as;
  others["added"] = conformer.is_added;
  others["coordinates"] = as_array<double>(solvate::Coordinates(conformer.coordinates)).attr("reshape")(-1, 3);
  return nb::make_tuple(fields_of(static_cast<const solvate::FreeEnergies&>(conformer)), others);
}

nb::tuple hydrate(const GilFreeHandle<Pool>& pool, const Path& topology, const Conformers& conformers,
                  const nb::kwargs& given) {
  const Keywords keywords(given);
  solvate::HydrationSettings settings;
  solvate::HydrationGoal goal;
  keywords.read("waters", settings.waters);
  keywords.read("replicas", settings.replicas);
  keywords.read("seed", settings.seed);
  keywords.read("temperature", settings.kelvin);
  keywords.read("error", goal.error);
  keywords.read("max_nanoseconds", goal.max_nanoseconds);
  solvate::HydrationReport report = interruptibly([&](const std::stop_token& stop) {
    const solvate::Molecule molecule = solvate::read_prmtop(topology);
    return solvate::Hydration(molecule, coordinates_of(conformers, molecule), settings).run(*pool, goal, {stop});
  });
  nb::dict others;
  others["converged"] = report.converged;
  others["block_error"] = report.block_error;
  others["replica_error"] = report.replica_error;
  others["nanoseconds"] = report.nanoseconds;
  others["waters"] = report.waters;
  others["warnings"] = report.warnings;
  others["overlap"] = nb::module_::import_("numpy").attr("array")(report.overlap);
  nb::dict measurements = fields_of(static_cast<const solvate::FreeEnergies&>(report));
  measurements["water_density"] = nb::make_tuple(report.water_density.mean, report.water_density.error);
  nb::list by_conformer;
  for (const solvate::HydratedConformer& conformer : report.conformers) by_conformer.append(fields_of(conformer));
  return nb::make_tuple(nb::make_tuple(measurements, others), by_conformer);
}

nb::list evaluate_each(const GilFreeHandle<Pool>& pool, const Path& topology, const Conformers& conformers,
                       const nb::kwargs& given) {
  const Keywords keywords(given);
  solvate::EnergyOptions options{keywords.precision()};
  keywords.read("wall_radius", options.wall_radius);
  std::optional<double> edge;
  keywords.read("box", edge);
  if (edge) options.box = {*edge, {keywords.get<double>("charge_coupling"), keywords.get<double>("vdw_coupling")}};
  std::vector<solvate::Evaluation> evaluations = interruptibly([&](const std::stop_token& stop) {
    const solvate::Molecule molecule = solvate::read_prmtop(topology);
    std::vector<solvate::Evaluation> all;
    for (const solvate::Coordinates& each : coordinates_of(conformers, molecule)) {
      if (!stop.stop_requested()) all.push_back(evaluate(pool->devices().front(), molecule, each, options));
    }
    return all;
  });
  nb::list rows;
  for (auto& [energy, forces] : evaluations) {
    nb::dict terms;
    for (std::size_t term = 0; term < solvate::term_count; ++term)
      terms[as_text(solvate::term_names[term])] = energy.terms[term];
    rows.append(nb::make_tuple(energy.total(), terms, as_array<double>(std::move(forces)).attr("reshape")(-1, 3)));
  }
  return rows;
}

}  // namespace

void bind_solvate(nb::module_& module) {
  module.def("solvate", sample);
  module.def("hydration", hydrate);
  module.def("solvation_energies", evaluate_each);
}

}  // namespace yoke::python
