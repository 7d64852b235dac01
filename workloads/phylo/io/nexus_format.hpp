#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "io/nexus.hpp"
#include "yoke/phylo/alignment.hpp"

namespace yoke::phylo::io {

/// The settings of a NEXUS FORMAT command: the matrix's data type and layout, and what each of its symbols means.
class NexusFormat {
 public:
  /// What `site` returns for MATCHCHAR. It cannot be confused with a letter of the matrix, since '[' starts a comment.
  static constexpr char match = '[';

  NexusFormat();

  /// Reads the options of a FORMAT command, up to and including its semicolon.
  void read(NexusReader& nexus, Scanner& scanner);

  std::optional<DataType> type() const { return type_; }
  bool interleaved() const { return interleaved_; }

  /// Returns the upper-case letter that `symbol` stands for.
  char site(char symbol) const { return sites_[static_cast<unsigned char>(symbol)]; }
  /// Reads a set such as {AG} or (A,G), and returns the narrowest ambiguity code that covers all its members.
  char read_set(Scanner& scanner) const;

 private:
  void define(char symbol, char meaning);
  void apply(const NexusOption& option, const Scanner& scanner);
  void read_equate(Scanner& definitions);

  std::optional<DataType> type_;
  bool is_mixed_ = false;  ///< Whether the matrix has both DNA and proteins.
  bool interleaved_ = false;
  std::array<char, 256> sites_{};
};

}  // namespace yoke::phylo::io
