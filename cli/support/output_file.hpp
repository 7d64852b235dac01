#pragma once

#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include "yoke/sink.hpp"

namespace yoke::cli {

/// An output file that is written atomically. The data goes to a temporary file in the same folder, which `commit`
/// renames. The temporary file is removed if the run fails or a signal kills it.
///
/// `-` means standard output. Standard output, pipes and devices are written directly. Calls throw `IoError`.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  int descriptor() const { return descriptor_; }
  /// Returns the name to show in messages.
  const std::string& name() const { return name_; }
  bool is_terminal() const;

  void write(std::string_view bytes) const;
  Sink sink() const {
    return [this](std::string_view bytes) { write(bytes); };
  }
  void commit();

 private:
  void create_temporary(const std::string& path);
  [[noreturn]] void fail() const;

  std::string name_;
  std::string destination_;
  std::string temporary_;
  std::atomic<const char*>* cleanup_slot_ = nullptr;
  int descriptor_ = -1;
};

/// Throws `UsageError` if an output would replace an input or another output. Empty paths and `-` don't count.
void check_distinct(std::span<const std::string> outputs, std::span<const std::string> inputs);

}  // namespace yoke::cli
