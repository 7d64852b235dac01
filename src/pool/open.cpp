// Opens devices by name.

#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <set>

#include "cpu/cpu_device.hpp"
#include "yoke/pool.hpp"

namespace yoke {
namespace {

constexpr unsigned core_number_limit = 8192;

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Such as "0-3,8".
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

}  // namespace

Device open(std::string_view spec, const DeviceOptions& options) {
  if (spec == "cpu") return Device(cpu::open_cpu(std::string(spec), {}, options));
  if (spec.starts_with("cpu:"))
    return Device(cpu::open_cpu(std::string(spec), parse_cores(spec.substr(4), spec), options));
  throw InvalidArgument(
      fmt::format(R"(there is no device "{}"; this build has cpu, and cpu:0-3 for chosen cores)", spec));
}

Pool open_pool(std::span<const std::string> specs, const DeviceOptions& options) {
  std::vector<Pool::Member> members;
  for (const std::string_view spec : specs) {
    const std::size_t at = spec.rfind('@');
    const auto weight = at == std::string_view::npos ? std::nullopt : parse_number<double>(spec.substr(at + 1));
    members.push_back({open(weight ? spec.substr(0, at) : spec, options), weight});
  }
  return Pool(members);
}

}  // namespace yoke
