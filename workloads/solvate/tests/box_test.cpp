// Tests the kernels of the periodic box on the CPU: their forces, their dynamics and their plans.

#include "jobs/series.hpp"
#include "jobs/tables.hpp"
#include "kernels/box/cells.hpp"
#include "support/instruction_sets.hpp"
#include "tests/box_checks.hpp"

namespace yoke::solvate::testing {
namespace {

using BoxKernels = EveryInstructionSet;

TEST_P(BoxKernels, MatchTheReferenceAroundTheEdgesOfVectors) {
  for (const std::size_t waters : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 100})
    expect_reference_box_forces(simd_device(), waters);
  for (const std::size_t waters : {3, 17}) expect_reference_segment(simd_device(), waters);
}

YOKE_ON_EVERY_INSTRUCTION_SET(BoxKernels);

TEST(BoxReference, GivesTheNumericalGradient) {
  constexpr double shift = 1e-5;
  const Device device = reference_device();
  SmallBox box(12);
  box.tables.shape.cutoff = 5;  // shorter than the solute, whose own field then has both of its forms
  const kernels::SystemShape& shape = box.tables.shape.system;
  const Coupling coupling{0.7, 0.6};
  const Evaluation evaluation = box.evaluate(device, coupling);
  for (std::size_t index = 0; index < 3 * shape.atoms(); ++index) {
    const auto energy_at = [&](double offset) {
      SmallBox shifted = box;
      shifted.state[index % 3 * shape.slots() + shape.slot_of(index / 3)] += offset;
      Coordinates solute = from_soa(shape, shifted.state.data());
      solute.resize(shape.solute_atoms);
      return shifted.evaluate(device, coupling).energy.total() + evaluate(device, butanol(), solute).energy.total();
    };
    EXPECT_NEAR(evaluation.forces[index / 3][index % 3], (energy_at(-shift) - energy_at(shift)) / (2 * shift), 1e-5)
        << index;
  }
}

TEST(BoxDynamics, KeepsItsConstraints) {
  SmallBox box(40);
  kernels::BoxSegment segment = usual_segment(20, 0);
  segment.time_step = 1;
  segment.friction = 1;
  box.simulate(simd_device(), segment);
  box.simulate(simd_device(), usual_segment(20, 0));
  const Coordinates at = from_soa(box.tables.shape.system, box.state.data());
  const auto distance = [&](std::size_t i, std::size_t j) { return length_of(vector_to(at[i]) - vector_to(at[j])); };
  for (const auto& [atoms, stiffness, length] : butanol().bonds) {
    const bool is_held =
        std::min(butanol().atoms[atoms[0]].atomic_number, butanol().atoms[atoms[1]].atomic_number) == 1;
    EXPECT_EQ(std::fabs(distance(atoms[0], atoms[1]) - length) < 1e-7, is_held);
  }
  for (std::size_t oxygen = butanol().atoms.size(); oxygen < at.size(); oxygen += 3) {
    EXPECT_NEAR(distance(oxygen, oxygen + 1), 0.9572, 1e-9);
    EXPECT_NEAR(distance(oxygen, oxygen + 2), 0.9572, 1e-9);
    EXPECT_NEAR(distance(oxygen + 1, oxygen + 2), 2 * 0.9572 * std::sin(104.52 * degree / 2), 1e-9);
  }
}

/// Two molecules that do not interact have a mean volume of 3 kT/P, and each degree of freedom has kT/2.
TEST(BoxDynamics, SamplesAnIdealGas) {
  SmallBox box(1);
  kernels::BoxSegment segment = usual_segment(20, decoupled_state);
  segment.friction = 0.02;
  segment.pressure = 1e-6;
  const kernels::SystemShape& shape = box.tables.shape.system;
  box.state.back() = 120;
  const Device device = simd_device();
  Series volumes;
  Series kinetic;
  for (int repeat = 0; repeat < 1000; ++repeat, segment.first_period += segment.periods) {
    for (const kernels::BoxSample& sample : box.simulate(device, segment)) volumes.add(sample.volume, 64);
    double energy = 0;
    for (std::size_t atom = 0; atom < shape.atoms(); ++atom) {
      const Vector3 velocity = vector_at(&box.state[shape.size()], shape.slots(), shape.slot_of(atom));
      energy += box.tables.view().mass_of(atom) * velocity.dot(velocity) / (2 * acceleration_unit);
    }
    kinetic.add(energy, 64);
  }
  const double degrees_of_freedom = 3 * 15 - 10 + 6;
  EXPECT_NEAR(volumes.part(0, 1).mean * segment.pressure / segment.thermal_energy, 3, 0.4);
  EXPECT_NEAR(kinetic.part(0, 1).mean / segment.thermal_energy / degrees_of_freedom, 0.5, 0.015);
}

TEST(BoxDynamics, TheWallPushesDownItsEnergy) {
  const SmallBox box(0);
  const ConformerCells cells(butanol(), butanol_conformers());
  const kernels::BoxView view = box.tables.view();
  const auto energy_of = [&](const std::vector<double>& positions) {
    const ConformerCells::Angles angles = cells.angles_in(from_soa(view.shape.system, positions.data()));
    const auto closeness = [&](std::size_t cell) {
      double best = -HUGE_VAL;
      for (const ConformerCells::Angles& centre : cells.cells[cell].centres) {
        double sum = 0;
        for (std::size_t rotor = 0; rotor < angles.size(); ++rotor) sum += std::cos(angles[rotor] - centre[rotor]);
        best = std::max(best, sum);
      }
      return best;
    };
    return 10 * std::pow(closeness(0) - closeness(1), 2);
  };
  std::vector<double> positions = box.state;
  for (std::size_t atom = 0; atom < 15; ++atom)
    positions[2 * view.slots() + atom] += 0.1 * std::sin(static_cast<double>(atom));
  std::vector<double> angles(2 * cells.rotors.size());
  std::vector<double> forces(view.shape.system.size());
  const kernels::TorsionPoint point(view, positions.data(), angles.data());
  EXPECT_EQ(point.cell(), 0);
  point.add_wall_forces(0, forces.data());
  EXPECT_THAT(forces, Each(0));
  point.add_wall_forces(1, forces.data());
  for (std::size_t index = 0; index < forces.size(); ++index) {
    std::vector<double> lower = positions;
    std::vector<double> higher = positions;
    lower[index] -= 1e-6;
    higher[index] += 1e-6;
    EXPECT_NEAR(forces[index], (energy_of(lower) - energy_of(higher)) / 2e-6, 1e-5) << index;
  }
}

/// Beyond a sharp cutoff c the tail is -4 pi B / (3 c^3), and the switch lies within 1 Å below the cutoff.
TEST(BoxTail, LiesBetweenThoseOfSharpCutoffs) {
  const Molecule argon{.atoms = {{"Ar", 18, 39.9, 0, 3.4, 0.24}}};
  const double dispersion = 4 * std::sqrt(0.24 * 0.152) * std::pow((3.4 + 3.15075) / 2, 6);
  const auto sharp = [&](double cutoff) { return -4 * std::numbers::pi * dispersion / (3 * std::pow(cutoff, 3)); };
  EXPECT_THAT(BoxTables(argon, 300).solute_tail_per_density(),
              ::testing::AllOf(::testing::Gt(sharp(9.45)), ::testing::Lt(sharp(9.55))));
}

TEST(BoxPlans, RefuseWhatIsOutOfRange) {
  const auto expect_refusal = [](auto change, const char* words) {
    SmallBox box(3);
    kernels::BoxSegment segment = usual_segment(2, 0);
    change(box, segment);
    EXPECT_THAT([&] { box.simulate(simd_device(), segment); }, ThrowsMessage<InvalidArgument>(HasSubstr(words)));
  };
  expect_refusal([](SmallBox& box, auto&) { box.state.pop_back(); }, "the state");
  expect_refusal([](SmallBox& box, auto&) { box.tables.term_atoms.pop_back(); }, "term atoms");
  expect_refusal([](SmallBox& box, auto&) { box.tables.shape.groups = 16; }, "groups");
  expect_refusal([](SmallBox& box, auto&) { box.tables.shape.centres = UINT32_MAX; }, "cells");
  expect_refusal([](SmallBox&, auto& segment) { segment.state = 16; }, "state 16");
  expect_refusal([](SmallBox&, auto& segment) { segment.periods = 10'001; }, "10001 periods");
}

}  // namespace
}  // namespace yoke::solvate::testing
