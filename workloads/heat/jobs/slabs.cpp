#include "jobs/slabs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "jobs/faces.hpp"
#include "yoke/grid/array.hpp"

namespace yoke::heat {
namespace {

using kernels::Planes;

/// Implements `Slabs` for one precision, on the grid's distributed arrays.
template <class Real>
class TypedSlabs final : public Slabs {
 public:
  TypedSlabs(const grid::Layout<3>& layout, const Problem& problem, std::int64_t depth)
      : shape_(shape_of(problem)), temperature_{HaloArray(layout, problem, depth), HaloArray(layout, problem, depth)} {
    Field* conductivity = problem.physics ? problem.physics->conductivity.get() : nullptr;
    if (conductivity) conductivity_.emplace(layout, problem, depth);
    if (problem.source) source_.emplace(layout, problem, depth);
    for (const grid::Part<Real, 3>& part : temperature_[0].parts) {
      own_.push_back({{part.owned.begin[0], part.owned.end[0]}, {part.held.begin[0], part.held.end[0]}});
    }

    const grid::Machine& machine = layout.machine();
    double greatest = conductivity ? 0 : 1;
    machine.together([&] {
      if (conductivity) greatest = fill(*conductivity_, problem, Quantity::conductivity, conductivity);
    });
    greatest = std::ranges::max(machine.gather(std::vector{greatest}));
    machine.together([&] {
      scheme_ = scheme_of(problem, greatest);
      const auto* initial = std::get_if<std::shared_ptr<Field>>(&problem.initial);
      fill(temperature_[0], problem, Quantity::temperature, initial ? initial->get() : nullptr);
      if (source_) fill(*source_, problem, Quantity::source, problem.source.get());
    });
    // The steps never write the fixed faces, so the second buffer needs their values too.
    temperature_[1].array.assign(temperature_[0].array);
    for (const HaloArray& buffer : temperature_) buffer.array.renew_shadows();
    if (conductivity_) conductivity_->array.renew_shadows();
    if (source_) source_->array.renew_shadows();
    machine.together([this] { TypedSlabs::wait(); });
  }

  const kernels::Scheme& scheme() const override { return scheme_; }
  const std::vector<Slab>& own() const override { return own_; }

  std::optional<Event> start_steps(std::size_t slab, std::size_t buffer, std::vector<Planes> steps) const override {
    const kernels::AccessedPlanes accessed(scheme_, steps);
    if (accessed.source.empty()) return std::nullopt;
    const auto if_any = [&](const std::optional<HaloArray>& stored, const Planes& planes) {
      return stored ? In<Real>(slice(*stored, slab, planes)) : In<Real>(std::vector<Real>());
    };
    return device_of(slab).submit(kernels::advance<Real>(std::vector{scheme_}, std::move(steps),
                                                         slice(temperature_[buffer], slab, accessed.buffers[0]),
                                                         slice(temperature_[1 - buffer], slab, accessed.buffers[1]),
                                                         if_any(conductivity_, accessed.conductivity),
                                                         if_any(source_, accessed.source))
                                      .enqueue_early());
  }

  void exchange_halos(std::size_t buffer) const override { temperature_[buffer].array.renew_shadows(); }

  void copy_halos(std::size_t buffer) const override {
    for (std::size_t slab = 0; slab < own_.size(); ++slab) {
      const auto& [owned, held] = own_[slab];
      for (const Planes& halo : {Planes{held.begin, owned.begin}, Planes{owned.end, held.end}}) {
        if (halo.empty()) continue;
        device_of(slab).copy(slice(temperature_[buffer], slab, halo), slice(temperature_[1 - buffer], slab, halo));
      }
    }
  }

  void wait() const override {
    for (const HaloArray& buffer : temperature_) buffer.array.wait();
  }

  std::vector<kernels::PlaneSurvey> survey(std::size_t buffer, const ZAxis& z_axis) const override {
    std::vector<Future<std::vector<kernels::PlaneSurvey>>> pending;
    for (std::size_t slab = 0; slab < own_.size(); ++slab) {
      const Planes planes = z_axis.inner(own_[slab].owned);
      if (planes.empty()) continue;
      pending.push_back(device_of(slab).submit(kernels::survey<Real>, shape_, slice(temperature_[buffer], slab, planes),
                                               slice(temperature_[1 - buffer], slab, planes)));
    }
    std::vector<kernels::PlaneSurvey> all;
    for (auto& future : pending) std::ranges::copy(future.get(), std::back_inserter(all));
    return all;
  }

  void read_plane(Quantity quantity, std::size_t buffer, std::int64_t plane, std::span<double> values) const override {
    const HaloArray& stored = quantity == Quantity::temperature ? temperature_[buffer]
                              : quantity == Quantity::source    ? *source_
                                                                : *conductivity_;
    unpad(stored.array.read(stored.array.box().with(0, plane, plane + 1), 0), values);
  }

  void read_held(std::size_t slab, std::size_t buffer, std::int64_t plane, std::span<double> values) const override {
    unpad(device_of(slab).download(slice(temperature_[buffer], slab, {plane, plane + 1})).get(), values);
  }

