#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "support/output_file.hpp"

namespace yoke::cli {

/// Owns the descriptor of an open file or folder.
class FileHandle {
 public:
  FileHandle(std::string path, int flags);
  FileHandle(const FileHandle&) = delete;
  FileHandle& operator=(const FileHandle&) = delete;
  ~FileHandle();

  int descriptor() const { return descriptor_; }
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  /// Throws `IoError` with the text of `errno` unless `succeeded`.
  void require(bool succeeded) const;

 private:
  std::string path_;
  int descriptor_;
};

/// The output folder of a run that has a checkpoint. It is locked against other runs while this object lives. Calls
/// throw `IoError`.
class LockedFolder {
 public:
  static constexpr std::string_view checkpoint_name = "checkpoint.bin";

  /// Makes the folder if it is not there.
  explicit LockedFolder(const std::string& path);

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// Unless `overwrites` is set, calls `resume` with the path of the checkpoint and returns true, if there is one.
  /// Otherwise clears the folder for a new run, by deleting the files that `is_result` accepts.
  ///
  /// Throws `UsageError` if the checkpoint is of a different run, or if results would be deleted without `overwrites`.
  bool resume_or_clear(bool overwrites, const std::function<void(const std::string& path)>& resume,
                       const std::function<bool(const std::string& name)>& is_result) const;

  /// Replaces a file atomically by what `write` passes to its sink.
  void write_file(std::string_view name, const std::function<void(const Sink&)>& write) const;

 private:
  std::filesystem::path path_;
  FileHandle lock_;
};

/// Returns the paths that the files with those names have in `folder`.
std::vector<std::string> paths_in(const std::string& folder, std::span<const std::string_view> names);

}  // namespace yoke::cli
