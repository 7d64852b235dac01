// The event functions of yoke.h.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "c/handles.hpp"

namespace yoke::c {

extern "C" {

YOKE_API yoke_status yoke_wait(const yoke_event* event) {
  return as_status([&] { non_null(event, "the event")->event.wait(); });
}

YOKE_API yoke_status yoke_wait_for(const yoke_event* event, double seconds, int* ended) {
  return as_status([&] {
    if (std::isnan(seconds)) throw InvalidArgument("the time to wait is not a number");
    const std::chrono::nanoseconds timeout(static_cast<std::int64_t>(std::clamp(seconds * 1e9, 0.0, 9e18)));
    *non_null(ended, "the place for the answer") = non_null(event, "the event")->event.wait_for(timeout) ? 1 : 0;
  });
}

YOKE_API yoke_status yoke_result(const yoke_event* event, yoke_type type, const void** elements, size_t* size) {
  return as_status([&] {
    *non_null(elements, "the place for the elements") = nullptr;
    *non_null(size, "the place for the size") = 0;
    if (!non_null(event, "the event")->result) throw InvalidArgument("this task has no result");
    if (!are_alike(event->type, type)) {
      throw InvalidArgument(fmt::format("the result is of {}, not of {}", type_name(event->type), type_name(type)));
    }
    event->event.wait();
    *elements = event->result->elements.data();
    *size = event->result->elements.size() / element_bytes(type);
  });
}

YOKE_API yoke_status yoke_cancel(const yoke_event* event, int* stopped) {
  return as_status([&] {
    const bool in_time = non_null(event, "the event")->event.cancel();
    if (stopped) *stopped = in_time ? 1 : 0;
  });
}

YOKE_API yoke_status yoke_then(const yoke_event* event, yoke_callback callback, void* context) {
  return as_status([&] {
    non_null(callback, "the callback");
    non_null(event, "the event")->event.then([=](const Event& ended) {
      callback(as_status([&] { ended.wait(); }), context);
    });
  });
}

YOKE_API yoke_status yoke_mark(const yoke_stream* stream, yoke_event** event) {
  return return_handle(event, [&] {
    if (!non_null(stream, "the stream")->stream)
      throw InvalidArgument("only a stream can be marked, and this is a device");
    return YokeEvent{stream->stream->mark()};
  });
}

YOKE_API void yoke_event_free(yoke_event* event) { delete event; }
}

}  // namespace yoke::c
