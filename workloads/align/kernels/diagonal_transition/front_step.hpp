#pragma once

// The inner loop of diagonal transition, which computes one front from earlier ones.

#include <cstddef>
#include <cstdint>

#include "kernels/rules.hpp"

namespace yoke::align::kernels {

/// The most diagonals that a step reads and writes beyond its radius, and the most codes beyond the end of a match.
inline constexpr std::size_t front_overrun = 16;
inline constexpr std::size_t match_overrun = 64;

/// The arrays hold the furthest row on each diagonal, or a negative number, and point at diagonal 0.
struct FrontStep {
  /// Both must be followed by codes that match nothing.
  const Code* query;
  const Code* target;
  std::ptrdiff_t radius;

  // These come from the fronts that are cheaper by a mismatch, by a gap's first residue and by a further one.
  const std::int32_t* mismatched;
  const std::int32_t* opened;
  const std::int32_t* shorter_deletions;
  const std::int32_t* shorter_insertions;

  std::int32_t* rows;
  std::int32_t* deletions;
  std::int32_t* insertions;
};

/// Computes the diagonals from `-radius` to `radius`, and returns the furthest row on any of them.
using TakeFrontStep = std::int32_t (*)(const FrontStep& step);

/// Returns the function for the best instruction set of this machine.
TakeFrontStep front_step_function();

}  // namespace yoke::align::kernels
