#include "hydration/symmetry.hpp"

#include "jobs/bond_graph.hpp"
#include "kernels/triple.hpp"

namespace yoke::solvate {
namespace {

/// Searches by backtracking for the automorphisms of the bond graph that give each stereocentre the right handedness.
class AutomorphismSearch {
 public:
  AutomorphismSearch(const Molecule& molecule, const std::vector<Rotor>& rotors, const Coordinates& reference)
      : graph_(molecule), reference_(reference), is_passive_(reference.size()), is_stereocentre_(reference.size()) {
    std::vector<bool> is_watched(reference.size());
    for (const Rotor& rotor : rotors) {
      for (const std::uint32_t atom : rotor.atoms) is_watched[graph_.symmetry_class(atom)] = true;
    }
    for (std::uint32_t atom = 0; atom < reference.size(); ++atom)
      is_passive_[atom] = graph_.neighbours(atom).size() <= 1 && !is_watched[graph_.symmetry_class(atom)];
    for (std::uint32_t atom = 0; atom < reference.size(); ++atom) {
      // An amine inverts quickly, but a phosphine or a sulfoxide does not.
      const std::size_t bonds = graph_.neighbours(atom).size();
      is_stereocentre_[atom] =
          (bonds == 4 || (bonds == 3 && molecule.atoms[atom].atomic_number > 14)) && !has_passive_twins(atom);
    }
    order_by_breadth();
  }

  /// Appends the renumbered copies of `source`.
  void add_copies(const Coordinates& source, std::vector<Coordinates>& copies) {
    source_ = &source;
    found_.clear();
    tries_ = 0;
    image_.assign(source.size(), unmapped);
    is_taken_.assign(source.size(), false);
    extend(0);
    copies.insert(copies.end(), found_.begin(), found_.end());
  }

 private:
  static constexpr std::uint32_t unmapped = UINT32_MAX;
  static constexpr std::size_t max_found = 256;
  static constexpr std::size_t max_tries = 1'000'000;

  bool has_passive_twins(std::uint32_t atom) const {
    std::vector<int> classes;
    for (const std::uint32_t neighbour : graph_.neighbours(atom)) {
      if (is_passive_[neighbour]) classes.push_back(graph_.symmetry_class(neighbour));
    }
    std::ranges::sort(classes);
    return std::ranges::adjacent_find(classes) != classes.end();
  }

  /// Orders the atoms so that each follows a neighbour, which leaves it few possible images.
  void order_by_breadth() {
    std::vector<bool> is_listed(reference_.size());
    const auto list = [&](std::uint32_t atom) {
      if (!is_listed[atom]) order_.push_back(atom);
      is_listed[atom] = true;
    };
    for (const bool passive : {false, true}) {
      for (std::uint32_t root = 0; root < reference_.size(); ++root) {
        if (is_passive_[root] != passive) continue;
        std::size_t next = order_.size();
        for (list(root); next < order_.size(); ++next) std::ranges::for_each(graph_.neighbours(order_[next]), list);
      }
    }
  }

  void extend(std::size_t depth) {  // NOLINT(misc-no-recursion)
    if (depth == order_.size()) {
      Coordinates& copy = found_.emplace_back();
      for (const std::uint32_t image : image_) copy.push_back((*source_)[image]);
      return;
    }
    const std::uint32_t atom = order_[depth];
    // The atom itself is tried first, so that the first copy is the unchanged one where that is possible.
    for (std::size_t offset = 0; offset < order_.size() && found_.size() < max_found && tries_ < max_tries; ++offset) {
      const auto image = static_cast<std::uint32_t>((atom + offset) % order_.size());
      if (is_taken_[image] || graph_.symmetry_class(image) != graph_.symmetry_class(atom)) continue;
      ++tries_;
      image_[atom] = image;
      is_taken_[image] = true;
      const bool fits =
          keeps_bonds(atom) && keeps_handedness(atom) &&
          std::ranges::all_of(graph_.neighbours(atom), [&](std::uint32_t each) { return keeps_handedness(each); });
      if (fits) extend(depth + 1);
      image_[atom] = unmapped;
      is_taken_[image] = false;
      if (fits && is_passive_[atom]) return;
    }
  }

  bool keeps_bonds(std::uint32_t atom) const {
    return std::ranges::all_of(graph_.neighbours(atom), [&](std::uint32_t neighbour) {
      return image_[neighbour] == unmapped || graph_.are_bonded(image_[atom], image_[neighbour]);
    });
  }

  /// Returns true also if `centre` is no stereocentre, or is not yet mapped with its first three neighbours.
  bool keeps_handedness(std::uint32_t centre) const {
    if (!is_stereocentre_[centre]) return true;
    const std::vector<std::uint32_t>& around = graph_.neighbours(centre);
    const std::array atoms{centre, around[0], around[1], around[2]};
    const std::array images{image_[centre], image_[around[0]], image_[around[1]], image_[around[2]]};
    const auto is_right_handed = [](const Coordinates& at, const std::array<std::uint32_t, 4>& four) {
      const auto arm = [&](std::size_t nth) { return vector_to(at[four[nth]]) - vector_to(at[four[0]]); };
      return arm(1).cross(arm(2)).dot(arm(3)) > 0;
    };
    return std::ranges::count(images, unmapped) > 0 ||
           is_right_handed(*source_, images) == is_right_handed(reference_, atoms);
  }

  BondGraph graph_;
  const Coordinates& reference_;
  /// Marks the terminal atoms that no rotor depends on. Only one image is tried for them.
  std::vector<bool> is_passive_;
  std::vector<bool> is_stereocentre_;
  std::vector<std::uint32_t> order_;

  const Coordinates* source_ = nullptr;
  std::vector<std::uint32_t> image_;
  std::vector<bool> is_taken_;
  std::vector<Coordinates> found_;
  std::size_t tries_ = 0;
};

}  // namespace

std::vector<Coordinates> symmetric_copies(const Molecule& molecule, const std::vector<Rotor>& rotors,
                                          const Coordinates& conformer, const Coordinates& reference) {
  Coordinates mirrored = conformer;
  for (Point& point : mirrored) point[0] = -point[0];
  AutomorphismSearch search(molecule, rotors, reference);
  std::vector<Coordinates> copies;
  search.add_copies(conformer, copies);
  search.add_copies(mirrored, copies);
  return copies;
}

}  // namespace yoke::solvate
