#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/nexus.hpp"

namespace yoke::phylo::io {

/// Follows the NEXUS commands that name and exclude sites: CHARSET, EXSET, ELIMINATE, and MrBayes's EXCLUDE and
/// INCLUDE.
class ExcludedSites {
 public:
  /// Reads the rest of the current command and returns true, if it is one of those.
  bool read(NexusReader& nexus, Scanner& scanner);
  /// Returns for each site whether it is excluded after the last command. Throws `BadInput` for a bad list.
  std::vector<bool> among(std::size_t sites, const std::string& origin) const;

 private:
  struct SiteList {
    std::uint64_t line = 0;
    std::vector<std::string> items;  ///< Ranges such as `1-9\3` and names of sets, in upper case.
    bool is_vector = false;          ///< Whether the items are a 0 or 1 for each site.
  };
  struct Change {
    SiteList list;
    bool excludes = true;
  };

  void mark(const SiteList& start, bool excludes, std::vector<bool>& excluded, const std::string& origin) const;

  std::map<std::string, SiteList> named_;
  std::optional<SiteList> active_set_;
  std::vector<Change> changes_;
};

}  // namespace yoke::phylo::io
