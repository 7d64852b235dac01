#pragma once

// Decides when a unit's arrays get their mappings, and when they give them up.

#include "translator/parallel_loop.hpp"

namespace yoke::dvmh {

/// Returns the name of the subroutine that maps those arrays of a module that have storage.
std::string module_mapper(const Scope& module);

/// The calls that map the arrays of one unit, and those of the modules that it uses.
class UnitMappings {
 public:
  UnitMappings(Scope& unit, Effects& effects);

  /// Returns the calls before the first executable statement. For a module, they are the body of its mapper.
  std::vector<std::string> on_entry();
  std::vector<std::string> on_exit() const;
  /// Returns the calls after a statement that may have given an array new storage.
  std::vector<std::string> after_allocating(const Symbol& array);
  /// Returns the USE statements that the calls so far need.
  const std::set<std::string>& uses() const { return uses_; }

 private:
  void add_mapping(const Symbol& symbol, std::set<const void*>& done, std::vector<std::string>& calls);
  std::vector<const Symbol*> mapped_dummies() const;

  Scope& unit_;
  std::vector<const Symbol*> needed_;
  std::set<std::string> uses_;
};

}  // namespace yoke::dvmh
