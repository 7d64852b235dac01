// The energy terms that are always computed in double precision. `Number` is a double or a SIMD vector of doubles.
//
// This file has no include guard. It is included once for each instruction set and once for the GPU, inside a namespace
// that provides `Triple`, `Number`, `number(double)`, `square_root`, `arc_cosine`, `maximum` and `minimum`.
//
// Every term stays finite when atoms coincide or are collinear, so the tables' padding rows need no mask.

/// One vector for each atom of a term: their positions, or the forces on them.
template <std::size_t Atoms>
using Sites = std::array<Triple<Number>, Atoms>;

/// The energy of a bond, angle or torsion, and its force on each of its atoms.
template <std::size_t Atoms>
struct BondedResult {
  Number energy;
  Sites<Atoms> forces;
};

YOKE_ANYWHERE inline Number inverse_sqrt(Number square) {
  return number(1) / square_root(maximum(square, number(1e-24)));
}

YOKE_ANYWHERE inline BondedResult<2> evaluate_bond(const Sites<2>& at, Number stiffness, Number rest) {
  const Triple<Number> apart = at[0] - at[1];
  const Number inverse = inverse_sqrt(apart.dot(apart));
  const Number stretch = apart.dot(apart) * inverse - rest;
  const Triple<Number> force = apart * (number(2) * stiffness * stretch * inverse);
  return {stiffness * stretch * stretch, {force * number(-1), force}};
}

YOKE_ANYWHERE inline BondedResult<3> evaluate_angle(const Sites<3>& at, Number stiffness, Number rest) {
  const Triple<Number> first_arm = at[0] - at[1];
  const Triple<Number> second_arm = at[2] - at[1];
  const Number first_inverse = inverse_sqrt(first_arm.dot(first_arm));
  const Number second_inverse = inverse_sqrt(second_arm.dot(second_arm));
  const Triple<Number> first = first_arm * first_inverse;
  const Triple<Number> second = second_arm * second_inverse;
  const Number cosine = minimum(maximum(first.dot(second), number(-1)), number(1));
  const Number bend = arc_cosine(cosine) - rest;
  const Triple<Number> normal = first.cross(second);
  const Number scale = number(2) * stiffness * bend * inverse_sqrt(normal.dot(normal));
  const Triple<Number> on_first = (second - first * cosine) * (scale * first_inverse);
  const Triple<Number> on_second = (first - second * cosine) * (scale * second_inverse);
  return {stiffness * bend * bend, {on_first, (on_first + on_second) * number(-1), on_second}};
}

/// `factor(column)` returns a coefficient of the Fourier series. cos nφ and sin nφ come from the angle addition
/// formulas, so φ itself is never computed.
template <class Factor>
YOKE_ANYWHERE BondedResult<4> evaluate_torsion(const Sites<4>& at, unsigned harmonics, Factor factor) {
  const Triple<Number> first = at[1] - at[0];
  const Triple<Number> axis = at[2] - at[1];
  const Triple<Number> last = at[3] - at[2];
  const Triple<Number> near = first.cross(axis);
  const Triple<Number> far = axis.cross(last);
  const Number near_inverse = inverse_sqrt(near.dot(near));
  const Number far_inverse = inverse_sqrt(far.dot(far));
  const Number axis_inverse = inverse_sqrt(axis.dot(axis));
  const Number axis_length = axis.dot(axis) * axis_inverse;
  const Number cosine = near.dot(far) * near_inverse * far_inverse;
  const Number sine = axis_length * first.dot(far) * near_inverse * far_inverse;

  Number energy = factor(0);
  Number slope = number(0);
  Number cosine_n = cosine;
  Number sine_n = sine;
  for (unsigned n = 1; n <= harmonics; ++n) {
    const Number even = factor(TableLayout::cosine(n));
    const Number odd = factor(TableLayout::sine(n));
    energy = energy + even * cosine_n + odd * sine_n;
    slope = slope + number(n) * (odd * cosine_n - even * sine_n);
    const Number next_cosine = cosine_n * cosine - sine_n * sine;
    sine_n = sine_n * cosine + cosine_n * sine;
    cosine_n = next_cosine;
  }
  const Triple<Number> on_first = near * (slope * axis_length * near_inverse * near_inverse);
  const Triple<Number> against_last = far * (slope * axis_length * far_inverse * far_inverse);
  const Triple<Number> shared =
      (against_last * last.dot(axis) + on_first * first.dot(axis)) * (axis_inverse * axis_inverse);
  return {energy, {on_first, (shared + on_first) * number(-1), shared + against_last, against_last * number(-1)}};
}

struct PairResult {
  Number coulomb;
  Number lennard_jones;
  Triple<Number> force;  ///< The force on the atom that `apart` points to.
};

YOKE_ANYWHERE inline PairResult evaluate_pair(const Triple<Number>& apart, Number charges, Number repulsion,
                                              Number dispersion) {
  const Number inverse = inverse_sqrt(apart.dot(apart));
  const Number second = inverse * inverse;
  const Number sixth = second * second * second;
  const Number coulomb = charges * inverse;
  const Number repulsive = repulsion * sixth * sixth;
  const Number attractive = dispersion * sixth;
  return {coulomb, repulsive - attractive,
          apart * ((coulomb + number(12) * repulsive - number(6) * attractive) * second)};
}

struct WaterResult {
  Number bonds;
  Number angle;
  Number wall;
  Sites<3> forces;
};

/// Computes one water's bonds, angle and wall term. They are scaled by `presence`, which is 0 for padding and else 1.
YOKE_ANYWHERE inline WaterResult evaluate_water(const Sites<3>& at, Number wall_radius, Number presence) {
  const Number stiffness = presence * number(tip3p::bond_stiffness);
  const BondedResult<2> first = evaluate_bond({at[1], at[0]}, stiffness, number(tip3p::bond_length));
  const BondedResult<2> second = evaluate_bond({at[2], at[0]}, stiffness, number(tip3p::bond_length));
  const BondedResult<3> angle =
      evaluate_angle({at[1], at[0], at[2]}, presence * number(tip3p::angle_stiffness), number(tip3p::angle));
  const Number inverse = inverse_sqrt(at[0].dot(at[0]));
  const Number beyond = presence * maximum(at[0].dot(at[0]) * inverse - wall_radius, number(0));
  const Triple<Number> wall_force = at[0] * (number(-2 * wall_stiffness) * beyond * inverse);
  return {first.energy + second.energy,
          angle.energy,
          number(wall_stiffness) * beyond * beyond,
          {first.forces[1] + second.forces[1] + angle.forces[1] + wall_force, first.forces[0] + angle.forces[0],
           second.forces[0] + angle.forces[2]}};
}
