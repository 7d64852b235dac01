#pragma once

// Reads and writes the files that divide an alignment's sites into partitions.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::phylo::io {

/// One partition, as a file describes it.
struct PartitionEntry {
  std::string name;
  std::uint64_t line = 0;
  std::string model;  ///< Empty if the file gives none.
  /// The model that the file implies by RAxML's word `DNA`, for the case that the user gives none either.
  std::string default_model;
  /// The number in braces that IQ-TREE writes after the name: the length of the partition's own tree.
  std::optional<double> tree_length;
  std::vector<std::size_t> sites;  ///< In ascending order, counted from 0.
};

/// The partitions of a file. No site is in two of them, and each has a name of its own.
struct PartitionFile {
  std::string origin;
  std::vector<PartitionEntry> partitions;
  std::vector<bool> excluded;  ///< For each site, whether the file excludes it.
};

/// Reads a file in NEXUS or RAxML form, for an alignment of `sites` sites. Throws `BadInput` or `IoError`.
PartitionFile read_partition_file(const std::string& path, std::size_t sites);

/// Returns NEXUS's CHARSET commands for the partitions, on one line.
std::string format_charsets(std::span<const PartitionEntry> partitions);
/// Returns one line of NEXUS that `read_partition_file` and IQ-TREE read. It has `charsets`, and the partitions' names,
/// models and tree lengths.
std::string format_partition_file(std::string_view charsets, std::span<const PartitionEntry> partitions);

}  // namespace yoke::phylo::io
