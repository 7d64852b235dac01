#include "kernels/seeds/seed_index.hpp"

#include <algorithm>
#include <bit>

#include "kernels/cancellable.hpp"

namespace yoke::align::kernels {
namespace {

constexpr std::uint32_t no_entry = UINT32_MAX;

constexpr std::uint32_t hash_of(Word word) { return word * 0x9E3779B1U; }

/// Returns the two bits that a hash has in its word of the filter. They come from bits that do not choose that word.
constexpr std::uint64_t filter_mask(std::uint32_t hash) {
  return std::uint64_t{1} << (hash >> 11) % 64 | std::uint64_t{1} << (hash >> 5) % 64;
}

/// The filter should stay in the L2 cache, beside the target that streams through it.
std::size_t filter_bits(std::size_t capacity) {
  return std::clamp<std::size_t>(std::bit_ceil(32 * capacity), 1 << 16, 1 << 21);
}
std::size_t bucket_count(std::size_t capacity) {
  return std::clamp<std::size_t>(std::bit_ceil(2 * capacity), 16, 1 << 22);
}

}  // namespace

SeedIndex::SeedIndex(const SeedRule& rule, std::size_t capacity, double max_variants, Arena& arena)
    : rule_(rule),
      filter_shift_(32 - std::countr_zero(filter_bits(capacity) / 64)),
      bucket_shift_(32 - std::countr_zero(bucket_count(capacity))),
      filter_(arena.take<std::uint64_t>(filter_bits(capacity) / 64)),
      buckets_(arena.take<std::uint32_t>(bucket_count(capacity))),
      entries_(arena.take<Entry>(capacity)),
      variants_left_(max_variants) {
  std::fill_n(filter_, filter_bits(capacity) / 64, 0);
  std::fill_n(buckets_, bucket_count(capacity), no_entry);
  for (Code code = 0; code < code_count; ++code) {
    least_losses_[code] = std::min({rule.loss(0, code), rule.loss(1, code), rule.loss(2, code), rule.loss(3, code)});
  }
}

std::size_t SeedIndex::scratch_bytes(std::size_t capacity) {
  return filter_bits(capacity) / 8 + bucket_count(capacity) * sizeof(std::uint32_t) +
         Arena::footprint(capacity * sizeof(Entry));
}

void SeedIndex::add(Seed seed, Word word) {
  filter_[hash_of(word) >> filter_shift_] |= filter_mask(hash_of(word));
  std::uint32_t& first = buckets_[hash_of(word) >> bucket_shift_];
  entries_[size_] = {seed, word, first};
  first = size_++;
}

std::size_t SeedIndex::pass_filter(Codes target, IndexRange range, Word& recent, Sighting* sightings) const {
  const Word mask = UINT32_MAX >> (32 - 2 * rule_.length());
  const std::uint64_t* const filter = filter_;
  const int shift = filter_shift_;
  std::array<Word, 64> words;
  Word latest = recent;
  std::size_t count = 0;
  // The filter's answers cannot be predicted, and arrive late. They are collected as bits, since a branch or a store's
  // address that depended on one would hold up the next loads.
  for (std::size_t first = range.begin; first < range.end; first += words.size()) {
    std::uint64_t passed = 0;
    const std::size_t size = std::min(words.size(), range.end - first);
    for (std::size_t at = 0; at < size; ++at) {
      latest = latest << 2 | (target[first + at] & 3U);
      words[at] = latest & mask;
      const std::uint32_t hash = hash_of(latest & mask);
      const std::uint64_t found = filter[hash >> shift];
      passed = passed >> 1 | (found >> (hash >> 11) % 64 & found >> (hash >> 5) % 64) << 63;
    }
    for (passed >>= words.size() - size; passed != 0; passed &= passed - 1) {
      const auto at = static_cast<std::size_t>(std::countr_zero(passed));
      sightings[count++] = {words[at], static_cast<std::uint32_t>(first + at + 1)};
    }
  }
  recent = latest;
  return count;
}

bool SeedIndex::find_matches(Codes target, const Team& team, const TakeMatch& take) {
  constexpr std::size_t chunk_length = 1024;
  const std::size_t length = rule_.length();
  std::array<Sighting, chunk_length> sightings;
  Word recent = 0;
  for (std::size_t begin = 0; begin < target.size() && variants_left_ >= 0; begin += chunk_length) {
    team.throw_if_cancelled();
    const std::size_t end = std::min(begin + chunk_length, target.size());
    const std::size_t overlap = std::min(begin, length - 1);
    Code bits = 0;
    for (const Code code : target.subspan(begin - overlap, end - begin + overlap)) bits |= code;

    const std::size_t count = pass_filter(target, {begin, end}, recent, sightings.data());
    if (bits >= base_count) {
      for (std::size_t at = std::max(begin + 1, length); at <= end; ++at) look_up_ambiguous(target, at - length, take);
      continue;
    }
    for (const Sighting& seen : std::span(sightings).first(count))
      __builtin_prefetch(&buckets_[hash_of(seen.word) >> bucket_shift_]);
    for (const Sighting& seen : std::span(sightings).first(count))
      __builtin_prefetch(entries_ + std::min(buckets_[hash_of(seen.word) >> bucket_shift_], size_));
    for (const Sighting& seen : std::span(sightings).first(count)) {
      if (seen.end >= length) look_up(seen.word, seen.end - length, take);
    }
  }
  return variants_left_ >= 0;
}

void SeedIndex::look_up(Word word, std::size_t position, const TakeMatch& take) {
  for (std::uint32_t* link = &buckets_[hash_of(word) >> bucket_shift_]; *link != no_entry;) {
    Entry& entry = entries_[*link];
    if (entry.word == word && !take(entry.seed, position)) {
      *link = entry.next;
    } else {
      link = &entry.next;
    }
  }
}

void SeedIndex::look_up_ambiguous(Codes target, std::size_t position, const TakeMatch& take) {
  Word word = 0;
  Ambiguities open;
  std::int32_t spare_loss = rule_.seed_loss() - 1;
  for (std::size_t shift = 2 * rule_.length(); const Code code : target.subspan(position, rule_.length())) {
    shift -= 2;
    if (code < base_count) {
      word |= Word{code} << shift;
      continue;
    }
    if ((spare_loss -= least_losses_[code]) < 0) return;
    open.codes[open.count] = code;
    open.shifts[open.count++] = static_cast<std::uint8_t>(shift);
  }
  try_variants(word, open, spare_loss, position, take);
}

/// Fills in the `open` bases in each way that loses at most `spare_loss` more than the best way does.
void SeedIndex::try_variants(Word word, Ambiguities& open, std::int32_t spare_loss, std::size_t position,
                             const TakeMatch& take) {
  if (open.count == 0) return look_up(word, position, take);
  const std::size_t last = --open.count;
  for (Code base = 0; base < base_count && --variants_left_ >= 0; ++base) {
    const std::int32_t left = spare_loss + least_losses_[open.codes[last]] - rule_.loss(base, open.codes[last]);
    if (left >= 0) try_variants(word | Word{base} << open.shifts[last], open, left, position, take);
  }
  ++open.count;
}

}  // namespace yoke::align::kernels
