// Reads partitions in RAxML's form, which has a line such as `GTR+G, gene1 = 1-100\3, 2-100\3` for each.

#include <fmt/format.h>

#include "io/alignment_formats.hpp"
#include "io/partition_forms.hpp"
#include "models/model.hpp"

namespace yoke::phylo::io {
namespace {

/// Returns the position of the first comma that is not in braces.
std::size_t find_comma_after_model(std::string_view text) {
  bool is_in_braces = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    is_in_braces = (is_in_braces || text[i] == '{') && text[i] != '}';
    if (text[i] == ',' && !is_in_braces) return i;
  }
  return std::string_view::npos;
}

/// RAxML 8 names only a data type for DNA, and marks counted frequencies by a final F and fitted ones by an X.
void set_raxml_model(std::string_view text, PartitionEntry& partition) {
  const std::string word = in_upper_case(std::string(text));
  if (word == "DNA" || word == "DNAF" || word == "DNAX") {
    partition.default_model = word == "DNAX" ? "GTR+FO+G4" : "GTR+F+G4";
    return;
  }
  if (word.empty() || word == "AA" || word == "PROT" || word == "PROTEIN" || word == "AUTO") return;
  partition.model = text;
  const std::string stem = word.substr(0, word.size() - 1);
  if ((word.back() == 'F' || word.back() == 'X') && !looks_like_model(text) && looks_like_model(stem)) {
    partition.model = stem + (word.back() == 'F' ? "+F" : "+FO");
  }
}

void read_raxml_line(std::string_view text, const files::TextInput& input, ListedPartitions& listed) {
  const auto reject = [&](std::string_view problem) { files::reject_line(input.origin(), input.line(), problem); };
  std::string_view rest = text;
  const std::string first_word = in_upper_case(std::string(take_word(rest)));
  if (first_word == "BEGIN" || first_word == "CHARSET") {
    reject("this is NEXUS without its first line; start the file with #NEXUS, and put the CHARSETs after BEGIN SETS;");
  }
  const std::size_t equals = text.find('=');
  const std::string_view head = text.substr(0, equals);
  const std::size_t comma = find_comma_after_model(head);
  const std::string_view name = trimmed(comma == std::string_view::npos ? head : head.substr(comma + 1));
  // Without this check, a model whose comma is missing would become part of the name.
  const bool lacks_comma = comma == std::string_view::npos && name.find_first_of(" \t;{") != std::string_view::npos;
  if (equals == std::string_view::npos || name.empty() || lacks_comma) {
    reject(fmt::format("expected #NEXUS or a line such as DNA, gene1 = 1-100, found {}; start a comment with #",
                       files::excerpt(text)));
  }
  PartitionEntry& partition = listed.partitions.emplace_back(PartitionEntry{std::string(name), input.line()});
  if (comma != std::string_view::npos) set_raxml_model(trimmed(head.substr(0, comma)), partition);

  const std::string_view ranges = text.substr(equals + 1, text.find('#', equals) - equals - 1);
  Scanner scanner(ranges, fmt::format("{}, line {}, in the ranges", input.origin(), input.line()));
  listed.lists.push_back({input.line(), read_site_items(scanner)});
  if (scanner.peek_token() != Scanner::end) reject("text follows the semicolon; give each partition its own line");
}

}  // namespace

ListedPartitions read_raxml_partitions(files::TextInput& input) {
  ListedPartitions listed;
  for (std::string line; !input.at_end();) {
    read_text_line(input, line);
    const std::string_view text = trimmed(line);
    if (!text.empty() && !text.starts_with('#')) read_raxml_line(text, input, listed);
  }
  return listed;
}

}  // namespace yoke::phylo::io
