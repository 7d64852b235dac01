#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/text_input.hpp"
#include "yoke/phylo/alignment.hpp"

namespace yoke::phylo::io {

/// A sequence as the file has it. `read_alignment` checks names and lengths, and sets the letter case.
struct Record {
  bool operator==(const Record&) const = default;

  std::string name;
  std::string row;
  std::uint64_t line = 0;  ///< Of its name.
};

struct Records {
  std::vector<Record> sequences;
  std::optional<DataType> declared_type;
  /// Stands for the first sequence's letter.
  std::optional<char> match_symbol;
};

Records read_fasta(files::TextInput& input);
Records read_phylip(files::TextInput& input);
Records read_nexus_alignment(files::TextInput& input);

[[noreturn]] void reject_repeated_name(const std::string& origin, const Record& record, std::uint64_t earlier_line);

/// For messages about a row that a line took from `before` sites to `after`, past those `wanted`. That line may be the
/// next sequence's, so the nearer count is the likelier.
inline std::size_t likely_sites(std::size_t before, std::size_t after, std::size_t wanted) {
  return before > 0 && wanted - before <= after - wanted ? before : after;
}

/// Replaces `line` by the next one, with plain spaces for no-break ones. Throws `BadInput` if that is not text.
void read_text_line(files::TextInput& input, std::string& line);

}  // namespace yoke::phylo::io
