// The pairs that involve water, which are nearly all of the work. `simd.cpp` includes this once for each instruction
// set, inside its namespace.
//
// A vector holds one site of several waters. One water, or one solute atom, meets a block of those at a time, and both
// get their force. Charges count in units of a hydrogen's.

template <class Real>
class WaterPairs {
 public:
  WaterPairs(const Model& model, const double* positions, double* forces, std::byte* workspace)
      : model_(model),
        positions_(positions),
        forces_(forces),
        blocks_(reinterpret_cast<Block*>(workspace), (model.shape.waters + lanes - 1) / lanes) {}

  template <bool Tallies>
  void add(Energy* energy) {
    gather();
    for (std::size_t block = 0; block < blocks_.size(); ++block) among_waters<Tallies>(block, energy);
    for (std::size_t atom = 0; atom < model_.shape.solute_atoms; ++atom) with_solute<Tallies>(atom, energy);
    scatter();
  }

 private:
  using Tag = hn::ScalableTag<Real>;
  using Vector = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;
  static constexpr Tag tag{};
  static constexpr std::size_t lanes = hn::MaxLanes(tag);
  static constexpr bool is_single = sizeof(Real) == sizeof(float);

  /// A row for each site and axis.
  using Rows = std::array<std::array<Real, lanes>, 9>;
  struct alignas(lanes * sizeof(Real)) Block {
    Rows positions;
    Rows forces;
  };
  struct Sums {
    Vector coulomb;
    Vector lennard_jones;
  };

  static constexpr double energy_unit = coulomb_constant * tip3p::hydrogen_charge * tip3p::hydrogen_charge;
  /// What `inverse_cube` leaves out.
  static constexpr double cube_unit = is_single ? 1.5 : 1;

  static HWY_INLINE Vector all(double value) { return hn::Set(tag, static_cast<Real>(value)); }

  static HWY_INLINE Triple<Vector> load(const Rows& rows, std::size_t site) {
    return {hn::Load(tag, rows[3 * site].data()), hn::Load(tag, rows[3 * site + 1].data()),
            hn::Load(tag, rows[3 * site + 2].data())};
  }
  static HWY_INLINE void store(const Triple<Vector>& triple, Rows& rows, std::size_t site) {
    hn::Store(triple.x, tag, rows[3 * site].data());
    hn::Store(triple.y, tag, rows[3 * site + 1].data());
    hn::Store(triple.z, tag, rows[3 * site + 2].data());
  }
  static HWY_INLINE Vector square_of(const Triple<Vector>& apart) {
    return hn::MulAdd(apart.z, apart.z, hn::MulAdd(apart.y, apart.y, apart.x * apart.x));
  }
  static HWY_INLINE void exchange(const Triple<Vector>& apart, Vector scale, Triple<Vector>& own,
                                  Triple<Vector>& other) {
    own = {hn::MulAdd(scale, apart.x, own.x), hn::MulAdd(scale, apart.y, own.y), hn::MulAdd(scale, apart.z, own.z)};
    other = {hn::NegMulAdd(scale, apart.x, other.x), hn::NegMulAdd(scale, apart.y, other.y),
             hn::NegMulAdd(scale, apart.z, other.z)};
  }

  /// 1/r to 11 bits or more, and 0 in the lanes that are masked out; all that follows from it is then 0 too.
  template <bool IsMasked>
  static HWY_INLINE Vector estimate(Vector square, Mask mask) {
    Vector guess;
    if constexpr (is_single) {
      guess = hn::ApproximateReciprocalSqrt(square);
    } else {
      guess = hn::PromoteTo(tag, hn::ApproximateReciprocalSqrt(hn::DemoteTo(hn::Rebind<float, Tag>(), square)));
    }
#if !HWY_ARCH_X86
    guess = guess * hn::NegMulAdd(square * all(0.5), guess * guess, all(1.5));  // NEON gives only 8 bits
#endif
    return IsMasked ? hn::IfThenElseZero(mask, guess) : guess;
  }

  /// 1/r to the last bit or so, by the series of (1 - miss)^(-1/2).
  static HWY_INLINE Vector refined(Vector square, Vector guess) {
    const Vector miss = hn::NegMulAdd(square * guess, guess, all(1));
    const Vector tail =
        is_single ? all(3.0 / 8) : hn::MulAdd(miss, hn::MulAdd(miss, all(35.0 / 128), all(5.0 / 16)), all(3.0 / 8));
    return hn::MulAdd(guess * miss, hn::MulAdd(miss, tail, all(0.5)), guess);
  }

