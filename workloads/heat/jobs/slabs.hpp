#pragma once

#include <memory>
#include <vector>

#include "jobs/scheme.hpp"
#include "yoke/grid/layout.hpp"
#include "yoke/heat/solver.hpp"

namespace yoke::heat {

/// One of this rank's slabs.
struct Slab {
  kernels::Planes owned;
  kernels::Planes held;
};

enum class Quantity { temperature, conductivity, source };

/// A problem's arrays on the devices, in either precision. Planes are counted as `ZAxis` stores them. The temperature
/// has two buffers: after n steps, it is in buffer n % 2.
class Slabs {
 public:
  /// Fills both buffers, and their halos of `depth` planes.
  static std::unique_ptr<Slabs> load(const grid::Layout<3>& layout, const Problem& problem, std::int64_t depth);
  virtual ~Slabs() = default;

  virtual const kernels::Scheme& scheme() const = 0;
  virtual const std::vector<Slab>& own() const = 0;

  /// Starts steps on one slab, the first of which reads `buffer`. Threads may call it for different slabs at once.
  virtual std::optional<Event> start_steps(std::size_t slab, std::size_t buffer,
                                           std::vector<kernels::Planes> steps) const = 0;
  virtual void exchange_halos(std::size_t buffer) const = 0;
  /// Gives the other buffer the halos of this one.
  virtual void copy_halos(std::size_t buffer) const = 0;
  virtual void wait() const = 0;

  /// Of this rank's inner planes, in their order.
  virtual std::vector<kernels::PlaneSurvey> survey(std::size_t buffer, const ZAxis& z_axis) const = 0;
  /// Every rank calls it, and rank 0 gets nx * ny values.
  virtual void read_plane(Quantity quantity, std::size_t buffer, std::int64_t plane,
                          std::span<double> values) const = 0;
  /// The temperatures of a plane that one of this rank's slabs holds, in its halo too.
  virtual void read_held(std::size_t slab, std::size_t buffer, std::int64_t plane, std::span<double> values) const = 0;
};

}  // namespace yoke::heat
