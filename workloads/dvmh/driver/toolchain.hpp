#pragma once

// The programs and files that the compiler works with.

#include "driver/command_line.hpp"

namespace yoke::dvmh {

/// Another program has failed, and has said why.
struct ToolFailed : std::exception {};

/// Runs a program and waits for it. Throws `ToolFailed` unless it succeeds.
void run_tool(const Arguments& command);

Arguments operator+(Arguments first, const Arguments& second);

/// Returns the contents of a file, or nothing if it cannot be read.
std::optional<std::string> read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& text);

/// A new temporary folder, which is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::filesystem::path path;
};

struct Toolchain {
  /// Finds the installation that this program belongs to.
  Toolchain();

  /// Returns what a link needs after the user's own arguments.
  Arguments link_arguments(bool is_program) const;

  std::string gfortran;
  std::optional<std::filesystem::path> nvcc;
  std::filesystem::path library;
  std::filesystem::path include_folder;
};

}  // namespace yoke::dvmh
