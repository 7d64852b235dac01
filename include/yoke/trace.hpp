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

/// A timeline of tasks in Chrome's trace format, which Perfetto opens: a process for each device, a track for each of
/// its cores or CUDA streams. It is written as tasks end, so it takes no memory. Any number of devices may share one.
class YOKE_API Trace {
 public:
  /// `output` must live until `finish`. If writing fails, tasks go on and the stream's state says so.
  explicit Trace(std::ostream& output);

  /// Completes the document. Tasks that end later are left out.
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
