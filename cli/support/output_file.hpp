#pragma once

#include <atomic>
#include <cerrno>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "yoke/sink.hpp"

namespace yoke::cli {

/// An output file that is written atomically. The data goes to a file without a name in the same folder, which `commit`
/// puts in place. Where the file system has no such files, it goes to NAME.NUMBER.part, which only SIGKILL leaves
/// behind.
///
/// `-` means standard output. Standard output, pipes and devices are written directly. Calls throw `IoError`.
class OutputFile {
 public:
  /// When a failed `write` is reported. A run with several outputs waits, so that it can complete the others.
  enum class Errors : bool { at_once, at_commit };

  explicit OutputFile(const std::string& path, Errors errors = Errors::at_once);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  int descriptor() const { return descriptor_; }
  /// Returns the name to show in messages.
  const std::string& name() const { return name_; }
  bool is_terminal() const;

  void write(std::string_view bytes);
  Sink sink() {
    return [this](std::string_view bytes) { write(bytes); };
  }
  void commit();

 private:
  void create_temporary(const std::string& path);
  /// Gives the nameless file the name `path`. Returns false if that fails.
  bool link_to(const std::string& path) const;
  [[noreturn]] void fail(int error = errno) const;

  std::string name_;
  std::string destination_;
  std::string temporary_;
  std::atomic<const char*>* cleanup_slot_ = nullptr;
  int descriptor_ = -1;
  Errors errors_;
  int write_error_ = 0;
};

/// Collects the errors of a run's outputs, so that one that fails costs no other.
class OutputErrors {
 public:
  /// Calls `write`, and keeps its `IoError`.
  void attempt(const std::function<void()>& write);
  /// Throws one `IoError` for all that have been kept.
  void throw_if_any() const;

 private:
  std::vector<std::string> messages_;
};

/// Throws `UsageError` if an output would replace an input or another output. Empty paths and `-` don't count.
void check_distinct(std::span<const std::string> outputs, std::span<const std::string> inputs);

}  // namespace yoke::cli
