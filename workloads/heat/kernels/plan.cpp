#include "kernels/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "yoke/error.hpp"

namespace yoke::heat::kernels {
namespace {

constexpr std::int64_t max_index = std::int64_t{1} << 56;

void extend(Planes& hull, const Planes& planes) {
  hull = hull.empty() ? planes : Planes{std::min(hull.begin, planes.begin), std::max(hull.end, planes.end)};
}

void check_shape(const PlaneShape& shape) {
  if (shape.nx >= 3 && shape.ny >= 3 && shape.pitch >= shape.nx && shape.pitch <= max_index / shape.ny) return;
  throw InvalidArgument(
      fmt::format("a plane of {} x {} cells with a pitch of {} cannot be", shape.nx, shape.ny, shape.pitch));
}

void check_scheme(const Scheme& scheme) {
  check_shape(scheme.shape);
  const auto is_pair = [](Boundary low, Boundary high) {
    return std::min(low, high) >= Boundary::fixed && std::max(low, high) <= Boundary::periodic &&
           (low == Boundary::periodic) == (high == Boundary::periodic);
  };
  if (!is_pair(scheme.x_low, scheme.x_high) || !is_pair(scheme.y_low, scheme.y_high) ||
      (scheme.stencil != Stencil::eleven && scheme.stencil != Stencil::seven)) {
    throw InvalidArgument("the scheme's faces or stencil are of no known kind");
  }
}

void check_planes(std::string_view what, Extent given, const PlaneShape& shape, const Planes& needed) {
  const auto elements = static_cast<std::size_t>(shape.plane_elements());
  if (given.size % elements == 0 && given.size / elements == static_cast<std::size_t>(needed.count())) return;
  throw InvalidArgument(
      fmt::format("{} has {} elements, but needs {} planes of {}", what, given.size, needed.count(), elements));
}

/// Gives each thread at least some tens of microseconds of work. With less, another thread costs more than it saves.
unsigned threads_for(double cells) { return static_cast<unsigned>(std::clamp(cells / 200'000, 1.0, 4096.0)); }

}  // namespace

AccessedPlanes::AccessedPlanes(const Scheme& scheme, std::span<const Planes> steps) {
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (steps[step].empty()) continue;
    const Planes read{scheme.plane_before(steps[step].begin), scheme.plane_after(steps[step].end - 1) + 1};
    extend(buffers[step % 2], read);
    extend(conductivity, read);
    extend(buffers[1 - step % 2], steps[step]);
    extend(source, steps[step]);
  }
}

Plan plan_advance(std::span<const Scheme> scheme, std::span<const Planes> steps, Extent first, Extent second,
                  Extent conductivity, Extent source) {
  if (scheme.size() != 1 || steps.empty() || steps.size() > max_task_steps) {
    throw InvalidArgument(fmt::format("a task has {} schemes and {} steps; it needs one, and from 1 to {}",
                                      scheme.size(), steps.size(), max_task_steps));
  }
  check_scheme(scheme[0]);
  const PlaneShape& shape = scheme[0].shape;
  double cells = 0;
  for (const Planes& planes : steps) {
    if (std::min(planes.begin, planes.end) < -max_index || std::max(planes.begin, planes.end) > max_index) {
      throw InvalidArgument(fmt::format("the planes from {} to {} are out of range", planes.begin, planes.end));
    }
    cells += static_cast<double>(planes.count()) * static_cast<double>(shape.nx * shape.ny);
  }
  if (cells == 0) throw InvalidArgument("no step has a plane to compute");
  const AccessedPlanes accessed(scheme[0], steps);
  check_planes("the first buffer", first, shape, accessed.buffers[0]);
  check_planes("the second buffer", second, shape, accessed.buffers[1]);
  if (conductivity.size > 0) {
    check_planes("the conductivity", conductivity, shape,
                 scheme[0].stencil == Stencil::seven ? accessed.conductivity : Planes{});
  }
  if (source.size > 0) check_planes("the source", source, shape, accessed.source);
  return {.work = cells * 12, .max_threads = threads_for(cells)};
}

Plan plan_survey(PlaneShape shape, Extent after, Extent before) {
  check_shape(shape);
  const Planes planes{0, static_cast<std::int64_t>(after.size / shape.plane_elements())};
  check_planes("the field after the step", after, shape, planes);
  check_planes("the field before it", before, shape, planes);
  const auto cells = static_cast<double>(after.size);
  return {.work = cells * 5,
          .max_threads = threads_for(cells * 4),
          .result_size = static_cast<std::size_t>(planes.count())};
}

}  // namespace yoke::heat::kernels
