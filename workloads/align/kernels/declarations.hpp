#pragma once

// The names and signatures of the alignment kernels, which hosts and devices share.

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/rules.hpp"
#include "kernels/threshold.hpp"
#include "yoke/kernel.hpp"

namespace yoke::align::kernels {

/// The position of one sequence in an array of residue codes.
struct SequenceRange {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

/// The sequences of one side of a task.
struct SequenceList {
  std::size_t size() const { return ranges.size(); }
  Codes operator[](std::size_t index) const { return codes.subspan(ranges[index].offset, ranges[index].length); }

  Codes codes;
  std::span<const SequenceRange> ranges;
};

/// A part of a target, and the best score of a query within it.
struct Window {
  /// A window with this `target` is a proof. It says that each alignment of the query with at least `score` lies within
  /// another window of the result.
  static constexpr std::uint32_t proof = UINT32_MAX;

  std::uint32_t query = 0;
  std::uint32_t target = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::int32_t score = no_score;
};

/// The signature of every alignment kernel. The arguments are one `Model`, the codes and ranges of the queries, the
/// codes and ranges of the targets, and either no `Threshold` or one for each query.
template <class Element>
using AlignKernel = Kernel<Table<Model>, In<Code>, Table<SequenceRange>, In<Code>, Table<SequenceRange>,
                           Table<Threshold>, Result<Element>>;

/// Scores each query against each target. The result has one row for each query.
inline constexpr AlignKernel<std::int32_t> score_all{"align.score_all"};
/// Like `score_all`, but each number is only an upper bound on the score. Devices may differ in how tight it is.
inline constexpr AlignKernel<std::int32_t> bound_all{"align.bound_all"};
/// Looks for each query in all targets, and returns the windows with the scores that its `Threshold` needs. A query for
/// which that cannot be proven cheaply gets no windows at all. Here a group's best is that over all targets.
inline constexpr AlignKernel<Window> find_windows{"align.find_windows"};
/// Scores query i against target i.
inline constexpr AlignKernel<std::int32_t> score_pairs{"align.score_pairs"};
/// Aligns query i with target i, with traceback. The result holds packed alignments in any order; see `unpack`.
inline constexpr AlignKernel<std::uint32_t> trace_pairs{"align.trace_pairs"};
/// Computes the whole matrix H of one query against one target, in row-major order.
inline constexpr AlignKernel<std::int32_t> score_matrix{"align.score_matrix"};

/// Returns an upper bound on the number of CIGAR runs in an alignment of such a pair.
std::size_t max_runs(std::size_t query_length, std::size_t target_length);
std::size_t max_packed_words(std::size_t query_length, std::size_t target_length);
/// Writes the alignment of pair `index` to the start of `words`, and advances `words` past it.
void pack(std::size_t index, const Alignment& alignment, std::span<std::uint32_t>& words);
/// Decodes the `count` alignments in a result of `trace_pairs`, and returns them in the order of their pairs.
std::vector<Alignment> unpack(std::span<const std::uint32_t> words, std::size_t count);

}  // namespace yoke::align::kernels
