// `yoke solvate energy`: prints the energy terms and forces of one structure, or a table of several structures.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solvate/subcommands.hpp"

namespace yoke::cli {
namespace {

struct EnergyFlags {
  SoluteFlags solute;
  solvate::EnergyOptions options;
  solvate::PeriodicBox box;
  std::size_t model = 0;
  std::string output = "-";
};

std::string terms_and_forces(const solvate::Evaluation& evaluation, bool has_water) {
  std::string text = "# energy TERM kcal/mol; force ATOM(from 1) fx fy fz kcal/mol/angstrom\n";
  for (std::size_t term = 0; term < (has_water ? solvate::term_count : solvate::Energy::solute_terms); ++term) {
    text += fmt::format("energy {} {:.9f}\n", solvate::term_names[term], evaluation.energy.terms[term]);
  }
  text += fmt::format("energy total {:.9f}\n", evaluation.energy.total());
  for (std::size_t atom = 0; const auto& [x, y, z] : evaluation.forces) {
    text += fmt::format("force {} {:.9f} {:.9f} {:.9f}\n", ++atom, x, y, z);
  }
  return text;
}

/// Returns a row for each model, with the rotamer letters and torsion angles of its heavy atoms, and its total energy.
std::string table_of_models(const Device& device, const solvate::Molecule& molecule,
                            const std::vector<solvate::Coordinates>& models, const solvate::EnergyOptions& options) {
  std::vector<solvate::Rotor> rotors = solvate::rotors_of(molecule);
  std::erase_if(rotors, [&](const solvate::Rotor& rotor) {
    return std::ranges::any_of(rotor.atoms,
                               [&](std::uint32_t atom) { return molecule.atoms[atom].atomic_number == 1; });
  });
  std::string text = "model\trotamers";
  for (std::size_t rotor = 1; rotor <= rotors.size(); ++rotor) text += fmt::format("\tphi{}", rotor);
  text += "\tenergy\n";
  for (std::size_t number = 0; const solvate::Coordinates& model : models) {
    std::string rotamers = rotors.empty() ? "-" : "";
    std::string angles;
    for (const solvate::Rotor& rotor : rotors) {
      const double degrees = rotor.angle_in(model) * 180 / std::numbers::pi;
      rotamers += std::fabs(degrees) > 120 ? 't' : std::fabs(degrees) < 30 ? 'c' : degrees > 0 ? 'g' : 'm';
      angles += fmt::format("\t{:.2f}", degrees);
    }
    text += fmt::format("{}\t{}{}\t{:.9f}\n", ++number, rotamers, angles,
                        solvate::evaluate(device, molecule, model, options).energy.total());
  }
  return text;
}

void print_energy(const EnergyFlags& flags, OpenDevices& devices) {
  const Device& device = devices.only();
  OutputFile output(flags.output);
  const solvate::Molecule molecule = solvate::read_prmtop(flags.solute.topology);
  const std::vector<solvate::Coordinates> models = solvate::read_coordinates(flags.solute.coordinates, molecule);
  if (flags.model > models.size()) {
    throw UsageError(
        fmt::format("--model is {}, but {} has only {}", flags.model, flags.solute.coordinates, models.size()));
  }
  if (flags.model == 0 && models.size() > 1) {
    output.write(table_of_models(device, molecule, models, flags.options));
  } else {
    const solvate::Coordinates& model = models[std::max<std::size_t>(flags.model, 1) - 1];
    output.write(terms_and_forces(solvate::evaluate(device, molecule, model, flags.options),
                                  model.size() > molecule.atoms.size()));
  }
  devices.finish({&output});
}

}  // namespace

void add_solvate_energy(CLI::App& command) {
  const auto flags = std::make_shared<EnergyFlags>();
  flags->solute.add_to(command);
  CLI::Option* wall = add_positive(command, "--wall-radius", flags->options.wall_radius,
                                   "In angstroms about the origin (default: that of a run with as many waters)")
                          ->type_name("R");
  CLI::Option* precision = add_solvate_precision(command, flags->options.precision);
  CLI::Option* box = add_positive(command, "--box", flags->box.edge,
                                  "The edge of a periodic box in angstroms, with the force field of 'hydration'")
                         ->type_name("EDGE")
                         ->excludes(wall, precision);
  command
      .add_option("--charge-coupling", flags->box.coupling.charge,
                  "Scales the solute's charges towards the box's water (default: 1)")
      ->check(CLI::Range(0.0, 1.0).description(""))
      ->type_name("X")
      ->needs(box);
  command
      .add_option("--vdw-coupling", flags->box.coupling.lennard_jones,
                  "Scales its Lennard-Jones terms with the water, with a soft core (default: 1)")
      ->check(CLI::Range(0.0, 1.0).description(""))
      ->type_name("X")
      ->needs(box);
  command.add_option("--model", flags->model, "Take this conformer alone, from 1 (default: of several, print a table)")
      ->transform(whole_number(1, INT32_MAX))
      ->type_name("N");
  command.add_option("-o,--output", flags->output, "Write there, whole or not at all")->type_name("FILE");
  flags->solute.devices.add_to(command);
  command.callback([flags] {
    flags->solute.check({flags->output});
    if (flags->box.edge > 0) flags->options.box = flags->box;
    work_on_devices(flags->solute.devices, [&](OpenDevices& devices) { print_energy(*flags, devices); });
  });
}

}  // namespace yoke::cli
