#include "io/sequence_reader.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "io/flat_file.hpp"
#include "io/pir_record.hpp"
#include "io/sequence_text.hpp"

namespace yoke::align {
namespace {

constexpr char fasta_mark = '>';
constexpr char fastq_mark = '@';
constexpr char quality_mark = '+';

bool is_quality_code(char character) { return static_cast<unsigned char>(character - '!') <= '~' - '!'; }

}  // namespace

std::optional<Sequence> SequenceReader::next() {
  if (!sequence_text::peek_past_comments(input_)) return std::nullopt;
  if (!format_) {
    format_ = detect_sequence_format(input_);
    if (format_ != SequenceFormat::fastq) gap_evidence_.is_aligned = shows_alignment(input_.at_hand());
  }
  ++record_number_;
  if (format_ == SequenceFormat::fasta) return read_fasta();
  if (format_ == SequenceFormat::fastq) return read_fastq();
  if (format_ == SequenceFormat::bare) return read_bare();
  return read_flat_record(input_, record_number_, max_length_);
}

std::string_view SequenceReader::read_marked_line() {
  const std::string_view buffered = input_.at_hand();
  if (const std::size_t end = buffered.find('\n'); end <= max_header_bytes) {
    input_.skip_line();  // The whole line is in the buffer, so this leaves the buffer as it is.
    return buffered.substr(1, end - 1);
  }
  sequence_text::read_line_start(input_, line_, max_header_bytes);
  return std::string_view(line_).substr(1);
}

Sequence SequenceReader::read_header() {
  std::string_view header = read_marked_line();
  const std::string_view name = take_name(header);
  return {.name = checked_name(name, record_number_, input_), .description = clean_description(header)};
}

Sequence SequenceReader::read_fasta() {
  Sequence record = read_header();
  LetterParser parser(input_, record, max_length_, LetterParser::Syntax::gaps_and_numbers);
  std::optional<std::string> pir_title;
  if (has_pir_type(record.name)) {
    pir_title = read_pir_or_fasta(input_, parser, record, after_pir_);
  } else {
    read_fasta_letters(parser);
  }
  after_pir_ = pir_title.has_value();
  if (pir_title) {
    record.name = checked_name(std::string_view(record.name).substr(pir_type_bytes), record_number_, input_);
    record.description = clean_description(record.description + ' ' + *pir_title);
  }
  parser.finish(gap_evidence_);
  return record;
}

Sequence SequenceReader::read_bare() {
  Sequence record{.name = std::to_string(record_number_)};
  LetterParser parser(input_, record, max_length_, LetterParser::Syntax::gaps_and_numbers);
  read_fasta_letters(parser);
  if (!input_.at_end()) {
    files::reject_line(input_.origin(), input_.line() + 1,
                       "this header follows a sequence that has none; remove any text before the first header");
  }
  parser.finish(gap_evidence_);
  return record;
}

void SequenceReader::read_fasta_letters(LetterParser& parser) {
  while (sequence_text::peek_past_comments(input_).value_or(fasta_mark) != fasta_mark) {
    if (parser.is_numbered() && input_.at_hand().starts_with('/')) {
      // Numbered lines that were copied from a flat file often bring its last line with them.
      sequence_text::read_line_start(input_, line_, max_header_bytes);
      if (sequence_text::trimmed(line_) != "//") parser.add_line(line_);
    } else {
      parser.read_line();
    }
  }
}

Sequence SequenceReader::read_fastq() {
  if (!input_.at_hand().starts_with(fastq_mark)) reject_stray_line();
  Sequence record = read_header();
  LetterParser parser(input_, record, max_length_, LetterParser::Syntax::letters_only);
  while (sequence_text::peek_past_comments(input_).value_or(quality_mark) != quality_mark) parser.read_line();
  parser.finish(gap_evidence_);
  read_separator(record);
  read_quality(record);
  return record;
}

void SequenceReader::read_separator(const Sequence& record) {
  if (input_.at_end()) {
    reject(fmt::format("the FASTQ record {} ends before its '+' line; the file is truncated, so copy it again",
                       files::excerpt(record.name)));
  }
  if (input_.at_hand().starts_with("+\n")) return input_.skip_line();
  std::string_view text = read_marked_line();
  const std::string_view name = take_name(text);
  if (name.empty() || name == record.name) return;
  const std::string other = files::excerpt(name);
  // At the end of the file the name may be cut, and the missing quality is then the better message.
  if (record.name.starts_with(name) && input_.at_end()) return;
  reject(
      fmt::format("the '+' line of the FASTQ record {} names another read, {}; lines were lost or mixed up, so "
                  "copy the file again",
                  files::excerpt(record.name), other));
}

void SequenceReader::read_quality(Sequence& record) {
  const std::size_t length = record.letters.size();
  std::size_t count = 0;
  const auto append = [&](std::string_view codes) {
    count += codes.size();
    if (count <= length) record.quality += codes;
  };
  const auto take = [&](std::string_view piece) {
    if (sequence_text::holds_only<is_quality_code>(piece)) return append(piece);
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
  files::reject_line(input_.origin(), input_.line() + 1,
                     fmt::format("expected the '@' of a FASTQ header, found {}; check the length of the quality before "
                                 "it, and keep FASTA records in a file of their own",
                                 files::excerpt(input_.line_ahead())));
}

std::unique_ptr<SequenceSource> read_sequences(const std::string& path) {
  return std::make_unique<SequenceReader>(path, max_sequence_length);
}

}  // namespace yoke::align
