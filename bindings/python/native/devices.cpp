// Binds devices, streams, buffers and pools. Buffers are raw bytes here; `yoke/_devices.py` adds shapes and types.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>

#include "events.hpp"
#include "gil.hpp"
#include "values.hpp"
#include "yoke/align/align.hpp"
#include "yoke/heat/solver.hpp"
#include "yoke/phylo/engine.hpp"
#include "yoke/plugin.hpp"
#include "yoke/solvate/energy.hpp"

namespace yoke::python {
namespace {

using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using NativeBuffer = GilFreeHandle<Buffer<std::byte>>;

std::span<const std::byte> bytes_of(const Bytes& array) { return std::as_bytes(std::span(array.data(), array.size())); }

/// A device, one of its streams, or a pool that stands for a device.
struct DeviceOrStream {
  const Queue& queue() const { return stream ? static_cast<const Queue&>(*stream) : device; }

  Device device;
  std::optional<Stream> stream;
  std::optional<Pool> pool;
};
using NativeQueue = GilFreeHandle<DeviceOrStream>;

DeviceOptions options_with_workloads() {
  DeviceOptions options;
  align::register_kernels(options.kernels);
  phylo::register_kernels(options.kernels);
  heat::register_kernels(options.kernels);
  solvate::register_kernels(options.kernels);
  return options;
}

DeviceOptions options_of(const Keywords& keywords) {
  DeviceOptions options = options_with_workloads();
  keywords.read("threads", options.threads);
  keywords.read("memory_bytes", options.memory_bytes);
  options.policy = keywords.choose<Policy>(
      "policy", {{"big-first", Policy::big_first}, {"small-first", Policy::small_first}, {"fifo", Policy::fifo}});
  if (keywords.is_given("key_file")) options.key_file = keywords.get<Path>("key_file");
  if (keywords.is_given("timeout")) {
    const auto seconds = keywords.get<double>("timeout");
    if (!(seconds >= 0.01 && seconds <= 1e7)) throw InvalidArgument("the timeout must be from 0.01 to 1e7 seconds");
    options.patience = std::chrono::milliseconds(std::llround(1000 * seconds));
  }
  for (const Path& plugin : keywords.get<std::vector<Path>>("plugins")) load_plugin(plugin, options.kernels);
  return options;
}

NativeQueue open_device(const std::string& spec, const nb::kwargs& given) {
  const DeviceOptions options = options_of(Keywords(given));
  return NativeQueue({without_gil([&] { return open(spec, options); })});
}

NativeQueue open_pool_queue(const std::vector<std::string>& specs, const nb::kwargs& given) {
  const DeviceOptions options = options_of(Keywords(given));
  const Pool pool = without_gil([&] { return open_pool(specs, options); });
  return NativeQueue({pool.erased(), std::nullopt, pool});
}

void add_members(const Pool& pool, std::vector<Pool::Member>& members) {
  for (std::size_t index = 0; index < pool.devices().size(); ++index) {
    members.push_back({pool.devices()[index]});
    if (!pool.weights().empty()) members.back().weight = pool.weights()[index];
  }
}

/// Makes a pool of the open `devices`, followed by those that `specs` name.
GilFreeHandle<Pool> pool_of(const std::vector<const NativeQueue*>& devices, const std::vector<std::string>& specs) {
  return GilFreeHandle(without_gil([&] {
    std::vector<Pool> pools;
    for (const NativeQueue* given : devices) pools.push_back((*given)->pool ? *(*given)->pool : Pool((*given)->device));
    if (!specs.empty()) pools.push_back(open_pool(specs, options_with_workloads()));
    std::vector<Pool::Member> members;
    for (const Pool& pool : pools) add_members(pool, members);
    return pools.size() == 1 ? pools[0] : Pool(members);
  }));
}

nb::tuple info_of(const NativeQueue& handle) {
  const DeviceInfo info = handle->device.info();
  return nb::make_tuple(as_text(info.name), as_text(info.model), info.threads, info.memory_bytes);
}

nb::list parameters_of(const NativeQueue& handle, std::string_view kernel) {
  nb::list parameters;
  for (const detail::Parameter& each : without_gil([&] { return handle->device.signature_of(kernel); }).parameters) {
    parameters.append(
        nb::make_tuple(static_cast<int>(each.role), static_cast<int>(each.kind), each.element_bytes, each.layout));
  }
  return parameters;
}

/// Returns the layout of a struct, given the offset, kind and size of each number in it.
unsigned layout_of(const std::vector<std::array<std::size_t, 3>>& numbers) {
  detail::LayoutHash hash;
  for (const auto& [offset, kind, bytes] : numbers) hash.add(offset, static_cast<detail::ElementKind>(kind), bytes);
  return hash.value();
}

/// Converts an argument that the Python layer has already checked against its parameter. Host data is copied.
detail::Argument erase_argument(nb::handle argument, detail::Role role) {
  if (nb::isinstance<NativeBuffer>(argument)) return nb::cast<const NativeBuffer&>(argument)->erased();
  const auto array = nb::cast<Bytes>(argument);
  const std::span<const std::byte> bytes = bytes_of(array);
  if (role == detail::Role::value) {
    detail::ValueBytes value{};
    std::copy_n(bytes.begin(), std::min(bytes.size(), value.size()), value.begin());
    return value;
  }
  const auto copy = [&] { return HostData<std::byte>(std::vector(bytes.begin(), bytes.end())).erased(); };
  constexpr std::size_t max_bytes_with_gil = 1 << 16;
  return bytes.size() <= max_bytes_with_gil ? copy() : without_gil(copy);
}

/// Like `Queue::submit`, but Ctrl-C can interrupt it while the queue is full.
Event submit_interruptibly(const Queue& queue, const Task<void>& task) {
  for (;; handle_signals()) {
    const WithoutGil released;
    if (std::optional<Event> event = queue.try_submit(task)) return *event;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

NativeEvent submit_call(const NativeQueue& handle, std::string_view kernel, const nb::list& arguments,
                        const std::vector<NativeEvent>& after, const nb::kwargs& given) {
  detail::Call call{.signature = handle->device.signature_of(kernel)};
  const std::span<const detail::Parameter> parameters = call.signature.parameters;
  for (std::size_t index = 0; index < std::min(arguments.size(), parameters.size()); ++index) {
    call.arguments.push_back(erase_argument(arguments[index], parameters[index].role));
  }
  for (const NativeEvent& earlier : after) call.after.push_back(earlier.event.erased());
  Keywords(given).read("threads", call.threads);
  Keywords(given).read("priority", call.priority);
  std::shared_ptr<NativeEvent::Storage> result;
  if (!parameters.empty() && parameters.back().role == detail::Role::result) {
    call.result = result = std::make_shared<NativeEvent::Storage>();
  }
  return {submit_interruptibly(handle->queue(), Task<void>(std::move(call))), result};
}

}  // namespace

void bind_devices(nb::module_& module) {
  nb::class_<NativeBuffer>(module, "Memory")
      .def("slice", [](const NativeBuffer& whole, std::size_t first, std::size_t bytes) {
        return NativeBuffer(whole->slice(first, bytes));
      });

  nb::class_<NativeQueue>(module, "Queue")
      .def("info", info_of)
      .def("parameters", parameters_of)
      .def("stream",
           [](const NativeQueue& handle) {
             return NativeQueue({handle->device, handle->device.stream()});
           })
      .def("allocate",
           [](const NativeQueue& handle, std::size_t bytes) {
             return NativeBuffer(without_gil([&] { return handle->device.allocate<std::byte>(bytes); }));
           })
      .def("upload",
           [](const NativeQueue& handle, const Bytes& contents) {
             return NativeBuffer(without_gil([&] { return handle->device.upload(bytes_of(contents)); }));
           })
      .def("submit", submit_call)
      .def(
          "copy",
          [](const NativeQueue& handle, const NativeBuffer& source, const NativeBuffer& destination) {
            return NativeEvent{handle->queue().copy(*source, *destination)};
          },
          nb::call_guard<WithoutGil>());

  nb::class_<GilFreeHandle<Pool>>(module, "Pool").def("has_lost", [](const GilFreeHandle<Pool>& pool) {
    return std::ranges::any_of(pool->devices(), &Device::lost);
  });

  module.def("open_device", open_device);
  module.def("open_pool", open_pool_queue);
  module.def("layout_of", layout_of);
  module.def("default_devices", [] { return default_devices(); });
  module.def("pool_of", pool_of);
  module.def("local_devices", local_devices, nb::call_guard<WithoutGil>());
}

}  // namespace yoke::python
