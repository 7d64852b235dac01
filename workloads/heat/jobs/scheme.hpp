#pragma once

// Validates a user's `Problem`, and translates it to the kernels' arguments.

#include <string>

#include "kernels/declarations.hpp"
#include "yoke/heat/problem.hpp"

namespace yoke::heat {

/// Formats a size for a message, as in "800x400x600".
std::string text_of(const Size& size);

/// Checks everything but the values in the problem's fields. Throws `InvalidArgument`, or `BadInput` if a field has the
/// wrong shape.
void check_problem(const Problem& problem);

/// Maps between the user's z and the planes that the arrays store. They normally store all planes. If z is periodic,
/// they store only the planes between the two faces, and periodic halos take the faces' role.
class ZAxis {
 public:
  explicit ZAxis(const Problem& problem);

  bool is_periodic() const { return low_ == Face::Kind::periodic; }
  std::int64_t stored_planes() const { return is_periodic() ? nz_ - 2 : nz_; }
  /// Returns the user's z for a stored plane.
  std::int64_t z_of(std::int64_t stored) const { return is_periodic() ? stored + 1 : stored; }
  /// Returns the stored plane that holds the values for the user's `z`.
  std::int64_t stored_plane_for(std::int64_t z) const;
  /// Clips `planes` so that they exclude the z faces.
  kernels::Planes inner(const kernels::Planes& planes) const;

 private:
  std::int64_t nz_;
  Face::Kind low_;
  Face::Kind high_;
};

/// Returns the shape of a plane on the devices, where rows longer than a cache line are padded to whole lines.
kernels::PlaneShape shape_of(const Problem& problem);

/// Computes the stencil's weights and boundaries. Throws `InvalidArgument` if the time step is unstable.
kernels::Scheme scheme_of(const Problem& problem, double max_conductivity);

}  // namespace yoke::heat
