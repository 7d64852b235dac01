#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jobs/patterns.hpp"
#include "models/model.hpp"
#include "yoke/phylo/scorer.hpp"

namespace yoke::phylo {

/// Values for all that a likelihood depends on, besides the data and the topology.
struct Estimate {
  std::vector<Model> models;  ///< One for each partition.
  /// Each partition's rate: the factor by which its branches are longer than the tree's.
  std::vector<double> rates;
  std::vector<double> lengths;  ///< `lengths[i]` is the branch above node i + 1.
};

/// A set of sites that share a model.
struct Partition {
  std::string name;
  Model model;  ///< With all that is to be counted in the alignment filled in.
  Patterns patterns;
  /// The length of the partition's own tree, if the partition file gives it. That tree has only the taxa with data.
  std::optional<double> tree_length;
};

/// An alignment, divided into partitions. Without a partition file, all sites form one.
class PartitionedAlignment {
 public:
  /// Reads the models and the partition file of `options`. Throws what the constructor of `Scorer` does.
  PartitionedAlignment(const Alignment& alignment, const Options& options);

  /// Returns the partitions' rates on a tree. `tips` has each node's row. `lengths` is empty if the tree has none.
  std::vector<double> rates_on(const Tree& tree, std::span<const std::uint32_t> tips,
                               std::span<const double> lengths) const;
  /// Returns the model string or, if there is a partition file, the text of one that has all values of `estimate`.
  std::string describe(const Estimate& estimate, const Tree& tree, std::span<const std::uint32_t> tips) const;

  std::vector<Partition> partitions;
  /// The pattern of each site that is in a partition. The patterns of all partitions are numbered through.
  std::vector<std::uint32_t> pattern_of_site;
  std::size_t pattern_count = 0;
  /// Each of those sites' number in the alignment's file, from 1. Empty if no site is left out.
  std::vector<std::size_t> site_numbers;
  std::vector<std::string> notes;

 private:
  void divide(const Alignment& alignment, const Options& options);

  /// The CHARSET commands for `describe`. Empty without a partition file.
  std::string charsets_;
};

}  // namespace yoke::phylo
