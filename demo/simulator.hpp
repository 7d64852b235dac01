#pragma once

#include <random>
#include <string>
#include <string_view>

namespace yoke::demo {

inline constexpr std::string_view bases = "ACGT";

/// Generates and mutates random sequences. Its seed is fixed, so every run writes the same files.
class Simulator {
 public:
  std::size_t below(std::size_t limit) { return engine_() % limit; }

  std::string random(std::string_view letters, std::size_t length) {
    std::string sequence(length, ' ');
    for (char& letter : sequence) letter = letters[below(letters.size())];
    return sequence;
  }

  /// Returns a copy in which about `percent` of the positions have changed. A tenth of the changes are short indels.
  std::string mutate(std::string_view original, std::string_view letters, std::size_t percent) {
    std::string copy;
    for (std::size_t at = 0; at < original.size(); ++at) {
      const std::size_t change = below(100) < percent ? 1 + below(20) : 0;
      if (change == 1) {
        at += below(3);
      } else if (change == 2) {
        copy += random(letters, 1 + below(3)) + original[at];
      } else {
        copy += change == 0 ? original[at] : letters[below(letters.size())];
      }
    }
    return copy;
  }

  /// Mutates a DNA sequence, and then pads or cuts it to its original length.
  std::string mutate_keeping_length(std::string_view original, std::size_t percent) {
    const std::string copy = mutate(original, bases, percent);
    return (copy + random(bases, original.size())).substr(0, original.size());
  }

  /// Returns a copy of DNA in which each base starts a difference with a probability of `percent`. Nine in ten are
  /// substitutions by another base, and the others are insertions and deletions of 1 to 3 bases.
  std::string diverge(std::string_view original, double percent) {
    std::string copy;
    for (std::size_t at = 0; at < original.size(); ++at) {
      if (static_cast<double>(below(1'000'000)) >= percent * 10'000) {
        copy += original[at];
      } else if (const std::size_t kind = below(20); kind == 0) {
        at += below(3);
      } else if (kind == 1) {
        copy += random(bases, 1 + below(3)) + original[at];
      } else {
        copy += bases[(bases.find(original[at]) + 1 + below(3)) % 4];
      }
    }
    return copy;
  }

 private:
  std::mt19937_64 engine_{2014};
};

}  // namespace yoke::demo
