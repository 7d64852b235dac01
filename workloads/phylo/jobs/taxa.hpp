#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "yoke/phylo/alignment.hpp"
#include "yoke/phylo/tree.hpp"

namespace yoke::phylo {

/// Matches a tree's tips to the rows of an alignment by name. If a name has no exact match, blanks and underscores
/// count as equal.
class TaxonIndex {
 public:
  explicit TaxonIndex(const Alignment& alignment);

  /// Returns each node's row, or `kernels::none` for an inner node. Throws `BadInput` unless tips and rows match one to
  /// one.
  std::vector<std::uint32_t> rows_of(const Tree& tree) const;

 private:
  std::uint32_t row_of(const std::string& name) const;

  std::string origin_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::uint32_t> rows_;
  /// By the names with underscores for punctuation. It has `none` where two names become one.
  std::unordered_map<std::string, std::uint32_t> rewritten_rows_;
};

/// Throws `BadInput`, with the tree's origin in front of `cause`.
[[noreturn]] void reject_tree(const Tree& tree, std::string_view cause);

}  // namespace yoke::phylo
