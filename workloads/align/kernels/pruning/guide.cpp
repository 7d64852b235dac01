#include "kernels/pruning/guide.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "kernels/cancellable.hpp"

namespace yoke::align::kernels {
namespace {

using Anchor = Guide::Anchor;

/// A word of this many bases fills 32 bits. Other residues count as the base with the same two lowest bits.
constexpr std::size_t word_length = 16;
constexpr std::uint32_t with_next_code(std::uint32_t word, Code code) { return word << 2 | (code & 3U); }

constexpr std::size_t max_samples = 1 << 16;
/// Returns the most words that are sampled from a query.
std::size_t sample_count(std::size_t query_length) { return std::min(query_length / word_length, max_samples); }

/// A slot of the hash table of sampled words. A word whose slot is taken is left out.
struct WordSlot {
  std::uint32_t word;
  std::uint32_t sample;
};
std::size_t slot_count(std::size_t query_length) { return std::bit_ceil(2 * sample_count(query_length) + 1); }

/// Fills `anchors` with evenly spaced words of the query, and returns those that occur exactly once in the target.
std::span<Anchor> find_anchors(Codes query, Codes target, std::span<Anchor> anchors, const Team& team, Arena arena) {
  constexpr std::uint32_t none = UINT32_MAX;
  constexpr std::uint32_t repeated = none - 1;
  const std::size_t slots = slot_count(query.size());
  auto* table = arena.take<WordSlot>(slots);
  const auto slot_of = [table, shift = 32 - std::countr_zero(slots)](std::uint32_t word) -> WordSlot& {
    return table[word * 0x9E3779B1U >> shift];
  };
  std::fill_n(table, slots, WordSlot{0, none});
  for (std::uint32_t sample = 0; sample < anchors.size(); ++sample) {
    anchors[sample] = {static_cast<std::uint32_t>(sample * (query.size() / anchors.size())), none};
    std::uint32_t word = 0;
    for (const Code code : query.subspan(anchors[sample].row, word_length)) word = with_next_code(word, code);
    if (slot_of(word).sample == none) slot_of(word) = {word, sample};
  }

  std::uint32_t word = 0;
  cancellable_for(team, target.size(), [&](std::size_t last) {
    word = with_next_code(word, target[last]);
    const WordSlot slot = slot_of(word);
    if (slot.word != word || slot.sample == none || last + 1 < word_length) [[likely]]
      return;
    std::uint32_t& column = anchors[slot.sample].column;
    column = column == none ? static_cast<std::uint32_t>(last + 1 - word_length) : repeated;
  });
  return {anchors.begin(),
          std::remove_if(anchors.begin(), anchors.end(), [](Anchor at) { return at.column >= repeated; })};
}

/// Keeps the anchors that lie near the diagonal of a neighbour. The others are chance matches or moved repeats.
std::span<Anchor> without_strays(std::span<Anchor> anchors) {
  const auto are_near = [](Anchor a, Anchor b) {
    return std::abs(b.diagonal() - a.diagonal()) <= 32 + (b.row - a.row) / 8;
  };
  std::size_t kept = 0;
  bool near_previous = false;
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    const bool near_next = i + 1 < anchors.size() && are_near(anchors[i], anchors[i + 1]);
    if (near_previous || near_next) anchors[kept++] = anchors[i];
    near_previous = near_next;
  }
  return anchors.first(kept);
}

/// Moves the longest chain of anchors with increasing columns to the end of `anchors`, and returns it.
std::span<Anchor> longest_chain(std::span<Anchor> anchors, Arena arena) {
  auto* lowest_ends = arena.take<std::uint32_t>(anchors.size());  // by the length of a chain
  auto* places = arena.take<std::uint32_t>(anchors.size());       // of each anchor in the longest chain that it ends
  std::uint32_t length = 0;
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    const std::uint32_t column = anchors[i].column;
    const bool extends = length == 0 || lowest_ends[length - 1] < column;
    places[i] =
        extends ? length++
                : static_cast<std::uint32_t>(std::lower_bound(lowest_ends, lowest_ends + length, column) - lowest_ends);
    lowest_ends[places[i]] = column;
  }
  const std::span<Anchor> chain = anchors.last(length);
  for (std::size_t i = anchors.size(); length > 0;) {
    if (places[--i] == length - 1) chain[--length] = anchors[i];
  }
  return chain;
}

}  // namespace

Guide::Guide(const Rules& rules, Codes query, Codes target, const Team& team, Arena& arena) {
  const std::size_t samples = sample_count(query.size());
  const std::span<Anchor> anchors(arena.take<Anchor>(samples + 2) + 1, samples);
  chain_ = longest_chain(without_strays(find_anchors(query, target, anchors, team, arena)), arena);

  // Sequences that differ in a quarter of their bases still share one word in a hundred.
  const std::size_t shorter = std::min(query.size(), target.size());
  is_promising_ = chain_.size() >= 2 && chain_.size() * query.size() * 100 >= samples * shorter;
  if (rules.mode != Mode::global) return;
  chain_ = {chain_.data() - 1, chain_.size() + 2};
  chain_.front() = {0, 0};
  chain_.back() = {static_cast<std::uint32_t>(query.size()), static_cast<std::uint32_t>(target.size())};
}

std::size_t Guide::scratch_bytes(std::size_t query_length) {
  // The hash table takes more than the chaining that follows it.
  return Arena::footprint((sample_count(query_length) + 2) * sizeof(Anchor)) +
         Arena::footprint(slot_count(query_length) * sizeof(WordSlot)) + Arena::footprint(1);
}

Diagonals Guide::diagonals_in(IndexRange rows) const {
  auto first = std::ranges::upper_bound(chain_, rows.begin, {}, &Anchor::row);
  auto last = std::ranges::lower_bound(chain_, rows.end, {}, &Anchor::row);
  if (first != chain_.begin()) --first;
  if (rows.begin == 0) first = chain_.begin();
  if (last != chain_.end()) ++last;
  const auto [lowest, highest] = std::ranges::minmax(std::span(first, last), {}, &Anchor::diagonal);
  constexpr std::int64_t margin = 16;
  return {lowest.diagonal() - margin, highest.diagonal() + margin};
}

}  // namespace yoke::align::kernels
