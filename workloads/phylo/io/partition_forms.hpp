#pragma once

// The reader of each form of partition file.

#include <vector>

#include "io/nexus_sites.hpp"
#include "io/partition_file.hpp"

namespace yoke::phylo::io {

/// What the reader of either form returns: the partitions without their sites, and the lists that name those.
struct ListedPartitions {
  std::vector<PartitionEntry> partitions;
  std::vector<SiteList> lists;
  SiteSets sets;
};

ListedPartitions read_nexus_partitions(files::TextInput& input);
ListedPartitions read_raxml_partitions(files::TextInput& input);

}  // namespace yoke::phylo::io
