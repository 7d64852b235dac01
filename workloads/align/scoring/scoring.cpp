#include "yoke/align/scoring.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "yoke/error.hpp"

namespace yoke::align {

Scoring default_scoring(Alphabet alphabet) {
  return with_default_gaps(alphabet == Alphabet::nucleotide ? Substitution::match_mismatch(2, -3, alphabet)
                                                            : Substitution::named("BLOSUM62").value());
}

void check_scoring(const Scoring& scoring) {
  const double scale = scoring.substitution.scale();
  const double open = scoring.gap_open / scale;
  const double extend = scoring.gap_extend / scale;
  const auto refuse = [&](std::string_view reason) {
    throw InvalidArgument(fmt::format("gap open is {} and gap extend is {}; {}", open, extend, reason));
  };
  if (open < 0 || extend < 0) refuse("gap costs are given as positive numbers, and are subtracted from the score");
  if (std::max(scoring.gap_open, scoring.gap_extend) > max_scoring_value) {
    refuse(fmt::format("neither may exceed {}", max_scoring_value / scale));
  }
  if (extend > open) {
    refuse(
        fmt::format("extend must not exceed open. A gap of k costs open + (k-1)*extend, so BLAST's open/extend is "
                    "open+extend/extend here: its {0}/{1} is {2}/{1}",
                    open, extend, open + extend));
  }
}

}  // namespace yoke::align
