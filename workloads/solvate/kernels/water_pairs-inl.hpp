// The nonbonded pairs that involve water, which are nearly all of the work. `simd.cpp` includes this file once for each
// instruction set, inside its namespace.
//
// A vector holds the same site (O, H1 or H2) of several waters, which form a block. The outer loop takes one water or
// one solute atom, and the inner loop goes through the blocks. Each pair is computed once, and its force is applied to
// both atoms. Charges are in units of a hydrogen's charge.

/// Adds the water-water and solute-water forces of one evaluation, and their energies if `WithEnergy` is set.
template <class Real, bool WithEnergy>
class WaterPairs {
 public:
  WaterPairs(const ForceFieldView& force_field, const double* positions, double* forces, std::byte* workspace)
      : force_field_(force_field),
        positions_(positions),
        forces_(forces),
        blocks_(reinterpret_cast<Block*>(workspace), (force_field.shape.waters + lanes - 1) / lanes) {}

  void add(Energy* energy) {
    gather();
    for (std::size_t block = 0; block < blocks_.size(); ++block) add_water_water(block, energy);
    for (std::size_t atom = 0; atom < force_field_.shape.solute_atoms; ++atom) add_solute_water(atom, energy);
    scatter();
  }

 private:
  using Tag = hn::ScalableTag<Real>;
  using Vector = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;
  static constexpr Tag tag{};
  static constexpr std::size_t lanes = hn::MaxLanes(tag);
  static constexpr bool is_single = sizeof(Real) == sizeof(float);
  /// Says whether the hardware's estimate of 1/r needs a Newton step. That of AVX-512 has 14 correct bits, which is
  /// enough for the inner steps of a trajectory. The sampling stays exact: the integrator is reversible under any force
  /// that depends only on the positions, and the Metropolis test uses refined energies.
  static constexpr bool refines_floats = is_single && (WithEnergy || HWY_TARGET != HWY_AVX3);

  /// One vector for each axis of each of the three sites.
  using Rows = std::array<std::array<Real, lanes>, 9>;
  struct alignas(lanes * sizeof(Real)) Block {
    Rows positions;
    Rows forces;
  };

  static constexpr double energy_unit = coulomb_constant * tip3p::hydrogen_charge * tip3p::hydrogen_charge;
  /// The constant factor that `inverse_cube` omits.
  static constexpr double cube_unit = refines_floats ? 1.5 : 1;
  static constexpr double force_unit = energy_unit * cube_unit;

  static HWY_INLINE Vector broadcast(double value) { return hn::Set(tag, static_cast<Real>(value)); }

  static HWY_INLINE Triple<Vector> load(const Rows& rows, std::size_t site) {
    return {hn::Load(tag, rows[3 * site].data()), hn::Load(tag, rows[3 * site + 1].data()),
            hn::Load(tag, rows[3 * site + 2].data())};
  }
  static HWY_INLINE void store(const Triple<Vector>& triple, Rows& rows, std::size_t site) {
    hn::Store(triple.x, tag, rows[3 * site].data());
    hn::Store(triple.y, tag, rows[3 * site + 1].data());
    hn::Store(triple.z, tag, rows[3 * site + 2].data());
  }

  /// Estimates 1/r to at least 11 bits. Masked-out lanes get 0, which makes their forces and energies 0 too.
  template <bool IsMasked>
  static HWY_INLINE Vector estimate(Vector square, Mask mask) {
    Vector guess;
    if constexpr (is_single) {
      guess = estimate_inverse_sqrt(square);
    } else {
      guess = hn::PromoteTo(tag, estimate_inverse_sqrt(hn::DemoteTo(hn::Rebind<float, Tag>(), square)));
    }
    return IsMasked ? hn::IfThenElseZero(mask, guess) : guess;
  }

  /// Refines an estimate of 1/r to about full precision, with the Taylor series of (1 - residual)^(-1/2).
  static HWY_INLINE Vector refined(Vector square, Vector guess) {
    const Vector residual = hn::NegMulAdd(square * guess, guess, broadcast(1));
    const Vector tail = is_single
                            ? broadcast(3.0 / 8)
                            : hn::MulAdd(residual, hn::MulAdd(residual, broadcast(35.0 / 128), broadcast(5.0 / 16)),
                                         broadcast(3.0 / 8));
    return hn::MulAdd(guess * residual, hn::MulAdd(residual, tail, broadcast(0.5)), guess);
  }

