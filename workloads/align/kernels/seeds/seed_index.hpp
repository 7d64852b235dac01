#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "kernels/arena.hpp"
#include "kernels/seeds/seed_rule.hpp"
#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// A hash table of the seeds of many queries. Targets are streamed past it, so they need no index of their own.
class SeedIndex {
 public:
  struct Seed {
    std::uint32_t query;
    std::uint32_t offset;
  };
  /// Takes a seed that the target has from `position` on. Returns false to have the seed removed from the table.
  using TakeMatch = std::function<bool(Seed seed, std::size_t position)>;

  /// Of the words that a target's ambiguous bases stand for, it tries at most `max_variants`.
  SeedIndex(const SeedRule& rule, std::size_t capacity, double max_variants, Arena& arena);

  static std::size_t scratch_bytes(std::size_t capacity);

  void add(Seed seed, Word word);

  /// Reports, in the order of their positions, all places where a seed and the target lose less than `seed_loss`.
  /// Returns false if it gives up, because the target has too many ambiguous bases.
  bool find_matches(Codes target, const Team& team, const TakeMatch& take);

 private:
  struct Entry {
    Seed seed;
    Word word;
    std::uint32_t next;
  };
  /// The ambiguous residues in one word of a target, and where their bits are.
  struct Ambiguities {
    std::array<Code, 16> codes;
    std::array<std::uint8_t, 16> shifts;
    std::size_t count = 0;
  };

  /// A word of a target that may be a seed, and the position after it.
  struct Sighting {
    Word word;
    std::uint32_t end;
  };

  /// Writes the words that end in `range` and pass the filter, and returns their number. `recent` carries the latest
  /// bases from one call to the next.
  std::size_t pass_filter(Codes target, IndexRange range, Word& recent, Sighting* sightings) const;
  void look_up(Word word, std::size_t position, const TakeMatch& take);
  /// Looks up each word of bases that the target's residues from `position` on resemble closely enough.
  void look_up_ambiguous(Codes target, std::size_t position, const TakeMatch& take);
  void try_variants(Word word, Ambiguities& open, std::int32_t spare_loss, std::size_t position, const TakeMatch& take);

  const SeedRule& rule_;
  int filter_shift_;
  int bucket_shift_;
  std::uint64_t* filter_;  // a Bloom filter, so that most words need no bucket
  std::uint32_t* buckets_;
  Entry* entries_;
  std::uint32_t size_ = 0;
  double variants_left_;
  std::array<std::int32_t, code_count> least_losses_{};  // by the target's code
};

}  // namespace yoke::align::kernels
