#include "jobs/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "scoring/letters.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

using kernels::Code;

constexpr Code refused = 0x80;
static_assert(all_letters.size() == kernels::code_count);

/// The nucleotides by code. They come in the order of `Ambiguity`, so the highest code tells it.
constexpr std::string_view coded_nucleotides = "ACGTNRYSWKMBDHVXI*";
static_assert(coded_nucleotides[kernels::neutral_code] == 'N');

bool has_same_scores(const Substitution& substitution, char first, char second) {
  return substitution.accepts(second) && std::ranges::all_of(all_letters, [&](char other) {
           return !substitution.accepts(other) ||
                  (substitution.score(first, other) == substitution.score(second, other) &&
                   substitution.score(other, first) == substitution.score(other, second));
         });
}

}  // namespace

Encoding::Encoding(const Scoring& scoring, Translate translate, int genetic_code)
    : scoring_(scoring),
      translate_(translate),
      genetic_code_(genetic_code),
      letters_(scoring.substitution.alphabet() == Alphabet::protein ? all_letters : coded_nucleotides) {
  const Substitution& substitution = scoring.substitution;
  const bool has_bases = substitution.alphabet() == Alphabet::nucleotide;
  codes_.fill(refused);
  for (const char letter : all_letters) {
    if (!substitution.accepts(letter)) continue;
    char coded_as = letter;
    if (has_bases && letter == 'U') coded_as = 'T';
    if (has_bases && is_unknown_base(letter) && has_same_scores(substitution, letter, 'N')) coded_as = 'N';
    codes_[letter] = codes_[letter == '*' ? letter : letter - 'A' + 'a'] = static_cast<Code>(letters_.find(coded_as));
  }
  complement_codes_.fill(refused);
  for (char letter = '*'; letter <= 'z'; ++letter) {
    complement_codes_[letter] = codes_[reverse_complement({&letter, 1}).front()];
  }

  if (translate == Translate::none) return;
  align::translate("", genetic_code);
  if (has_bases || !substitution.accepts('X')) {
    throw InvalidArgument(fmt::format("translated sequences need a protein scoring with the letter X, and {} is none",
                                      substitution.name()));
  }
}

void Encoding::check(const Sequence& sequence, Side side, std::string_view origin) const {
  const std::string& letters = sequence.letters;
  if (letters.size() > max_sequence_length) {
    throw BadInput(fmt::format("{}: record {} has {} letters, and the limit is {}", origin, sequence.name,
                               letters.size(), max_sequence_length));
  }
  if (!translates(side) && highest_value(codes_, letters) != refused) return;
  const auto is_refused = [this](char letter) { return codes_[static_cast<unsigned char>(letter)] == refused; };
  const auto is_no_base = [](char letter) { return bases_allowed(letter) == 0; };
  const auto bad_letter = translates(side) ? std::find_if(letters.begin(), letters.end(), is_no_base)
                                           : std::find_if(letters.begin(), letters.end(), is_refused);
  if (bad_letter == letters.end()) return;
  const Substitution& substitution = scoring_.substitution;
  std::string cause = fmt::format("which the {} scoring {} does not know; choose another alphabet or matrix",
                                  name_of(substitution.alphabet()), substitution.name());
  if (translates(side)) cause = "which is no base; translate only the file of nucleotides";
  if (letter_index(*bad_letter) == all_letters.size()) cause = "and a sequence has only A to Z and *";
  throw BadInput(fmt::format("{}: record {} has {:?} as letter {}, {}", origin, sequence.name,
                             std::string_view(&*bad_letter, 1), bad_letter - letters.begin() + 1, cause));
}

kernels::SequenceRange Encoding::append(std::string_view letters, Side side, Frame frame,
                                        std::vector<Code>& codes) const {
  std::string converted;
  if (translates(side)) {
    if (frame < 0) letters = converted = reverse_complement(letters);
    const std::size_t skipped = std::min<std::size_t>(std::abs(frame) - 1, letters.size());
    letters = converted = translate(letters.substr(skipped), genetic_code_);
  }
  const std::size_t offset = codes.size();
  codes.resize(offset + letters.size());
  if (frame < 0 && !translates(side)) {
    map_letters_reversed(complement_codes_, letters, codes.data() + offset);
  } else {
    map_letters(codes_, letters, codes.data() + offset);
  }
  return {offset, letters.size()};
}

Ambiguity Encoding::ambiguity_of(kernels::Codes codes) const {
  if (scoring_.substitution.alphabet() == Alphabet::protein) return Ambiguity::none;
  Code highest = 0;
  for (const Code code : codes) highest = std::max(highest, code);
  if (highest < kernels::neutral_code) return Ambiguity::none;
  return highest == kernels::neutral_code ? Ambiguity::unknown_bases : Ambiguity::iupac_codes;
}

kernels::Model Encoding::model(Ambiguity ambiguity) const {
  const Substitution& substitution = scoring_.substitution;
  const auto can_occur = [&](Code code) {
    return code < letters_.size() && substitution.accepts(letters_[code]) && ambiguity_of({&code, 1}) <= ambiguity;
  };
  // Codes that cannot occur score as the first two letters do, so that `Rules` recognises a match/mismatch scoring.
  const bool has_samples = can_occur(0) && can_occur(1);
  const int if_equal = has_samples ? substitution.score(letters_[0], letters_[0]) : 0;
  const int if_unequal = has_samples ? substitution.score(letters_[0], letters_[1]) : 0;

  kernels::Model model{.gap_open = scoring_.gap_open, .gap_extend = scoring_.gap_extend};
  for (Code row = 0; row < kernels::code_count; ++row) {
    for (Code column = 0; column < kernels::code_count; ++column) {
      const bool is_neutral =
          ambiguity == Ambiguity::unknown_bases && (row == kernels::neutral_code || column == kernels::neutral_code);
      const int filler = is_neutral ? 0 : row == column ? if_equal : if_unequal;
      model.scores[row][column] =
          can_occur(row) && can_occur(column) ? substitution.score(letters_[row], letters_[column]) : filler;
    }
  }
  return model;
}

}  // namespace yoke::align
