#include "yoke/align/scoring.hpp"

#include <fmt/format.h>

#include <array>

#include "scoring/letters.hpp"
#include "yoke/error.hpp"

namespace yoke::align {

Alphabet detect_alphabet(std::span<const Sequence> sample) {
  std::array<std::uint64_t, 256> counts{};
  for (const Sequence& sequence : sample) {
    for (const char letter : sequence.letters) ++counts[static_cast<unsigned char>(letter)];
  }
  std::uint64_t common = 0;
  std::uint64_t ambiguous = 0;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    const char letter = upper_case(static_cast<char>(code));
    if (counts[code] > 0 && !is_one_of(letter, nucleotide_letters)) return Alphabet::protein;
    (is_one_of(letter, "ACGTUN") ? common : ambiguous) += counts[code];
  }
  return common >= ambiguous ? Alphabet::nucleotide : Alphabet::protein;
}

Scoring default_scoring(Alphabet alphabet) {
  return with_default_gaps(alphabet == Alphabet::nucleotide ? Substitution::match_mismatch(2, -3, alphabet)
                                                            : Substitution::named("BLOSUM62").value());
}

void check_scoring(const Scoring& scoring) {
  const int open = scoring.gap_open;
  const int extend = scoring.gap_extend;
  const auto refuse = [&](std::string_view reason) {
    throw InvalidArgument(fmt::format("gap open is {} and gap extend is {}; {}", open, extend, reason));
  };
  if (open < 0 || extend < 0) refuse("gap costs are given as positive numbers, and are subtracted from the score");
  if (open > max_scoring_value || extend > max_scoring_value) {
    refuse(fmt::format("neither may exceed {}", max_scoring_value));
  }
  if (extend > open) {
    refuse(
        fmt::format("extend must not exceed open. A gap of k costs open + (k-1)*extend, so BLAST's open/extend is "
                    "open+extend/extend here: its {0}/{1} is {2}/{1}",
                    open, extend, open + extend));
  }
}

}  // namespace yoke::align
