#include "solvate/gromacs.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "hydration/box_tables.hpp"
#include "support/process.hpp"

namespace yoke::bench {
namespace {

constexpr double kilojoules = 4.184;

std::string gromacs_file(std::string_view ending) {
  return fmt::format("{}/gromacs_run.{}", YOKE_SIMULATED_DATA, ending);
}

/// Returns the word that lies `skipped` words after the last of `markers`, which are found one after another.
std::string word_after(const std::string& text, std::initializer_list<std::string_view> markers, int skipped = 0) {
  std::size_t place = 0;
  for (const std::string_view marker : markers) {
    place = text.find(marker, place);
    if (place == std::string::npos) throw std::runtime_error(fmt::format("GROMACS did not print '{}'", marker));
    place += marker.size();
  }
  std::istringstream words(text.substr(place));
  std::string word;
  for (int index = 0; index <= skipped; ++index) words >> word;
  return word;
}

std::string gromacs_topology(const solvate::Molecule& molecule, std::size_t waters) {
  std::string types = "OW 8 16 0 A 0.3150752406575 0.635968\nHW 1 1.008 0 A 0 0\n";
  std::string terms = "[ atoms ]\n";
  for (std::size_t number = 0; const solvate::Atom& atom : molecule.atoms) {
    ++number;
    const bool is_hydrogen = atom.atomic_number == 1;
    types += fmt::format("T{} {} {} 0 A {} {}\n", number, atom.atomic_number, atom.mass, atom.sigma / 10,
                         atom.epsilon * kilojoules);
    terms += fmt::format("{0} T{0} 1 MOL {1}{0} {0} {2} {3}\n", number, is_hydrogen ? 'H' : 'X', atom.charge,
                         is_hydrogen ? 3.024 : atom.mass);
  }
  terms += "[ bonds ]\n";
  for (const auto& [atoms, stiffness, length] : molecule.bonds)
    terms += fmt::format("{} {} 1 {} {}\n", atoms[0] + 1, atoms[1] + 1, length / 10, 200 * kilojoules * stiffness);
  terms += "[ pairs ]\n";
  for (const solvate::Pair14& pair : molecule.pairs14)
    terms += fmt::format("{} {} 1\n", pair.atoms[0] + 1, pair.atoms[1] + 1);
  terms += "[ angles ]\n";
  for (const auto& [atoms, stiffness, rest] : molecule.angles)
    terms += fmt::format("{} {} {} 1 {} {}\n", atoms[0] + 1, atoms[1] + 1, atoms[2] + 1, rest / solvate::degree,
                         2 * kilojoules * stiffness);
  terms += "[ dihedrals ]\n";
  for (const auto& [atoms, barrier, periodicity, phase] : molecule.torsions) {
    terms += fmt::format("{} {} {} {} 9 {} {} {}\n", atoms[0] + 1, atoms[1] + 1, atoms[2] + 1, atoms[3] + 1,
                         phase / solvate::degree, kilojoules * barrier, periodicity);
  }
  return fmt::format(R"([ defaults ]
1 2 yes 0.5 0.83333333
[ atomtypes ]
{}[ moleculetype ]
MOL 3
{}[ moleculetype ]
SOL 2
[ atoms ]
1 OW 1 SOL OW 1 -0.834 11.967
2 HW 1 SOL HW1 1 0.417 3.024
3 HW 1 SOL HW2 1 0.417 3.024
[ settles ]
1 1 0.09572 0.15139
[ exclusions ]
1 2 3
2 3
[ system ]
box
[ molecules ]
MOL 1
SOL {}
)",
                     types, terms, waters);
}

std::string gromacs_coordinates(const solvate::Molecule& molecule, const solvate::Coordinates& box, double edge) {
  std::string text = fmt::format("box\n{}\n", box.size());
  for (std::size_t atom = 0; atom < box.size(); ++atom) {
    const std::string name = atom < molecule.atoms.size()
                                 ? fmt::format("{}{}", molecule.atoms[atom].atomic_number == 1 ? 'H' : 'X', atom + 1)
                                 : std::array{"OW", "HW1", "HW2"}[(atom - molecule.atoms.size()) % 3];
    text += fmt::format("    1RES  {:>5}{:5}{:8.3f}{:8.3f}{:8.3f}\n", name, atom + 1, box[atom][0] / 10,
                        box[atom][1] / 10, box[atom][2] / 10);
  }
  return text + fmt::format("{0:.5f} {0:.5f} {0:.5f}\n", edge / 10);
}

/// The plain integrator with a rescaling thermostat is faster in GROMACS than its Langevin integrator. The pair list
/// that it would choose does not fit the box, so it gets a thinner buffer, which is faster too.
std::string gromacs_settings(std::size_t state, double nanoseconds) {
  std::string charges;
  std::string lennard_jones;
  for (const solvate::Coupling& coupling : solvate::hydration_states) {
    charges += fmt::format(" {:.2f}", 1 - coupling.charge);
    lennard_jones += fmt::format(" {:.2f}", 1 - coupling.lennard_jones);
  }
  return fmt::format(R"(integrator = md
dt = 0.004
nsteps = {:.0f}
nstlist = 20
verlet-buffer-tolerance = -1
rlist = 1.03
coulombtype = reaction-field
epsilon-rf = 0
rcoulomb = 1
rvdw = 1
dispcorr = enerpres
constraints = h-bonds
tcoupl = v-rescale
tc-grps = system
tau-t = 2
ref-t = 298.15
nsttcouple = 25
pcoupl = c-rescale
tau-p = 5
ref-p = 1.01325
compressibility = 4.5e-5
nstpcouple = 25
gen-vel = yes
gen-temp = 298.15
gen-seed = 1
nstcalcenergy = 50
nstcomm = 50
nstlog = 0
free-energy = yes
couple-moltype = MOL
couple-lambda0 = vdw-q
couple-lambda1 = none
couple-intramol = yes
sc-alpha = 0.5
init-lambda-state = {}
coul-lambdas ={}
vdw-lambdas ={}
calc-lambda-neighbors = -1
nstdhdl = 50
)",
                     nanoseconds / solvate::box_time_step * 1e6, state, charges, lennard_jones);
}

}  // namespace

