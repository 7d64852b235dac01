#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "io/nexus.hpp"
#include "yoke/phylo/tree.hpp"

namespace yoke::phylo::io {

/// Reads the trees of all TREES blocks in a NEXUS file, and translates their tips' keys or numbers to taxon names.
class NexusTreeReader {
 public:
  explicit NexusTreeReader(Scanner& scanner) : scanner_(scanner), nexus_(scanner) {}

  std::optional<Tree> next(std::size_t expected_nodes);

 private:
  struct Taxon {
    std::string name;
    std::uint64_t last_tree = 0;  ///< The number of the last tree that had this taxon, to detect duplicates.
  };

  void read_translation();
  void translate(std::string& label);
  Tree read_tree(std::size_t expected_nodes);

  Scanner& scanner_;
  NexusReader nexus_;
  std::unordered_map<std::string, Taxon> translation_;
  std::uint64_t trees_read_ = 0;
};

}  // namespace yoke::phylo::io