 private:
  /// A distributed array with halos along z, and this rank's parts of it.
  struct HaloArray {
    HaloArray(const grid::Layout<3>& layout, const Problem& problem, std::int64_t depth)
        : array(layout, {.width = {depth}, .periodic = {ZAxis(problem).is_periodic()}}), parts(array.parts()) {}

    grid::Array<Real, 3> array;
    std::vector<grid::Part<Real, 3>> parts;
  };

  const Device& device_of(std::size_t slab) const { return temperature_[0].parts[slab].device; }

  Buffer<Real> slice(const HaloArray& stored, std::size_t slab, const Planes& planes) const {
    return stored.parts[slab].buffer.slice((planes.begin - own_[slab].held.begin) * shape_.plane_elements(),
                                           planes.count() * shape_.plane_elements());
  }

  void unpad(const std::vector<Real>& padded, std::span<double> values) const {
    for (std::int64_t y = 0; y < shape_.ny && !padded.empty(); ++y) {
      std::copy_n(&padded[y * shape_.pitch], shape_.nx, &values[y * shape_.nx]);
    }
  }

  /// Loads this rank's planes from `field`, or from the uniform initial temperature if it is null. For a conductivity,
  /// it returns the largest value in use.
  double fill(const HaloArray& stored, const Problem& problem, Quantity quantity, Field* field) const {
    double greatest = 0;
    if (own_.empty()) return greatest;
    std::vector<double> values(shape_.nx * shape_.ny);
    std::vector<Real> padded(shape_.plane_elements());
    for (std::int64_t plane = own_.front().owned.begin; plane < own_.back().owned.end; ++plane) {
      const std::int64_t z = ZAxis(problem).z_of(plane);
      const bool repeats_the_last =
          field == nullptr && z > 1 && z < problem.size.nz - 1 && plane > own_.front().owned.begin;
      if (!repeats_the_last) {
        field ? field->read_plane(z, values) : void(std::ranges::fill(values, std::get<double>(problem.initial)));
        if (quantity == Quantity::temperature) set_fixed_faces(problem, z, values);
        set_repeating_faces(problem, values);
        if (field) check_values(*field, quantity, z, values);
        for (std::int64_t y = 0; y < shape_.ny; ++y)
          std::copy_n(&values[y * shape_.nx], shape_.nx, &padded[y * shape_.pitch]);
        if (quantity == Quantity::conductivity)
          greatest = std::max(greatest, max_conductivity_in_use(padded, z, problem));
      }
      stored.array.write(stored.array.box().with(0, plane, plane + 1), padded);
    }
    // If z is periodic, the last plane is not stored. Read it anyway, since some damage to a file shows only at its
    // end.
    const bool ends_here = own_.back().owned.end == stored.array.box().end[0];
    if (field != nullptr && ends_here && ZAxis(problem).is_periodic()) field->read_plane(problem.size.nz - 1, values);
    return greatest;
  }

  /// Returns a plane's largest conductivity. It skips the cells that no heat flows through, such as those on two faces.
  double max_conductivity_in_use(std::span<const Real> padded, std::int64_t z, const Problem& problem) const {
    const auto on_face = [](std::int64_t index, std::int64_t cells) {
      return index == 0 || index == cells - 1 ? 1 : 0;
    };
    const bool is_unused = on_face(z, problem.size.nz) == 1 && problem.faces[z == 0 ? 4 : 5].kind != Face::Kind::fixed;
    Real greatest = 0;
    for (std::int64_t y = 0; y < shape_.ny && !is_unused; ++y) {
      const std::int64_t faces = on_face(z, problem.size.nz) + on_face(y, shape_.ny);
      if (faces < 2)
        greatest =
            std::max(greatest, std::ranges::max(padded.subspan(y * shape_.pitch + faces, shape_.nx - 2 * faces)));
    }
    return greatest;
  }

  void check_values(const Field& field, Quantity quantity, std::int64_t z, std::span<const double> values) const {
    constexpr double max_value = std::numeric_limits<Real>::max();
    const double min_value = quantity == Quantity::conductivity ? 0 : -max_value;
    const auto wrong =
        std::ranges::find_if(values, [&](double value) { return !(value >= min_value && value <= max_value); });
    if (wrong == values.end()) return;
    const std::int64_t index = wrong - values.begin();
    throw BadInput(fmt::format("{} has {} at [{}, {}, {}]; {}", field.name(), *wrong, z, index / shape_.nx,
                               index % shape_.nx,
                               *wrong < 0 && min_value == 0 ? "a conductivity must not be negative"
                                                            : "values must be finite in the chosen precision"));
  }

  kernels::PlaneShape shape_;
  kernels::Scheme scheme_;
  std::array<HaloArray, 2> temperature_;
  std::optional<HaloArray> conductivity_;
  std::optional<HaloArray> source_;
  std::vector<Slab> own_;
};

}  // namespace

std::unique_ptr<Slabs> Slabs::load(const grid::Layout<3>& layout, const Problem& problem, std::int64_t depth) {
  if (problem.precision == Precision::single) return std::make_unique<TypedSlabs<float>>(layout, problem, depth);
  return std::make_unique<TypedSlabs<double>>(layout, problem, depth);
}

}  // namespace yoke::heat
