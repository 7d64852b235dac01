#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/device_trace.hpp"
#include "yoke/device.hpp"

namespace yoke::remote {

/// Records a server's tasks in the client's trace. The server reports only durations, so each task is drawn as ending
/// when its `Done` arrived, on one free track for each of its threads.
class RemoteTrace {
 public:
  RemoteTrace(std::shared_ptr<Trace> trace, const DeviceInfo& device);

  void record(std::string_view kernel, const TaskTimes& times, bool failed);

 private:
  std::vector<unsigned> tracks_;  // ordered by `free_since_`, earliest first
  std::vector<detail::Clock::time_point> free_since_;
  detail::DeviceTrace trace_;
};

}  // namespace yoke::remote
