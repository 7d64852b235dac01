#include "scoring/matrix_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/text_input.hpp"
#include "scoring/fractions.hpp"
#include "text/numbers.hpp"
#include "yoke/align/scoring.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

constexpr std::size_t max_matrix_bytes = std::size_t{1024} * 1024;

std::vector<std::string_view> words_before_comment(std::string_view line) {
  constexpr std::string_view blanks = " \t";
  line = line.substr(0, line.find('#'));
  std::vector<std::string_view> words;
  for (std::size_t begin = line.find_first_not_of(blanks); begin != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(blanks, begin);
    words.push_back(line.substr(begin, end - begin));
    begin = line.find_first_not_of(blanks, end);
  }
  return words;
}

/// Parses a substitution matrix line by line, and reports errors with their line numbers.
class MatrixParser {
 public:
  explicit MatrixParser(std::string_view origin) : origin_(origin) {}

  void take_line(std::string_view line) {
    ++line_;
    const std::vector<std::string_view> words = words_before_comment(line);
    if (words.empty()) return;
    if (table_.letters.empty()) return take_heading(words);
    take_row(words);
  }

  MatrixTable finish() const {
    if (table_.letters.empty()) {
      throw BadInput(fmt::format("{} holds no matrix; it needs a line of letters, then a row for each", origin_));
    }
    for (const char letter : table_.letters) {
      if (!is_one_of(letter, rows_)) reject(fmt::format("the matrix ends without a row for {}; add it", letter));
    }
    return table_;
  }

 private:
  void take_heading(const std::vector<std::string_view>& words) {
    for (const std::string_view word : words) {
      const char letter = letter_of(word, "a column's heading");
      if (is_one_of(letter, table_.letters)) reject(fmt::format("there are two columns for {}; remove one", letter));
      table_.letters += letter;
    }
  }

  void take_row(const std::vector<std::string_view>& words) {
    const char letter = letter_of(words.front(), "the start of a row");
    if (!is_one_of(letter, table_.letters)) {
      reject(fmt::format("there is a row for {} but no column; rows and columns need the same letters", letter));
    }
    if (is_one_of(letter, rows_)) reject(fmt::format("there are two rows for {}; remove one", letter));
    if (words.size() - 1 != table_.letters.size()) {
      reject(fmt::format("the row for {} has {} scores; it needs one for each of the {} columns", letter,
                         words.size() - 1, table_.letters.size()));
    }
    rows_ += letter;
    for (std::size_t column = 0; column < table_.letters.size(); ++column) {
      table_.scores.at(letter_index(letter)).at(letter_index(table_.letters[column])) = score_of(words[column + 1]);
    }
  }

  char letter_of(std::string_view word, std::string_view role) const {
    if (word.size() != 1 || letter_index(word.front()) == all_letters.size()) {
      reject(fmt::format(
          "expected one letter or '*' as {}, found {}; a matrix is UTF-8 text with blanks between its fields and '#' "
          "before its comments",
          role, files::excerpt(word)));
    }
    return upper_case(word.front());
  }

  double score_of(std::string_view word) {
    const std::optional<double> score = parse_number<double>(without_plus_sign(word));
    if (!score) reject(fmt::format("the score {} is not a number", files::excerpt(word)));
    const std::optional<int> scale = scale_of(*score);
    if (!scale) {
      reject(fmt::format("the score {0} is outside -{1} to {1}, or has over three decimals; scale or round the matrix",
                         files::excerpt(word), max_scoring_value));
    }
    table_.scale = std::lcm(table_.scale, *scale);
    return *score;
  }

  [[noreturn]] void reject(std::string_view problem) const { files::reject_line(origin_, line_, problem); }

  std::string_view origin_;
  std::uint64_t line_ = 0;
  MatrixTable table_;
  std::string rows_;
};

}  // namespace

MatrixTable parse_matrix(std::string_view origin, std::string_view text) {
  MatrixParser parser(origin);
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    parser.take_line(line);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return parser.finish();
}

std::string read_matrix_text(const std::string& path) {
  files::TextInput input(path);
  std::string text;
  while (!input.at_end()) {
    input.read_line([&](std::string_view piece) {
      text += piece;
      if (text.size() <= max_matrix_bytes) return;
      throw BadInput(fmt::format("{} holds over {} bytes, too many for a matrix; check that it is the right file",
                                 input.origin(), max_matrix_bytes));
    });
    text += '\n';
  }
  return text;
}

}  // namespace yoke::align
