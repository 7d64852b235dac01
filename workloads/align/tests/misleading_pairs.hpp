#pragma once

#include <algorithm>
#include <utility>

#include "tests/random_pairs.hpp"

namespace yoke::align::test_support {

/// Makes similar sequences whose best alignment is not the one that their exact matches suggest.
class Mutator {
 public:
  explicit Mutator(RandomResidues& random) : random_(random) {}

  /// Returns a sequence in which unique stretches alternate with tandem repeats, which cause ties.
  Residues with_repeats(std::size_t length) {
    Residues residues;
    while (residues.size() < length) {
      const Residues unit = random_.unrelated(1 + random_.below(random_.below(2) == 0 ? 4 : length / 4 + 1));
      for (std::size_t copies = random_.below(2) == 0 ? 1 : 2 + random_.below(4); copies > 0; --copies) {
        residues.insert(residues.end(), unit.begin(), unit.end());
      }
    }
    residues.resize(length);
    return residues;
  }

  /// Makes so many substitutions, insertions and deletions of up to 3 residues.
  Residues with_small_changes(Residues residues, std::size_t changes) {
    for (; changes > 0; --changes) {
      const std::size_t kind = random_.below(4);
      const std::size_t length = kind < 2 ? 1 : 1 + random_.below(3);
      replace(residues, kind == 2 ? 0 : length, random_.unrelated(kind == 3 ? 0 : length));
    }
    return residues;
  }

  /// Returns a pair with small changes, and with up to three blocks that are cut out, put in, moved or duplicated.
  std::pair<Residues, Residues> misleading_pair(std::size_t length) {
    Residues first = random_.below(8) == 0 ? random_.repeat(length) : with_repeats(length);
    Residues second = with_small_changes(first, random_.below(length / 30));
    for (std::size_t blocks = random_.below(4); blocks > 0; --blocks) {
      Residues& changed = random_.below(2) == 0 ? first : second;
      const std::size_t size = 1 + random_.below(changed.size() / 3);
      const auto from = changed.begin() + static_cast<std::ptrdiff_t>(random_.below(changed.size() - size));
      const Residues block(from, from + static_cast<std::ptrdiff_t>(size));
      const std::size_t kind = random_.below(5);
      if (kind < 2) changed.erase(from, from + std::ssize(block));
      if (kind > 0 && kind < 4) replace(changed, 0, kind == 3 ? random_.unrelated(size) : block);
      if (kind == 4)
        changed.insert(random_.below(2) == 0 ? changed.begin() : changed.end(), block.begin(), block.end());
    }
    return {first, second};
  }

 private:
  void replace(Residues& residues, std::size_t removed, const Residues& added) {
    const auto at = residues.begin() + static_cast<std::ptrdiff_t>(random_.below(residues.size() + 1));
    const auto end = at + std::min(static_cast<std::ptrdiff_t>(removed), residues.end() - at);
    residues.insert(residues.erase(at, end), added.begin(), added.end());
  }

  RandomResidues& random_;
};

}  // namespace yoke::align::test_support
