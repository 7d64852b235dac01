#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "yoke/export.h"

namespace yoke::phylo {

/// A phylogenetic tree, rooted or unrooted. A node may have any number of children.
struct Tree {
  struct Node {
    bool operator==(const Node&) const = default;

    std::size_t parent = 0;        ///< The index of the parent, which is an earlier node. The root has 0.
    std::string label;             ///< A tip's taxon, or an inner node's annotation, such as a support value.
    std::optional<double> length;  ///< The length of the branch to the parent, if it has one.
  };

  std::string name;    ///< The name that a NEXUS file gives the tree. Newick has none.
  std::string origin;  ///< Where the tree came from, such as "x.nwk, line 3". Error messages quote it.
  /// The nodes in preorder: the root comes first, and each node is directly followed by its descendants.
  std::vector<Node> nodes;
  /// Whether the lengths are times, because the tree comes from BEAST without its clock rates. Where a file has those
  /// rates, the readers apply them, so that lengths are substitutions per site.
  bool is_in_time = false;
};

/// A sequence of trees that is read one tree at a time. Derive from it to give a `Scorer` trees of your own.
class YOKE_API TreeSource {
 public:
  virtual ~TreeSource() = default;
  /// Returns the next tree, or nothing after the last. Throws `BadInput` or `IoError`.
  virtual std::optional<Tree> next() = 0;
  /// Returns how much of the input has been read, from 0 to 1, or nothing if the input's size is unknown.
  virtual std::optional<double> fraction_read() const { return std::nullopt; }
};

/// Opens a Newick or NEXUS file, plain or compressed, whose trees are then read on demand. The path `-` means
/// standard input.
///
/// Throws `BadInput` if the file has no tree or the first is malformed, and `IoError` if it cannot be read.
YOKE_API std::unique_ptr<TreeSource> read_trees(const std::string& path);

/// Parses one tree in Newick format. Throws `BadInput` unless `text` holds exactly one well-formed tree.
YOKE_API Tree parse_newick(std::string_view text);

/// Formats a tree as one line of Newick that ends in a semicolon. `parse_newick` reads it back to the same nodes.
///
/// Throws `InvalidArgument` if a length is not finite, or a label holds a control character.
YOKE_API std::string to_newick(const Tree& tree);

}  // namespace yoke::phylo
