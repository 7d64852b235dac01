#pragma once

// The machines, problems and comparisons that the tests share.

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

#include "kernels/registration.hpp"
#include "yoke/heat/solver.hpp"

namespace yoke::heat::testing {

inline grid::Machine machine_of(std::vector<std::string> devices, unsigned threads = 1,
                                kernels::CpuKernels choice = kernels::CpuKernels::simd) {
  grid::MachineOptions options{.devices = std::move(devices), .device = {.threads = threads}};
  kernels::register_kernels(options.device.kernels, choice);
  return grid::Machine(options);
}

/// Returns a machine that splits a grid into `count` slabs, on CPU devices of one thread each.
inline grid::Machine slabs(std::size_t count) { return machine_of({count, "cpu"}); }

/// A copy of a whole field on the host.
struct Cells {
  explicit Cells(Field& field) : size(field.size()), values(size.nx * size.ny * size.nz) {
    for (std::int64_t z = 0; z < size.nz; ++z)
      field.read_plane(z, std::span(values).subspan(z * size.nx * size.ny, size.nx * size.ny));
  }
  explicit Cells(const Solver& solver) : Cells(*solver.temperature()) {}

  double operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return values[(z * size.ny + y) * size.nx + x];
  }

  /// Returns the largest absolute difference of any cell. A NaN counts as an infinite difference.
  double max_difference_from(const Cells& other) const {
    double largest = 0;
    for (std::size_t cell = 0; cell < values.size(); ++cell) {
      const double distance = std::abs(values[cell] - other.values[cell]);
      largest = std::isnan(distance) ? INFINITY : std::max(largest, distance);
    }
    return largest;
  }

  Size size;
  std::vector<double> values;
};

inline Cells solved(const grid::Machine& machine, const Problem& problem, std::int64_t steps,
                    const Schedule& schedule = {}) {
  Solver solver(machine, problem, schedule);
  solver.advance(steps);
  return Cells(solver);
}

/// Returns a field of pseudo-random values from 0 to 1. A cell has the same value each time that it is read.
inline std::shared_ptr<Field> noise(const Size& size, std::uint64_t seed) {
  return field_of(size, [=](std::int64_t x, std::int64_t y, std::int64_t z) {
    std::uint64_t bits = (((seed * 4099 + z) * 4099 + y) * 4099 + x + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9;
    return static_cast<double>(bits >> 44) / (1 << 20);
  });
}

/// Returns a problem whose mix of stencil, precision, faces, source and conductivity varies with `number`.
inline Problem assorted_problem(const Size& size, int number) {
  using Kind = Face::Kind;
  Problem problem{.size = size,
                  .precision = number % 2 == 0 ? Precision::full : Precision::single,
                  .initial = noise(size, 1),
                  .faces = {}};
  if (number % 3 > 0)
    problem.physics = {.spacing = {1, 1.2, 0.9}, .conductivity = number % 3 == 2 ? noise(size, 2) : nullptr};
  if (number / 2 % 2 == 1) problem.source = noise(size, 3);
  const std::array<std::array<Kind, 2>, 5> pairs{{{Kind::fixed, Kind::fixed},
                                                  {Kind::periodic, Kind::periodic},
                                                  {Kind::insulated, Kind::fixed},
                                                  {Kind::insulated, Kind::insulated},
                                                  {Kind::fixed, Kind::insulated}}};
  for (std::size_t face = 0; face < 6; ++face)
    problem.faces[face].kind = pairs[(number + number / 5 * (face / 2)) % 5][face % 2];
  return problem;
}

inline double tolerance_of(const Problem& problem) { return problem.precision == Precision::single ? 2e-5 : 1e-13; }

}  // namespace yoke::heat::testing
