#include "kernels/packed_alignment.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/declarations.hpp"
#include "yoke/error.hpp"

namespace yoke::align::kernels {
namespace {

/// The `Edit` for each value of `PackedEdit`.
constexpr std::array packed_edits{Edit::match, Edit::mismatch, Edit::insertion, Edit::deletion};

}  // namespace

std::size_t max_runs(std::size_t query_length, std::size_t target_length) {
  // Of any two neighbouring runs, at least one consumes a residue of the shorter sequence.
  return 2 * std::min(query_length, target_length) + 1;
}

std::size_t max_packed_words(std::size_t query_length, std::size_t target_length) {
  return header_words + max_runs(query_length, target_length);
}

void pack(std::size_t index, const Alignment& alignment, std::span<std::uint32_t>& words) {
  const PackedHeader header{static_cast<std::uint32_t>(index),
                            alignment.score,
                            alignment.query_begin,
                            alignment.query_end,
                            alignment.target_begin,
                            alignment.target_end,
                            static_cast<std::uint32_t>(alignment.cigar.size())};
  std::memcpy(words.data(), &header, sizeof header);
  std::ranges::transform(alignment.cigar, words.begin() + header_words, [](const CigarRun& run) {
    return packed_run(static_cast<PackedEdit>(std::ranges::find(packed_edits, run.edit) - packed_edits.begin()),
                      run.length);
  });
  words = words.subspan(header_words + header.runs);
}

std::vector<Alignment> unpack(std::span<const std::uint32_t> words, std::size_t count) {
  std::vector<Alignment> alignments(count);
  for (std::size_t unpacked = 0; unpacked < count; ++unpacked) {
    PackedHeader header{};
    if (words.size() >= header_words) std::memcpy(&header, words.data(), sizeof header);
    if (header.index >= count || words.size() < header_words + header.runs) {
      throw TaskFailed("align.trace_pairs: the device's result is malformed");
    }
    Alignment& alignment = alignments[header.index];
    alignment = {header.score,        Strand::forward,   header.query_begin, header.query_end,
                 header.target_begin, header.target_end, Cigar(header.runs)};
    std::ranges::transform(words.subspan(header_words, header.runs), alignment.cigar.begin(), [](std::uint32_t run) {
      return CigarRun{packed_edits[static_cast<std::size_t>(run_edit(run))], run_length(run)};
    });
    words = words.subspan(header_words + header.runs);
  }
  return alignments;
}

}  // namespace yoke::align::kernels
