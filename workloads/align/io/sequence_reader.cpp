#include "io/sequence_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

namespace yoke::align {
namespace {

constexpr char fasta_mark = '>';
constexpr char fastq_mark = '@';
constexpr char quality_mark = '+';
constexpr char comment_mark = ';';
constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_sequence_letter(char character) {
  return static_cast<unsigned char>((character | 0x20) - 'a') < 26 || character == '*';
}
bool is_quality_code(char character) { return static_cast<unsigned char>(character - '!') <= '~' - '!'; }
bool is_control_code(char character) { return static_cast<unsigned char>(character) < ' ' || character == '\x7F'; }

/// Whether every character of `text` is allowed. Unlike `std::all_of` it has no early exit, so it is vectorised.
template <bool (*Allowed)(char)>
bool holds_only(std::string_view text) {
  std::uint8_t refused = 0;
  for (const char character : text) refused |= static_cast<std::uint8_t>(!Allowed(character));
  return refused == 0;
}

std::string_view advice_on_stray(char character) {
  switch (character) {
    case '-':
    case '.': return "that is a gap of an aligned FASTA, so remove the gaps first";
    case fasta_mark:
    case fastq_mark:
      return "if it starts a header, files were joined without a final newline, FASTA is mixed with FASTQ, or a FASTQ "
             "record lacks its '+' line";
    default: return "a sequence may hold only letters and '*', so remove it";
  }
}

}  // namespace

std::optional<Sequence> SequenceReader::next() {
  const std::optional<char> mark = peek_past_comments();
  if (!mark) return std::nullopt;
  if (!header_mark_ && (*mark == fasta_mark || *mark == fastq_mark)) header_mark_ = mark;
  if (mark != header_mark_) reject_stray_line();

  Sequence record{.name = read_name()};
  read_letters_until(mark == fasta_mark ? fasta_mark : quality_mark, record);
  if (mark == fastq_mark) read_quality(record);
  return record;
}

std::optional<char> SequenceReader::peek_past_comments() {
  while (input_.peek_past_blanks() == comment_mark) input_.skip_line();
  return input_.peek_past_blanks();
}

std::string SequenceReader::read_name() {
  std::string name;
  std::size_t mark_bytes = 1;
  bool complete = false;
  input_.read_line([&](std::string_view piece) {
    if (complete) return;
    piece.remove_prefix(mark_bytes);
    mark_bytes = 0;
    const auto* begin = name.empty() ? std::ranges::find_if_not(piece, files::is_blank) : piece.begin();
    const auto* end = std::find_if(begin, piece.end(), files::is_blank);
    name.append(begin, end);
    complete = end != piece.end() || name.size() > max_name_bytes;
  });
  // Text pasted from a web page may have no-break spaces in place of spaces.
  while (name.starts_with(no_break_space)) name.erase(0, no_break_space.size());
  name.resize(std::min(name.size(), name.find(no_break_space)));

  if (name.empty()) reject(fmt::format("the header has no name; write one after the '{}'", *header_mark_));
  if (std::ranges::any_of(name, is_control_code)) {
    reject(fmt::format("the name {} holds a control character; remove it, or save the file as plain UTF-8 text",
                       files::excerpt(name)));
  }
  if (name.size() > max_name_bytes) {
    reject(fmt::format("the name {} is longer than {} bytes; shorten it, or put its sequence on the next line",
                       files::excerpt(name), max_name_bytes));
  }
  return name;
}

void SequenceReader::read_letters_until(char mark, Sequence& record) {
  while (peek_past_comments().value_or(mark) != mark) {
    input_.read_line([&](std::string_view piece) { append_letters(piece, record); });
  }
  record.letters.shrink_to_fit();  // Callers keep whole databases of records.
}

void SequenceReader::append_letters(std::string_view piece, Sequence& record) const {
  if (holds_only<is_sequence_letter>(piece)) {
    record.letters += piece;
  } else {
    for (const char& character : piece) {
      if (files::is_blank(character)) continue;
      if (!is_sequence_letter(character)) {
        reject(fmt::format("the sequence {} holds {}; {}", files::excerpt(record.name), files::excerpt({&character, 1}),
                           advice_on_stray(character)));
      }
      record.letters += character;
    }
  }
  if (record.letters.size() > max_length_) {
    reject(fmt::format("the sequence {} is longer than the limit of {} letters; split it", files::excerpt(record.name),
                       max_length_));
  }
}

void SequenceReader::read_quality(Sequence& record) {
  if (input_.at_end()) {
    reject(fmt::format("the FASTQ record {} ends before its '+' line; the file is truncated, so copy it again",
                       files::excerpt(record.name)));
  }
  input_.skip_line();

  const std::size_t length = record.letters.size();
  std::size_t count = 0;
  const auto append = [&](std::string_view codes) {
    count += codes.size();
    if (count <= length) record.quality += codes;
  };
  const auto take = [&](std::string_view piece) {
    if (holds_only<is_quality_code>(piece)) return append(piece);
    for (const char& code : piece) {
      if (files::is_blank(code)) continue;
      if (!is_quality_code(code)) {
        reject(fmt::format("the quality of {} holds {}; it may hold only '!' to '~' (Phred+33)",
                           files::excerpt(record.name), files::excerpt({&code, 1})));
      }
      append({&code, 1});
    }
  };
  const auto reject_count = [&](std::uint64_t line, std::size_t found, std::string_view advice) {
    files::reject_line(input_.origin(), line,
                       fmt::format("the FASTQ record {} has {} letters and {} quality values; {}",
                                   files::excerpt(record.name), length, found, advice));
  };

  record.quality.reserve(length);
  while (count < length) {
    const std::size_t count_before = count;
    const std::uint64_t line_before = input_.line();
    const std::optional<char> first = input_.peek_past_blanks();
    if (!first) reject_count(line_before, count, "the file is truncated, so copy it again");
    input_.read_line(take);
    if (count <= length) continue;
    // A quality string that is too short runs into the next header.
    if (first == fastq_mark && count_before > 0) reject_count(line_before, count_before, "they must be equally many");
    reject_count(input_.line(), count, "they must be equally many");
  }
}

void SequenceReader::reject_stray_line() const {
  const std::string found = files::excerpt(input_.line_ahead());
  files::reject_line(input_.origin(), input_.line() + 1,
                     header_mark_
                         ? fmt::format("expected the '@' of a FASTQ header, found {}; check the length of the "
                                       "quality before it, and keep FASTA records in a file of their own",
                                       found)
                         : fmt::format("expected a header that starts with '>' (FASTA) or '@' (FASTQ), found {}; "
                                       "remove any text before the first header, and convert UTF-16, bzip2, xz, "
                                       "zstd, BAM or other binary files to plain or gzip text",
                                       found));
}

std::unique_ptr<SequenceSource> read_sequences(const std::string& path) {
  return std::make_unique<SequenceReader>(path, max_sequence_length);
}

}  // namespace yoke::align
