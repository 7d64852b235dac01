#pragma once

#include "io/scanner.hpp"
#include "yoke/phylo/tree.hpp"

namespace yoke::phylo::io {

/// Turns the branch lengths of one clock tree into substitutions per site, by the annotations of MrBayes and BEAST.
class ClockAnnotations {
 public:
  /// Applies the annotations that the scanner has passed to a node other than the root.
  void apply(const Scanner& scanner, Tree::Node& node);
  /// Throws `BadInput` if only some branches have rates. Sets `is_in_time` for a tree from BEAST that has none.
  void finish(const Scanner& scanner, Tree& tree) const;

 private:
  std::size_t rated_ = 0;
  bool has_heights_ = false;
};

}  // namespace yoke::phylo::io
