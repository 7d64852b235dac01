#pragma once

// Helpers for the tests that run whole alignment jobs.

#include <fmt/format.h>

#include <string>
#include <vector>

#include "tests/alignment_printing.hpp"
#include "tests/random_pairs.hpp"
#include "yoke/align/align.hpp"

namespace yoke::align::test_support {

inline Device alignment_device(DeviceOptions options = {.threads = 2}) {
  register_kernels(options.kernels);
  return open("cpu", options);
}

inline Scoring dna_scoring(int match, int mismatch, int open, int extend) {
  return {Substitution::match_mismatch(match, mismatch, Alphabet::nucleotide), open, extend};
}

inline std::string to_letters(const Residues& residues, std::string_view letters = "ACGT") {
  std::string text;
  for (const kernels::Code code : residues) text += letters[code];
  return text;
}

/// Returns random relatives of one ancestor, named by their indices. Every third one is reverse-complemented.
inline std::vector<Sequence> dna_family(std::uint32_t seed, std::size_t count, std::size_t longest) {
  const Residues ancestor = RandomResidues(0, 4).unrelated(longest);
  RandomResidues random(seed, 4);
  std::vector<Sequence> family(count);
  for (std::size_t index = 0; index < count; ++index) {
    const std::string letters = to_letters(random.relative(ancestor, random.below(longest + 1)));
    family[index] = {std::to_string(index), index % 3 == 0 ? reverse_complement(letters) : letters};
  }
  return family;
}

/// The parts of a hit that tests compare.
struct HitRow {
  bool operator==(const HitRow&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const HitRow& row) {
    return out << row.query << " with " << row.target << ": " << row.alignment;
  }

  std::string query;
  std::string target;
  Alignment alignment;
};

/// Runs `job(sink)`, and returns the hits that it delivers.
template <class Job>
std::vector<HitRow> rows_of(const Job& job) {
  std::vector<HitRow> rows;
  job([&](const Hit& hit) { rows.push_back({hit.query->name, hit.target->name, hit.alignment}); });
  return rows;
}

}  // namespace yoke::align::test_support
