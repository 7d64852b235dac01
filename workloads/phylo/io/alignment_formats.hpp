#pragma once

// The reader of each alignment format, and what these readers share.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/text_input.hpp"
#include "yoke/phylo/alignment.hpp"

namespace yoke::phylo::io {

/// One sequence as the file has it. `read_alignment` later checks the names and lengths, and converts to upper case.
struct SequenceRecord {
  bool operator==(const SequenceRecord&) const = default;

  std::string name;
  std::string row;
  std::uint64_t line = 0;  ///< The line on which the name appears.
};

/// What the reader of a format returns.
struct ParsedAlignment {
  std::vector<SequenceRecord> sequences;
  std::optional<DataType> declared_type;
  /// The symbol that means "the same letter as in the first sequence", if the format has one.
  std::optional<char> match_symbol;
  std::vector<bool> excluded;  ///< For each site, whether the file excludes it. It may be empty.
};

ParsedAlignment read_fasta(files::TextInput& input);
ParsedAlignment read_phylip(files::TextInput& input);
ParsedAlignment read_nexus_alignment(files::TextInput& input);

[[noreturn]] void reject_repeated_name(const std::string& origin, const SequenceRecord& record,
                                       std::uint64_t earlier_line);

/// Guesses the length of a sequence for an error message, after one line took it from `before` sites to `after`, past
/// the `wanted` number. That line may belong to the next sequence, so the count nearer to `wanted` is the likelier one.
inline std::size_t likely_sites(std::size_t before, std::size_t after, std::size_t wanted) {
  return before > 0 && wanted - before <= after - wanted ? before : after;
}

/// Reads the next line into `line`, with no-break spaces replaced by plain ones. Throws `BadInput` if it is not text.
void read_text_line(files::TextInput& input, std::string& line);

}  // namespace yoke::phylo::io
