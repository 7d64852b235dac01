#pragma once

// The names and signatures of the likelihood kernels, which hosts and devices share.

#include "kernels/program.hpp"
#include "yoke/kernel.hpp"

namespace yoke::phylo::kernels {

// `update` and `score` both take a program, its numbers and the tiles' data. Their result is two doubles for each
// `ExactSum`, followed by the patterns' log-likelihoods if the shape asks for them.

/// Runs a program on a store that stays on the device between tasks. The `Engine` uses it.
inline constexpr Kernel<ProgramShape, Table<MatrixStep>, Table<Step>, In<double>, In<std::byte>, InOut<std::byte>,
                        Result<double>>
    update{"phylo.update"};
/// Runs a program and keeps no state, so any device of a pool can run it. The `Scorer` uses it.
inline constexpr Kernel<ProgramShape, Table<MatrixStep>, Table<Step>, In<double>, In<std::byte>, Result<double>> score{
    "phylo.score"};

/// `count` pieces of a buffer, each `bytes` long and `stride` bytes after the last, such as the same part of every
/// tile. `offset`, `bytes` and `stride` must be multiples of 8.
struct StridedRange {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t stride = 0;
  std::uint64_t count = 0;
};

// These two write and read a strided range of a buffer.
inline constexpr Kernel<StridedRange, In<std::byte>, InOut<std::byte>> put{"phylo.put"};
inline constexpr Kernel<StridedRange, In<std::byte>, Result<std::byte>> get{"phylo.get"};

inline constexpr std::uint32_t max_states = 1024;
inline constexpr std::uint32_t max_categories = 1024;
inline constexpr std::uint32_t max_temporary_partials = 16;
/// The limit on the number of tips, tiles, sums, and buffers of each kind.
inline constexpr std::uint32_t max_count = 1 << 24;

}  // namespace yoke::phylo::kernels
