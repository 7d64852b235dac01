#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "check/checks.hpp"
#include "yoke/heat/solver.hpp"

namespace yoke::cli {
namespace {

constexpr std::int64_t check_steps = 25;

heat::Size grid_at(int size) {
  return {(std::int64_t{16} << size) + 3, std::int64_t{12} << size, std::int64_t{10} << size};
}

/// The answer is the field's statistics, and its middle plane.
CheckJob heat_job(const heat::Problem& problem, double tolerance) {
  const auto [nx, ny, nz] = problem.size;
  return {.size = fmt::format("{} x {} x {} cells", nx, ny, nz),
          .run =
              [problem](const Pool& devices) {
                heat::Solver solver(grid::Machine(devices), problem);
                solver.advance(check_steps);
                CheckAnswer answer(problem.size.nx * problem.size.ny);
                solver.temperature()->read_plane(problem.size.nz / 2, answer);
                const heat::Survey survey = solver.survey();
                answer.insert(answer.end(), {survey.mean, survey.least, survey.greatest});
                return answer;
              },
          .relative_tolerance = tolerance};
}

/// A sine wave along a periodic axis keeps its shape, and each step multiplies it by a known factor.
CheckJob known_heat_job() {
  constexpr std::int64_t period = 12;
  constexpr double time_step = 0.1;
  constexpr double wave_number = 2 * std::numbers::pi / period;
  heat::Problem problem{.size = {period + 2, 4, 6}, .physics = heat::Physics{.time_step = time_step}};
  problem.faces.fill({heat::Face::Kind::periodic});
  problem.initial = heat::field_of(problem.size, [](std::int64_t x, auto... /*others*/) {
    return 2 + std::sin(wave_number * static_cast<double>(x));
  });
  const double amplitude = std::pow(1 - 2 * time_step * (1 - std::cos(wave_number)), check_steps);
  CheckJob job = heat_job(problem, 1e-12);
  CheckAnswer& known = job.known.emplace();
  for (std::int64_t cell = 0; cell < problem.size.nx * problem.size.ny; ++cell)
    known.push_back(2 + amplitude * std::sin(wave_number * static_cast<double>(cell % problem.size.nx)));
  known.insert(known.end(), {2, 2 - amplitude, 2 + amplitude});
  return job;
}

CheckJob conducting_job(int size) {
  heat::Problem problem{.size = grid_at(size - 1), .physics = heat::Physics()};
  problem.faces[1] = problem.faces[4] = {heat::Face::Kind::insulated};
  problem.physics->conductivity = heat::field_of(problem.size, [](std::int64_t x, std::int64_t y, std::int64_t z) {
    return static_cast<double>(1 + (x + 2 * y + 3 * z) % 5);
  });
  problem.source = problem.physics->conductivity;
  return heat_job(problem, 1e-12);
}

}  // namespace

std::vector<Check> heat_checks() {
  return {{"heat, 11 points", 6, 8,
           [](int size) {
             return heat_job({grid_at(size), Precision::single}, 1e-5);
           }},
          {"heat, 7 points", 6, 8, [](int size) { return size == 0 ? known_heat_job() : conducting_job(size); }}};
}

}  // namespace yoke::cli
