// The option, device and stream functions of yoke.h.

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "c/handles.hpp"
#include "open/open.hpp"

struct YokeOptions {
  yoke::DeviceOptions device;
};

namespace yoke::c {
namespace {

void set_option(DeviceOptions& options, std::string_view name, std::size_t value) {
  // A value too large for its field is clamped instead of wrapping around, so that `open` still sees it as too large.
  if (name == "threads") {
    options.threads = std::min<std::size_t>(value, UINT_MAX);
  } else if (name == "memory_bytes") {
    options.memory_bytes = value;
  } else if (name == "queue_tasks") {
    options.queue_tasks = value;
  } else if (name == "queue_bytes") {
    options.queue_bytes = value;
  } else if (name == "patience_ms") {
    options.patience = std::chrono::milliseconds(std::min<std::size_t>(value, LONG_MAX));
  } else {
    throw InvalidArgument(fmt::format("no option named '{}' takes a number", name));
  }
}

Policy policy_named(std::string_view name) {
  if (name == "big-first") return Policy::big_first;
  if (name == "small-first") return Policy::small_first;
  if (name == "fifo") return Policy::fifo;
  throw InvalidArgument(fmt::format("the policy is '{}'; it must be big-first, small-first or fifo", name));
}

Pinning pinning_named(std::string_view name) {
  if (name == "none") return Pinning::none;
  if (name == "scatter-compact") return Pinning::scatter_compact;
  if (name == "compact") return Pinning::compact;
  throw InvalidArgument(fmt::format("the pinning is '{}'; it must be none, scatter-compact or compact", name));
}

void set_option(DeviceOptions& options, std::string_view name, std::string_view value) {
  if (name == "key_file") {
    options.key_file = value;
  } else if (name == "policy") {
    options.policy = policy_named(value);
  } else if (name == "pinning") {
    options.pinning = pinning_named(value);
  } else {
    throw InvalidArgument(fmt::format("no option named '{}' takes text", name));
  }
}

}  // namespace

extern "C" {

YOKE_API const char* yoke_version() { return YOKE_VERSION; }

YOKE_API yoke_status yoke_options_new(yoke_options** options) {
  return return_handle(options, [] { return YokeOptions(); });
}

YOKE_API void yoke_options_free(yoke_options* options) { delete options; }

YOKE_API yoke_registry* yoke_options_kernels(yoke_options* options) {
  return options ? reinterpret_cast<yoke_registry*>(&options->device.kernels) : nullptr;
}

YOKE_API yoke_status yoke_options_set(yoke_options* options, const char* name, size_t value) {
  return as_status([&] { set_option(non_null(options, "options")->device, non_null(name, "the name"), value); });
}

YOKE_API yoke_status yoke_options_set_text(yoke_options* options, const char* name, const char* value) {
  return as_status([&] {
    set_option(non_null(options, "options")->device, non_null(name, "the name"), non_null(value, "the value"));
  });
}

YOKE_API yoke_status yoke_open(const char* spec, const yoke_options* options, yoke_device** device) {
  return return_handle(
      device, [&] { return YokeQueue{open(non_null(spec, "the spec"), options ? options->device : DeviceOptions())}; });
}

YOKE_API yoke_status yoke_open_pool(const char* specs, const yoke_options* options, yoke_device** pool) {
  return return_handle(pool, [&] {
    const std::vector<std::string> listed = specs ? opening::split_specs(specs) : default_devices();
    return YokeQueue{open_pool(listed, options ? options->device : DeviceOptions()).erased()};
  });
}

YOKE_API yoke_status yoke_open_stream(const yoke_device* device, yoke_stream** stream) {
  return return_handle(stream, [&] {
    return YokeQueue{non_null(device, "the device")->device, device->device.stream()};
  });
}

YOKE_API void yoke_close(yoke_queue* queue) { delete queue; }

YOKE_API yoke_status yoke_device_budget(const yoke_device* device, size_t* threads, size_t* memory_bytes) {
  return as_status([&] {
    const DeviceInfo info = non_null(device, "the device")->device.info();
    if (threads) *threads = info.threads;
    if (memory_bytes) *memory_bytes = info.memory_bytes;
  });
}
}

}  // namespace yoke::c
