#pragma once

// What every back end must do.

#include "tests/inputs.hpp"

namespace yoke::solvate::testing {

/// Butanol in a droplet, with no bond or angle at rest.
Coordinates perturbed_droplet(std::size_t waters);

/// Against `ref/NAME.txt`, from OpenMM, in both precisions.
void expect_openmm_values(const Device& device, const std::string& name);

void expect_reference_forces(const Device& device, std::size_t waters);
/// Moves of each purpose.
void expect_reference_moves(const Device& device, std::size_t waters);

}  // namespace yoke::solvate::testing
