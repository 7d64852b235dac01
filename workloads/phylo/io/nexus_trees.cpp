#include "io/nexus_trees.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/newick.hpp"

namespace yoke::phylo::io {

std::optional<Tree> NexusTrees::next(std::size_t expected_nodes) {
  while (nexus_.next_command()) {
    const std::string& command = nexus_.command();
    const bool ours = nexus_.block() == "TREES";
    if (ours && (command == "TREE" || command == "UTREE")) return read_tree(expected_nodes);
    if (ours && command == "TRANSLATE") {
      read_translation();
      continue;
    }
    if (command == "BEGIN") translation_ = decltype(translation_)();
    nexus_.skip_command();
  }
  return std::nullopt;
}

void NexusTrees::read_translation() {
  while (!scanner_.accept(';')) {
    const std::string key = scanner_.word<',', ';'>();
    std::string name = scanner_.word<',', ';'>();
    if (name.empty()) scanner_.reject_next("a key and a taxon's name in TRANSLATE");
    if (!translation_.emplace(key, Taxon{std::move(name)}).second) {
      scanner_.reject(fmt::format("TRANSLATE has the key {} twice; give each taxon its own", files::excerpt(key)));
    }
    if (!scanner_.accept(',') && scanner_.peek_token() != ';') {
      scanner_.reject_next("',' or ';' in TRANSLATE", "a name with blanks needs single quotes");
    }
  }
}

void NexusTrees::translate(std::string& label) {
  auto entry = translation_.find(label);
  if (entry == translation_.end()) {
    std::string name = label;
    nexus_.resolve_number(name);
    if (name == label) return;
    entry = translation_.emplace(label, Taxon{std::move(name)}).first;
  }
  Taxon& taxon = entry->second;
  // Repeats of a short key for a long name would take memory out of all proportion to the file.
  if (std::exchange(taxon.last_tree, trees_read_) == trees_read_) {
    scanner_.reject(fmt::format("the tree has the taxon {} twice; give each tip its own", files::excerpt(taxon.name)));
  }
  label = taxon.name;
}

Tree NexusTrees::read_tree(std::size_t expected_nodes) {
  scanner_.accept('*');
  std::string name = scanner_.word<'=', ';', '('>();
  if (!scanner_.accept('=')) {
    scanner_.reject_next("'=' after the tree's name", "a name with blanks needs single quotes");
  }

  Tree tree = read_newick(scanner_, expected_nodes);
  tree.name = std::move(name);
  ++trees_read_;
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (is_tip(tree, node)) translate(tree.nodes[node].label);
  }
  return tree;
}

}  // namespace yoke::phylo::io
