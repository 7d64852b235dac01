#pragma once

// The checks of the periodic box that every back end must pass. The CPU's tests and the GPU's both call them.

#include "hydration/box_tables.hpp"
#include "tests/inputs.hpp"

namespace yoke::solvate::testing {

/// Butanol with a few waters in a box, whose cutoff is shortened to match.
struct SmallBox {
  explicit SmallBox(std::size_t waters);

  Evaluation evaluate(const Device& device, const Coupling& coupling) const;
  /// Advances the box, and returns the samples.
  std::vector<kernels::BoxSample> simulate(const Device& device, const kernels::BoxSegment& segment);

  BoxTables tables;
  std::vector<double> state;
};

/// A segment in the state `state` with the settings of a real run.
kernels::BoxSegment usual_segment(std::uint32_t periods, std::uint32_t state);

/// Compares energies and forces in several states with those of the reference back end.
void expect_reference_box_forces(const Device& device, std::size_t waters);
/// Compares a short segment, with its thermostat, barostat and wall, with that of the reference back end.
void expect_reference_segment(const Device& device, std::size_t waters);

}  // namespace yoke::solvate::testing
