#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "io/scanner.hpp"

namespace yoke::phylo::io {

/// One option of a NEXUS command: `name` or `name=value`.
struct NexusOption {
  std::string name;  ///< In upper case.
  std::string value;
};

/// Iterates over the commands of a NEXUS file. It handles TAXA blocks itself, and leaves other commands to its caller.
class NexusReader {
 public:
  /// Consumes the leading "#NEXUS". `scanner` must outlive this object.
  explicit NexusReader(Scanner& scanner);

  /// Advances to the next command inside a block and consumes its name. The caller must read or skip the rest of it.
  /// Returns false at the end of the file, even if a block is still open.
  bool next_command();
  /// The names of the current block and command, in upper case. The first command of each block is BEGIN.
  const std::string& block() const { return block_; }
  const std::string& command() const { return command_; }

  std::string word() { return scanner_.word<';', '=', ','>(); }
  /// Reads the command's next option. At the command's end, it consumes the semicolon and returns nothing.
  std::optional<NexusOption> next_option();
  std::size_t positive_count(const NexusOption& option) const;
  void skip_command();

  /// Returns the taxon names of the latest TAXA block.
  const std::vector<std::string>& taxa() const { return taxa_; }
  /// If `label` is the number of a taxon, replaces it by that taxon's name, unless some taxon has `label` as its name.
  void resolve_number(std::string& label) const;

 private:
  void read_taxa_command();
  void read_taxon_labels();

  Scanner& scanner_;
  std::string block_;
  std::string command_;
  std::optional<std::size_t> taxon_count_;
  std::vector<std::string> taxa_;
  std::unordered_set<std::string> taxon_set_;
};

}  // namespace yoke::phylo::io
