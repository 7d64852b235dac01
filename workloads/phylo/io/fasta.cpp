// Reads alignments in FASTA format. A sequence's name is the first word of its header.

#include "io/alignment_formats.hpp"
#include "io/characters.hpp"

namespace yoke::phylo::io {

ParsedAlignment read_fasta(files::TextInput& input) {
  std::vector<SequenceRecord> sequences;
  std::string line;
  while (!input.at_end()) {
    read_text_line(input, line);
    const std::string_view content = trimmed(line);
    if (content.empty() || content.starts_with(';')) continue;
    if (content.starts_with('>')) {
      std::string_view header = content.substr(1);
      const std::string_view name = take_word(header);
      if (name.empty()) files::reject_line(input.origin(), input.line(), "the header has no name; put one after '>'");
      sequences.push_back({.name = std::string(name), .line = input.line()});
    } else if (sequences.empty()) {
      files::reject_line(input.origin(), input.line(), "expected a FASTA header, which starts with '>'");
    } else if (line.find('>') != std::string::npos) {
      files::reject_line(input.origin(), input.line(),
                         "a '>' comes inside a sequence; were files joined without a final newline? Start each header "
                         "on its own line");
    } else {
      std::erase_if(line, is_space);
      sequences.back().row += line;
    }
  }
  return {.sequences = std::move(sequences)};
}

}  // namespace yoke::phylo::io
