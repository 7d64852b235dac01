// Tests the CPU's kernels on every instruction set, their random numbers, and their plans' validation.

#include <cstring>

#include "jobs/tables.hpp"
#include "kernels/random.hpp"
#include "support/instruction_sets.hpp"
#include "tests/backend_checks.hpp"

namespace yoke::solvate::testing {
namespace {

using SolvateKernels = EveryInstructionSet;

TEST_P(SolvateKernels, MatchTheReferenceAroundTheEdgesOfVectors) {
  for (const std::size_t waters : {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 50}) {
    expect_reference_forces(simd_device(), waters);
  }
  for (const std::size_t waters : {0, 3, 17}) expect_reference_moves(simd_device(), waters);
}

TEST_P(SolvateKernels, GiveTheNumericalGradient) {
  constexpr double shift = 1e-5;
  const Device device = simd_device();
  const EnergyOptions tight_wall{.wall_radius = 3};
  const Coordinates droplet = perturbed_droplet(6);
  const Evaluation evaluation = evaluate(device, butanol(), droplet, tight_wall);
  EXPECT_THAT(evaluation.energy.terms, Each(Ne(0)));
  for (std::size_t index = 0; index < 3 * droplet.size(); ++index) {
    const auto energy_at = [&](double offset) {
      Coordinates shifted = droplet;
      shifted[index / 3][index % 3] += offset;
      return evaluate(device, butanol(), shifted, tight_wall).energy.total();
    };
    EXPECT_NEAR(evaluation.forces[index / 3][index % 3], (energy_at(-shift) - energy_at(shift)) / (2 * shift), 1e-6)
        << index;
  }
}

YOKE_ON_EVERY_INSTRUCTION_SET(SolvateKernels);

TEST(SolvateMoves, AreRejectedOutsideTheirCell) { expect_cells_to_hold(simd_device()); }

using SolvateReferences = WithTestData;

TEST_F(SolvateReferences, EnergiesAndForcesAreThoseOfOpenMm) {
  for (const char* name : {"octanol", "caffeine", "viologen", "octanol_w101", "octanol_w302", "octanol_w505"}) {
    expect_openmm_values(simd_device(), name);
    expect_openmm_values(reference_device(), name);
  }
}

/// The expected values are the test vectors of the Random123 library.
TEST(SolvateRandom, IsPhilox) {
  EXPECT_THAT(kernels::philox({}, 0), ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(kernels::philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
              ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
}

/// A server accepts these arguments from any client. AddressSanitizer checks that each task that the plan accepts stays
/// within its buffers.
TEST(SolvatePlans, AnyChangedWordIsRefusedOrHarmless) {
  const Device device = simd_device();
  ForceFieldTables tables(butanol(), 3, {Precision::single});
  tables.add_cells(rotors_of(butanol()), butanol_conformers());
  const kernels::SystemShape valid = tables.shape;
  kernels::Move move{.steps = 2, .thermal_energy = 0.6, .cell = 2};
  std::uint32_t evaluation = 1;
  const std::vector<double> start = to_soa(valid, perturbed_droplet(3));
  const auto run_all = [&] {
    const ResidentTables resident(device, tables);
    const Buffer<double> positions = device.upload(start);
    device.run(kernels::step_kernel(tables.shape, resident.parameters, resident.term_atoms, move, evaluation,
                                    std::vector<double>(valid.in_vacuum().size()), positions,
                                    device.allocate<double>(kernels::TrajectoryState::size_for(valid))));
    device.run(kernels::move_kernel(tables.shape, resident.parameters, resident.term_atoms, move, positions));
  };
  ASSERT_NO_THROW(run_all());
  int refused = 0;
  const auto try_each_word = [&](auto& record) {
    for (std::uint32_t& word : std::span(reinterpret_cast<std::uint32_t*>(&record), sizeof record / 4)) {
      for (const std::uint32_t value : {0U, 1U, 2U, 14U, 16U, 17U, 1001U, 1U << 31, ~0U}) {
        const std::uint32_t before = std::exchange(word, value);
        try {
          run_all();
        } catch (const InvalidArgument&) {
          ++refused;
        }
        word = before;
      }
    }
  };
  try_each_word(tables.shape);
  try_each_word(move);
  try_each_word(evaluation);
  for (std::size_t index = 0; index < tables.term_atoms.size(); index += 15) try_each_word(tables.term_atoms[index]);
  EXPECT_GT(refused, 50);
}

}  // namespace
}  // namespace yoke::solvate::testing
