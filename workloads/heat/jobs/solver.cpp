// Implements `Solver` on a `Partition`, the `Slabs` and a `TimeStepper`.

#include "yoke/heat/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/encoding.hpp"
#include "jobs/faces.hpp"
#include "jobs/time_stepper.hpp"

namespace yoke::heat {
namespace {

Problem checked(const grid::Machine& machine, const Problem& problem) {
  machine.together([&] { check_problem(problem); });
  return problem;
}

/// Drops the problem's fields, so that the solver keeps no input file open.
Problem without_fields(Problem problem) {
  problem.initial = 0.0;
  problem.source = nullptr;
  if (problem.physics) problem.physics->conductivity = nullptr;
  return problem;
}

double max_percent_error(std::span<const double> exact, std::span<const double> approximate) {
  double greatest = 0;
  for (std::size_t cell = 0; cell < exact.size(); ++cell) {
    if (exact[cell] != 0)
      greatest = std::max(greatest, 100 * std::fabs((exact[cell] - approximate[cell]) / exact[cell]));
  }
  return greatest;
}

}  // namespace

struct Solver::State {
  class [[gnu::visibility("hidden")]] DeviceField;  // it would inherit the export of Solver

  State(const grid::Machine& machine, const Problem& given, const Schedule& schedule)
      : problem(without_fields(checked(machine, given))),
        has_conductivity(given.physics && given.physics->conductivity),
        has_source(given.source != nullptr),
        partition(Partition::of(machine, given, schedule)),
        slabs(Slabs::load(partition.layout, given, partition.depth)),
        stepper(*slabs, partition, z_axis, schedule.strategy) {}

  const grid::Machine& machine() const { return partition.layout.machine(); }

  Problem problem;  // Its `latest_change` follows the solver's steps.
  bool has_conductivity;
  bool has_source;
  ZAxis z_axis{problem};
  Partition partition;
  std::unique_ptr<Slabs> slabs;
  TimeStepper stepper;
};

/// Presents one of the arrays on the devices as a `Field`. It keeps the solver's state alive.
class Solver::State::DeviceField final : public Field {
 public:
  DeviceField(std::shared_ptr<const State> state, Quantity quantity) : state_(std::move(state)), quantity_(quantity) {}

  Size size() const override { return state_->problem.size; }
  std::string name() const override { return "the solver's field"; }

  void read_plane(std::int64_t z, std::span<double> values) override {
    check_plane(*this, z, values);
    state_->slabs->read_plane(quantity_, state_->stepper.buffer(), state_->z_axis.stored_plane_for(z), values);
    set_repeating_faces(state_->problem, values);
  }

