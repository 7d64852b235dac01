// Tests the conformers, the checks and the checkpoints of a hydration run. tests/peers/test_hydration.py has a whole
// run.

#include <fstream>

#include "hydration/vacuum.hpp"
#include "io/hydration_checkpoint.hpp"
#include "jobs/bond_graph.hpp"
#include "tests/inputs.hpp"

namespace yoke::solvate::testing {
namespace {

Coordinates mirror_of(Coordinates conformer) {
  for (Point& point : conformer) point[1] = -point[1];
  return conformer;
}

/// Returns butanol in which a hydrogen of each of the first `count` CH2 groups has become fluorine, so that each is a
/// stereocentre. `pairs` receives the fluorine and the hydrogen of each.
Molecule fluorinated(std::size_t count, std::vector<std::array<std::uint32_t, 2>>& pairs) {
  Molecule molecule = butanol();
  const BondGraph graph(molecule);
  for (std::uint32_t atom = 0; pairs.size() < count; ++atom) {
    std::vector<std::uint32_t> hydrogens = graph.neighbours(atom);
    std::erase_if(hydrogens, [&](std::uint32_t each) { return molecule.atoms[each].atomic_number != 1; });
    if (hydrogens.size() != 2) continue;
    molecule.atoms[hydrogens[0]].atomic_number = 9;
    pairs.push_back({hydrogens[0], hydrogens[1]});
  }
  return molecule;
}

TEST(HydrationConformers, MirrorImagesAndCopiesShareACell) {
  const Coordinates trans = butanol_conformers()[0];
  const Coordinates gauche = butanol_conformers()[1];
  const ConformerCells cells(butanol(), {gauche, trans, mirror_of(gauche), trans});
  EXPECT_THAT(cells.cell_of_conformer, ElementsAre(0, 1, 0, 1));
  EXPECT_EQ(cells.cells[0].start, gauche);
  EXPECT_EQ(cells.cells[0].centres.size(), 2);
}

TEST(HydrationConformers, AChiralMoleculeHasNoMirrorImages) {
  std::vector<std::array<std::uint32_t, 2>> pairs;
  const Molecule molecule = fluorinated(2, pairs);
  const Coordinates gauche = butanol_conformers()[1];
  EXPECT_EQ(ConformerCells(molecule, {gauche}).cells[0].centres.size(), 1);
  // The enantiomer has the same free energy, so it counts as a copy.
  EXPECT_THAT(ConformerCells(molecule, {gauche, mirror_of(gauche)}).cell_of_conformer, ElementsAre(0, 0));
  Coordinates epimer = gauche;
  std::swap(epimer[pairs[0][0]], epimer[pairs[0][1]]);
  EXPECT_THAT(
      [&] {
        ConformerCells(molecule, {gauche, epimer});
      },
      ThrowsMessage<InvalidArgument>(HasSubstr("conformer 2 is another stereoisomer")));
}

/// A chain of five carbons with the torsions (trans, gauche) is the same, read backwards, as (gauche, trans).
TEST(HydrationConformers, EquivalentAtomsMaySwap) {
  const Molecule pentane{.atoms = std::vector<Atom>(5, {"C", 6, 12}),
                         .bonds = {{{0, 1}}, {{1, 2}}, {{2, 3}}, {{3, 4}}}};
  const Coordinates trans_gauche{{0, 0, 0}, {1, 1, 1}, {2, 0, 2}, {3, 1, 3}, {4, 2, 2}};
  const ConformerCells cells(pentane, {trans_gauche, {trans_gauche.rbegin(), trans_gauche.rend()}});
  EXPECT_THAT(cells.cell_of_conformer, ElementsAre(0, 0));
  EXPECT_EQ(cells.cells[0].centres.size(), 4);
}

class HydrationData : public WithTestData {
 protected:
  static HydrationSystem system_of(const std::string& name, const std::string& ending) {
    const Molecule molecule = read_prmtop(test_data() / "hydration" / (name + ".prmtop"));
    return {molecule, read_coordinates(test_data() / "hydration" / (name + ending), molecule), {}};
  }
};

/// OpenMM gives -0.24 ± 0.03 and 3.88 ± 0.12 kcal/mol. The acid's barrier is too high for plain dynamics.
TEST_F(HydrationData, SharesInVacuumAreThoseOfOpenMm) {
  for (const auto& [name, expected] : {std::pair{"dichloroethane", -0.24}, {"acetic_acid", 3.88}}) {
    const HydrationSystem system = system_of(name, "_conformers.pdb");
    const std::vector<double> shares = sample_vacuum_shares(system, 0, {});
    EXPECT_NEAR(shares[0] + shares[1], 1, 1e-6);
    EXPECT_NEAR(system.thermal_energy() * std::log(shares[0] / shares[1]), expected, 0.3) << name;
  }
}

TEST_F(HydrationData, EitherFormOfAnAcidGetsTheOther) {
  const HydrationSystem both = system_of("acetic_acid", "_conformers.pdb");
  EXPECT_EQ(both.completed.conformers.size(), 2);
  for (const std::size_t given : {0, 1}) {
    const HydrationSystem one(both.molecule, {both.given_conformers[given]}, {});
    ASSERT_EQ(one.cell_count(), 2);
    EXPECT_EQ(both.cells.cell_like(both.cells.angles_in(one.completed.conformers[1])), 1 - given);
  }
  const CompletedConformers full = turn_slow_rotors(both.molecule, {both.given_conformers[0]}, 1);
  EXPECT_EQ(full.conformers.size(), 1);
  EXPECT_EQ(full.left_out.size(), 1);
}

/// Acetamide's two forms are the same molecule, and amitriptyline's only high barrier is that of its double bond.
TEST_F(HydrationData, OtherMoleculesGetNoConformer) {
  for (const char* name : {"acetamide", "amitriptyline", "butanol", "dichloroethane", "dimethoxyethane"})
    EXPECT_EQ(system_of(name, ".inpcrd").cell_count(), 1) << name;
}

TEST(HydrationInput, IsChecked) {
  const auto expect_refusal = [](const Molecule& molecule, const HydrationSettings& settings, const char* words) {
    EXPECT_THAT([&] { Hydration(molecule, butanol_conformers(), settings); },
                ThrowsMessage<InvalidArgument>(HasSubstr(words)));
  };
  Molecule ion = butanol();
  ion.atoms[0].charge += 1;
  expect_refusal(ion, {}, "a net charge of +1.00");
  expect_refusal(butanol(), {.waters = 299}, "waters");
  expect_refusal(butanol(), {.replicas = 1}, "replicas");
  expect_refusal(butanol(), {.kelvin = 25}, "temperature");
}

TEST(HydrationInput, ALongSoluteGetsALargerBox) {
  const Molecule pair{.atoms = std::vector<Atom>(2, {"Ar", 18, 39.9, 0, 3.4, 0.24})};
  const HydrationSystem system(pair, {{{0, 0, 0}, {0, 0, 20}}}, {});
  EXPECT_GE(system.first_state_of(decoupled_state * 3).back(), 30);
}

/// Runs until the chains have simulated that many segments in all, and returns what the checkpoint then holds.
HydrationState run_segments(Hydration& hydration, int segments, const std::string& path) {
  std::stop_source source;
  const auto watch = [&] {
    if (hydration.progress().nanoseconds > (segments - 0.5) * segment_nanoseconds) source.request_stop();
  };
  EXPECT_THROW(hydration.run(simd_device(), {}, {source.get_token(), watch}), Cancelled);
  std::ofstream file(path);
  hydration.write_checkpoint([&](std::string_view bytes) { file << bytes; });
  file.close();
  return read_hydration(HydrationSystem(butanol(), {butanol_conformers()[0]}, {}), path);
}

TEST(HydrationCheckpoint, ResumesWithTheSameBits) {
  const ScratchFolder folder;
  const std::vector<Coordinates> trans{butanol_conformers()[0]};
  const HydrationSystem system(butanol(), trans, {});
  // All chains but the last count as complete, so that it gets every segment.
  HydrationState nearly_done(system);
  for (BoxChain& chain : std::span(nearly_done.chains).first(47)) {
    chain.segments = first_round_segments;
    chain.state.resize(kernels::BoxState::size_for(system.tables.shape.system));
  }
  std::string bytes;
  write_hydration(system, nearly_done, [&](std::string_view part) { bytes += part; });
  const std::string start = folder.write("start", bytes);
  const std::string middle = folder.write("middle", "");
  constexpr int done = 47 * first_round_segments;

  Hydration unbroken(butanol(), trans);
  unbroken.resume(start);
  const HydrationState expected = run_segments(unbroken, done + 2, middle);
  Hydration broken(butanol(), trans);
  broken.resume(start);
  run_segments(broken, done + 1, middle);
  Hydration resumed(butanol(), trans);
  resumed.resume(middle);
  const HydrationState found = run_segments(resumed, done + 2, middle);
  EXPECT_EQ(found.chains.back().segments, 2);
  EXPECT_EQ(found.chains.back().state, expected.chains.back().state);

  EXPECT_THAT([&] { Hydration(butanol(), trans, {.seed = 2}).resume(start); },
              ThrowsMessage<InvalidArgument>(HasSubstr("the seed 1")));
  for (const std::size_t place : {std::size_t{20}, std::size_t{80}, bytes.size() / 2, bytes.size() - 1}) {
    std::string damaged = bytes;
    damaged[place] ^= 1;
    EXPECT_THROW(resumed.resume(folder.write("damaged", damaged)), BadInput) << place;
    EXPECT_THROW(resumed.resume(folder.write("cut", bytes.substr(0, place))), BadInput) << place;
  }
}

}  // namespace
}  // namespace yoke::solvate::testing
