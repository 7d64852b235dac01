#include "yoke/trace.hpp"

#include <fmt/format.h>

#include <ostream>

#include "core/json_text.hpp"

namespace yoke {
namespace {

double microseconds(Trace::Clock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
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

unsigned Trace::add_device(std::string_view name, std::span<const unsigned> core_numbers, DeviceKind kind) {
  const std::scoped_lock guard(mutex_);
  const unsigned device = ++devices_;
  write(fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}}}})", device,
                    detail::json_text(name)));
  for (std::size_t track = 0; track < core_numbers.size(); ++track) {
    write(fmt::format(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{} {}"}}}})", device,
                      track + 1, kind == DeviceKind::cpu ? "core" : "stream", core_numbers[track]));
  }
  return device;
}

void Trace::record(unsigned device, const Slice& slice) {
  const std::string fields =
      fmt::format(R"("ph":"X","name":"{}","pid":{},"ts":{:.3f},"dur":{:.3f},)"
                  R"("args":{{"queued_us":{:.3f},"threads":{},"memory_bytes":{},"failed":{}}})",
                  detail::json_text(slice.kernel), device, microseconds(slice.started - origin_),
                  microseconds(slice.ended - slice.started), microseconds(slice.started - slice.submitted),
                  slice.tracks.size(), slice.memory_bytes, slice.failed);
  const std::scoped_lock guard(mutex_);
  for (const unsigned track : slice.tracks) write(fmt::format(R"({{{},"tid":{}}})", fields, track + 1));
}

void Trace::write(std::string_view event) {
  if (!output_) return;
  try {
    *output_ << (empty_ ? "\n" : ",\n") << event;
  } catch (...) {
    output_ = nullptr;  // a worker has nobody to tell, and the stream's state shows it
  }
  empty_ = false;
}

}  // namespace yoke
