#pragma once

#include <filesystem>
#include <set>

#include "solvate/locked_folder.hpp"
#include "support/report.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::cli {

/// The output folder of `yoke solvate run`. Calls throw `IoError`.
///
/// Trajectories grow in place, and the checkpoint records how many of their frames are valid. All other files are
/// replaced atomically.
class RunFolder {
 public:
  /// Returns the paths of the files that a run writes in `path`, except for the trajectories.
  static std::vector<std::string> files_in(const std::string& path);

  /// If the folder holds a checkpoint and `overwrites` is false, resumes `sampler` from it. Throws `UsageError` if the
  /// checkpoint belongs to a different run.
  RunFolder(const std::string& path, bool overwrites, const solvate::Molecule& molecule,
            const solvate::Settings& settings, solvate::Sampler& sampler);

  bool has_resumed() const { return has_resumed_; }

  void add_frame(std::size_t chain, const solvate::Coordinates& droplet);
  /// Flushes the trajectories to disk first, so that the checkpoint never counts a frame that a crash could lose.
  void write_checkpoint();
  void write_results(const solvate::Report& report, const Json& summary, OutputErrors& errors) const;

 private:
  /// Truncates each trajectory to the frames that the checkpoint counts.
  void cut_trajectories() const;
  std::filesystem::path trajectory_of(std::size_t chain) const;
  std::uint64_t trajectory_bytes(std::int64_t frames) const;

  LockedFolder folder_;
  const solvate::Molecule& molecule_;
  const solvate::Settings& settings_;
  solvate::Sampler& sampler_;
  std::size_t atoms_;
  bool has_resumed_ = false;
  std::set<std::size_t> unsynced_chains_;  ///< The chains that have gained frames since the last checkpoint.
};

}  // namespace yoke::cli
