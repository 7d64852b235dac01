#pragma once

#include <memory>
#include <string>
#include <vector>

#include "heat/flags.hpp"
#include "support/output_file.hpp"

namespace yoke::cli {

enum class FieldFormat { npy, vti, png };

/// Returns the format that the path's extension names, or npy if it has none. Throws `UsageError` if it is unknown.
FieldFormat format_of(const std::string& path);

/// Writes the fields and checkpoints of a `yoke heat` run. All ranks make the same calls, and only rank 0 writes.
class HeatOutputs {
 public:
  /// Opens the files, so that a bad path is reported before any work is done. Later errors are kept in `errors`.
  HeatOutputs(const HeatFlags& flags, const grid::Machine& machine, const heat::Size& size, OutputErrors& errors);

  /// Writes each output under a name that includes the current step.
  void write_snapshots(const heat::Solver& solver) const;
  /// Throws `IoError`, perhaps only on rank 0.
  void write_checkpoint(const heat::Solver& solver);
  /// Writes the final outputs and the checkpoint. Returns a line for each image, which explains its colour scale.
  std::vector<std::string> write_final(const heat::Solver& solver);

 private:
  using File = std::unique_ptr<OutputFile>;  // null except on rank 0

  File open(const std::string& path) const;
  /// Writes the solver's field and commits the file. Returns the legend of an image, or else an empty string.
  std::string write(const heat::Solver& solver, const std::string& path, const File& file) const;
  /// Returns whether another run of the same problem has saved a later state than `state`.
  bool is_overtaken(const heat::Problem& state) const;

  const HeatFlags& flags_;
  const grid::Machine& machine_;
  OutputErrors& errors_;
  heat::Slice slice_;
  std::vector<File> final_files_;
  File checkpoint_;  ///< Opened in advance for the first checkpoint. Each later one opens a new file.
  bool has_checkpoint_ = false;
};

}  // namespace yoke::cli
