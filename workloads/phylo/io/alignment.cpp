// Detects an alignment's format, calls the reader for it, and makes the checks that all formats share.

#include "yoke/phylo/alignment.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "io/alignment_formats.hpp"
#include "io/characters.hpp"
#include "yoke/error.hpp"

namespace yoke::phylo {
namespace io {
namespace {

ParsedAlignment read_any_format(files::TextInput& input) {
  const std::optional<char> first = input.peek_past_blanks();
  if (!first) return {};
  if (*first == '>' || *first == ';') return read_fasta(input);
  if (*first == '#' || *first == '[') return read_nexus_alignment(input);
  if (is_digit(*first)) return read_phylip(input);

  check_is_text(input.line_ahead(), input.origin(), input.line() + 1);
  files::reject_line(input.origin(), input.line() + 1,
                     fmt::format("expected FASTA ('>'), PHYLIP (two counts) or NEXUS ('#NEXUS'), found {}; convert "
                                 "other formats, and remove any text before the data",
                                 files::excerpt(input.line_ahead())));
}

void check_names_differ(const std::string& origin, const std::vector<SequenceRecord>& sequences) {
  std::unordered_map<std::string_view, std::uint64_t> lines;
  for (const SequenceRecord& record : sequences) {
    const auto entry = lines.emplace(record.name, record.line);
    if (!entry.second) reject_repeated_name(origin, record, entry.first->second);
  }
}

void check_row(const std::string& origin, const SequenceRecord& record, const SequenceRecord& first) {
  const auto reject = [&](const std::string& problem) {
    files::reject_line(origin, record.line, fmt::format("the sequence {} {}", files::excerpt(record.name), problem));
  };
  if (const auto bad = std::ranges::find_if_not(record.row, is_graphic); bad != record.row.end()) {
    reject(fmt::format("holds {} at site {}; it may hold only ASCII", files::excerpt({&*bad, 1}),
                       bad - record.row.begin() + 1));
  }
  if (record.row.empty()) reject("has no sites; remove it, or add them");
  if (record.row.size() != first.row.size()) {
    reject(fmt::format("has {} sites and {} has {}; align the sequences first", record.row.size(),
                       files::excerpt(first.name), first.row.size()));
  }
}

/// Replaces each match symbol by the first sequence's letter at that site.
void resolve_matches(const std::string& origin, std::vector<SequenceRecord>& sequences, char symbol) {
  const SequenceRecord& first = sequences.front();
  if (const std::size_t site = first.row.find(symbol); site != std::string::npos) {
    files::reject_line(origin, first.line,
                       fmt::format("the first sequence, {}, has the match symbol at site {}, which stands for its own "
                                   "letter; write '-' for a gap or '?' for what is missing",
                                   files::excerpt(first.name), site + 1));
  }
  for (SequenceRecord& record : sequences) {
    std::ranges::transform(record.row, first.row, record.row.begin(),
                           [symbol](char own, char above) { return own == symbol ? above : own; });
  }
}

void remove_sites(const std::vector<bool>& excluded, Alignment& alignment) {
  const std::size_t count = std::ranges::count(excluded, true);
  if (count == 0) return;
  if (count == excluded.size()) throw BadInput(alignment.origin + " excludes all its sites");
  alignment.excluded_sites = count;
  for (std::size_t site = 0; site < excluded.size(); ++site) {
    if (!excluded[site]) alignment.site_numbers.push_back(site + 1);
  }
  for (std::string& row : alignment.rows) {
    std::size_t kept = 0;
    for (const std::size_t number : alignment.site_numbers) row[kept++] = row[number - 1];
    row.resize(kept);
  }
  alignment.notes.push_back(fmt::format("{} excludes {} of its {} sites", alignment.origin, count, excluded.size()));
}

/// Some editors write a dot for the first sequence's letter, and then that sequence has none.
void note_doubtful_dots(Alignment& alignment) {
  const auto has_dot = [](const std::string& row) { return row.find('.') != std::string::npos; };
  if (has_dot(alignment.rows[0]) || std::ranges::none_of(alignment.rows, has_dot)) return;
  alignment.notes.push_back(fmt::format(
      "the dots in {} count as missing; if they stand for the first sequence's letters, save it without them",
      alignment.origin));
}

/// Replaces UTF-8 no-break spaces, which are common in text pasted from a web page, by plain spaces.
void replace_no_break_spaces(std::string& line) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  std::size_t kept = line.find(no_break_space);
  if (kept == std::string::npos) return;
  for (std::string_view rest = std::string_view(line).substr(kept); !rest.empty(); ++kept) {
    const bool blank = rest.starts_with(no_break_space);
    line[kept] = blank ? ' ' : rest.front();
    rest.remove_prefix(blank ? no_break_space.size() : 1);
  }
  line.resize(kept);
}

}  // namespace

void reject_repeated_name(const std::string& origin, const SequenceRecord& record, std::uint64_t earlier_line) {
  files::reject_line(
      origin, record.line,
      fmt::format("the name {} is also on line {}; give each sequence its own, with underscores for blanks",
                  files::excerpt(record.name), earlier_line));
}

void read_text_line(files::TextInput& input, std::string& line) {
  line.clear();
  input.read_line([&](std::string_view piece) {
    check_is_text(piece, input.origin(), input.line());
    line += piece;
  });
  replace_no_break_spaces(line);
}

}  // namespace io

Alignment read_alignment(const std::string& path) {
  files::TextInput input(path);
  io::ParsedAlignment records = io::read_any_format(input);
  std::vector<io::SequenceRecord>& sequences = records.sequences;
  if (sequences.empty()) throw BadInput(fmt::format("{} holds no sequences", input.origin()));

  io::check_names_differ(input.origin(), sequences);
  for (const io::SequenceRecord& record : sequences) io::check_row(input.origin(), record, sequences.front());
  if (records.match_symbol) io::resolve_matches(input.origin(), sequences, *records.match_symbol);

  Alignment alignment{.origin = input.origin(), .declared_type = records.declared_type};
  for (io::SequenceRecord& record : sequences) {
    alignment.names.push_back(std::move(record.name));
    alignment.rows.push_back(io::in_upper_case(std::move(record.row)));
  }
  io::remove_sites(records.excluded, alignment);
  io::note_doubtful_dots(alignment);
  return alignment;
}

}  // namespace yoke::phylo
