// The native part of `yoke.heat`.

#include <algorithm>
#include <cmath>

#include "gil.hpp"
#include "values.hpp"
#include "yoke/heat/solver.hpp"

namespace yoke::python {
namespace {

using Cells = nb::ndarray<const double, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

/// A field that reads the caller's NumPy array without copying it. The array outlives the call.
class ArrayField final : public heat::Field {
 public:
  ArrayField(const Cells& cells, std::string name)
      : values_(cells.data()),
        size_{cells.shape_ptr()[2], cells.shape_ptr()[1], cells.shape_ptr()[0]},
        name_(std::move(name)) {}

  heat::Size size() const override { return size_; }
  std::string name() const override { return name_; }
  void read_plane(std::int64_t z, std::span<double> values) override {
    std::copy_n(values_ + z * size_.nx * size_.ny, values.size(), values.begin());
  }

 private:
  const double* values_;
  heat::Size size_;
  std::string name_;
};

std::shared_ptr<heat::Field> field_named(const Keywords& keywords, const char* name) {
  if (!keywords.is_given(name)) return nullptr;
  const auto given = keywords.get<std::variant<Cells, Path>>(name);
  if (const Path* path = std::get_if<Path>(&given)) return heat::open_npy(*path);
  return std::make_shared<ArrayField>(std::get<Cells>(given), name);
}

heat::Face face_of(const std::variant<double, std::string>& given) {
  if (const double* temperature = std::get_if<double>(&given)) return {.temperature = *temperature};
  const auto& word = std::get<std::string>(given);
  if (word == "fixed") return {};
  if (word == "insulated") return {heat::Face::Kind::insulated};
  if (word == "periodic") return {heat::Face::Kind::periodic};
  throw InvalidArgument(
      fmt::format("a face is '{}'; it must be a temperature, 'fixed', 'insulated' or 'periodic'", word));
}

heat::Problem problem_of(const Keywords& keywords) {
  heat::Problem problem{.size = {}};
  problem.precision = keywords.precision();
  const auto open_field = [&](const char* name) {
    std::shared_ptr<heat::Field> field = field_named(keywords, name);
    if (field) problem.size = field->size();
    return field;
  };
  problem.source = open_field("source");
  if (keywords.get<bool>("is_physical")) {
    heat::Physics& physics = problem.physics.emplace(heat::Physics{.conductivity = open_field("conductivity")});
    keywords.read("diffusivity", physics.diffusivity);
    keywords.read("spacing", physics.spacing, "one number or three");
    keywords.read("time_step", physics.time_step);
  }
  if (keywords.get<bool>("is_uniform")) {
    problem.initial = keywords.get<double>("initial");
  } else {
    problem.initial = open_field("initial");
    problem.faces = {};
  }
  if (keywords.is_given("faces")) {
    const auto faces = keywords.get<std::array<std::variant<double, std::string>, 6>>("faces", "one face or six");
    std::ranges::transform(faces, problem.faces.begin(), face_of);
  }
  if (keywords.is_given("size")) {
    const auto [nx, ny, nz] = keywords.get<std::array<std::int64_t, 3>>("size", "three whole numbers");
    problem.size = {nx, ny, nz};
  } else if (problem.size == heat::Size()) {
    throw InvalidArgument("the grid needs size=(nx, ny, nz), or a field to take it from");
  }
  return problem;
}

template <class Real>
std::vector<Real> values_of(heat::Field& field) {
  const auto [nx, ny, nz] = field.size();
  std::vector<double> plane(nx * ny);
  std::vector<Real> values;
  values.reserve(plane.size() * nz);
  for (std::int64_t z = 0; z < nz; ++z) {
    field.read_plane(z, plane);
    values.insert(values.end(), plane.begin(), plane.end());
  }
  return values;
}

/// One call of `yoke.heat`. The constructor and `take_result` need the GIL; `run` does not.
class HeatJob {
 public:
  explicit HeatJob(const Keywords& keywords)
      : problem_(problem_of(keywords)), last_step_(keywords.get<std::int64_t>("steps")) {
    keywords.read("tolerance", tolerance_);
    schedule_.halo = keywords.choose<heat::Halo>("halo", {{"exact", heat::Halo::exact}, {"stale", heat::Halo::stale}});
    keywords.read("exchange_every", schedule_.exchange_every);
  }

  void run(const Pool& pool, const std::stop_token& stop) {
    heat::Solver solver(grid::Machine(pool), problem_, schedule_);
    while (solver.steps_done() < last_step_ && !converged_) {
      if (stop.stop_requested()) return;
      solver.advance(steps_to_take(solver.steps_done()));
      if (tolerance_ && (solver.steps_done() % check_every == 0 || solver.steps_done() == last_step_)) {
        converged_ = finite_survey(solver).change < *tolerance_;
      }
    }
    change_ = finite_survey(solver).change;
    steps_done_ = solver.steps_done();
    time_step_ = solver.time_step();
    if (problem_.precision == Precision::full) {
      doubles_ = values_of<double>(*solver.temperature());
    } else {
      floats_ = values_of<float>(*solver.temperature());
    }
  }

  nb::tuple take_result() {
    const nb::object values =
        floats_.empty() ? as_array<double>(std::move(doubles_)) : as_array<float>(std::move(floats_));
    const auto [nx, ny, nz] = problem_.size;
    return nb::make_tuple(values.attr("reshape")(nz, ny, nx), steps_done_, time_step_, change_, converged_);
  }

 private:
  static constexpr std::int64_t check_every = 100;

  static heat::Survey finite_survey(const heat::Solver& solver) {
    const heat::Survey survey = solver.survey();
    if (std::isfinite(survey.mean)) return survey;
    throw TaskFailed(
        fmt::format("the temperatures have overflowed by step {}; choose other units", solver.steps_done()));
  }

  /// Returns the number of steps for the next batch. A batch is short enough for Ctrl-C to be noticed soon. Where it
  /// can be, it is a multiple of 16, the deepest halo that the solver chooses.
  std::int64_t steps_to_take(std::int64_t done) const {
    const auto [nx, ny, nz] = problem_.size;
    const std::int64_t rounds = std::clamp<std::int64_t>(1'000'000'000 / (16 * nx * ny * nz), 1, 1000);
    return std::min({16 * rounds, last_step_ - done, tolerance_ ? check_every - done % check_every : INT64_MAX});
  }

  heat::Problem problem_;
  heat::Schedule schedule_;
  std::int64_t last_step_;
  std::optional<double> tolerance_;

  std::vector<double> doubles_;
  std::vector<float> floats_;
  std::int64_t steps_done_ = 0;
  double time_step_ = 0;
  double change_ = 0;
  bool converged_ = false;
};

nb::tuple solve_heat(const GilFreeHandle<Pool>& pool, const nb::kwargs& given) {
  HeatJob job{Keywords(given)};
  interruptibly([&](const std::stop_token& stop) { job.run(*pool, stop); });
  return job.take_result();
}

}  // namespace

void bind_heat(nb::module_& module) { module.def("heat", solve_heat); }

}  // namespace yoke::python