  /// 1/r³. For floats, Newton's step is taken on the cube itself, which saves two operations in every pair.
  static HWY_INLINE Vector inverse_cube(Vector square, Vector guess) {
    if constexpr (is_single) {
      const Vector second = guess * guess;
      return second * guess * hn::NegMulAdd(square, second, all(5.0 / 3));
    } else {
      const Vector inverse = refined(square, guess);
      return inverse * inverse * inverse;
    }
  }

  /// Of a pair with an oxygen, in the units of the forces and times 12 and 6.
  struct Dispersive {
    HWY_INLINE Dispersive(double charge_product, double a, double b)
        : charges(all(charge_product / cube_unit)),
          repulsion(all(a * (12 / (energy_unit * cube_unit)))),
          dispersion(all(b * (6 / (energy_unit * cube_unit)))) {}

    template <bool Tallies>
    HWY_INLINE Vector scale(Vector square, Vector guess, Sums& sums) const {
      const Vector inverse = refined(square, guess);
      const Vector second = inverse * inverse;
      const Vector sixth = second * second * second;
      if (Tallies) {
        sums.lennard_jones += hn::MulSub(repulsion * all(1.0 / 12), sixth, dispersion * all(1.0 / 6)) * sixth;
      }
      return hn::MulAdd(hn::MulSub(repulsion, sixth, dispersion), sixth, charges * inverse) * second;
    }

    Vector charges, repulsion, dispersion;
  };

