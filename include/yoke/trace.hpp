#pragma once

#include <chrono>
#include <iosfwd>
#include <mutex>
#include <string_view>

#include "yoke/export.h"

namespace yoke {

namespace detail {
class DeviceTrace;
}

/// Writes a timeline of tasks in Chrome's trace format, which Perfetto can open. Attach it through
/// `DeviceOptions::trace`; any number of devices may share one.
///
/// Each device appears as a process, with a track for each core or CUDA stream. Tasks are written as they complete, so
/// the trace does not accumulate in memory.
class YOKE_API Trace {
 public:
  /// Starts the JSON document in `output`, which must stay alive until `finish`. A write error does not affect the
  /// tasks; check the state of `output` to detect one.
  explicit Trace(std::ostream& output);

  /// Ends the JSON document and flushes it. The destructor does not do this. Tasks that complete later are left out.
  void finish();

 private:
  friend class detail::DeviceTrace;

  void write(std::string_view event);

  std::mutex mutex_;
  std::ostream* output_;
  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  unsigned devices_ = 0;
  bool empty_ = true;
};

}  // namespace yoke