  /// Returns 1/r³ divided by `cube_unit`. For floats, the Newton step is applied to the cube itself, which saves two
  /// operations for each pair. For doubles, `inverse` must already be refined.
  static HWY_INLINE Vector inverse_cube(Vector square, Vector inverse) {
    const Vector second = inverse * inverse;
    return refines_floats ? second * inverse * hn::NegMulAdd(square, second, broadcast(5.0 / 3)) : second * inverse;
  }
  static HWY_INLINE Vector inverse_square(Vector square, Vector inverse) {
    const Vector second = inverse * inverse;
    return refines_floats ? second * hn::NegMulAdd(square, second, broadcast(2)) : second;
  }

  /// These scale the Lennard-Jones coefficients A and B, so that they multiply powers of `inverse_cube` and give a
  /// force in `force_unit`.
  static constexpr double repulsion_unit = 12 * cube_unit * cube_unit * cube_unit / energy_unit;
  static constexpr double dispersion_unit = 6 * cube_unit / energy_unit;

  /// The atoms of the outer loop, broadcast to all lanes: one water, or one solute atom. Only the first atom has a
  /// Lennard-Jones term.
  template <std::size_t Atoms>
  struct OuterAtoms {
    /// Returns a pair's product of charges. For a water it is a constant, so most pairs need no multiplication.
    HWY_INLINE Vector charges(std::size_t atom, std::size_t site) const {
      const double of_site = site == 0 ? -2 : 1;
      return Atoms == 1 ? charge * broadcast(of_site) : broadcast(atom == 0 ? -2 * of_site : of_site);
    }

    std::array<Triple<Vector>, Atoms> at;
    Vector charge, repulsion, dispersion;
    // The forces and energies accumulated so far.
    std::array<Triple<Vector>, Atoms> force;
    Vector coulomb, lennard_jones;
  };

  /// Computes all pairs of the outer atoms with one block. Each stage runs for all pairs before the next begins, so
  /// that their long dependency chains overlap.
  template <bool IsMasked, std::size_t Atoms>
  static HWY_INLINE void interact(OuterAtoms<Atoms>& outer, Block& block, Mask mask) {
    constexpr std::size_t pairs = 3 * Atoms;
    std::array<Triple<Vector>, pairs> apart;
    std::array<Vector, pairs> square;
    std::array<Vector, pairs> inverse;
    std::array<Vector, pairs> scale;
    YOKE_UNROLLED for (std::size_t pair = 0; pair < pairs; ++pair) {
      apart[pair] = outer.at[pair % Atoms] - load(block.positions, pair / Atoms);
      square[pair] = square_of(apart[pair]);
    }
    YOKE_UNROLLED for (std::size_t pair = 0; pair < (is_single ? 0 : pairs); ++pair) {
      inverse[pair] = refined(square[pair], estimate<IsMasked>(square[pair], mask));
    }
    YOKE_UNROLLED for (std::size_t pair = 0; pair < pairs; ++pair) {
      if (is_single) inverse[pair] = estimate<IsMasked>(square[pair], mask);
      const Vector cube = inverse_cube(square[pair], inverse[pair]);
      scale[pair] = cube * outer.charges(pair % Atoms, pair / Atoms);
      if (pair > 0) continue;
      const Vector sixth = cube * cube;
      scale[0] = hn::MulAdd(hn::MulSub(outer.repulsion, sixth, outer.dispersion),
                            sixth * inverse_square(square[0], inverse[0]), scale[0]);
    }
    YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
      Triple<Vector> reaction = load(block.forces, site);
      YOKE_UNROLLED for (std::size_t atom = 0; atom < Atoms; ++atom) {
        apply_pair_force(apart[site * Atoms + atom], scale[site * Atoms + atom], outer.force[atom], reaction);
      }
      store(reaction, block.forces, site);
    }
    if (!WithEnergy) return;

