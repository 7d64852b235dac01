#pragma once

#include <memory>
#include <vector>

#include "jobs/scheme.hpp"
#include "yoke/grid/layout.hpp"
#include "yoke/heat/solver.hpp"

namespace yoke::heat {

/// The planes of one of this rank's slabs.
struct Slab {
  kernels::Planes owned;
  kernels::Planes held;  ///< The owned planes and the halos.
};

enum class Quantity { temperature, conductivity, source };

/// A problem's arrays on the devices, in either precision. Planes are numbered as `ZAxis` stores them. The temperature
/// is double-buffered: after n steps it is in buffer n % 2.
class Slabs {
 public:
  /// Allocates the arrays with halos of `depth` planes, and fills them from the problem.
  static std::unique_ptr<Slabs> load(const grid::Layout<3>& layout, const Problem& problem, std::int64_t depth);
  virtual ~Slabs() = default;

  virtual const kernels::Scheme& scheme() const = 0;
  /// Returns this rank's slabs.
  virtual const std::vector<Slab>& own() const = 0;

  /// Submits steps on one slab, the first of which reads `buffer`. Returns nothing if the steps have no planes. Threads
  /// may call it concurrently for different slabs.
  virtual std::optional<Event> start_steps(std::size_t slab, std::size_t buffer,
                                           std::vector<kernels::Planes> steps) const = 0;
  virtual void exchange_halos(std::size_t buffer) const = 0;
  /// Copies the halos of `buffer` to the other buffer.
  virtual void copy_halos(std::size_t buffer) const = 0;
  virtual void wait() const = 0;

  /// Returns the statistics of each of this rank's interior planes, in order.
  virtual std::vector<kernels::PlaneSurvey> survey(std::size_t buffer, const ZAxis& z_axis) const = 0;
  /// Reads one plane. Every rank must call it, and only rank 0 receives the nx * ny values.
  virtual void read_plane(Quantity quantity, std::size_t buffer, std::int64_t plane,
                          std::span<double> values) const = 0;
  /// Reads the temperatures of a plane from one of this rank's slabs. The plane may be in that slab's halo.
  virtual void read_held(std::size_t slab, std::size_t buffer, std::int64_t plane, std::span<double> values) const = 0;
};

}  // namespace yoke::heat
