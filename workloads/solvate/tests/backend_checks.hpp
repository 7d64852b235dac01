#pragma once

// The checks that every back end must pass. The CPU's tests and the GPU's both call them.

#include "tests/inputs.hpp"

namespace yoke::solvate::testing {

/// Returns butanol in a droplet, with every atom displaced so that no bond or angle is at rest.
Coordinates perturbed_droplet(std::size_t waters);

/// Compares energies and forces, in both precisions, with OpenMM's values in `ref/NAME.txt`.
void expect_openmm_values(const Device& device, const std::string& name);

/// Compares energies and forces, in both precisions, with those of the reference back end.
void expect_reference_forces(const Device& device, std::size_t waters);
/// Compares moves of each `MovePurpose` with those of the reference back end.
void expect_reference_moves(const Device& device, std::size_t waters);
/// Checks that moves of each `MovePurpose` are rejected exactly if they end outside their cell.
void expect_cells_to_hold(const Device& device);

}  // namespace yoke::solvate::testing
