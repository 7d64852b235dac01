#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/nexus.hpp"

namespace yoke::phylo::io {

/// A list of sites, as a file gives it.
struct SiteList {
  std::uint64_t line = 0;
  std::vector<std::string> items;  ///< Ranges such as `1-9\3` and names of sets, in upper case.
  bool is_vector = false;          ///< Whether the items are a 0 or 1 for each site.
};

/// Reads the items of a list, up to a semicolon or the end. It joins the parts of a range that blanks separate.
std::vector<std::string> read_site_items(Scanner& scanner);

/// Follows the NEXUS commands that name and exclude sites: CHARSET, EXSET, ELIMINATE, and MrBayes's EXCLUDE and
/// INCLUDE.
class SiteSets {
 public:
  struct NamedSet {
    std::string name;  ///< In the file's letter case.
    SiteList list;
    /// The line of an earlier CHARSET that has the same name and other sites, or 0.
    std::uint64_t replaced_line = 0;
  };

  /// Reads the rest of the current command and returns true, if it is one of those.
  bool read(NexusReader& nexus, Scanner& scanner);

  /// Returns the CHARSETs in the order of the file.
  const std::vector<NamedSet>& named() const { return named_; }
  /// Returns the CHARSET whose name in upper case is `name`, or null.
  const NamedSet* find(const std::string& name) const;

  /// Calls `visit` with each site of a list, counted from 0. Throws `BadInput` for a bad list.
  void for_each_site(const SiteList& start, std::size_t sites, const std::string& origin,
                     const std::function<void(std::size_t)>& visit) const;
  /// Returns for each site whether it is excluded after the last command. Throws `BadInput` for a bad list.
  std::vector<bool> excluded_among(std::size_t sites, const std::string& origin) const;

 private:
  struct Change {
    SiteList list;
    bool excludes = true;
  };

  void define(std::string name, SiteList list);

  std::vector<NamedSet> named_;
  std::map<std::string, std::size_t> index_by_name_;
  std::optional<SiteList> active_set_;
  std::vector<Change> changes_;
};

}  // namespace yoke::phylo::io
