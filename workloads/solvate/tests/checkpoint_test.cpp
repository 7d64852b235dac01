// Tests that runs resume exactly from checkpoints, and that damaged or mismatched checkpoints are refused.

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
  sampler.run(pool, {100});
  EXPECT_EQ(sampler.report({100}).overall.steps, 3 * 100);
}

TEST_F(SolvateCheckpoint, NamesWhatIsWrong) {
  for (std::size_t offset = 0; offset < version_1.size(); offset += offset < 130 ? 11 : 397) {
    std::string damaged = version_1;
    damaged[offset] ^= 0x40;
    EXPECT_THROW(resumed(damaged), BadInput) << offset;
    EXPECT_THAT([&] { resumed(version_1.substr(0, offset)); }, throws<BadInput>("cut short"));
  }
  EXPECT_THAT([&] { resumed(std::string(version_1).replace(8, 1, "\2")); }, throws<BadInput>("version 2"));
  Settings other = tiny_droplets;
  other.waters = 6;
  EXPECT_THAT([&] { resumed(version_1, other); }, throws<InvalidArgument>("a run with 5 waters"));
}

}  // namespace
}  // namespace yoke::solvate::testing
