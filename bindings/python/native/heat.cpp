// The native part of `yoke.heat`.

#include <algorithm>

#include "gil.hpp"
#include "values.hpp"
#include "yoke/heat/run.hpp"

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

nb::tuple solve_heat(const GilFreeHandle<Pool>& pool, const nb::kwargs& given) {
  const Keywords keywords(given);
  const heat::Problem problem = problem_of(keywords);
  heat::RunOptions options{.last_step = keywords.get<std::int64_t>("steps")};
  keywords.read("tolerance", options.tolerance);
  heat::Schedule schedule{
      .halo = keywords.choose<heat::Halo>("halo", {{"exact", heat::Halo::exact}, {"stale", heat::Halo::stale}})};
  keywords.read("exchange_every", schedule.exchange_every);

  std::vector<double> doubles;
  std::vector<float> floats;
  const auto [result, steps, time_step] = interruptibly([&](const std::stop_token& stop) {
    heat::Solver solver(grid::Machine(*pool), problem, schedule);
    options.control.stop = stop;
    const heat::RunResult ended = heat::run(solver, options);
    if (problem.precision == Precision::full) {
      doubles = values_of<double>(*solver.temperature());
    } else {
      floats = values_of<float>(*solver.temperature());
    }
    return std::tuple(ended, solver.steps_done(), solver.time_step());
  });
  const nb::object values = floats.empty() ? as_array<double>(std::move(doubles)) : as_array<float>(std::move(floats));
  const auto [nx, ny, nz] = problem.size;
  return nb::make_tuple(values.attr("reshape")(nz, ny, nx), steps, time_step, result.survey.change, result.converged);
}

}  // namespace

void bind_heat(nb::module_& module) { module.def("heat", solve_heat); }

}  // namespace yoke::python
