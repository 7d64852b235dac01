#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/waiting.hpp"
#include "yoke/device_kind.hpp"
#include "yoke/trace.hpp"

namespace yoke::detail {

/// Writes one device's part of a `Trace`, with one track for each core or CUDA stream. Any thread may record.
class DeviceTrace {
 public:
  /// One run of a task. It appears on each of its `tracks`.
  struct Slice {
    std::string_view kernel;
    std::span<const unsigned> tracks;
    Clock::time_point submitted;
    Clock::time_point started;
    Clock::time_point ended;
    std::size_t memory_bytes = 0;
    bool failed = false;
  };

  DeviceTrace(std::shared_ptr<Trace> trace, std::string_view name, std::span<const unsigned> core_numbers,
              DeviceKind kind = DeviceKind::cpu);

  void record(const Slice& slice) const;

 private:
  std::shared_ptr<Trace> trace_;
  unsigned number_ = 0;
};

}  // namespace yoke::detail