  /// One atom meets the three sites of a block. `hydrogens` turns an inverse cube into the scale of its force with a
  /// hydrogen, and `oxygen` gives that with the oxygen. Returns the potential of the block's waters at the atom.
  template <bool Tallies, bool IsMasked, class Oxygen, class Hydrogens>
  static HWY_INLINE Vector meet(const Triple<Vector>& at, Triple<Vector>& force, Block& block, Mask mask, Oxygen oxygen,
                                Hydrogens hydrogens) {
    // Stage by stage, so that the three long chains of operations overlap.
    std::array<Triple<Vector>, 3> apart;
    std::array<Vector, 3> square;
    std::array<Vector, 3> guess;
    std::array<Vector, 3> scale;
    YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) apart[site] = at - load(block.positions, site);
    YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) square[site] = square_of(apart[site]);
    YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) guess[site] = estimate<IsMasked>(square[site], mask);
    scale[0] = oxygen(square[0], guess[0]);
    YOKE_UNROLLED for (std::size_t site = 1; site < 3; ++site) {
      scale[site] = hydrogens(inverse_cube(square[site], guess[site]));
    }
    YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
      Triple<Vector> other = load(block.forces, site);
      exchange(apart[site], scale[site], force, other);
      store(other, block.forces, site);
    }
    if (!Tallies) return hn::Zero(tag);
    return hn::NegMulAdd(all(2), refined(square[0], guess[0]), refined(square[1], guess[1])) +
           refined(square[2], guess[2]);
  }

  template <bool Tallies, bool IsMasked>
  static HWY_INLINE void meet_water(const std::array<Triple<Vector>, 3>& at, std::array<Triple<Vector>, 3>& force,
                                    Block& block, Mask mask, Sums& sums) {
    const Dispersive oxygens(4, tip3p::repulsion, tip3p::dispersion);
    const Vector at_oxygen = meet<Tallies, IsMasked>(
        at[0], force[0], block, mask,
        [&](Vector square, Vector guess) HWY_ATTR { return oxygens.template scale<Tallies>(square, guess, sums); },
        [](Vector cube) HWY_ATTR { return cube * all(-2); });
    Vector coulomb = at_oxygen * all(-2);
    YOKE_UNROLLED for (std::size_t site = 1; site < 3; ++site) {
      coulomb += meet<Tallies, IsMasked>(
          at[site], force[site], block, mask,
          [](Vector square, Vector guess) HWY_ATTR { return inverse_cube(square, guess) * all(-2); },
          [](Vector cube) HWY_ATTR { return cube; });
    }
    if (Tallies) sums.coulomb += coulomb;
  }

  /// Lane i of the result is the sum of the lanes of `vectors[i]`.
  template <std::size_t Count = lanes>
  static HWY_INLINE Vector sum_each(const Vector* vectors) {
    if constexpr (Count == 1) {
      return *vectors;
    } else {
      const Vector low = sum_each<Count / 2>(vectors);
      const Vector high = sum_each<Count / 2>(vectors + Count / 2);
      return hn::ConcatEven(tag, high, low) + hn::ConcatOdd(tag, high, low);
    }
  }

  static HWY_INLINE double sum_of(Vector vector) { return hn::GetLane(hn::SumOfLanes(tag, vector)); }

  /// Each water of a block meets all waters before it.
  template <bool Tallies>
  HWY_NOINLINE void among_waters(std::size_t index, Energy* energy) {
    Block* const first = blocks_.data();
    Block& own = first[index];
    const std::size_t count = std::min(lanes, model_.shape.waters - index * lanes);
    std::array<std::array<Vector, lanes>, 9> pulls;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      std::array<Triple<Vector>, 3> at;
      std::array<Triple<Vector>, 3> force;
      Sums sums{hn::Zero(tag), hn::Zero(tag)};
      YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
        at[site] = {hn::Set(tag, own.positions[3 * site][lane]), hn::Set(tag, own.positions[3 * site + 1][lane]),
                    hn::Set(tag, own.positions[3 * site + 2][lane])};
        force[site] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
      }
      if (lane < count) {
        const Mask earlier = hn::FirstN(tag, lane);
        for (Block* block = first; block < &own; ++block) meet_water<Tallies, false>(at, force, *block, earlier, sums);
        if (lane > 0) meet_water<Tallies, true>(at, force, own, earlier, sums);
      }
      YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
        pulls[3 * site][lane] = force[site].x;
        pulls[3 * site + 1][lane] = force[site].y;
        pulls[3 * site + 2][lane] = force[site].z;
      }
      if (!Tallies) continue;
      (*energy)[Term::water_water_coulomb] += energy_unit * sum_of(sums.coulomb);
      (*energy)[Term::water_water_lj] += energy_unit * cube_unit * sum_of(sums.lennard_jones);
    }
    for (std::size_t row = 0; row < 9; ++row) {
      hn::Store(hn::Load(tag, own.forces[row].data()) + sum_each(pulls[row].data()), tag, own.forces[row].data());
    }
  }

  template <bool Tallies>
  HWY_INLINE void with_solute(std::size_t atom, Energy* energy) {
    const std::size_t places = model_.shape.places();
    const double charge = model_.of_atom(Layout::charge, atom) * (1 / tip3p::hydrogen_charge);
    const Dispersive pair(-2 * charge, model_.of_atom(Layout::repulsion, atom),
                          model_.of_atom(Layout::dispersion, atom));
    const Vector charges = all(charge);
    const auto from_origin = [&](std::size_t axis) { return positions_[axis * places + atom] - origin(axis); };
    const Triple<Vector> at{all(from_origin(0)), all(from_origin(1)), all(from_origin(2))};
    Triple<Vector> force{hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    Sums sums{hn::Zero(tag), hn::Zero(tag)};
    const auto oxygen = [&](Vector square, Vector guess)
                            HWY_ATTR { return pair.template scale<Tallies>(square, guess, sums); };
    const auto hydrogens = [&](Vector cube) HWY_ATTR { return cube * charges; };
    const Mask present = hn::FirstN(tag, model_.shape.waters - (blocks_.size() - 1) * lanes);
    for (Block& block : blocks_.first(blocks_.size() - 1)) {
      sums.coulomb += meet<Tallies, false>(at, force, block, present, oxygen, hydrogens);
    }
    sums.coulomb += meet<Tallies, true>(at, force, blocks_.back(), present, oxygen, hydrogens);
    constexpr double unit = energy_unit * cube_unit;
    add_at(forces_, places, atom, {unit * sum_of(force.x), unit * sum_of(force.y), unit * sum_of(force.z)});
    if (!Tallies) return;
    (*energy)[Term::solute_water_coulomb] += energy_unit * charge * sum_of(sums.coulomb);
    (*energy)[Term::solute_water_lj] += unit * sum_of(sums.lennard_jones);
  }

  /// Floats are measured from an atom, so that they lose no digits where the droplet lies far out.
  double origin(std::size_t axis) const { return positions_[axis * model_.shape.places()]; }
  std::size_t start_of(std::size_t row) const {
    return row % 3 * model_.shape.places() + model_.shape.water_place(row / 3, 0);
  }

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

  void scatter() {
    for (std::size_t row = 0; row < 9; ++row) {
      double* HWY_RESTRICT to = forces_ + start_of(row);
      for (const Block& block : blocks_) {
#pragma omp simd
        for (std::size_t lane = 0; lane < lanes; ++lane) to[lane] += energy_unit * cube_unit * block.forces[row][lane];
        to += lanes;
      }
    }
  }

  const Model& model_;
  const double* positions_;
  double* forces_;
  std::span<Block> blocks_;
};
