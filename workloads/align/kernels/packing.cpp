#include <algorithm>
#include <array>

#include "kernels/declarations.hpp"
#include "yoke/error.hpp"

namespace yoke::align::kernels {
namespace {

constexpr std::size_t header_words = 7;
/// A run is its length, and below that in two bits its place here.
constexpr std::array packed_edits{Edit::match, Edit::mismatch, Edit::insertion, Edit::deletion};
static_assert(max_sequence_length < 1U << 30);

}  // namespace

std::size_t max_packed_words(std::size_t query_length, std::size_t target_length) {
  // Of two neighbouring runs, one consumes the shorter sequence.
  return header_words + 2 * std::min(query_length, target_length) + 1;
}

void pack(std::size_t index, const Alignment& alignment, std::span<std::uint32_t>& words) {
  const std::array<std::uint32_t, header_words> header{static_cast<std::uint32_t>(index),
                                                       static_cast<std::uint32_t>(alignment.score),
                                                       alignment.query_begin,
                                                       alignment.query_end,
                                                       alignment.target_begin,
                                                       alignment.target_end,
                                                       static_cast<std::uint32_t>(alignment.cigar.size())};
  auto next = std::ranges::copy(header, words.begin()).out;
  for (const CigarRun& run : alignment.cigar) {
    *next++ =
        run.length << 2 | static_cast<std::uint32_t>(std::ranges::find(packed_edits, run.edit) - packed_edits.begin());
  }
  words = words.subspan(header_words + alignment.cigar.size());
}

std::vector<Alignment> unpack(std::span<const std::uint32_t> words, std::size_t count) {
  std::vector<Alignment> alignments(count);
  for (std::size_t unpacked = 0; unpacked < count; ++unpacked) {
    if (words.size() < header_words || words[0] >= count || words.size() - header_words < words[6]) {
      throw TaskFailed("align.trace_pairs: the device's result is malformed");
    }
    Alignment& alignment = alignments[words[0]];
    alignment = {
        static_cast<std::int32_t>(words[1]), Strand::forward, words[2], words[3], words[4], words[5], Cigar(words[6])};
    std::ranges::transform(words.subspan(header_words, words[6]), alignment.cigar.begin(), [](std::uint32_t run) {
      return CigarRun{packed_edits[run & 3], run >> 2};
    });
    words = words.subspan(header_words + alignment.cigar.size());
  }
  return alignments;
}

}  // namespace yoke::align::kernels
