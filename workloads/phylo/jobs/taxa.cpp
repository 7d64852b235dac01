#include "jobs/taxa.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "io/characters.hpp"
#include "kernels/program.hpp"
#include "yoke/error.hpp"

namespace yoke::phylo {
namespace {

/// Programs write underscores for the blanks and punctuation in a name, and differ in which they keep.
std::string with_underscores(std::string name) {
  const auto is_kept = [](char each) {
    return io::is_digit(each) || (io::to_upper(each) >= 'A' && io::to_upper(each) <= 'Z') || each == '-' || each == '.';
  };
  std::ranges::replace_if(name, std::not_fn(is_kept), '_');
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
  for (std::uint32_t row = 0; row < names_.size(); ++row) {
    const auto [entry, is_new] = rewritten_rows_.emplace(with_underscores(names_[row]), row);
    if (!is_new) entry->second = kernels::none;
  }
}

std::uint32_t TaxonIndex::row_of(const std::string& name) const {
  if (const auto exact = rows_.find(name); exact != rows_.end()) return exact->second;
  const auto rewritten = rewritten_rows_.find(with_underscores(name));
  return rewritten == rewritten_rows_.end() ? kernels::none : rewritten->second;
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
    const std::uint32_t row = row_of(name);
    if (row == kernels::none) {
      unknown.push_back(name);
      continue;
    }
    if (is_matched[row]) reject_tree(tree, fmt::format("the tree has the taxon '{}' twice", name));
    is_matched[rows[node] = row] = true;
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
