// Implements `Substitution`, from match and mismatch scores, a built-in matrix or a matrix file.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "scoring/fractions.hpp"
#include "scoring/letters.hpp"
#include "scoring/matrix_text.hpp"
#include "yoke/align/scoring.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

struct BuiltInMatrix {
  std::string_view name;
  std::string_view text;
};

std::vector<BuiltInMatrix> built_in_matrices() {
  const std::string_view all = built_in_matrix_text();
  std::vector<BuiltInMatrix> matrices;
  for (std::size_t begin = all.find('>'); begin != std::string_view::npos;) {
    const std::size_t name_end = all.find('\n', begin);
    const std::size_t end = all.find('>', name_end);
    matrices.push_back({all.substr(begin + 1, name_end - begin - 1), all.substr(name_end, end - name_end)});
    begin = end;
  }
  return matrices;
}

Alphabet alphabet_of(const MatrixTable& table) {
  const auto fits_nucleotides = [](char letter) {
    return letter == '*' || (letter != 'I' && is_one_of(letter, nucleotide_letters));
  };
  return std::ranges::all_of(table.letters, fits_nucleotides) ? Alphabet::nucleotide : Alphabet::protein;
}

void check_u_scores_as_t(const MatrixTable& table, const std::string& name) {
  if (!is_one_of('T', table.letters) || !is_one_of('U', table.letters)) return;
  for (const char other : table.letters) {
    if (table.score('T', other) != table.score('U', other) || table.score(other, 'T') != table.score(other, 'U')) {
      throw BadInput(
          fmt::format("{} scores T and U differently against {}, but U is read as T; keep one of them", name, other));
    }
  }
}

/// Returns the letter of `table` whose scores apply to `letter`, or nothing if `letter` cannot be scored.
std::optional<char> scored_as(char letter, const MatrixTable& table, Alphabet alphabet) {
  if (is_one_of(letter, table.letters)) return letter;
  std::string_view candidates = "X";
  if (alphabet == Alphabet::nucleotide) {
    if (!is_one_of(letter, nucleotide_letters)) return std::nullopt;
    candidates = is_one_of(letter, "TU") ? "TUN" : "N";
  }
  const std::size_t found = candidates.find_first_of(table.letters);
  return found == std::string_view::npos ? std::nullopt : std::optional(candidates[found]);
}

}  // namespace

Substitution Substitution::match_mismatch(int match, int mismatch, Alphabet alphabet, int scale) {
  if (scale < 1 || 1000 % scale != 0) throw InvalidArgument(fmt::format("the scale {} does not divide 1000", scale));
  if (std::min(match, mismatch) < -max_scoring_value || std::max(match, mismatch) > max_scoring_value) {
    throw InvalidArgument(fmt::format("match is {0} and mismatch is {1}; each must lie between -{2} and {2}", match,
                                      mismatch, max_scoring_value));
  }
  Substitution result;
  result.name_ = fmt::format("{:+}/{:+}", static_cast<double>(match) / scale, static_cast<double>(mismatch) / scale);
  result.scale_ = scale;
  result.unknown_bases_match_ = match > 0;
  result.alphabet_ = alphabet;
  const std::string_view letters = alphabet == Alphabet::nucleotide ? nucleotide_letters : all_letters;
  for (const char query : letters) {
    result.accepted_[letter_index(query)] = true;
    for (const char target : letters) {
      const bool is_unknown = alphabet == Alphabet::nucleotide && (is_unknown_base(query) || is_unknown_base(target));
      result.scores_[letter_index(query)][letter_index(target)] =
          result.identical(query, target) ? (is_unknown ? 0 : match) : mismatch;
    }
  }
  return result;
}

std::optional<Substitution> Substitution::named(std::string_view name) {
  for (const BuiltInMatrix& matrix : built_in_matrices()) {
    if (std::ranges::equal(name, matrix.name, {}, upper_case)) return from_text(std::string(matrix.name), matrix.text);
  }
  return std::nullopt;
}

std::vector<std::string> Substitution::matrix_names() {
  std::vector<std::string> names;
  for (const BuiltInMatrix& matrix : built_in_matrices()) names.emplace_back(matrix.name);
  return names;
}

Substitution Substitution::from_file(const std::string& path) { return from_text(path, read_matrix_text(path)); }

Substitution Substitution::from_text(std::string name, std::string_view text) {
  static_assert(letter_count == all_letters.size());
  const MatrixTable table = parse_matrix(name, text);
  Substitution result;
  result.name_ = std::move(name);
  result.alphabet_ = alphabet_of(table);
  result.scale_ = table.scale;
  if (result.alphabet_ == Alphabet::nucleotide) check_u_scores_as_t(table, result.name_);

  std::array<std::optional<char>, letter_count> table_letters;
  for (std::size_t i = 0; i < letter_count; ++i) {
    table_letters[i] = scored_as(all_letters[i], table, result.alphabet_);
    result.accepted_[i] = table_letters[i].has_value();
  }
  for (std::size_t row = 0; row < letter_count; ++row) {
    for (std::size_t column = 0; column < letter_count; ++column) {
      if (table_letters[row] && table_letters[column]) {
        result.scores_[row][column] = in_units(table.score(*table_letters[row], *table_letters[column]), table.scale);
        if (std::abs(result.scores_[row][column]) <= max_scoring_value) continue;
        throw BadInput(fmt::format("{} has both decimals and scores beyond {}; scale or round the matrix", result.name_,
                                   max_scoring_value / table.scale));
      }
    }
  }
  return result;
}

Substitution Substitution::at_scale(int scale) const {
  if (scale < 1 || scale % scale_ != 0 || 1000 % scale != 0) {
    throw InvalidArgument(fmt::format("the scale {} must be a multiple of {} that divides 1000", scale, scale_));
  }
  Substitution result = *this;
  result.scale_ = scale;
  for (std::array<int, letter_count>& row : result.scores_) {
    for (int& score : row) {
      score *= scale / scale_;
      if (std::abs(score) <= max_scoring_value) continue;
      throw InvalidArgument(fmt::format("beside gap costs with such decimals, the scores of {} must not exceed {}",
                                        name_, max_scoring_value / scale));
    }
  }
  return result;
}

bool Substitution::accepts(char letter) const {
  const std::size_t index = letter_index(letter);
  return index < letter_count && accepted_[index];
}

int Substitution::score(char query, char target) const {
  return scores_.at(letter_index(query)).at(letter_index(target));
}

bool Substitution::identical(char query, char target) const {
  if (alphabet_ == Alphabet::protein) return upper_case(query) == upper_case(target);
  if (!unknown_bases_match_ && (is_unknown_base(query) || is_unknown_base(target))) return false;
  return (bases_allowed(query) & bases_allowed(target)) != 0;
}

}  // namespace yoke::align
