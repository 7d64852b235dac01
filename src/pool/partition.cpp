// Implements `Pool::partition` and `measure_speed`.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "yoke/pool.hpp"

namespace yoke {
namespace {

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

std::vector<double> measured_speeds(std::span<const Device> devices,
                                    const std::function<double(const Device&)>& speed) {
  std::vector<double> speeds;
  for (const Device& device : devices) {
    try {
      speeds.push_back(speed && devices.size() > 1 ? speed(device) : device.info().threads);
    } catch (const OutOfMemory&) {
      speeds.push_back(0);
      if (speeds.size() == devices.size() && sum_of(speeds) == 0) throw;
      continue;
    }
    if (!std::isfinite(speeds.back()) || speeds.back() <= 0) {
      throw InvalidArgument(
          fmt::format("{} has the speed {}; it must be positive and finite", device.info().name, speeds.back()));
    }
  }
  return speeds;
}

/// Divides `total` in proportion to `weights`, except that no part exceeds its limit. The limits must allow that.
std::vector<double> divide_within(double total, std::span<const double> weights, std::span<const double> limits) {
  std::vector<std::size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t part) { return weights[part] == 0; });
  std::ranges::sort(order, {}, [&](std::size_t part) { return limits[part] / weights[part]; });
  std::vector<double> parts(weights.size());
  double weight_left = sum_of(weights);
  for (const std::size_t part : order) {
    parts[part] = std::min(limits[part], total * weights[part] / std::max(weight_left, weights[part]));
    total -= parts[part];
    weight_left -= weights[part];
  }
  return parts;
}

}  // namespace

std::vector<IndexRange> Pool::partition(std::size_t count, const std::function<double(const Device&)>& speed,
                                        std::size_t item_bytes) const {
  const std::vector<double> weights = weights_.empty() ? measured_speeds(devices_, speed) : weights_;
  const auto total = static_cast<double>(count);
  std::vector<double> limits(weights.size(), total);
  for (std::size_t member = 0; item_bytes > 0 && member < limits.size(); ++member) {
    const std::size_t items = weights[member] > 0 ? devices_[member].info().memory_bytes / item_bytes : 0;
    limits[member] = static_cast<double>(items);
  }
  if (sum_of(limits) < total) limits.assign(limits.size(), total);

  std::vector<IndexRange> ranges;
  double so_far = 0;
  for (const double part : divide_within(total, weights, limits)) {
    so_far += part;
    ranges.push_back(
        {ranges.empty() ? 0 : ranges.back().end, std::min(static_cast<std::size_t>(std::llround(so_far)), count)});
  }
  ranges.back().end = count;
  return ranges;
}

double measure_speed(double work, detail::FunctionRef<void()> trial) {
  std::chrono::duration<double> best_time = std::chrono::years(1);
  for (int round = 0; round < 4; ++round) {
    const auto start = std::chrono::steady_clock::now();
    trial();
    best_time = std::min<decltype(best_time)>(best_time, std::chrono::steady_clock::now() - start);
  }
  return work / std::max(best_time.count(), 1e-9);
}

}  // namespace yoke
