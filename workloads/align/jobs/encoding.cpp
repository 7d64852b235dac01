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

kernels::SequenceRange append(const std::array<Code, 256>& table, std::string_view letters, std::vector<Code>& codes) {
  const std::size_t offset = codes.size();
  codes.resize(offset + letters.size());
  Code* next = codes.data() + offset;
  for (const char letter : letters) *next++ = table[static_cast<unsigned char>(letter)];
  return {offset, letters.size()};
}

}  // namespace

Encoding::Encoding(const Scoring& scoring) : model_{.gap_open = scoring.gap_open, .gap_extend = scoring.gap_extend} {
  const Substitution& substitution = scoring.substitution;
  scoring_name_ = fmt::format("the {} scoring {}", name_of(substitution.alphabet()), substitution.name());
  query_codes_.fill(refused);
  target_codes_.fill(refused);
  Code unused = 0;
  for (const char letter : all_letters) {
    if (!substitution.accepts(letter)) continue;
    // U shares the code of T. The nucleotides N and X do not even match themselves, so they get different codes in
    // queries and in targets.
    const auto* equivalent = std::ranges::find_if(all_letters, [&](char other) {
      return other == letter || (substitution.accepts(other) && substitution.identical(letter, other));
    });
    const Code in_target = *equivalent == letter ? unused++ : target_codes_[*equivalent];
    const Code in_query = substitution.identical(letter, letter) ? in_target : unused++;
    for (const int spelling : {int{letter}, letter == '*' ? letter : letter - 'A' + 'a'}) {
      target_codes_[spelling] = in_target;
      query_codes_[spelling] = in_query;
    }
  }
  fill_scores(substitution);
}

void Encoding::fill_scores(const Substitution& substitution) {
  std::array<std::array<std::optional<int>, kernels::code_count>, kernels::code_count> known;
  std::array<int, 2> if_equal{};  // a sample score for unequal codes, and one for equal codes
  for (const char query : all_letters) {
    for (const char target : all_letters) {
      if (!substitution.accepts(query) || !substitution.accepts(target)) continue;
      const Code row = query_codes_[query];
      const Code column = target_codes_[target];
      known[row][column] = if_equal[row == column ? 1 : 0] = substitution.score(query, target);
    }
  }
  // Pairs of codes that cannot occur get those sample scores, so that `Rules` still recognises a match/mismatch
  // scoring.
  for (std::size_t row = 0; row < kernels::code_count; ++row) {
    for (std::size_t column = 0; column < kernels::code_count; ++column) {
      model_.scores[row][column] = known[row][column].value_or(if_equal[row == column ? 1 : 0]);
    }
  }
}

void Encoding::check(const Sequence& sequence, std::string_view origin) const {
  if (sequence.letters.size() > max_sequence_length) {
    throw BadInput(fmt::format("{}: record {} has {} letters, and the limit is {}", origin, sequence.name,
                               sequence.letters.size(), max_sequence_length));
  }
  const auto is_refused = [this](char letter) { return target_codes_[static_cast<unsigned char>(letter)] == refused; };
  const auto bad_letter = std::find_if(sequence.letters.begin(), sequence.letters.end(), is_refused);
  if (bad_letter == sequence.letters.end()) return;
  const std::string cause =
      letter_index(*bad_letter) < all_letters.size()
          ? fmt::format("which {} does not know; choose another alphabet or matrix", scoring_name_)
          : "and a sequence has only A to Z and *";
  throw BadInput(fmt::format("{}: record {} has {:?} as letter {}, {}", origin, sequence.name,
                             std::string_view(&*bad_letter, 1), bad_letter - sequence.letters.begin() + 1, cause));
}

kernels::SequenceRange Encoding::append_query(std::string_view letters, Strand strand, std::vector<Code>& codes) const {
  if (strand == Strand::forward) return append(query_codes_, letters, codes);
  return append(query_codes_, reverse_complement(letters), codes);
}

kernels::SequenceRange Encoding::append_target(std::string_view letters, std::vector<Code>& codes) const {
  return append(target_codes_, letters, codes);
}

}  // namespace yoke::align
