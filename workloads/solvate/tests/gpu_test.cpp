// Tests the GPU's kernels against the reference back end, OpenMM's values and the CPU's samples.

#include "support/gpu.hpp"

#include "tests/backend_checks.hpp"
#include "tests/box_checks.hpp"

namespace yoke::solvate::testing {
namespace {

class GpuSolvate : public WithTestData {
 protected:
  void SetUp() override {
    if (!has_gpu()) GTEST_SKIP() << no_gpu;
    gpu = open("cuda:0", with_kernels(4));
  }

  std::optional<Device> gpu;
};

TEST_F(GpuSolvate, MatchesTheReferenceAroundTheEdgesOfBlocks) {
  for (const std::size_t waters : {0, 1, 2, 7, 8, 9, 31, 32, 33, 70}) expect_reference_forces(*gpu, waters);
}

TEST_F(GpuSolvate, MovesAsTheReferenceDoes) {
  for (const std::size_t waters : {0, 9}) expect_reference_moves(*gpu, waters);
}

TEST_F(GpuSolvate, RejectsMovesThatLeaveTheirCell) { expect_cells_to_hold(*gpu); }

TEST_F(GpuSolvate, MatchesTheReferenceInABox) {
  for (const std::size_t waters : {1, 2, 31, 32, 33, 100}) expect_reference_box_forces(*gpu, waters);
  for (const std::size_t waters : {3, 40}) expect_reference_segment(*gpu, waters);
}

TEST_F(GpuSolvate, GivesTheValuesOfOpenMm) {
  YOKE_NEED_TEST_DATA();
  for (const char* name : {"caffeine", "viologen", "octanol_w101"}) expect_openmm_values(*gpu, name);
  if (!is_emulated(*gpu)) expect_openmm_values(*gpu, "octanol_w505");
}

TEST_F(GpuSolvate, SamplesAsTheCpuDoes) {
  const ScratchFolder folder;
  for (const bool split : {false, true}) {
    const Settings settings{.waters = 3,
                            .chains = 2,
                            .trajectory_steps = 3,
                            .warm_up_steps = 50,
                            .precision = Precision::full,
                            .split = split};
    Sampler on_cpu(butanol(), butanol_conformers(), settings);
    on_cpu.run(simd_device(), {1});
    Sampler on_gpu(butanol(), butanol_conformers(), settings);
    on_gpu.resume(folder.write("warm", checkpoint_of(on_cpu)));
    on_cpu.run(simd_device(), {10});
    on_gpu.run(*gpu, {10});
    EXPECT_NEAR(on_gpu.report({10}).overall.potential_energy.mean.value_or(NAN),
                on_cpu.report({10}).overall.potential_energy.mean.value_or(NAN), 1e-8);
    EXPECT_THAT(on_gpu.droplet(1).back(), ::testing::Pointwise(::testing::DoubleNear(1e-9), on_cpu.droplet(1).back()));
  }
}

}  // namespace
}  // namespace yoke::solvate::testing
