#pragma once

#include "io/scanner.hpp"
#include "yoke/phylo/tree.hpp"

namespace yoke::phylo::io {

/// Reads one tree and its semicolon, which may be missing at the end of the input.
///
/// `expected_nodes` is how many nodes to reserve. A file's trees tend to be equally large, so pass the last one's size.
Tree read_newick(Scanner& scanner, std::size_t expected_nodes = 0, std::string name = {});

inline bool is_tip(const Tree& tree, std::size_t node) {
  return node + 1 == tree.nodes.size() || tree.nodes[node + 1].parent != node;
}

}  // namespace yoke::phylo::io
