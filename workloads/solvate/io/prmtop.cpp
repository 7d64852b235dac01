// Builds a `Molecule` from the sections of an AMBER prmtop file.

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "io/elements.hpp"
#include "io/prmtop_sections.hpp"
#include "jobs/checks.hpp"
#include "kernels/constants.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::solvate {
namespace {

/// A prmtop file stores each charge in e multiplied by this factor.
constexpr double stored_charge_unit = 18.2223;

/// Converts the sections of one file, and rejects force fields that the kernels cannot compute.
class PrmtopReader {
 public:
  explicit PrmtopReader(const std::string& path) : file_(path), atom_count_(file_.pointer(Pointer::atoms)) {}

  Molecule read() && {
    refuse_other_models();
    read_atoms();
    read_lennard_jones();
    read_bonds();
    read_angles();
    read_torsions();
    read_exclusions();
    try {
      check_molecule(molecule_);
    } catch (const InvalidArgument& error) {
      file_.reject(fmt::format("cannot be used: {}", error.what()));
    }
    return std::move(molecule_);
  }

 private:
  /// One bond, angle or torsion as the file lists it.
  template <std::size_t Atoms>
  struct Entry {
    std::array<std::uint32_t, Atoms> atoms;
    std::uint32_t type;
    bool has_negative_end;  ///< A torsion with a negative third or fourth atom has no 1-4 pair.
  };

  void refuse_other_models() const {
    if (file_.pointer(Pointer::extra_points) > 0) file_.reject("has extra points, which yoke lacks");
    if (file_.has("IPOL") && file_.numbers("IPOL", 1)[0] != 0) file_.reject("is polarisable (IPOL), which yoke is not");
    if (!file_.has("RESIDUE_LABEL") || file_.words("RESIDUE_LABEL").size() == 1) return;
    for (const std::string& residue : file_.words("RESIDUE_LABEL")) {
      if (to_upper(residue) != "WAT" && to_upper(residue) != "HOH") continue;
      file_.reject("has water; it should hold the solute alone, since yoke adds its own");
    }
  }

  void read_atoms() {
    const auto names = file_.words("ATOM_NAME", atom_count_);
    const auto charges = file_.numbers("CHARGE", atom_count_);
    const auto masses = file_.numbers("MASS", atom_count_);
    const auto elements = file_.numbers("ATOMIC_NUMBER", file_.has("ATOMIC_NUMBER") ? atom_count_ : 0);
    for (std::size_t atom = 0; atom < atom_count_; ++atom) {
      if (masses[atom] == 0)
        file_.reject(fmt::format("has extra points, which yoke lacks: atom {} has no mass", atom + 1));
      const bool is_stated = !elements.empty() && elements[atom] >= 1 && elements[atom] <= 118;
      molecule_.atoms.push_back(
          {names[atom], is_stated ? static_cast<int>(elements[atom]) : guess_atomic_number(names[atom], masses[atom]),
           masses[atom], charges[atom] / stored_charge_unit});
    }
  }

  void read_lennard_jones() {
    const std::size_t type_count = file_.pointer(Pointer::types);
    const auto types = file_.numbers("ATOM_TYPE_INDEX", atom_count_);
    const auto pair_indices = file_.numbers("NONBONDED_PARM_INDEX", type_count * type_count);
    const auto repulsions = file_.numbers("LENNARD_JONES_ACOEF", type_count * (type_count + 1) / 2);
    const auto dispersions = file_.numbers("LENNARD_JONES_BCOEF", repulsions.size());
    const auto stored = [&](std::size_t first, std::size_t second) {
      const auto type = [&](std::size_t atom) { return file_.index("ATOM_TYPE_INDEX", types[atom], type_count); };
      const double pair_index = pair_indices[type(first) * type_count + type(second)];
      if (pair_index < 0)
        file_.reject("has a negative NONBONDED_PARM_INDEX, for 10-12 hydrogen bonds, which yoke lacks");
      const std::size_t index = file_.index("NONBONDED_PARM_INDEX", pair_index, repulsions.size());
      return LennardJones{repulsions[index], dispersions[index]};
    };
    const auto agree = [](double a, double b) { return std::fabs(a - b) <= 1e-5 * std::fabs(b); };
    for (std::size_t index = 0; index < atom_count_; ++index) {
      Atom& atom = molecule_.atoms[index];
      if (const auto [a, b] = stored(index, index); a > 0 && b > 0) {
        atom.sigma = std::pow(a / b, 1.0 / 6);
        atom.epsilon = b * b / (4 * a);
      }
      for (std::size_t other = 0; other <= index; ++other) {
        const Atom& partner = molecule_.atoms[other];
        const auto mixed =
            LennardJones::of((atom.sigma + partner.sigma) / 2, std::sqrt(atom.epsilon * partner.epsilon));
        const LennardJones given = stored(index, other);
        if (agree(mixed.repulsion, given.repulsion) && agree(mixed.dispersion, given.dispersion)) continue;
        file_.reject(
            fmt::format("has Lennard-Jones terms for atoms {} and {} that break the Lorentz-Berthelot mixing "
                        "rule, which yoke needs to mix them with water",
                        atom_label(molecule_, other), atom_label(molecule_, index)));
      }
    }
  }

