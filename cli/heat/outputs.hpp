#pragma once

#include <memory>
#include <string>
#include <vector>

#include "heat/flags.hpp"
#include "support/output_file.hpp"

namespace yoke::cli {

enum class FieldFormat { npy, vti, png };

/// By the extension; without one it is NumPy's. Throws `UsageError` for any other.
FieldFormat format_of(const std::string& path);

/// The files of a run. All ranks make the same calls, and rank 0 writes.
class HeatOutputs {
 public:
  /// Opens them, so that no mistake shows only after the work.
  HeatOutputs(const HeatFlags& flags, const grid::Machine& machine, const heat::Size& size);

  void write_snapshots(const heat::Solver& solver) const;
  void write_checkpoint(const heat::Solver& solver);
  /// Returns what the user should know of them.
  std::vector<std::string> write_last(const heat::Solver& solver);

 private:
  using File = std::unique_ptr<OutputFile>;  // null on the other ranks

  File open(const std::string& path) const;
  std::string write(const heat::Solver& solver, const std::string& path, const File& file) const;

  const HeatFlags& flags_;
  const grid::Machine& machine_;
  heat::Slice slice_;
  std::vector<File> last_;
  File checkpoint_;  ///< The first one.
  bool has_checkpoint_ = false;
};

}  // namespace yoke::cli
