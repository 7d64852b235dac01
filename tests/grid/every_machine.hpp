#pragma once

#include <random>
#include <string>
#include <vector>

#include "grid/loops.hpp"
#include "support/gpu.hpp"
#include "support/matchers.hpp"

namespace yoke::testing {

/// A named set of devices on which the `EveryMachine` tests run.
struct MachineKind {
  std::string name;
  std::vector<std::string> devices;
  unsigned threads = 1;
};

/// The fixture of tests that must pass on every kind of machine. Under `mpirun`, each rank opens the listed devices.
class EveryMachine : public ::testing::TestWithParam<MachineKind> {
 public:
  static std::string name_of(const ::testing::TestParamInfo<MachineKind>& kind) { return kind.param.name; }

 protected:
  void SetUp() override {
    if (GetParam().devices.back().starts_with("cuda") && !has_gpu()) GTEST_SKIP() << no_gpu;
    machine_.emplace(grid::MachineOptions{GetParam().devices, {}, {.threads = GetParam().threads}});
  }

  const grid::Machine& machine() const { return *machine_; }

  Index random_between(Index min, Index max) { return std::uniform_int_distribution(min, max)(random); }

  /// Returns the machine with random weights, of which some may be 0.
  grid::Machine randomly_weighted() {
    std::vector<double> weights(machine().shares().size());
    for (double& weight : weights) weight = static_cast<double>(random_between(0, 5));
    weights[random_between(0, std::ssize(weights) - 1)] += 1;
    return machine().weighted(weights);
  }

  /// Returns a layout with random weights, split along a random subset of the axes. If that is empty, it is replicated.
  template <std::size_t N>
  grid::Layout<N> random_layout(const grid::Point<N>& extents) {
    grid::Axes axes;
    for (std::size_t axis = 0; axis < N; ++axis) {
      if (random_between(0, 2) > 0) axes.push_back(axis);
    }
    return {randomly_weighted(), extents, axes};
  }

  template <class T, std::size_t N>
  std::vector<T> fill_at_random(const grid::Array<T, N>& array) {
    std::vector<T> values(array.box().size());
    for (T& value : values) value = static_cast<T>(random() >> (std::is_integral_v<T> ? 0 : 44));
    array.write(array.box(), values);
    return values;
  }

  /// Every rank uses the same seed, so all make the same calls.
  std::mt19937_64 random{static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed))};

 private:
  std::optional<grid::Machine> machine_;
};

/// A view of a whole array on the host, whose indices wrap around on every axis.
template <class T>
struct PeriodicView {
  T& operator()(Index i, Index j, Index k) const {
    const auto wrap = [&](Index index, int axis) { return (index % extents[axis] + extents[axis]) % extents[axis]; };
    return (*values)[(wrap(i, 0) * extents[1] + wrap(j, 1)) * extents[2] + wrap(k, 2)];
  }

  std::vector<T>* values;
  grid::Point<3> extents;
};

/// Visits the points of a box in row-major order, but backwards along the axes with `Order::down`.
template <class Visit>
void for_each_point(const grid::Box<3>& box, const Visit& visit, const std::array<grid::Order, 3>& orders = {}) {
  const auto index = [&](int axis, Index step) {
    return orders[axis] == grid::Order::down ? box.end[axis] - 1 - step : box.begin[axis] + step;
  };
  for (Index i = 0; i < box.extent(0); ++i) {
    for (Index j = 0; j < box.extent(1); ++j) {
      for (Index k = 0; k < box.extent(2); ++k) visit(index(0, i), index(1, j), index(2, k));
    }
  }
}

}  // namespace yoke::testing
