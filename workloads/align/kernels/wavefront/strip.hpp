#pragma once

// The interface of the strip kernel, the SIMD core of the wavefront kernel. It computes one pair's matrix in horizontal
// strips, along skewed anti-diagonals.
//
// Each lane holds 8 consecutive rows in 8 registers, as two groups of 4. Each group runs one column behind the group
// above it, and this skew continues across lanes and strips. So one step needs a single lane shift and no correction
// loop. A cell is computed at
//
//     step = column + row / 4
//
// Neighbouring cells have similar scores. So each lane stores its scores relative to its own 32-bit offset, and renews
// that offset before they can leave the lane's range. This lets 8-bit lanes hold scores of any size exactly. For the
// same reason, the border row between two strips needs only the low bits of each score.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/arena.hpp"
#include "kernels/rules.hpp"
#include "kernels/traceback_path.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

inline constexpr std::size_t group_rows = 4;
inline constexpr std::size_t lane_groups = 2;
inline constexpr std::size_t lane_rows = group_rows * lane_groups;
/// Strips advance in blocks of this many steps.
inline constexpr std::size_t block_steps = 16;

/// The memory layout of a strip kernel's state, borders and traceback records. A strip's top rows are in the last lane.
struct StripLayout {
  // The positions of the parts of a strip's state, in vectors: H and E for each row, F and the upper-left H for each
  // group, and then the lanes' offsets.
  static constexpr std::size_t cells_at = 0;
  static constexpr std::size_t deletions_at = lane_rows;
  static constexpr std::size_t insertions_at = 2 * lane_rows;
  static constexpr std::size_t corners_at = insertions_at + lane_groups;
  static constexpr std::size_t offsets_at = corners_at + lane_groups;
  static constexpr std::size_t max_state_bytes = (offsets_at + 4) * 64;

  std::size_t lanes = 0;
  std::size_t lane_bytes = 0;
  bool linear = false;  ///< Gap costs are linear, so E and F are not stored.

  std::size_t rows() const { return lanes * lane_rows; }
  /// Returns how many steps a strip starts after the strip above it.
  std::size_t skew() const { return lanes * lane_groups; }
  std::size_t vector_bytes() const { return lanes * lane_bytes; }
  std::size_t lane_of(std::size_t row) const { return lanes - 1 - row / lane_rows; }

  std::size_t state_bytes() const { return offsets_at * vector_bytes() + lanes * sizeof(std::int32_t); }
  /// Returns the size of one block of the border. For each step it holds H of the row above and, unless `linear`, F.
  std::size_t border_block_bytes() const { return block_steps * lane_bytes * (linear ? 1 : 2); }
  /// Returns the size of one recorded block. For each step, row of a lane and `TraceFlag`, it has a word with one bit
  /// for each lane. The peak score of each lane follows.
  std::size_t record_block_bytes() const { return flags_bytes + lanes * sizeof(std::int32_t); }
  static constexpr std::size_t flag_word_offset(std::size_t step, std::size_t row, TraceFlag flag) {
    return ((step * lane_rows + row % lane_rows) * trace_flag_count + static_cast<std::size_t>(flag)) *
           sizeof(std::uint64_t);
  }
  static constexpr std::size_t flags_bytes = block_steps * lane_rows * trace_flag_count * sizeof(std::uint64_t);

  /// Returns H of the cell that was computed last in `row`.
  std::int32_t cell_in_state(const std::byte* state, std::size_t row) const {
    return narrow_lane(state + (cells_at + row % lane_rows) * vector_bytes(), lane_of(row)) +
           wide_lane(state + offsets_at * vector_bytes(), lane_of(row));
  }

  /// Returns H of the border at `step`, given the score of a neighbouring cell to supply its high bits.
  std::int32_t cell_in_border(const std::byte* border, std::size_t step, std::int32_t neighbour) const {
    const int unused_bits = 32 - 8 * static_cast<int>(lane_bytes);
    const std::uint32_t difference =
        static_cast<std::uint32_t>(narrow_lane(border, linear ? step : 2 * step)) - neighbour;
    return neighbour + (static_cast<std::int32_t>(difference << unused_bits) >> unused_bits);
  }

  bool recorded_flag(const std::byte* block, std::size_t step, std::size_t row, TraceFlag flag) const {
    if (linear && (flag == TraceFlag::deletion_extends || flag == TraceFlag::insertion_extends)) return false;
    const std::size_t lane = lane_of(row);
    return (std::to_integer<unsigned>(block[flag_word_offset(step, row, flag) + lane / 8]) >> lane % 8 & 1U) != 0;
  }
  /// Returns the best score of a possible end in `block`, among the rows of the lane that holds `row`.
  std::int32_t recorded_peak(const std::byte* block, std::size_t row) const {
    return wide_lane(block + flags_bytes, lane_of(row));
  }

