// Reads alignments in PHYLIP format. Such a file does not say where its names end, and seldom says whether it is
// interleaved. So the reader tries every interpretation, and keeps the one that best matches the header's counts.

#include <fmt/format.h>

#include <span>
#include <tuple>

#include "io/alignment_formats.hpp"
#include "io/characters.hpp"
#include "text/numbers.hpp"

namespace yoke::phylo::io {
namespace {

/// The conventions for where a sequence's name ends.
enum class NameEnd : std::uint8_t { first_blank, tenth_column, two_blanks };

/// A line of the file that is not blank.
struct PhylipLine {
  std::string content;
  std::uint64_t number = 0;
  bool after_blank = false;  ///< Whether a blank line comes right before it.
};
using PhylipLines = std::span<const PhylipLine>;

/// The file's first line: the two counts, and any option letters.
struct PhylipHeader {
  bool has(char option) const { return options.find(option) != std::string::npos; }

  std::size_t taxa = 0;
  std::size_t sites = 0;
  std::string options;
};

/// The result of reading the file with one convention for names, as either sequential or interleaved.
struct Interpretation {
  std::vector<SequenceRecord> sequences;
  PhylipLines rest;     ///< The lines left over after the last sequence.
  std::string problem;  ///< Why the result does not match the header. Empty if it does.
  std::uint64_t problem_line = 0;
  std::size_t complete_sequences = 0;
};

std::optional<PhylipHeader> parse_phylip_header(std::string_view line) {
  const std::optional<std::size_t> taxa = parse_number<std::size_t>(take_word(line));
  const std::optional<std::size_t> sites = parse_number<std::size_t>(take_word(line));
  std::string options = in_upper_case(std::string(line));
  std::erase_if(options, is_space);
  if (!taxa || !sites || options.find_first_not_of("ISGC") != std::string::npos) return std::nullopt;
  return PhylipHeader{*taxa, *sites, std::move(options)};
}

bool is_number(std::string_view word) { return !word.empty() && std::ranges::all_of(word, is_digit); }

/// Appends the letters of a line to `row`. It skips numbers, which some files insert to show the position.
void append_sites(std::string& row, std::string_view line) {
  for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
    if (!is_number(word)) row += word;
  }
}

SequenceRecord begin_record(const PhylipLine& line, NameEnd name_end) {
  std::string_view rest = name_end == NameEnd::tenth_column ? line.content : trimmed(line.content);
  std::string_view name;
  if (name_end == NameEnd::first_blank) {
    name = take_word(rest);
  } else {
    name = rest.substr(0, std::min(rest.find('\t'), name_end == NameEnd::tenth_column ? 10 : rest.find("  ")));
    rest.remove_prefix(name.size());
  }
  // The first word is kept even if it is a number. It may be the end of the name, and must then make this row too long.
  SequenceRecord record{.name = std::string(trimmed(name)), .row = std::string(take_word(rest)), .line = line.number};
  append_sites(record.row, rest);
  return record;
}

Interpretation read_sequential(PhylipLines lines, const PhylipHeader& header, NameEnd name_end) {
  Interpretation candidate;
  while (!lines.empty() && candidate.sequences.size() < header.taxa) {
    std::string& row = candidate.sequences.emplace_back(begin_record(lines.front(), name_end)).row;
    for (lines = lines.subspan(1); !lines.empty() && row.size() < header.sites; lines = lines.subspan(1)) {
      const std::size_t before = row.size();
      append_sites(row, lines.front().content);
      if (row.size() > header.sites) {
        row.resize(likely_sites(before, row.size(), header.sites));
        break;
      }
    }
    if (row.size() != header.sites) break;
  }
  candidate.rest = lines;
  return candidate;
}

Interpretation read_interleaved(PhylipLines lines, const PhylipHeader& header, NameEnd name_end) {
  Interpretation candidate;
  std::vector<SequenceRecord>& sequences = candidate.sequences;
  for (; !lines.empty() && sequences.size() < header.taxa; lines = lines.subspan(1)) {
    sequences.push_back(begin_record(lines.front(), name_end));
  }
  for (std::size_t taxon = 0; !lines.empty(); lines = lines.subspan(1)) {
    SequenceRecord& record = sequences[taxon];
    if (taxon == 0 && record.row.size() >= header.sites) break;
    std::string_view line = lines.front().content;
    if (is_number(trimmed(line))) continue;
    append_sites(record.row, line);
    taxon = (taxon + 1) % sequences.size();
  }
  candidate.rest = lines;
  return candidate;
}

bool is_plain_site(char site) {
  return (to_upper(site) >= 'A' && to_upper(site) <= 'Z') || site == '-' || site == '?' || site == '.' || site == '*';
}

/// Returns whether the lines left over are free text, which PAML's files end in, and not data that the header's counts
/// leave out.
bool are_notes(PhylipLines rest, const PhylipHeader& header, NameEnd name_end) {
  if (!rest.front().after_blank) return false;
  if (read_sequential(rest, {.taxa = 1, .sites = header.sites}, name_end).sequences[0].row.size() == header.sites) {
    return false;
  }
  std::string first;
  append_sites(first, rest.front().content);
  if (!std::ranges::all_of(first, is_plain_site)) return true;
  if (rest.size() < header.taxa) return true;
  return !std::ranges::all_of(rest.first(header.taxa), [&](const PhylipLine& line) {
    std::string row;
    append_sites(row, line.content);
    return row.size() == first.size();
  });
}

/// Compares an interpretation with the header, and fills in its `problem` and its count of complete sequences.
void check_against_header(Interpretation& candidate, const PhylipHeader& header, NameEnd name_end,
                          std::string_view layout) {
  const auto is_complete = [&](const SequenceRecord& record) {
    return record.row.size() == header.sites && !record.name.empty();
  };
  const std::vector<SequenceRecord>& sequences = candidate.sequences;
  candidate.complete_sequences = static_cast<std::size_t>(std::ranges::count_if(sequences, is_complete));

  if (const auto bad = std::ranges::find_if_not(sequences, is_complete); bad != sequences.end()) {
    candidate.problem_line = bad->line;
    candidate.problem = fmt::format(
        "the sequence {} has {} sites if the file is {}, but the header says {}; correct the sequence or the header",
        files::excerpt(bad->name), bad->row.size(), layout, header.sites);
  } else if (sequences.size() < header.taxa) {
    candidate.problem_line = sequences.back().line;
    candidate.problem = fmt::format("the file ends after {} sequences, but the header says {}; is it truncated?",
                                    sequences.size(), header.taxa);
  } else if (!candidate.rest.empty()) {
    const auto second = std::ranges::find_if(candidate.rest, [&](const PhylipLine& line) {
      const std::optional<PhylipHeader> other = parse_phylip_header(line.content);
      return other && (other->taxa == header.taxa || &line == candidate.rest.data());
    });
    if (second != candidate.rest.end()) {
      candidate.problem_line = second->number;
      candidate.problem = "a second alignment begins here; put each in a file of its own";
    } else if (!are_notes(candidate.rest, header, name_end)) {
      candidate.problem_line = candidate.rest.front().number;
      candidate.problem = fmt::format("{} comes after the header's {} sequences of {} sites; correct the header",
                                      files::excerpt(candidate.rest.front().content), header.taxa, header.sites);
    }
  }
}

/// Ranks an interpretation; greater is better. A wrong one takes names for sites, which shows if they hold digits or
/// underscores.
auto rank(const Interpretation& candidate) {
  const bool fits = candidate.problem.empty();
  const bool plain = fits && std::ranges::all_of(candidate.sequences, [](const SequenceRecord& record) {
                       return std::ranges::all_of(record.row, is_plain_site);
                     });
  return std::tuple(fits, candidate.complete_sequences, fits && candidate.rest.empty(), plain);
}

/// Skips the lines of PAML's option G: "G count", followed either by the genes' lengths on the same line, or by lines
/// with the digit of a gene for each site.
PhylipLines skip_gene_marks(PhylipLines lines) {
  if (lines.empty()) return lines;
  std::string_view first = trimmed(lines.front().content);
  if (!first.starts_with('G')) return lines;
  first.remove_prefix(1);
  if (!is_number(take_word(first))) return lines;
  const auto marks = [](char mark) { return is_digit(mark) || is_space(mark); };
  do {
    lines = lines.subspan(1);
  } while (trimmed(first).empty() && !lines.empty() && std::ranges::all_of(lines.front().content, marks));
  return lines;
}

std::vector<PhylipLine> read_phylip_lines(files::TextInput& input) {
  std::vector<PhylipLine> lines;
  std::string line;
  for (bool after_blank = false; !input.at_end(); after_blank = trimmed(line).empty()) {
    read_text_line(input, line);
    if (!trimmed(line).empty()) lines.push_back({line, input.line(), after_blank});
  }
  return lines;
}

/// Returns the sequences of the best interpretation. Throws `BadInput` if none fits, or two that differ are tied.
std::vector<SequenceRecord> choose_interpretation(const std::string& origin, PhylipLines lines,
                                                  const PhylipHeader& header) {
  std::optional<Interpretation> best;
  std::optional<std::uint64_t> ambiguous_line;
  const auto consider = [&](Interpretation candidate, NameEnd name_end, std::string_view layout) {
    check_against_header(candidate, header, name_end, layout);
    if (!best || rank(candidate) > rank(*best)) {
      best = std::move(candidate);
      ambiguous_line.reset();
    } else if (candidate.problem.empty() && candidate.sequences != best->sequences && rank(candidate) == rank(*best)) {
      ambiguous_line = std::ranges::mismatch(candidate.sequences, best->sequences).in1->line;
    }
  };
  for (const NameEnd name_end : {NameEnd::first_blank, NameEnd::tenth_column, NameEnd::two_blanks}) {
    if (!header.has('I')) consider(read_sequential(lines, header, name_end), name_end, "sequential");
    if (header.has('I') || !header.has('S')) {
      consider(read_interleaved(lines, header, name_end), name_end, "interleaved");
    }
  }

  if (!best->problem.empty()) files::reject_line(origin, best->problem_line, best->problem);
  if (ambiguous_line) {
    files::reject_line(origin, *ambiguous_line,
                       "this PHYLIP file can be read in two ways that differ; add I (interleaved) or S (sequential) "
                       "after the header's counts, and put two blanks after each name");
  }
  return std::move(best->sequences);
}

}  // namespace

ParsedAlignment read_phylip(files::TextInput& input) {
  std::string first;
  read_text_line(input, first);
  const std::optional<PhylipHeader> header = parse_phylip_header(first);
  if (!header || header->taxa == 0 || header->sites == 0) {
    files::reject_line(
        input.origin(), input.line(),
        fmt::format("the PHYLIP header is {}; it needs the numbers of sequences and of sites, both above "
                    "0, and may add the options I, S, G and C",
                    files::excerpt(first)));
  }
  const std::vector<PhylipLine> lines = read_phylip_lines(input);
  const PhylipLines data = header->has('G') ? skip_gene_marks(lines) : lines;
  if (data.empty())
    files::reject_line(input.origin(), input.line(), "no sequences follow the header; is the file truncated?");
  return {.sequences = choose_interpretation(input.origin(), data, *header), .match_symbol = '.'};
}

}  // namespace yoke::phylo::io
