#pragma once

#include <filesystem>
#include <set>

#include "support/report.hpp"
#include "yoke/solvate/files.hpp"

namespace yoke::cli {

/// The folder of a solvation run, which no other process may use meanwhile. Calls throw `IoError`.
///
/// Trajectories grow in place, and the checkpoint says how many of their frames count. All else is replaced whole.
class RunFolder {
 public:
  /// The files in `path` that a run replaces, but for the trajectories.
  static std::vector<std::string> files_in(const std::string& path);

  /// Resumes the sampler if the folder has a run, unless that is to be overwritten. Throws `UsageError` if that run is
  /// another.
  RunFolder(const std::string& path, bool overwrites, const solvate::Molecule& molecule,
            const solvate::Settings& settings, solvate::Sampler& sampler);

  bool has_resumed() const { return has_resumed_; }

  void add_frame(std::size_t chain, const solvate::Coordinates& droplet);
  void write_checkpoint();
  void write_results(const solvate::Report& report, const Json& summary) const;

 private:
  /// An open file or folder.
  class Handle {
   public:
    Handle(std::string path, int flags);
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle();

    int descriptor() const { return descriptor_; }
    void write_at(std::uint64_t offset, std::string_view bytes) const;
    /// Throws with the text of `errno` unless so.
    void require(bool has_worked) const;

   private:
    std::string path_;
    int descriptor_;
  };

  std::vector<std::filesystem::path> earlier_results() const;
  void resume();
  std::filesystem::path trajectory_of(std::size_t chain) const;
  std::uint64_t trajectory_bytes(std::int64_t frames) const;
  void write_file(std::string_view name, const std::function<void(const Sink&)>& write) const;

  std::filesystem::path path_;
  Handle lock_;
  const solvate::Molecule& molecule_;
  const solvate::Settings& settings_;
  solvate::Sampler& sampler_;
  std::size_t atoms_;
  bool has_resumed_ = false;
  std::set<std::size_t> unsynced_chains_;
};

}  // namespace yoke::cli
