#include "jobs/taxa.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/program.hpp"
#include "yoke/error.hpp"

namespace yoke::phylo {
namespace {

std::string with_underscores(std::string name) {
  std::ranges::replace(name, ' ', '_');
  return name;
}

/// Formats the first few names for an error message.
std::string list_names(std::vector<std::string> names) {
  constexpr std::size_t max_listed = 10;
  const std::size_t count = names.size();
  names.resize(std::min(count, max_listed));
  return fmt::format("'{}'{}", fmt::join(names, "', '"),
                     count > max_listed ? fmt::format(" and {} more", count - max_listed) : "");
}

std::vector<bool> find_inner_nodes(const Tree& tree) {
  std::vector<bool> is_inner(tree.nodes.size());
  for (std::size_t node = 1; node < tree.nodes.size(); ++node) {
    if (tree.nodes[node].parent >= node) reject_tree(tree, "a node must come after its parent");
    is_inner[tree.nodes[node].parent] = true;
  }
  return is_inner;
}

}  // namespace

void reject_tree(const Tree& tree, std::string_view cause) {
  throw BadInput(fmt::format("{}{}{}", tree.origin, tree.origin.empty() ? "" : ": ", cause));
}

TaxonIndex::TaxonIndex(const Alignment& alignment)
    : origin_(alignment.origin.empty() ? "the alignment" : alignment.origin), names_(alignment.names) {
  for (std::uint32_t row = 0; row < names_.size(); ++row) {
    if (!rows_.emplace(names_[row], row).second) {
      throw BadInput(fmt::format("{} has the taxon '{}' twice", origin_, names_[row]));
    }
  }
  for (std::uint32_t row = 0; row < names_.size(); ++row) rows_.emplace(with_underscores(names_[row]), row);
}

std::vector<std::uint32_t> TaxonIndex::rows_of(const Tree& tree) const {
  if (tree.nodes.size() < 2) reject_tree(tree, "the tree has no branch");
  const std::vector<bool> is_inner = find_inner_nodes(tree);
  std::vector<std::uint32_t> rows(tree.nodes.size(), kernels::none);
  std::vector<bool> is_matched(names_.size());
  std::vector<std::string> unknown;
  for (std::size_t node = 0; node < rows.size(); ++node) {
    if (is_inner[node]) continue;
    const std::string& name = tree.nodes[node].label;
    auto found = rows_.find(name);
    if (found == rows_.end()) found = rows_.find(with_underscores(name));
    if (found == rows_.end()) {
      unknown.push_back(name);
      continue;
    }
    if (is_matched[found->second]) reject_tree(tree, fmt::format("the tree has the taxon '{}' twice", name));
    is_matched[rows[node] = found->second] = true;
  }

  std::vector<std::string> left_out;
  for (std::size_t row = 0; row < names_.size(); ++row) {
    if (!is_matched[row]) left_out.push_back(names_[row]);
  }
  std::vector<std::string> faults;
  if (!unknown.empty()) faults.push_back(fmt::format("the tree has {}, which {} lacks", list_names(unknown), origin_));
  if (!left_out.empty())
    faults.push_back(fmt::format("the tree lacks {}, which {} has", list_names(left_out), origin_));
  if (!faults.empty()) reject_tree(tree, fmt::to_string(fmt::join(faults, "; ")));
  return rows;
}

}  // namespace yoke::phylo
