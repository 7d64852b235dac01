// The parts of a box's dynamics that are computed in double precision, for doubles or for SIMD vectors of them. This
// file has no include guard; it is included wherever kernels/terms-inl.hpp is.

/// The energy of two solute atoms through the reaction field, and the force on the atom that `apart` points to. It is
/// their energy in the field minus their plain Coulomb energy, which the solute's own terms already have.
struct OwnFieldResult {
  Number energy;
  Triple<Number> force;
};

YOKE_ANYWHERE inline OwnFieldResult evaluate_own_field(const Triple<Number>& apart, Number charges, double cutoff) {
  const Number square = apart.dot(apart);
  const Number inverse = inverse_sqrt(maximum(square, number(cutoff * cutoff)));
  const Number scale = charges * inverse * inverse * inverse;
  return {number(0.5) * scale * square - number(1.5) * charges * inverse, apart * (number(-1) * scale)};
}

/// Returns the rigid water that forces along the bonds of `before` make of `moved`. This is the SETTLE algorithm of
/// Miyamoto and Kollman (1992), whose names the angles have.
YOKE_ANYWHERE inline Sites<3> settle(const Sites<3>& before, const Sites<3>& moved) {
  constexpr double hydrogen_share = heavy_hydrogen_mass / (light_oxygen_mass + 2 * heavy_hydrogen_mass);
  constexpr double above = 2 * hydrogen_share * water_height;
  constexpr double below = water_height - above;
  const auto unit = [](const Triple<Number>& vector)
                        YOKE_LAMBDA_TARGET { return vector * inverse_sqrt(vector.dot(vector)); };
  const auto cosine_of = [](Number sine) YOKE_LAMBDA_TARGET { return square_root(number(1) - sine * sine); };

  // The frame has its origin at the new centre of mass, and its z axis normal to the old plane.
  const Triple<Number> centre = moved[0] + (moved[1] - moved[0] + moved[2] - moved[0]) * number(hydrogen_share);
  const Triple<Number> z = unit((before[1] - before[0]).cross(before[2] - before[0]));
  const Triple<Number> x = unit((moved[0] - centre).cross(z));
  const Triple<Number> y = z.cross(x);
  const auto in_frame = [&](const Triple<Number>& vector) YOKE_LAMBDA_TARGET {
    return Triple<Number>{vector.dot(x), vector.dot(y), vector.dot(z)};
  };
  const Triple<Number> old_first = in_frame(before[1] - before[0]);
  const Triple<Number> old_second = in_frame(before[2] - before[0]);
  const Triple<Number> first = in_frame(moved[1] - centre);
  const Triple<Number> second = in_frame(moved[2] - centre);
  const Number oxygen_z = (moved[0] - centre).dot(z);

  // The constraint forces lie in the old plane, so the three heights above it are final. They give two tilts.
  const Number sin_phi = oxygen_z * number(1 / above);
  const Number cos_phi = cosine_of(sin_phi);
  const Number sin_psi = (first.z - second.z) / (number(2 * water_half_width) * cos_phi);
  const Number oxygen_y = number(above) * cos_phi;
  const Number first_x = number(-water_half_width) * cosine_of(sin_psi);
  const Number skew = number(water_half_width) * sin_psi * sin_phi;
  const Number first_y = number(-below) * cos_phi - skew;
  const Number second_y = number(-below) * cos_phi + skew;

  // The constraint forces have no torque, which gives the turn about z.
  const Number alpha = first_x * (old_first.x - old_second.x) + old_first.y * first_y + old_second.y * second_y;
  const Number beta = first_x * (old_second.y - old_first.y) + old_first.x * first_y + old_second.x * second_y;
  const Number gamma =
      old_first.x * first.y - first.x * old_first.y + old_second.x * second.y - second.x * old_second.y;
  const Number norm = alpha * alpha + beta * beta;
  const Number sin_theta = (alpha * gamma - beta * square_root(norm - gamma * gamma)) / norm;
  const Number cos_theta = cosine_of(sin_theta);
  const Triple<Number> turned_x = x * cos_theta + y * sin_theta;
  const Triple<Number> turned_y = y * cos_theta - x * sin_theta;
  return {centre + turned_y * oxygen_y + z * oxygen_z, centre + turned_x * first_x + turned_y * first_y + z * first.z,
          centre - turned_x * first_x + turned_y * second_y + z * second.z};
}

/// Accelerates a water by `forces` for `kick` fs, and then moves it rigidly for `drift` fs.
YOKE_ANYWHERE inline void advance_water(Sites<3>& positions, Sites<3>& velocities, const Sites<3>& forces, double kick,
                                        double drift) {
  const auto moved = [&](std::size_t site, double mass) YOKE_LAMBDA_TARGET {
    return positions[site] +
           (velocities[site] + forces[site] * number(kick * (acceleration_unit / mass))) * number(drift);
  };
  const Sites<3> rigid =
      settle(positions, {moved(0, light_oxygen_mass), moved(1, heavy_hydrogen_mass), moved(2, heavy_hydrogen_mass)});
  const Number rate = number(1 / drift);
  velocities = {(rigid[0] - positions[0]) * rate, (rigid[1] - positions[1]) * rate, (rigid[2] - positions[2]) * rate};
  positions = rigid;
}