  /// Reads the bonded terms of one kind from their two sections: the terms with hydrogen, and those without.
  template <std::size_t Atoms>
  std::vector<Entry<Atoms>> entries(const std::string& kind, Pointer with_hydrogen, Pointer without,
                                    std::size_t type_count) const {
    std::vector<Entry<Atoms>> all;
    for (const auto& [flag, count] :
         {std::pair{kind + "_INC_HYDROGEN", with_hydrogen}, {kind + "_WITHOUT_HYDROGEN", without}}) {
      for (auto list = file_.numbers(flag, (Atoms + 1) * file_.pointer(count)); !list.empty();
           list = list.subspan(Atoms + 1)) {
        Entry<Atoms> entry{.type = file_.index(flag, list[Atoms], type_count),
                           .has_negative_end = list[Atoms - 1] < 0 || list[Atoms - 2] < 0};
        for (std::size_t nth = 0; nth < Atoms; ++nth) {
          entry.atoms[nth] = file_.index(flag, std::fabs(list[nth]), atom_count_, 0, 3);
        }
        all.push_back(entry);
      }
    }
    return all;
  }

  void read_bonds() {
    const std::size_t types = file_.pointer(Pointer::bond_types);
    const auto stiffnesses = file_.numbers("BOND_FORCE_CONSTANT", types);
    const auto lengths = file_.numbers("BOND_EQUIL_VALUE", types);
    for (const auto& entry : entries<2>("BONDS", Pointer::bonds_with_hydrogen, Pointer::other_bonds, types)) {
      molecule_.bonds.push_back({entry.atoms, stiffnesses[entry.type], lengths[entry.type]});
    }
  }

  void read_angles() {
    const std::size_t types = file_.pointer(Pointer::angle_types);
    const auto stiffnesses = file_.numbers("ANGLE_FORCE_CONSTANT", types);
    const auto radians = file_.numbers("ANGLE_EQUIL_VALUE", types);
    for (const auto& entry : entries<3>("ANGLES", Pointer::angles_with_hydrogen, Pointer::other_angles, types)) {
      molecule_.angles.push_back({entry.atoms, stiffnesses[entry.type], radians[entry.type]});
    }
  }

  void read_torsions() {
    const std::size_t types = file_.pointer(Pointer::torsion_types);
    const auto barriers = file_.numbers("DIHEDRAL_FORCE_CONSTANT", types);
    const auto periodicities = file_.numbers("DIHEDRAL_PERIODICITY", types);
    const auto phases = file_.numbers("DIHEDRAL_PHASE", types);
    const auto divisor = [&](const std::string& flag, std::size_t type, double usual) {
      const double stated = file_.has(flag) ? file_.numbers(flag, types)[type] : 0;
      return stated == 0 ? usual : stated;
    };
    for (const auto& entry : entries<4>("DIHEDRALS", Pointer::torsions_with_hydrogen, Pointer::other_torsions, types)) {
      const std::uint32_t periodicity =
          file_.index("DIHEDRAL_PERIODICITY", std::fabs(periodicities[entry.type]), max_periodicity + 1, 0);
      molecule_.torsions.push_back(
          {entry.atoms, barriers[entry.type], static_cast<int>(periodicity), phases[entry.type]});
      if (entry.has_negative_end) continue;
      add_pair14({{entry.atoms[0], entry.atoms[3]},
                  divisor("SCEE_SCALE_FACTOR", entry.type, Pair14{}.coulomb_divisor),
                  divisor("SCNB_SCALE_FACTOR", entry.type, Pair14{}.lj_divisor)});
    }
  }

  /// Several torsions can have the same ends, as in a ring. Some writers fail to mark all but one of them, so a pair
  /// that is listed again is passed over.
  void add_pair14(const Pair14& pair) {
    const auto [known, is_new] = pairs14_.try_emplace(std::minmax(pair.atoms[0], pair.atoms[1]), pair);
    if (is_new) return molecule_.pairs14.push_back(pair);
    if (known->second.coulomb_divisor == pair.coulomb_divisor && known->second.lj_divisor == pair.lj_divisor) return;
    file_.reject(fmt::format("lists atoms {} and {} twice as a 1-4 pair, with different scales",
                             atom_label(molecule_, pair.atoms[0]), atom_label(molecule_, pair.atoms[1])));
  }

  void read_exclusions() {
    const auto counts = file_.numbers("NUMBER_EXCLUDED_ATOMS", atom_count_);
    auto list = file_.numbers("EXCLUDED_ATOMS_LIST", file_.pointer(Pointer::exclusions));
    for (std::uint32_t atom = 0; atom < atom_count_; ++atom) {
      const std::size_t count = file_.index("NUMBER_EXCLUDED_ATOMS", counts[atom], list.size() + 1, 0);
      for (const double other : list.first(count)) {
        if (other != 0) molecule_.exclusions.push_back({atom, file_.index("EXCLUDED_ATOMS_LIST", other, atom_count_)});
      }
      list = list.subspan(count);
    }
  }

  PrmtopSections file_;
  std::size_t atom_count_;
  Molecule molecule_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Pair14> pairs14_;
};

}  // namespace

Molecule read_prmtop(const std::string& path) { return PrmtopReader(path).read(); }

}  // namespace yoke::solvate
