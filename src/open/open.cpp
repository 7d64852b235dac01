// Parses device specs such as `cpu:0-3`, `cuda:1` and `tcp://host#2`, and opens the devices that they name.

#include "open/open.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <set>
#include <sstream>

#include "cpu/cpu_device.hpp"
#include "cuda/cuda_device.hpp"
#include "remote/client/remote_device.hpp"
#include "text/numbers.hpp"

namespace yoke {
namespace {

constexpr unsigned core_number_limit = 8192;

/// Parses a list of cores such as "0-3,8". `spec` is used only in error messages.
std::vector<unsigned> parse_cores(std::string_view list, std::string_view spec) {
  std::set<unsigned> cores;
  for (std::size_t begin = 0; begin <= list.size();) {
    const std::string_view range = list.substr(begin, list.find(',', begin) - begin);
    const std::size_t dash = range.find('-');
    const auto first = parse_number<unsigned>(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_number<unsigned>(range.substr(dash + 1));
    if (!first || !last || *first > *last || *last >= core_number_limit) {
      throw InvalidArgument(fmt::format(
          R"(device "{}": "{}" is not a core or a range of cores; write them as in cpu:0-3,8)", spec, range));
    }
    for (unsigned core = *first; core <= *last; ++core) cores.insert(core);
    begin += range.size() + 1;
  }
  return {cores.begin(), cores.end()};
}

unsigned parse_gpu_index(std::string_view number, std::string_view spec) {
  if (const std::optional<unsigned> gpu = parse_number<unsigned>(number)) return *gpu;
  throw InvalidArgument(fmt::format(R"(device "{}": "{}" is not a GPU's number; write it as in cuda:0)", spec, number));
}

/// A server's address and an optional device index, parsed from text such as `ADDRESS#1`.
struct ServerSpec {
  explicit ServerSpec(std::string_view text) {
    const std::size_t mark = text.rfind('#');
    if (mark != std::string_view::npos) device = parse_number<unsigned>(text.substr(mark + 1));
    address = wire::Address::parse(device ? text.substr(0, mark) : text);
  }

  wire::Address address;
  std::optional<unsigned> device;
};

}  // namespace

Device open(std::string_view spec, const DeviceOptions& options) {
  std::string name(spec);
  if (spec == "cpu") return Device(cpu::open_cpu(std::move(name), {}, options));
  if (spec.starts_with("cpu:"))
    return Device(cpu::open_cpu(std::move(name), parse_cores(spec.substr(4), spec), options));
  if (spec == "cuda") return Device(cuda::open_cuda(std::move(name), 0, options));
  if (spec.starts_with("cuda:"))
    return Device(cuda::open_cuda(std::move(name), parse_gpu_index(spec.substr(5), spec), options));
  if (!wire::Address::has_scheme(spec)) {
    throw InvalidArgument(fmt::format(
        R"(there is no device "{}"; the kinds are cpu, cpu:0-3, cuda:0, unix:PATH and tcp://HOST:PORT)", spec));
  }
  const ServerSpec server(spec);
  return Device(remote::RemoteDevice::open(std::move(name), server.address, server.device.value_or(0), options,
                                           remote::RemoteDevice::IfSilent::wait));
}

std::vector<std::string> local_devices() {
  std::vector<std::string> specs{"cpu"};
  for (const unsigned gpu : cuda::usable_gpus()) specs.push_back(fmt::format("cuda:{}", gpu));
  return specs;
}

std::vector<std::string> default_devices(std::vector<std::string> fallback) {
  const char* list = secure_getenv("YOKE_DEVICES");
  std::vector<std::string> specs = opening::split_specs(list ? list : "");
  return specs.empty() ? std::move(fallback) : std::move(specs);
}

std::vector<std::string> opening::split_specs(const std::string& list) {
  std::istringstream words(list);
  return {std::istream_iterator<std::string>(words), {}};
}

opening::WeightedSpec::WeightedSpec(std::string_view text) {
  const std::size_t at = text.rfind('@');
  if (at != std::string_view::npos) weight = parse_number<double>(text.substr(at + 1));
  spec = weight ? text.substr(0, at) : text;
}

void opening::check_server_spec(std::string_view spec) { std::ignore = ServerSpec(spec); }

std::vector<Device> opening::open_server(const std::string& spec, const DeviceOptions& options, bool waits) {
  using remote::RemoteDevice;
  const ServerSpec server(spec);
  const auto if_silent = waits ? RemoteDevice::IfSilent::wait : RemoteDevice::IfSilent::give_up;
  const auto first = RemoteDevice::open(spec, server.address, server.device.value_or(0), options, if_silent);
  std::vector devices{Device(first)};
  for (unsigned index = 1; !server.device && index < first->server_devices(); ++index) {
    devices.emplace_back(
        RemoteDevice::open(fmt::format("{}#{}", spec, index), server.address, index, options, if_silent));
  }
  return devices;
}

}  // namespace yoke
