#pragma once

// Counter-based random numbers. Each is a function of the seed, the chain, the move and its use in that move, so it
// does not depend on the schedule, the device or a restart.

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "kernels/declarations.hpp"

namespace yoke::solvate::kernels {

using RandomWords = std::array<std::uint32_t, 4>;

/// The Philox4x32-10 generator of Salmon, Moraes, Dror and Shaw (2011).
constexpr RandomWords philox(RandomWords words, std::uint64_t key) {
  auto low_key = static_cast<std::uint32_t>(key);
  auto high_key = static_cast<std::uint32_t>(key >> 32);
  for (int round = 0; round < 10; ++round, low_key += 0x9E3779B9, high_key += 0xBB67AE85) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * words[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * words[2];
    words = {static_cast<std::uint32_t>(second >> 32) ^ words[1] ^ low_key, static_cast<std::uint32_t>(second),
             static_cast<std::uint32_t>(first >> 32) ^ words[3] ^ high_key, static_cast<std::uint32_t>(first)};
  }
  return words;
}

/// The counters for a move's different uses of random numbers. Smaller counters are atom numbers, which draw the atoms'
/// velocities.
enum Draw : std::uint32_t {
  for_metropolis = 1U << 30,
  for_length = for_metropolis + 1,
  for_lattice = for_length + 1,
  for_first_water = for_lattice + 3,
};

/// Returns four uniform numbers in (0, 1).
constexpr std::array<double, 4> uniforms(const Move& move, std::uint32_t draw) {
  const RandomWords words =
      philox({draw, move.chain, static_cast<std::uint32_t>(move.number), static_cast<std::uint32_t>(move.number >> 32)},
             move.seed);
  std::array<double, 4> numbers{};
  for (std::size_t index = 0; index < 4; ++index) numbers[index] = (words[index] + 0.5) * 0x1p-32;
  return numbers;
}

/// Returns three standard normal numbers, by the Box-Muller transform.
YOKE_ANYWHERE inline Point normals(const Move& move, std::uint32_t draw) {
  const std::array<double, 4> uniform = uniforms(move, draw);
  const double radius = std::sqrt(-2 * std::log(uniform[0]));
  const double turn = 2 * std::numbers::pi * uniform[1];
  return {radius * std::cos(turn), radius * std::sin(turn),
          std::sqrt(-2 * std::log(uniform[2])) * std::cos(2 * std::numbers::pi * uniform[3])};
}

}  // namespace yoke::solvate::kernels
