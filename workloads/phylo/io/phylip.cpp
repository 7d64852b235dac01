// A PHYLIP file does not say how long its names are, and seldom whether it is interleaved. So each way is tried, and
// the header's counts decide.

#include <fmt/format.h>

#include <span>
#include <tuple>

#include "io/alignment_formats.hpp"
#include "io/characters.hpp"

namespace yoke::phylo::io {
namespace {

enum class NameEnd : std::uint8_t { first_blank, tenth_column, two_blanks };

struct PhylipLine {
  std::string content;  ///< Not blank.
  std::uint64_t number = 0;
  bool after_blank = false;
};
using PhylipLines = std::span<const PhylipLine>;

struct PhylipHeader {
  bool has(char option) const { return options.find(option) != std::string::npos; }

  std::size_t taxa = 0;
  std::size_t sites = 0;
  std::string options;
};

/// The outcome of one way to read the file.
struct Reading {
  std::vector<Record> sequences;
  PhylipLines rest;
  std::string problem;  ///< Empty if the reading fits the header.
  std::uint64_t problem_line = 0;
  std::size_t whole_sequences = 0;
};

std::optional<PhylipHeader> parse_phylip_header(std::string_view line) {
  const std::optional<std::size_t> taxa = parse_count(take_word(line));
  const std::optional<std::size_t> sites = parse_count(take_word(line));
  std::string options = in_upper_case(std::string(line));
  std::erase_if(options, is_space);
  if (!taxa || !sites || options.find_first_not_of("ISGC") != std::string::npos) return std::nullopt;
  return PhylipHeader{*taxa, *sites, std::move(options)};
}

bool is_number(std::string_view word) { return !word.empty() && std::ranges::all_of(word, is_digit); }

/// Numbers among the letters count the sites for a human reader.
void append_sites(std::string& row, std::string_view line) {
  for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
    if (!is_number(word)) row += word;
  }
}

Record begin_record(const PhylipLine& line, NameEnd name_end) {
  std::string_view rest = name_end == NameEnd::tenth_column ? line.content : trimmed(line.content);
  std::string_view name;
  if (name_end == NameEnd::first_blank) {
    name = take_word(rest);
  } else {
    name = rest.substr(0, std::min(rest.find('\t'), name_end == NameEnd::tenth_column ? 10 : rest.find("  ")));
    rest.remove_prefix(name.size());
  }
  // A number that comes first may be the end of the name, so it must count against this reading.
  Record record{.name = std::string(trimmed(name)), .row = std::string(take_word(rest)), .line = line.number};
  append_sites(record.row, rest);
  return record;
}

Reading read_sequential(PhylipLines lines, const PhylipHeader& header, NameEnd name_end) {
  Reading reading;
  while (!lines.empty() && reading.sequences.size() < header.taxa) {
    std::string& row = reading.sequences.emplace_back(begin_record(lines.front(), name_end)).row;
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
  reading.rest = lines;
  return reading;
}

Reading read_interleaved(PhylipLines lines, const PhylipHeader& header, NameEnd name_end) {
  Reading reading;
  std::vector<Record>& sequences = reading.sequences;
  for (; !lines.empty() && sequences.size() < header.taxa; lines = lines.subspan(1)) {
    sequences.push_back(begin_record(lines.front(), name_end));
  }
  for (std::size_t turn = 0; !lines.empty(); lines = lines.subspan(1)) {
    Record& record = sequences[turn];
    if (turn == 0 && record.row.size() >= header.sites) break;
    std::string_view line = lines.front().content;
    if (is_number(trimmed(line))) continue;
    append_sites(record.row, line);
    turn = (turn + 1) % sequences.size();
  }
  reading.rest = lines;
  return reading;
}

bool is_plain_site(char site) {
  return (to_upper(site) >= 'A' && to_upper(site) <= 'Z') || site == '-' || site == '?' || site == '.' || site == '*';
}

/// PAML's files end in notes. They must not be mistaken for data that the header's counts leave out.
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

void judge_reading(Reading& reading, const PhylipHeader& header, NameEnd name_end, std::string_view layout) {
  const auto whole = [&](const Record& record) { return record.row.size() == header.sites && !record.name.empty(); };
  const std::vector<Record>& sequences = reading.sequences;
  reading.whole_sequences = static_cast<std::size_t>(std::ranges::count_if(sequences, whole));

  if (const auto odd = std::ranges::find_if_not(sequences, whole); odd != sequences.end()) {
    reading.problem_line = odd->line;
    reading.problem = fmt::format(
        "the sequence {} has {} sites if the file is {}, but the header says {}; correct the sequence or the header",
        files::excerpt(odd->name), odd->row.size(), layout, header.sites);
  } else if (sequences.size() < header.taxa) {
    reading.problem_line = sequences.back().line;
    reading.problem = fmt::format("the file ends after {} sequences, but the header says {}; is it truncated?",
                                  sequences.size(), header.taxa);
  } else if (!reading.rest.empty()) {
    const auto second = std::ranges::find_if(reading.rest, [&](const PhylipLine& line) {
      const std::optional<PhylipHeader> other = parse_phylip_header(line.content);
      return other && (other->taxa == header.taxa || &line == reading.rest.data());
    });
    if (second != reading.rest.end()) {
      reading.problem_line = second->number;
      reading.problem = "a second alignment begins here; put each in a file of its own";
    } else if (!are_notes(reading.rest, header, name_end)) {
      reading.problem_line = reading.rest.front().number;
      reading.problem = fmt::format("{} comes after the header's {} sequences of {} sites; correct the header",
                                    files::excerpt(reading.rest.front().content), header.taxa, header.sites);
    }
  }
}

/// Greater is better. A wrong reading takes names for sites, which shows if they hold digits or underscores.
auto merit(const Reading& reading) {
  const bool fits = reading.problem.empty();
  const bool plain = fits && std::ranges::all_of(reading.sequences, [](const Record& record) {
                       return std::ranges::all_of(record.row, is_plain_site);
                     });
  return std::tuple(fits, reading.whole_sequences, fits && reading.rest.empty(), plain);
}

/// PAML's option G adds "G count", and then either the genes' lengths on that line, or a gene's digit for each site.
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

std::vector<Record> choose_reading(const std::string& origin, PhylipLines lines, const PhylipHeader& header) {
  std::optional<Reading> best;
  std::optional<std::uint64_t> disputed_line;
  const auto consider = [&](Reading reading, NameEnd name_end, std::string_view layout) {
    judge_reading(reading, header, name_end, layout);
    if (!best || merit(reading) > merit(*best)) {
      best = std::move(reading);
      disputed_line.reset();
    } else if (reading.problem.empty() && reading.sequences != best->sequences && merit(reading) == merit(*best)) {
      disputed_line = std::ranges::mismatch(reading.sequences, best->sequences).in1->line;
    }
  };
  for (const NameEnd name_end : {NameEnd::first_blank, NameEnd::tenth_column, NameEnd::two_blanks}) {
    if (!header.has('I')) consider(read_sequential(lines, header, name_end), name_end, "sequential");
    if (header.has('I') || !header.has('S')) {
      consider(read_interleaved(lines, header, name_end), name_end, "interleaved");
    }
  }

  if (!best->problem.empty()) files::reject_line(origin, best->problem_line, best->problem);
  if (disputed_line) {
    files::reject_line(origin, *disputed_line,
                       "this PHYLIP file can be read in two ways that differ; add I (interleaved) or S (sequential) "
                       "after the header's counts, and put two blanks after each name");
  }
  return std::move(best->sequences);
}

}  // namespace

Records read_phylip(files::TextInput& input) {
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
  return {.sequences = choose_reading(input.origin(), data, *header), .match_symbol = '.'};
}

}  // namespace yoke::phylo::io
