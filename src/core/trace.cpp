// Writes traces as JSON in Chrome's trace event format.

#include "yoke/trace.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "core/device_trace.hpp"

namespace yoke {
namespace {

double microseconds(detail::Clock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

/// Returns `text` as a JSON string, with its quotes. Bytes that are not valid UTF-8 become U+FFFD.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

Trace::Trace(std::ostream& output) : output_(&output) {
  output << R"({"otherData":{"producer":"yoke","version":1},"traceEvents":[)";
}

void Trace::finish() {
  const std::scoped_lock guard(mutex_);
  if (output_) *output_ << "\n]}\n" << std::flush;
  output_ = nullptr;
}

void Trace::write(std::string_view event) {
  if (!output_) return;
  try {
    *output_ << (empty_ ? "\n" : ",\n") << event;
  } catch (...) {
    output_ = nullptr;  // a worker cannot report the error, but the stream's state shows it
  }
  empty_ = false;
}

detail::DeviceTrace::DeviceTrace(std::shared_ptr<Trace> trace, std::string_view name,
                                 std::span<const unsigned> core_numbers, DeviceKind kind)
    : trace_(std::move(trace)) {
  const std::scoped_lock guard(trace_->mutex_);
  number_ = ++trace_->devices_;
  trace_->write(
      fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})", number_, json_string(name)));
  for (std::size_t track = 0; track < core_numbers.size(); ++track) {
    trace_->write(fmt::format(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{} {}"}}}})",
                              number_, track + 1, kind == DeviceKind::cpu ? "core" : "stream", core_numbers[track]));
  }
}

void detail::DeviceTrace::record(const Slice& slice) const {
  const std::string fields =
      fmt::format(R"("ph":"X","name":{},"pid":{},"ts":{:.3f},"dur":{:.3f},)"
                  R"("args":{{"queued_us":{:.3f},"threads":{},"memory_bytes":{},"failed":{}}})",
                  json_string(slice.kernel), number_, microseconds(slice.started - trace_->origin_),
                  microseconds(slice.ended - slice.started), microseconds(slice.started - slice.submitted),
                  slice.tracks.size(), slice.memory_bytes, slice.failed);
  const std::scoped_lock guard(trace_->mutex_);
  for (const unsigned track : slice.tracks) trace_->write(fmt::format(R"({{{},"tid":{}}})", fields, track + 1));
}

}  // namespace yoke
