#pragma once

// The alignment problem as the kernels see it. They work on residue codes, and know nothing of letters or alphabets.
//
// All kernels compute Gotoh's recurrence for affine gaps, with the query down the rows and the target along the
// columns. The optimised kernels call H `cell`, E `deletion` and F `insertion`:
//
//     E[i][j] = max(H[i][j-1] - open, E[i][j-1] - extend)
//     F[i][j] = max(H[i-1][j] - open, F[i-1][j] - extend)
//     H[i][j] = max(H[i-1][j-1] + score(i, j), E[i][j], F[i][j]), and at least 0 in local mode

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "yoke/align/alignment.hpp"

namespace yoke::align::kernels {

/// An encoded residue. A kernel's CIGAR shows two residues as `=` exactly if their codes are equal.
using Code = std::uint8_t;
using Codes = std::span<const Code>;

inline constexpr std::size_t code_count = 27;
/// Throws `InvalidArgument` unless `code` is below `code_count`.
void check_code(unsigned code);
/// The code of N among nucleotides. See `Rules::has_neutral_code`.
inline constexpr Code neutral_code = 4;
/// The code that pads vectors beyond the end of a sequence. It never scores above zero.
inline constexpr Code pad_code = 31;
/// The side of the score tables in `Rules`, which cover `pad_code` too.
inline constexpr std::size_t table_codes = 32;

/// The number of codes, from 0 on, that stand for A, C, G and T among nucleotides.
inline constexpr Code base_count = 4;

/// Stands for a score that is not known, or that is lower than the caller needs.
inline constexpr std::int32_t no_score = INT32_MIN;

/// The largest allowed magnitude of a cell. It leaves the kernels headroom within 32 bits.
inline constexpr std::int64_t max_cell_magnitude = std::int64_t{1} << 30;

/// A range of the matrix's diagonals, with both ends included. Cell (i, j) lies on diagonal j - i.
struct Diagonals {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;

  bool empty() const { return lowest > highest; }
};

/// The mode, scores and gap costs, in the plain form in which they are sent to a device.
struct Model {
  /// A soft limit on a task's scratch memory. Kernels give up some speed to stay within it, as far as they can.
  std::uint32_t scratch_goal_bytes = UINT32_MAX;
  std::int32_t mode = 0;
  std::int32_t gap_open = 0;
  std::int32_t gap_extend = 0;
  std::array<std::array<std::int32_t, code_count>, code_count> scores{};  ///< By query code, then target code.
};

/// A validated `Model`, with the quantities that the kernels derive from it.
struct Rules {
  /// Throws `InvalidArgument` if the model is out of range.
  explicit Rules(const Model& model);

  /// Returns the same problem with query and target exchanged. Infix mode is asymmetric, so this does not apply to it.
  Rules transposed() const;

  std::int64_t gap_cost(std::size_t length) const {
    return length == 0 ? 0 : open + static_cast<std::int64_t>(length - 1) * extend;
  }
  /// Returns H in the matrix's first row, after `columns` target residues.
  std::int64_t top(std::size_t columns) const { return mode == Mode::global ? -gap_cost(columns) : 0; }
  /// Returns H in the matrix's first column, after `rows` query residues.
  std::int64_t left(std::size_t rows) const {
    return mode == Mode::global || mode == Mode::infix ? -gap_cost(rows) : 0;
  }

  /// Returns a bound on the magnitude of H, E and F in every cell of such a pair.
  std::int64_t cell_bound(std::size_t query_length, std::size_t target_length) const;

  /// Returns how far an intermediate sum of the recurrence can lie below the cells that it is computed from. Kernels
  /// leave this margin in their lanes, and so need no saturating arithmetic, which Intel's cores run on fewer ports.
  std::int32_t undershoot() const { return std::max(open + extend, -lowest); }

  bool scores_fit_bytes() const { return lowest >= INT8_MIN && highest <= INT8_MAX; }

  std::size_t scratch_goal_bytes;
  Mode mode;
  std::int32_t open;
  std::int32_t extend;
  /// The substitution scores, by query code and then target code. Entries from `code_count` on are zero.
  std::array<std::array<std::int32_t, table_codes>, table_codes> scores{};
  /// The same scores as bytes. They are valid only if `scores_fit_bytes()`.
  std::array<std::array<std::int8_t, table_codes>, table_codes> byte_scores{};
  std::int32_t lowest = 0;   ///< The lowest substitution score, or 0 if that is lower.
  std::int32_t highest = 0;  ///< The highest substitution score, or 0 if that is higher.
  /// Whether equal codes score `match()` and all others `mismatch()`, which is not positive. Kernels can then compare
  /// codes instead of looking scores up.
  bool is_match_mismatch = true;
  /// Whether that would hold, except that `neutral_code` scores 0 against every code.
  bool has_neutral_code = true;
  /// Whether that holds at least among the first `base_count` codes, and no other pair of codes scores above a match.
  bool bases_are_match_mismatch = true;

  /// Whether the lanes kernel can give each lane its own query.
  bool compares_codes() const { return is_match_mismatch || has_neutral_code; }
  std::int32_t match() const { return scores[0][0]; }
  std::int32_t mismatch() const { return scores[0][1]; }
};

}  // namespace yoke::align::kernels
