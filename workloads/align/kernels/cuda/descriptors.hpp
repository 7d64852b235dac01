#pragma once

// The arguments that the host passes to all CUDA alignment kernels. Every pointer refers to the GPU's memory.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/rules.hpp"
#include "yoke/cuda.hpp"

namespace yoke::align::kernels::gpu {

inline constexpr unsigned warp_lanes = 32;

/// The code that pads a sequence to fill its lanes.
inline constexpr unsigned gpu_pad_code = code_count;
inline constexpr unsigned codes_with_padding = code_count + 1;
/// The row length of `ScoreTable`. An odd stride spreads the few nucleotide codes over the banks of shared memory.
inline constexpr unsigned table_stride = 37;
using ScoreTable = std::array<std::int32_t, std::size_t{codes_with_padding} * table_stride>;

/// The counters and flags through which a task's kernels communicate with each other and with the host.
struct TaskStatus {
  unsigned long long tickets = 0;       ///< How many work items of the running kernel have been taken.
  unsigned long long packed_words = 0;  ///< How many words of packed alignments are in the result.
  unsigned bad_code = 0;                ///< The highest invalid residue code seen, or 0.
  unsigned halted = 0;                  ///< Set once a kernel has noticed that the task is cancelled.
};

/// The parameters that every kernel of a task receives. `top` and `left` give the boundary values of H, as in `Rules`.
struct KernelParams {
  constexpr std::int32_t gap_cost(unsigned length) const {
    return length == 0 ? 0 : open + static_cast<std::int32_t>(length - 1) * extend;
  }
  constexpr bool top_is_free() const { return mode != Mode::global; }
  constexpr bool left_is_free() const { return mode == Mode::local || mode == Mode::semiglobal; }
  constexpr std::int32_t top(unsigned columns) const { return top_is_free() ? 0 : -gap_cost(columns); }
  constexpr std::int32_t left(unsigned rows) const { return left_is_free() ? 0 : -gap_cost(rows); }

  Mode mode;
  std::int32_t open;
  std::int32_t extend;
  const ScoreTable* table;
  TaskStatus* status;
  cuda::StopFlag stop_flag;
};

/// What a cell passes to its neighbour: its H, and either F for the cell below or E for the cell to the right.
template <class Value>
struct alignas(8) EdgeOf {
  Value cell;
  Value gap;
};
using Edge = EdgeOf<std::int32_t>;

/// A query and a target. The query's residues are the rows of the matrix, and the target's are the columns.
struct Pair {
  const Code* query = nullptr;
  const Code* target = nullptr;
  unsigned rows = 0;
  unsigned columns = 0;
  std::size_t index = 0;  ///< The pair's position in the result.
};

}  // namespace yoke::align::kernels::gpu
