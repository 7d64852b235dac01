#pragma once

#include <spdlog/spdlog.h>

#include <memory>

namespace yoke::cli {

/// The server's log on standard error. A thread of its own writes the lines, so a reader that has stopped never blocks
/// the server. Beyond 8,192 unwritten lines, the oldest are dropped.
class ServerLog {
 public:
  explicit ServerLog(bool quiet);

  spdlog::logger* operator->() const { return logger_.get(); }
  /// Waits up to a second for the lines to be written. Returns false if they are stuck, and exiting normally would
  /// hang.
  bool flush() const;

 private:
  std::shared_ptr<spdlog::details::thread_pool> writer_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace yoke::cli
