#include "io/pir_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/sequence_text.hpp"

namespace yoke::align {
namespace {

/// A kept line is one byte longer than any sequence, so that the parser notices one that is too long.
constexpr std::size_t max_pir_line_bytes = max_sequence_length + 1;
constexpr std::string_view pir_punctuation = "()=/.,";

/// Reads the record's next sequence line, past annotation such as "C;Species: ...". Returns false at the record's end.
bool read_pir_line(files::TextInput& input, std::string& line) {
  while (sequence_text::peek_past_comments(input).value_or('>') != '>') {
    sequence_text::read_line_start(input, line, max_pir_line_bytes);
    if (line.size() < 2 || line[1] != ';' || !sequence_text::is_upper(line[0])) return true;
    // A reference has its citation on a second line, which has no prefix.
    if (line[0] == 'R' && input.peek_past_blanks().value_or('>') != '>') input.skip_line();
  }
  line.clear();
  return false;
}

/// Whether `line` cannot be the first line of a FASTA sequence whose second line is `next`.
bool is_pir_title(std::string_view line, std::string_view next) {
  if (line.empty() || !sequence_text::holds_only<sequence_text::is_column>(line)) return true;
  if (next.empty()) return false;
  // The first line of a wrapped sequence is full, and has the case of the others.
  return line.size() < next.size() ||
         (std::ranges::any_of(line, sequence_text::is_lower) && std::ranges::none_of(next, sequence_text::is_lower));
}

}  // namespace

bool has_pir_type(std::string_view name) {
  constexpr std::array<std::string_view, 10> types{"P1", "F1", "D1", "DL", "DC", "RL", "RC", "N1", "N3", "XX"};
  return name.size() >= pir_type_bytes && name[2] == ';' && std::ranges::find(types, name.substr(0, 2)) != types.end();
}

std::optional<std::string> read_pir_or_fasta(files::TextInput& input, LetterParser& parser, Sequence& record,
                                             bool after_pir) {
  if (!after_pir && (input.at_end() || input.at_hand().starts_with('>'))) return std::nullopt;
  std::string first;
  std::string line;
  if (!input.at_hand().starts_with('>')) sequence_text::read_line_start(input, first, max_pir_line_bytes);
  const bool has_more_lines = read_pir_line(input, line);
  const bool is_pir = after_pir || is_pir_title(sequence_text::trimmed(first), sequence_text::trimmed(line));

  if (!is_pir) parser.add_line(first);
  for (bool more = has_more_lines; more; more = read_pir_line(input, line)) {
    // This punctuation tells how reliably the residues were determined.
    if (is_pir) std::erase_if(line, [](char mark) { return pir_punctuation.find(mark) != std::string_view::npos; });
    parser.add_line(line);
  }

  const bool has_terminator = record.letters.ends_with('*');
  if (is_pir && !has_terminator) {
    sequence_text::reject(input, fmt::format("the PIR record {} lacks its final '*'; the file is truncated, or it is "
                                             "FASTA and the ';' must go from the name",
                                             files::excerpt(record.name)));
  }
  if (!is_pir && has_terminator && has_more_lines) {
    sequence_text::reject(input, fmt::format("the record {} may be PIR with the title {}, or FASTA with those letters; "
                                             "for PIR put a space into the title, and for FASTA remove the name's ';'",
                                             files::excerpt(record.name), files::excerpt(first)));
  }
  if (!is_pir) return std::nullopt;
  record.letters.pop_back();
  return first;
}

}  // namespace yoke::align
