#include "tests/box_checks.hpp"

#include "jobs/droplet.hpp"
#include "jobs/tables.hpp"

namespace yoke::solvate::testing {

SmallBox::SmallBox(std::size_t waters) : tables(butanol(), waters, ConformerCells(butanol(), butanol_conformers())) {
  constexpr int side = 5;
  constexpr double spacing = 3.1;
  tables.shape.cutoff = 7;
  Coordinates box = centred(butanol(), butanol_conformers()[0]);
  const Coordinates solute = box;
  // The stride scatters the waters over the lattice, and the solute lies across a corner of the box.
  for (std::uint32_t site = 0, water = 0; water < waters; site = (site + 38) % (side * side * side)) {
    const std::array steps{site % side, site / side % side, site / side / side};
    const Vector3 oxygen = Vector3{steps[0] + 0.1, steps[1] + 0.2, steps[2] + 0.3} * spacing;
    const auto is_near = [&](const Point& atom) {
      const auto [x, y, z] = oxygen - vector_to(atom);
      return length_of({std::remainder(x, side * spacing), std::remainder(y, side * spacing),
                        std::remainder(z, side * spacing)}) < 2.6;
    };
    if (std::ranges::none_of(solute, is_near)) add_water(oxygen, {}, water++, box);
  }
  state = to_soa(tables.shape.system, box);
  state.resize(kernels::BoxState::size_for(tables.shape.system));
  state.back() = side * spacing;
}

Evaluation SmallBox::evaluate(const Device& device, const Coupling& coupling) const {
  const kernels::SystemShape& shape = tables.shape.system;
  const Buffer<double> forces = device.allocate<double>(shape.size());
  const std::vector<Energy> energy = device.run(kernels::box_evaluate_kernel(
      tables.shape, std::vector(tables.parameters), std::vector(tables.term_atoms), PeriodicBox{state.back(), coupling},
      std::vector(state.data(), state.data() + shape.size()), forces));
  return {energy.at(0), from_soa(shape, device.download(forces).get().data())};
}

std::vector<kernels::BoxSample> SmallBox::simulate(const Device& device, const kernels::BoxSegment& segment) {
  const Buffer<double> resident = device.upload(state);
  std::vector<kernels::BoxSample> samples = device.run(kernels::box_simulate_kernel(
      tables.shape, std::vector(tables.parameters), std::vector(tables.term_atoms), segment, resident));
  state = device.download(resident).get();
  return samples;
}

kernels::BoxSegment usual_segment(std::uint32_t periods, std::uint32_t state) {
  return {.seed = 1,
          .periods = periods,
          .state = state,
          .time_step = box_time_step,
          .thermal_energy = 0.5925,
          .friction = 5e-4,
          .pressure = 1.458e-5};
}

void expect_reference_box_forces(const Device& device, std::size_t waters) {
  const SmallBox box(waters);
  for (const Coupling& coupling : {Coupling{1, 1}, Coupling{0.4, 1}, Coupling{0, 0.3}, Coupling{0, 0}}) {
    SCOPED_TRACE(fmt::format("{} waters, coupled by {} and {}", waters, coupling.charge, coupling.lennard_jones));
    const Evaluation found = box.evaluate(device, coupling);
    const Evaluation expected = box.evaluate(reference_device(), coupling);
    EXPECT_THAT(found.energy.terms, ::testing::Pointwise(::testing::DoubleNear(1e-2), expected.energy.terms));
    // A pair's force reaches 50 kcal/mol/Å, and the hardware's estimate of 1/r leaves it an error of up to 0.1%.
    for (std::size_t atom = 0; atom < expected.forces.size(); ++atom) {
      EXPECT_THAT(found.forces[atom], ::testing::Pointwise(::testing::DoubleNear(0.06), expected.forces[atom])) << atom;
    }
  }
}

void expect_reference_segment(const Device& device, std::size_t waters) {
  // The solute starts outside the cell that it is to stay in, so the wall acts.
  kernels::BoxSegment segment = usual_segment(2, 2);
  segment.cell = 1;
  segment.time_step = 0.5;
  segment.friction = 0.05;
  SmallBox found(waters);
  SmallBox expected(waters);
  const double edge = found.state.back();
  const std::vector<kernels::BoxSample> samples = found.simulate(device, segment);
  const std::vector<kernels::BoxSample> expected_samples = expected.simulate(reference_device(), segment);
  EXPECT_THAT(found.state, ::testing::Pointwise(::testing::DoubleNear(2e-3), expected.state));
  EXPECT_NE(expected.state.back(), edge);
  ASSERT_EQ(samples.size(), 1);
  EXPECT_THAT(samples[0].energies, ::testing::Pointwise(::testing::DoubleNear(0.02), expected_samples[0].energies));
  EXPECT_NEAR(samples[0].water_energy, expected_samples[0].water_energy, 0.05);
  EXPECT_EQ(samples[0].is_in_cell, expected_samples[0].is_in_cell);
}

}  // namespace yoke::solvate::testing