  /// Returns the index of a lane's 32-bit value. Such values take several vectors, and are dealt to them round-robin,
  /// so that narrow lanes can be widened by shifts alone.
  std::size_t wide_index(std::size_t lane) const {
    return lane * lane_bytes % 4 / lane_bytes * (vector_bytes() / 4) + lane * lane_bytes / 4;
  }

 private:
  template <class T>
  static std::int32_t read(const std::byte* values, std::size_t index) {
    T value = 0;
    std::memcpy(&value, values + index * sizeof(T), sizeof(T));
    return value;
  }
  std::int32_t narrow_lane(const std::byte* vectors, std::size_t lane) const {
    if (lane_bytes == 1) return read<std::int8_t>(vectors, lane);
    return lane_bytes == 2 ? read<std::int16_t>(vectors, lane) : read<std::int32_t>(vectors, lane);
  }
  std::int32_t wide_lane(const std::byte* values, std::size_t lane) const {
    return read<std::int32_t>(values, wide_index(lane));
  }
};

/// Bounds on how far a lane's scores can move from the score of its first row between two renewals of its offset.
struct Drift {
  std::int64_t below = 0;
  std::int64_t above = 0;
};

Drift drift_within(const Rules& rules, std::size_t steps);

struct StripKernel;

/// A pair of non-empty sequences, with the buffers that hold them in the layout of one strip kernel.
struct StripPair {
  const Rules& rules;
  const StripKernel& kernel;
  Codes query;
  Codes target;
  std::byte* query_lanes = nullptr;
  std::byte* target_lanes = nullptr;
  /// The border row between the strip computed last and the next one, by block. A strip overwrites what it has read.
  std::byte* border = nullptr;
};

/// Where `StripKernel::advance` records trace flags. It records nothing if `blocks` is null.
struct StripRecord {
  std::byte* blocks = nullptr;
  /// The score that `TraceFlag::has_sought_score` marks. That flag is reliable only in lanes whose peak equals it.
  std::int32_t sought = 0;
};

/// One variant of the strip kernel, for a lane width and a kind of scoring.
struct StripKernel {
  StripLayout layout;
  /// The number of blocks between two renewals of the lanes' offsets.
  std::size_t blocks_per_offset = 1;
  /// The lowest stored value of any cell. In local mode it represents zero in lanes whose scores are near zero.
  std::int32_t floor = 0;
  /// The stored value that a lane's first row gets when its offset is renewed.
  std::int32_t anchor = 0;

  /// Fills `query_lanes` and `target_lanes`, and sets `border` to the matrix's first row.
  void (*prepare)(const StripPair& pair, const Team& team) = nullptr;
  /// Sets `state` to the matrix's first column.
  void (*start)(const StripPair& pair, std::size_t strip, std::byte* state) = nullptr;
  /// Sets `state` for a strip that starts right of the first column, where H of the border is `score`. The cells left
  /// of that start get lower bounds.
  void (*start_within)(const StripPair& pair, std::int32_t score, std::byte* state) = nullptr;
  /// Returns H of the border at the step `to` minus H at the step `from`, which must not be later.
  std::int32_t (*border_rise)(const StripPair& pair, std::size_t from, std::size_t to) = nullptr;
  /// Sets the border in `steps` to the scores of one deletion, which has reached `score` at the first of them.
  void (*extend_border)(const StripPair& pair, IndexRange steps, std::int32_t score) = nullptr;
  /// Computes the blocks [first, end) of a strip, and records them if `record.blocks` is set.
  ///
  /// In local mode it returns the best H in those blocks. In semiglobal and infix mode it returns the best H in the
  /// matrix's last row, if the strip has that row. Because of padding, the result may be a value from an earlier block.
  std::int32_t (*advance)(const StripPair& pair, std::size_t strip, std::size_t first, std::size_t end,
                          std::byte* state, StripRecord record) = nullptr;

  std::size_t query_lanes_bytes(std::size_t length) const {
    return round_up(length, layout.rows()) * layout.lane_bytes;
  }
  /// Returns the size of the target's buffer. It holds the even columns and then the odd ones, because a lane runs two
  /// columns behind its neighbour. Each half is padded on both sides.
  std::size_t target_lanes_bytes(std::size_t length) const { return 2 * target_half(length) * layout.lane_bytes; }
  std::size_t target_half(std::size_t length) const { return length / 2 + target_padding() + 1; }
  std::size_t target_padding() const { return layout.skew() + block_steps; }
};

/// Returns the kernel with the narrowest lanes that is exact for `rules`, for this machine's best instruction set.
StripKernel strip_kernel(const Rules& rules);

}  // namespace yoke::align::kernels
