#pragma once

// From a user's problem to what the kernels take.

#include <string>

#include "kernels/declarations.hpp"
#include "yoke/heat/problem.hpp"

namespace yoke::heat {

/// As in "800x400x600".
std::string text_of(const Size& size);

/// Throws `InvalidArgument` for what is wrong whatever its fields hold.
void check_problem(const Problem& problem);

/// Along z, the arrays hold all planes; or where it is periodic, only those between the faces, with periodic shadows.
class ZAxis {
 public:
  explicit ZAxis(const Problem& problem);

  bool is_periodic() const { return low_ == Face::Kind::periodic; }
  std::int64_t stored_planes() const { return is_periodic() ? nz_ - 2 : nz_; }
  /// The user's z of a stored plane.
  std::int64_t z_of(std::int64_t stored) const { return is_periodic() ? stored + 1 : stored; }
  /// The stored plane that has the values of the user's `z`.
  std::int64_t stored_plane_for(std::int64_t z) const;
  /// Those of `planes` that are on no face.
  kernels::Planes inner(const kernels::Planes& planes) const;

 private:
  std::int64_t nz_;
  Face::Kind low_;
  Face::Kind high_;
};

kernels::PlaneShape shape_of(const Problem& problem);

/// Throws `InvalidArgument` if the time step is unstable.
kernels::Scheme scheme_of(const Problem& problem, double max_conductivity);

}  // namespace yoke::heat
