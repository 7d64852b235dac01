#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/text_input.hpp"
#include "io/letter_loops.hpp"
#include "io/sequence_text.hpp"
#include "yoke/align/sequence.hpp"

namespace yoke::align {

/// What a file has shown so far about the meaning of `.` in its sequences.
struct GapEvidence {
  bool is_aligned = false;
  bool has_records = false;
  /// The number of columns of the first record, if it has no dots. Later records may use dots to repeat its letters.
  std::optional<std::size_t> reference_columns;
};

/// Whether the sequence lines in the start of a file show an alignment: by a gap, four dots in a row, or the mixed
/// case with which A2M marks insertions.
bool shows_alignment(std::string_view start);

/// Collects the letters of one record from its sequence lines, without blanks, gaps and position numbers.
///
/// A position number is a word of digits that opens or closes a line of letters. Only a record whose first line has one
/// may have any, so that stray text after a sequence is not taken for more of it.
class LetterParser {
 public:
  /// FASTQ has a quality for each character, so its lines may hold only letters and blanks. In a flat file,
  /// any line may have a number, even one without letters.
  enum class Syntax { letters_only, gaps_and_numbers, flat_file };

  LetterParser(files::TextInput& input, Sequence& record, std::size_t max_length, Syntax syntax)
      : input_(input), record_(record), max_length_(max_length), syntax_(syntax) {}

  /// Parses the next line of the input.
  void read_line() {
    const std::string_view buffered = input_.at_hand();
    if (const std::size_t count = count_leading_letters(buffered); buffered.substr(count).starts_with('\n')) {
      input_.skip_line(count);
      append_letters(buffered.substr(0, count));
    } else {
      input_.read_line([&](std::string_view piece) { append(piece); });
    }
    end_line();
  }
  /// Parses a line that the caller has already read.
  void add_line(std::string_view line) {
    append(line);
    end_line();
  }

  /// Ends the record. Throws `BadInput` if its dots need not be gaps or a final stop.
  void finish(GapEvidence& evidence);

  /// Returns the number of letters and gaps so far.
  std::size_t columns() const { return record_.letters.size() + gaps_ + dots_; }
  bool is_numbered() const { return is_numbered_; }

 private:
  /// The part of a line that was last seen.
  enum class Place { start, opening_number, before_letters, letters, after_letters, closing_number, end };

  void append(std::string_view piece) {
    const bool follows_letters = place_ == Place::start || place_ == Place::letters;
    if (follows_letters && count_leading_letters(piece) == piece.size()) return append_letters(piece);
    append_untidy(piece);
    if (record_.letters.size() > max_length_) reject_length();
  }
  void append_letters(std::string_view letters) {
    record_.letters += letters;
    if (!letters.empty()) place_ = Place::letters;
    if (record_.letters.size() > max_length_) reject_length();
  }
  void end_line() {
    const bool only_number = place_ == Place::opening_number || place_ == Place::before_letters;
    if (only_number && syntax_ != Syntax::flat_file) reject_character(last_digit_);
    if (place_ != Place::start) is_first_line_ = false;
    place_ = Place::start;
  }

  void append_untidy(std::string_view piece);
  void add_blank();
  void add_digit(char digit);
  void add_column(char character);
  void check_dots(const GapEvidence& evidence) const;
  [[noreturn]] void reject_character(char character) const;
  [[noreturn]] void reject_length() const;

  files::TextInput& input_;
  Sequence& record_;
  std::size_t max_length_;
  Syntax syntax_;
  Place place_ = Place::start;
  bool is_first_line_ = true;
  bool is_numbered_ = false;
  char last_digit_ = '0';
  std::size_t gaps_ = 0;
  std::size_t dots_ = 0;
  bool has_run_of_dots_ = false;
  std::size_t dots_in_run_ = 0;
  std::size_t columns_at_last_dot_ = 0;
  std::size_t letters_at_first_dot_ = 0;
  std::uint64_t line_of_first_dot_ = 0;
};

}  // namespace yoke::align