    // The Coulomb terms between two neutral waters nearly cancel, so they are summed before they join the total.
    Vector coulomb = hn::Zero(tag);
    YOKE_UNROLLED for (std::size_t pair = 0; pair < pairs; ++pair) {
      if (is_single) inverse[pair] = refined(square[pair], inverse[pair]);
      coulomb = hn::MulAdd(inverse[pair], outer.charges(pair % Atoms, pair / Atoms), coulomb);
    }
    const Vector cube = inverse[0] * inverse[0] * inverse[0];
    outer.coulomb += coulomb;
    outer.lennard_jones += hn::MulSub(outer.repulsion * broadcast(1 / repulsion_unit), cube * cube,
                                      outer.dispersion * broadcast(1 / dispersion_unit)) *
                           cube * cube;
  }

  /// Computes the pairs of the outer atoms with the first `end` waters, and adds their energies to the two given terms.
  template <std::size_t Atoms>
  HWY_INLINE void interact_with_waters(OuterAtoms<Atoms>& outer, std::size_t end, Energy* energy, Term coulomb,
                                       Term lennard_jones) {
    YOKE_UNROLLED for (Triple<Vector>& force : outer.force) force = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    outer.coulomb = outer.lennard_jones = hn::Zero(tag);
    const Mask rest = hn::FirstN(tag, end % lanes);
    Block* const last = blocks_.data() + end / lanes;
    for (Block* block = blocks_.data(); block < last; ++block) interact<false>(outer, *block, rest);
    if (end % lanes > 0) interact<true>(outer, *last, rest);
    if (!WithEnergy) return;
    (*energy)[coulomb] += energy_unit * sum_of(outer.coulomb);
    (*energy)[lennard_jones] += sum_of(outer.lennard_jones);
  }

  static HWY_INLINE double sum_of(Vector vector) { return hn::GetLane(hn::SumOfLanes(tag, vector)); }

  /// Computes the pairs of each water in one block with all earlier waters.
  HWY_NOINLINE void add_water_water(std::size_t index, Energy* energy) {
    Block& own = blocks_[index];
    std::array<std::array<Vector, lanes>, 9> lane_forces;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      OuterAtoms<3> water;
      YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
        water.at[site] = {hn::Set(tag, own.positions[3 * site][lane]), hn::Set(tag, own.positions[3 * site + 1][lane]),
                          hn::Set(tag, own.positions[3 * site + 2][lane])};
      }
      water.repulsion = broadcast(tip3p::repulsion * repulsion_unit);
      water.dispersion = broadcast(tip3p::dispersion * dispersion_unit);
      const std::size_t number = index * lanes + lane;
      interact_with_waters(water, number < force_field_.shape.waters ? number : 0, energy, Term::water_water_coulomb,
                           Term::water_water_lj);
      YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
        lane_forces[3 * site][lane] = water.force[site].x;
        lane_forces[3 * site + 1][lane] = water.force[site].y;
        lane_forces[3 * site + 2][lane] = water.force[site].z;
      }
    }
    for (std::size_t row = 0; row < 9; ++row) {
      hn::Store(hn::Load(tag, own.forces[row].data()) + sum_each<Tag>(lane_forces[row].data()), tag,
                own.forces[row].data());
    }
  }

  HWY_INLINE void add_solute_water(std::size_t index, Energy* energy) {
    const std::size_t slots = force_field_.shape.slots();
    const auto from_origin = [&](std::size_t axis) { return positions_[axis * slots + index] - origin(axis); };
    OuterAtoms<1> atom;
    atom.at[0] = {broadcast(from_origin(0)), broadcast(from_origin(1)), broadcast(from_origin(2))};
    atom.charge = broadcast(force_field_.of_atom(TableLayout::charge, index) * (1 / tip3p::hydrogen_charge));
    atom.repulsion = broadcast(force_field_.of_atom(TableLayout::repulsion, index) * repulsion_unit);
    atom.dispersion = broadcast(force_field_.of_atom(TableLayout::dispersion, index) * dispersion_unit);
    interact_with_waters(atom, force_field_.shape.waters, energy, Term::solute_water_coulomb, Term::solute_water_lj);
    const auto& [x, y, z] = atom.force[0];
    add_at(forces_, slots, index, {force_unit * sum_of(x), force_unit * sum_of(y), force_unit * sum_of(z)});
  }

  /// Positions are taken relative to the first atom, so that floats lose no digits if the droplet is far from the
  /// origin.
  double origin(std::size_t axis) const { return positions_[axis * force_field_.shape.slots()]; }
  std::size_t start_of(std::size_t row) const {
    return row % 3 * force_field_.shape.slots() + force_field_.shape.water_slot(row / 3, 0);
  }

  /// Copies the waters' positions into the blocks, and zeroes the blocks' forces.
  void gather() {
    for (std::size_t row = 0; row < 9; ++row) {
      const double* HWY_RESTRICT from = positions_ + start_of(row);
      const double offset = origin(row % 3);
      for (Block& block : blocks_) {
#pragma omp simd
        for (std::size_t lane = 0; lane < lanes; ++lane) {
          block.positions[row][lane] = static_cast<Real>(from[lane] - offset);
        }
        hn::Store(hn::Zero(tag), tag, block.forces[row].data());
        from += lanes;
      }
    }
  }

  /// Adds the blocks' forces to the output.
  void scatter() {
    for (std::size_t row = 0; row < 9; ++row) {
      double* HWY_RESTRICT to = forces_ + start_of(row);
      for (const Block& block : blocks_) {
#pragma omp simd
        for (std::size_t lane = 0; lane < lanes; ++lane) to[lane] += force_unit * block.forces[row][lane];
        to += lanes;
      }
    }
  }

  const ForceFieldView& force_field_;
  const double* positions_;
  double* forces_;
  std::span<Block> blocks_;
};
