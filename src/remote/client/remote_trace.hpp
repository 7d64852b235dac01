#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/device_trace.hpp"
#include "yoke/device.hpp"

namespace yoke::remote {

/// A server's tasks on its client's timeline. Each ends when its report came, on any tracks that were free.
class RemoteTrace {
 public:
  RemoteTrace(std::shared_ptr<Trace> trace, const DeviceInfo& device);

  void record(std::string_view kernel, const TaskTimes& times, bool failed);

 private:
  std::vector<unsigned> tracks_;  // the one that has been free longest first
  std::vector<detail::Clock::time_point> free_since_;
  detail::DeviceTrace trace_;
};

}  // namespace yoke::remote
