#include "io/nexus_trees.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/newick.hpp"

namespace yoke::phylo::io {

std::optional<Tree> NexusTreeReader::next(std::size_t expected_nodes) {
  while (nexus_.next_command()) {
    const std::string& command = nexus_.command();
    const bool is_relevant = nexus_.block() == "TREES";
    if (is_relevant && (command == "TREE" || command == "UTREE")) return read_tree(expected_nodes);
    if (is_relevant && command == "TRANSLATE") {
      read_translation();
      continue;
    }
    if (command == "BEGIN") translation_ = decltype(translation_)();
    nexus_.skip_command();
  }
  return std::nullopt;
}

void NexusTreeReader::read_translation() {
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

void NexusTreeReader::translate(std::string& label) {
  auto entry = translation_.find(label);
  if (entry == translation_.end()) {
    std::string name = label;
    nexus_.resolve_number(name);
    if (name == label) return;
    entry = translation_.emplace(label, Taxon{std::move(name)}).first;
  }
  Taxon& taxon = entry->second;
  // Refuse duplicates here: a short key repeated for a long name would take far more memory than the file's size.
  if (std::exchange(taxon.last_tree, trees_read_) == trees_read_) {
    scanner_.reject(fmt::format("the tree has the taxon {} twice; give each tip its own", files::excerpt(taxon.name)));
  }
  label = taxon.name;
}

Tree NexusTreeReader::read_tree(std::size_t expected_nodes) {
  scanner_.accept('*');
  std::string name = scanner_.word<'=', ';', '('>();
  if (!scanner_.accept('=')) {
    scanner_.reject_next("'=' after the tree's name", "a name with blanks needs single quotes");
  }

  Tree tree = read_newick(scanner_, expected_nodes, std::move(name));
  ++trees_read_;
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (is_tip(tree, node)) translate(tree.nodes[node].label);
  }
  return tree;
}

}  // namespace yoke::phylo::io
