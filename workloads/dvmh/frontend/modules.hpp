#pragma once

// Lets one file see the modules of another. Beside each `NAME.mod` of gfortran, the compiler writes a `NAME.dvmh` with
// the module's statements and directives, in free form.

#include "frontend/units.hpp"

namespace yoke::dvmh {

/// Returns the contents of a module's `.dvmh` file.
std::string module_summary(const Scope& module);

/// Reads modules from their summaries when they are first used, and owns them.
class ModuleLibrary {
 public:
  /// `find_summary` takes the name of a module.
  explicit ModuleLibrary(FindFile find_summary) : find_summary_(std::move(find_summary)) {}

  /// Returns null for a module without a summary. Throws `CompileError` for a summary of another version.
  Scope* find(const std::string& name);

 private:
  FindFile find_summary_;
  std::map<std::string, std::unique_ptr<SourceFile>> files_;
};

}  // namespace yoke::dvmh