std::optional<Gromacs> Gromacs::find() {
  const std::string own = YOKE_PROGRAMS "/../gromacs/bin/gmx";
  if (std::filesystem::exists(own)) return Gromacs(own);
  try {
    return Gromacs(find_on_path("gmx"));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::string Gromacs::version() const {
  const std::string text = run_program({program_, "-quiet", "--version"}, Cores::one).output;
  return fmt::format("GROMACS {} ({})", word_after(text, {"GROMACS version:"}),
                     word_after(text, {"SIMD instructions:"}));
}

void Gromacs::prepare(const solvate::Molecule& molecule, const solvate::Coordinates& box, double edge,
                      std::size_t state, double nanoseconds) const {
  std::ofstream(gromacs_file("top")) << gromacs_topology(molecule, (box.size() - molecule.atoms.size()) / 3);
  std::ofstream(gromacs_file("gro")) << gromacs_coordinates(molecule, box, edge);
  std::ofstream(gromacs_file("mdp")) << gromacs_settings(state, nanoseconds);
  run_program(
      {"/bin/sh", "-c", R"(exec "$@" 2>&1)", "sh", program_, "-nobackup", "grompp", "-f", gromacs_file("mdp"), "-c",
       gromacs_file("gro"), "-p", gromacs_file("top"), "-o", gromacs_file("tpr"), "-po", gromacs_file("out.mdp")},
      Cores::one);
}

Gromacs::Run Gromacs::run() const {
  run_program({"/bin/sh", "-c", R"(exec "$@" 2>&1)", "sh", program_, "-nobackup", "mdrun", "-s", gromacs_file("tpr"),
               "-deffnm", gromacs_file("out"), "-nt", "1", "-resethway", "-noconfout"},
              Cores::one);
  std::ostringstream log;
  log << std::ifstream(gromacs_file("out.log")).rdbuf();
  // The mean energies come in lines of five names, each followed by a line of their values.
  const std::size_t averages = log.str().find("A V E R A G E S");
  const std::size_t name = log.str().find("Potential", averages);
  const std::size_t column = (name - log.str().rfind('\n', name)) / 15;
  return {
      std::stod(word_after(log.str(), {"Performance:"})),
      std::stod(word_after(log.str(), {"A V E R A G E S", "Potential", "\n"}, static_cast<int>(column))) / kilojoules};
}

}  // namespace yoke::bench
