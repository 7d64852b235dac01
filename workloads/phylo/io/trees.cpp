// Opens a file of trees, and detects whether it is Newick or NEXUS.

#include <fmt/format.h>

#include <utility>

#include "io/newick.hpp"
#include "io/nexus_trees.hpp"
#include "yoke/error.hpp"
#include "yoke/phylo/tree.hpp"

namespace yoke::phylo {
namespace io {
namespace {

/// The trees of a file. The constructor reads the first, so that a file without trees fails when it is opened.
class TreeFile final : public TreeSource {
 public:
  explicit TreeFile(const std::string& path) : input_(path), scanner_(input_) {
    if (scanner_.peek_token() == '#') {
      nexus_.emplace(scanner_);
    } else {
      skip_counts();
    }
    first_ = read();
    if (!first_) {
      throw BadInput(fmt::format("{} holds no tree; it needs Newick, or NEXUS with a TREES block", input_.origin()));
    }
  }

  std::optional<Tree> next() override { return first_ ? std::exchange(first_, std::nullopt) : read(); }
  std::optional<double> fraction_read() const override { return input_.fraction_read(); }

 private:
  /// Skips leading counts: PHYLIP writes the number of trees first, and PAML also the number of taxa.
  void skip_counts() {
    std::string digits;
    for (int i = 0; i < 2 && is_digit(scanner_.peek_token()); ++i) scanner_.append_while(digits, is_digit);
  }

  std::optional<Tree> read() {
    std::optional<Tree> tree = nexus_ ? nexus_->next(last_size_) : read_plain();
    if (tree) last_size_ = tree->nodes.size();
    scanner_.report_progress();
    return tree;
  }

  std::optional<Tree> read_plain() {
    while (scanner_.accept(';')) continue;
    if (scanner_.peek_token() == Scanner::end) return std::nullopt;
    if (scanner_.peek() != '(') {
      scanner_.reject_next("a tree, which starts with '('",
                           "a tree file is Newick or NEXUS, with any other text in [brackets]");
    }
    return read_newick(scanner_, last_size_);
  }

  files::TextInput input_;
  Scanner scanner_;
  std::optional<NexusTreeReader> nexus_;
  std::optional<Tree> first_;
  std::size_t last_size_ = 0;
};

}  // namespace
}  // namespace io

std::unique_ptr<TreeSource> read_trees(const std::string& path) { return std::make_unique<io::TreeFile>(path); }

}  // namespace yoke::phylo
