#pragma once

// Seeds that cannot miss a good alignment, by the pigeonhole principle.
//
// A query's perfect score pairs each of its residues in the best way. An alignment's loss is how far it falls short of
// that. The query is cut into disjoint words, its seeds. An alignment loses at least `seed_loss` for each seed that it
// does not match exactly, whether by a mismatch, by a gap or by leaving an end of the query out. So an alignment with a
// small loss matches most seeds. Its gaps are few too, so those matches lie on neighbouring diagonals.

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/rules.hpp"

namespace yoke::align::kernels {

/// A word of up to 16 bases, with two bits for each and the last base lowest.
using Word = std::uint32_t;

class SeedRule {
 public:
  static bool applies_to(const Rules& rules);

  /// The method must apply to the rules. Seeds have `length` bases.
  SeedRule(const Rules& rules, std::size_t length);

  std::size_t length() const { return length_; }
  std::int32_t seed_loss() const { return seed_loss_; }
  /// Returns the loss of pairing a base of the query with any residue of the target.
  std::int32_t loss(Code base, Code target) const { return rules_.match() - rules_.scores[base][target]; }
  std::int64_t perfect_score(Codes query) const;
  /// Returns the most residues that the gaps of an alignment with this loss can have together.
  std::int64_t max_gaps(std::int64_t loss) const {
    return loss < rules_.open ? 0 : 1 + (loss - rules_.open) / rules_.extend;
  }

  /// Calls `visit(offset, word)` for each seed of the query. No seed has an ambiguous base.
  template <class Visit>
  void for_each_seed(Codes query, const Visit& visit) const {
    const std::size_t end = query.size() - margin(query.rbegin(), query.rend());
    Word word = 0;
    for (std::size_t at = margin(query.begin(), query.end()), bases = 0; at < end; ++at) {
      word = (bases == 0 ? 0 : word << 2) | query[at];
      bases = query[at] < base_count ? bases + 1 : 0;
      if (bases < length_) continue;
      visit(at + 1 - length_, word);
      bases = 0;
    }
  }

 private:
  /// Returns how many residues at one end of the query are in no seed. Leaving them out together with one base of a
  /// seed then loses `seed_loss`.
  template <class Iterator>
  std::size_t margin(Iterator first, const Iterator& last) const {
    std::size_t count = 0;
    for (std::int32_t lost = rules_.match(); rules_.mode == Mode::local && lost < seed_loss_ && first != last; ++count)
      lost += best_scores_[*first++];
    return count;
  }

  const Rules& rules_;
  std::size_t length_;
  std::int32_t seed_loss_;
  std::array<std::int32_t, code_count> best_scores_{};  // by the query's code, and never negative
};

}  // namespace yoke::align::kernels
