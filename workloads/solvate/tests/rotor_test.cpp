// Tests which bonds count as rotors, and their symmetry.

#include "jobs/rotors.hpp"
#include "kernels/constants.hpp"
#include "tests/inputs.hpp"

namespace yoke::solvate::testing {
namespace {

/// Returns C0-C1-X2, with a hydrogen on C1 and `count` atoms of the element `group` on X2. All angles at X2 are equal.
Molecule ethyl_with(int element, int group, std::uint32_t count, double degrees) {
  Molecule molecule{.atoms = {{"C", 6, 12}, {"C", 6, 12}, {"X", element, 14}, {"H", 1, 1}},
                    .bonds = {{{0, 1}}, {{1, 2}}, {{1, 3}}}};
  for (std::uint32_t atom = 4; atom < 4 + count; ++atom) {
    molecule.atoms.push_back({"G", group, 1});
    molecule.bonds.push_back({{2, atom}});
    molecule.angles.push_back({{1, 2, atom}, 50, degrees * degree});
    for (std::uint32_t other = 4; other < atom; ++other)
      molecule.angles.push_back({{other, 2, atom}, 50, degrees * degree});
  }
  return molecule;
}

std::string described(const std::vector<Rotor>& rotors) {
  std::string text;
  for (const auto& [atoms, symmetry] : rotors) {
    text +=
        fmt::format("{}{}-{}-{}-{} x{}", text.empty() ? "" : ", ", atoms[0], atoms[1], atoms[2], atoms[3], symmetry);
  }
  return text;
}

/// The molecule is a benzene ring with CF3 on one side and an ethyl group on the other, without hydrogens.
TEST(SolvateRotors, KnowSymmetricGroups) {
  Molecule molecule;
  for (const int element : {6, 6, 6, 6, 6, 6, 6, 9, 9, 9, 6, 6}) molecule.atoms.push_back({"X", element, 12});
  for (std::uint32_t atom = 1; const std::uint32_t parent : {0, 1, 2, 3, 4, 0, 6, 6, 6, 3, 10}) {
    molecule.bonds.push_back({{parent, atom++}});
  }
  molecule.bonds.push_back({{5, 0}});
  std::vector<std::string> outside_the_ring;
  for (const auto& [atoms, symmetry] : rotors_of(molecule)) {
    if (atoms[2] > 5) outside_the_ring.push_back(fmt::format("{}-{} x{}", atoms[1], atoms[2], symmetry));
  }
  EXPECT_THAT(outside_the_ring, ElementsAre("3-10 x2"));
}

TEST(SolvateRotors, IncludeHydrogensOnAnythingButCarbon) {
  EXPECT_EQ(described(rotors_of(ethyl_with(8, 1, 1, 108))), "0-1-2-4 x1") << "OH";
  EXPECT_EQ(described(rotors_of(ethyl_with(16, 1, 1, 96))), "0-1-2-4 x1") << "SH";
  EXPECT_EQ(described(rotors_of(ethyl_with(7, 1, 2, 118))), "0-1-2-4 x2") << "a planar NH2";
  EXPECT_EQ(described(rotors_of(ethyl_with(7, 1, 2, 109))), "0-1-2-4 x1") << "a pyramidal NH2";
  EXPECT_EQ(described(rotors_of(ethyl_with(7, 1, 3, 109))), "") << "NH3+";
  EXPECT_EQ(described(rotors_of(ethyl_with(6, 1, 2, 120))), "") << "CH2";
  EXPECT_EQ(described(rotors_of(butanol())), "0-1-2-3 x1, 1-2-3-4 x1, 2-3-4-14 x1");
}

TEST(SolvateRotors, BothGroupsOfAnAmineAreWatched) {
  for (const int group : {1, 6}) {
    EXPECT_EQ(described(watched_torsions_of(ethyl_with(7, group, 2, 109))), "0-1-2-4 x1, 0-1-2-5 x1");
    EXPECT_EQ(described(watched_torsions_of(ethyl_with(7, group, 2, 118))), "0-1-2-4 x2");
  }
}

}  // namespace
}  // namespace yoke::solvate::testing
