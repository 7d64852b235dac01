// Tests that runs resume exactly from checkpoints, and that damaged or mismatched checkpoints are refused.

#include "io/checkpoint.hpp"

#include "tests/inputs.hpp"

namespace yoke::solvate::testing {
namespace {

class SolvateCheckpoint : public ::testing::Test {
 protected:
  Sampler resumed(const std::string& bytes, const Settings& settings = tiny_droplets) const {
    Sampler sampler(butanol(), butanol_conformers(), settings);
    sampler.resume(folder.write("checkpoint", bytes));
    return sampler;
  }

  static Sampler fresh() { return {butanol(), butanol_conformers(), tiny_droplets}; }

  ScratchFolder folder;
  Pool pool = simd_device(2);
  const std::string version_1 = read_file(YOKE_SOURCE_DIR "/workloads/solvate/tests/checkpoint_v1.bin");
};

TEST_F(SolvateCheckpoint, ResumingFromAnyGivesTheSameFinalState) {
  const Goal goal{.error = 1e-3, .environment_steps = 200, .max_environments = 2};
  Sampler whole = fresh();
  std::vector<std::string> checkpoints{checkpoint_of(whole)};
  whole.run(pool, goal, {.on_progress = [&] { checkpoints.push_back(checkpoint_of(whole)); }});
  EXPECT_GT(checkpoints.size(), 15);
  for (std::size_t index = 0; index < checkpoints.size(); index += 1 + checkpoints.size() / 12) {
    Sampler sampler = resumed(checkpoints[index]);
    sampler.run(pool, goal);
    EXPECT_EQ(state_of(sampler), state_of(whole)) << index;
  }
}

TEST_F(SolvateCheckpoint, AnInterruptedRunGivesEachFrameOnce) {
  const auto frames_of = [&](bool is_interrupted) {
    Sampler sampler = fresh();
    std::array<std::vector<Coordinates>, 3> frames;
    int calls = 0;
    const Observer observer{[&](std::size_t chain, const Coordinates& droplet) {
      if (is_interrupted && ++calls == 5) throw Cancelled("enough");
      frames.at(chain).push_back(droplet);
    }};
    if (is_interrupted) {
      EXPECT_THROW(sampler.run(pool, {300}, observer), Cancelled);
    }
    sampler.run(pool, {300}, observer);
    EXPECT_EQ(frames[2].size(), sampler.frames(2));
    return frames;
  };
  EXPECT_EQ(frames_of(true), frames_of(false));
}

TEST_F(SolvateCheckpoint, OpensVersion1) {
  Sampler sampler = resumed(version_1);
  const Averages stored = sampler.report({40}).overall;
  EXPECT_EQ(stored.steps, 3 * 40);
  EXPECT_NEAR(stored.potential_energy.mean.value_or(NAN), -1.5211017023, 1e-9);
  EXPECT_TRUE(sampler.settings().unrestrained);
  EXPECT_THAT(sampler.report({40}).warnings, ::testing::Contains(HasSubstr("did not watch it")));

  sampler.run(pool, {100});
  const Report report = sampler.report({100});
  EXPECT_EQ(report.overall.steps, 3 * 100);
  // Version 1 has butanol's two heavy rotors, but not its O-H.
  const auto samples_of = [&](std::size_t rotor) {
    return report.conformers[0].rotors.at(rotor).samples + report.conformers[1].rotors.at(rotor).samples;
  };
  EXPECT_EQ(samples_of(1), report.overall.moves);
  EXPECT_EQ(samples_of(2), report.overall.moves - stored.moves);
}

TEST_F(SolvateCheckpoint, ARunOfVersion1StaysUnrestrainedInLaterCheckpoints) {
  Sampler direct = resumed(version_1);
  const std::string migrated = checkpoint_of(direct);
  EXPECT_EQ(migrated[8], 2);
  direct.run(pool, {100});
  for (const bool unrestrained : {false, true}) {
    Settings settings = tiny_droplets;
    settings.unrestrained = unrestrained;
    Sampler again = resumed(migrated, settings);
    EXPECT_TRUE(again.settings().unrestrained);
    again.run(pool, {100});
    EXPECT_EQ(state_of(again), state_of(direct));
  }
}

TEST_F(SolvateCheckpoint, KeepsItsCells) {
  Settings settings = tiny_droplets;
  settings.unrestrained = true;
  EXPECT_THAT([&] { resumed(checkpoint_of(fresh()), settings); }, throws<InvalidArgument>("kept in their conformers"));
  EXPECT_THAT(
      [&] {
        resumed(checkpoint_of({butanol(), butanol_conformers(), settings}));
      },
      throws<InvalidArgument>("unrestrained chains"));

  std::vector<Coordinates> conformers = butanol_conformers();
  const std::string path = folder.write("two", checkpoint_of({butanol(), conformers, {.chains = 1}}));
  conformers[1] = conformers[0];
  EXPECT_THAT([&] { Sampler(butanol(), conformers, {.chains = 1}).resume(path); },
              throws<InvalidArgument>("other conformers"));

  Sampler refused = fresh();
  EXPECT_THROW(refused.resume(folder.write("short", version_1.substr(0, 500))), BadInput);
  EXPECT_FALSE(refused.settings().unrestrained);
}

TEST_F(SolvateCheckpoint, RefusesImpossibleCountsWhoseChecksumsAreRight) {
  System system(butanol(), butanol_conformers(), tiny_droplets);
  const RunState valid = read_run(system, folder.write("valid", version_1));
  for (const auto damage : std::initializer_list<void (*)(Chain&)>{
           [](Chain& chain) { chain.accepted_moves = INT64_MAX; }, [](Chain& chain) { chain.outside_moves = -1; },
           [](Chain& chain) { chain.counters.environment = std::int64_t{1} << 47; },
           [](Chain& chain) { chain.rotors[0].samples_away = INT64_MIN; },
           [](Chain& chain) { chain.rotors[0].cosine.bins[0].count = 1e30; },
           [](Chain& chain) { chain.series[Chain::interaction].bin_size *= 2; },
           [](Chain& chain) { chain.series[0].bins[0].count = NAN; }}) {
    RunState state = valid;
    damage(state.chains[1]);
    std::string bytes;
    write_run(system, state, [&](std::string_view part) { bytes += part; });
    EXPECT_THAT([&] { read_run(system, folder.write("damaged", bytes)); }, throws<BadInput>("is damaged"));
  }
}

TEST_F(SolvateCheckpoint, NamesWhatIsWrong) {
  for (std::size_t offset = 0; offset < version_1.size(); offset += offset < 130 ? 11 : 397) {
    std::string damaged = version_1;
    damaged[offset] ^= 0x40;
    EXPECT_THROW(resumed(damaged), BadInput) << offset;
    EXPECT_THAT([&] { resumed(version_1.substr(0, offset)); }, throws<BadInput>("cut short"));
  }
  EXPECT_THAT([&] { resumed(std::string(version_1).replace(8, 1, "\3")); }, throws<BadInput>("version 3"));
  Settings other = tiny_droplets;
  other.waters = 6;
  EXPECT_THAT([&] { resumed(version_1, other); }, throws<InvalidArgument>("a run with 5 waters"));
}

}  // namespace
}  // namespace yoke::solvate::testing