 private:
  std::shared_ptr<const State> state_;
  Quantity quantity_;
};

Solver::Solver(const grid::Machine& machine, const Problem& problem, const Schedule& schedule)
    : state_(std::make_shared<State>(machine, problem, schedule)) {}
Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

void Solver::advance(std::int64_t steps) {
  if (steps < 0 || steps > INT64_MAX - steps_done())
    throw InvalidArgument(fmt::format("cannot advance by {} steps", steps));
  if (steps > 0) state_->problem.latest_change.reset();
  state_->stepper.advance(steps);
}

const grid::Machine& Solver::machine() const { return state_->machine(); }
std::int64_t Solver::steps_done() const { return state_->problem.steps_done + state_->stepper.steps_done(); }
double Solver::time_step() const { return state_->slabs->scheme().time_step; }
std::int64_t Solver::exchange_every() const { return state_->partition.exchange_every; }

std::vector<std::int64_t> Solver::slab_planes() const {
  std::vector<std::int64_t> planes;
  for (const grid::Box<3>& box : state_->partition.layout.boxes()) planes.push_back(box.extent(0));
  return planes;
}

Survey Solver::survey() const {
  const std::vector<kernels::PlaneSurvey> planes =
      state_->machine().gather(state_->slabs->survey(state_->stepper.buffer(), state_->z_axis));
  Survey survey{.least = planes[0].least, .greatest = planes[0].greatest};
  long double sum = 0;
  for (const kernels::PlaneSurvey& plane : planes) {
    sum += plane.sum;
    survey = {0, std::min(survey.least, plane.least), std::max(survey.greatest, plane.greatest),
              std::max(survey.change, plane.change)};
  }
  const auto [nx, ny, nz] = state_->problem.size;
  survey.mean = static_cast<double>(sum / static_cast<long double>((nx - 2) * (ny - 2) * (nz - 2)));
  // Before the first step, the devices do not have the field of the step before.
  std::optional<double>& latest_change = state_->problem.latest_change;
  if (state_->stepper.steps_done() > 0) latest_change = survey.change;
  survey.change = latest_change.value_or(0);
  // Minima and maxima skip a NaN, so an overflow could otherwise look like convergence.
  if (!std::isfinite(survey.mean)) survey.least = survey.greatest = survey.change = NAN;
  return survey;
}

Deviation Solver::deviation_from(const Solver& exact) const {
  const State& other = *exact.state_;
  if (other.problem.size != state_->problem.size ||
      other.partition.layout.boxes() != state_->partition.layout.boxes() ||
      (other.partition.depth == 0) != (state_->partition.depth == 0)) {
    throw InvalidArgument("solvers can be compared only on the same grid and split");
  }
  const Size& size = state_->problem.size;
  std::vector<double> exact_values(size.nx * size.ny);
  std::vector<double> own(exact_values.size());
  Deviation deviation;
  for (std::size_t slab = 0; slab < state_->slabs->own().size(); ++slab) {
    const auto [owned, held] = state_->slabs->own()[slab];
    const kernels::Planes planes =
        state_->z_axis.inner({std::max(held.begin, owned.begin - 1), std::min(held.end, owned.end + 1)});
    for (std::int64_t plane = planes.begin; plane < planes.end; ++plane) {
      other.slabs->read_held(slab, other.stepper.buffer(), plane, exact_values);
      state_->slabs->read_held(slab, state_->stepper.buffer(), plane, own);
      const double percent = max_percent_error(exact_values, own);
      deviation.ghost = std::max(deviation.ghost, percent);
      if (plane >= owned.begin && plane < owned.end) deviation.owned = std::max(deviation.owned, percent);
    }
  }
  for (const Deviation& of_rank : state_->machine().gather(std::vector{deviation})) {
    deviation = {std::max(deviation.owned, of_rank.owned), std::max(deviation.ghost, of_rank.ghost)};
  }
  return deviation;
}

std::shared_ptr<Field> Solver::temperature() const {
  return std::make_shared<State::DeviceField>(state_, Quantity::temperature);
}

Problem Solver::state() const {
  Problem problem = state_->problem;
  problem.initial = temperature();
  problem.steps_done = steps_done();
  if (state_->has_source) problem.source = std::make_shared<State::DeviceField>(state_, Quantity::source);
  if (state_->has_conductivity)
    problem.physics->conductivity = std::make_shared<State::DeviceField>(state_, Quantity::conductivity);
  if (problem.physics) problem.physics->time_step = time_step();
  return problem;
}

grid::Machine balanced(const grid::Machine& machine, const Problem& problem) {
  return machine.measured([&](const grid::Machine& alone) {
    // The trial grid is large enough to exceed the caches, unless the problem itself is smaller.
    const auto cells =
        static_cast<std::int64_t>(std::min<std::size_t>(alone.devices()[0].info().memory_bytes / 128, 16'000'000));
    Problem trial{.precision = problem.precision, .physics = problem.physics ? std::optional(Physics()) : std::nullopt};
    trial.size.nx = std::clamp<std::int64_t>(problem.size.nx, 3, 1024);
    trial.size.ny = std::max<std::int64_t>(std::min(problem.size.ny, cells / trial.size.nx / 32), 3);
    trial.size.nz = std::max<std::int64_t>(std::min(problem.size.nz, cells / trial.size.nx / trial.size.ny), 3);
    const std::shared_ptr<Field> ones = field_of(trial.size, [](auto...) { return 1; });
    if (problem.source) trial.source = ones;
    if (problem.physics && problem.physics->conductivity) trial.physics->conductivity = ones;
    Solver solver(alone, trial);
    const std::int64_t inner_cells = (trial.size.nx - 2) * (trial.size.ny - 2) * (trial.size.nz - 2);
    return measure_speed(static_cast<double>(inner_cells), [&] { solver.advance(16); });
  });
}

}  // namespace yoke::heat
