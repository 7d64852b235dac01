// The pairs of a box that involve water, which are nearly all of the work. `simd.cpp` includes this file once for each
// instruction set, inside its namespace.
//
// A vector holds the same site (O, H1 or H2) of several waters, which form a block. The outer loop takes one atom, and
// the inner loop goes through the blocks. Two fifths of all pairs are within the cutoff, so a neighbour list would cost
// more than it saves. Lengths are in the units of `box_fraction`, and charges are in units of a hydrogen's charge.
//
// Coulomb forces use the hardware's estimate of 1/r, which has at least 11 correct bits. They are still central, and so
// conservative, and their error is a hundredth of the thermostat's noise. Energies are refined to full precision.

class BoxPairs {
 public:
  BoxPairs(const BoxView& box, const BoxPositions& at, std::byte* workspace)
      : box_(box),
        shape_(box.shape.system),
        positions_(at.positions),
        scale_(0x1p32 / at.edge),
        cutoff_(box.shape.cutoff * scale_),
        blocks_(reinterpret_cast<Block*>(workspace), (shape_.waters + lanes - 1) / lanes) {
    for (std::size_t row = 0; row < 9; ++row) {
      const double* HWY_RESTRICT from = positions_ + start_of(row);
      const double scale = scale_;
      for (Block& block : blocks_) {
#pragma omp simd
        for (std::size_t lane = 0; lane < lanes; ++lane) block.positions[row][lane] = box_fraction(from[lane], scale);
        hn::Store(hn::Zero(tag), tag, block.forces[row].data());
        from += lanes;
      }
    }
  }

  void add_forces(const Coupling& coupling, double* forces) {
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      add_water_forces<0>(block);
      add_water_forces<1>(block);
      add_water_forces<2>(block);
    }
    for (std::size_t atom = 0; atom < shape_.solute_atoms; ++atom) {
      if (coupling.charge == 0 && coupling.lennard_jones == 0) break;
      const Vector3 force =
          coupling.charge != 0 ? add_solute_forces<true>(atom, coupling) : add_solute_forces<false>(atom, coupling);
      add_at(forces, shape_.slots(), atom, force * force_unit());
    }
    for (std::size_t row = 0; row < 9; ++row) {
      double* HWY_RESTRICT to = forces + start_of(row);
      const double unit = force_unit();
      for (const Block& block : blocks_) {
#pragma omp simd
        for (std::size_t lane = 0; lane < lanes; ++lane) to[lane] += unit * block.forces[row][lane];
        to += lanes;
      }
    }
  }

  HWY_NOINLINE PairEnergy water_energy() {
    const Field field(cutoff_);
    const Vector to_angstroms = broadcast(scale_ * scale_);
    PairEnergy energy;
    for (std::size_t water = 1; water < shape_.waters; ++water) {
      const std::array at{broadcast_site(water, 0), broadcast_site(water, 1), broadcast_site(water, 2)};
      Vector coulomb = hn::Zero(tag);
      Vector lennard_jones = hn::Zero(tag);
      for_blocks(water, [&](const Block& block, auto square_in) HWY_ATTR {
        // The Coulomb terms between two neutral waters nearly cancel, so they are summed before they join the total.
        Vector sum = hn::Zero(tag);
        YOKE_UNROLLED for (std::size_t pair = 0; pair < 9; ++pair) {
          const Vector square = hn::Min(square_in(apart(at[pair % 3], block, pair / 3)), field.square);
          const Vector inverse = inverse_of(square);
          sum = hn::MulAdd(broadcast(site_charge(pair % 3) * site_charge(pair / 3)), field.potential(square, inverse),
                           sum);
          if (pair > 0) continue;
          const Vector sixth = cube_of(inverse * inverse * to_angstroms);
          const Vector shifted =
              hn::MulSub(hn::MulSub(broadcast(tip3p::repulsion), sixth, broadcast(tip3p::dispersion)), sixth,
                         broadcast(box_.water_shift()));
          lennard_jones += hn::IfThenElseZero(square < field.square, shifted);
        }
        coulomb += sum;
      });
      energy.coulomb += charge_unit * scale_ * sum_of(coulomb);
      energy.lennard_jones += sum_of(lennard_jones);
    }
    return energy;
  }

  HWY_NOINLINE PairEnergy solute_water_energy(const Coupling& coupling) {
    const Field field(cutoff_);
    PairEnergy energy;
    for (std::size_t atom = 0; atom < shape_.solute_atoms; ++atom) {
      const SoluteAtom own(*this, atom, coupling);
      Vector coulomb = hn::Zero(tag);
      Vector lennard_jones = hn::Zero(tag);
      for_blocks(shape_.waters, [&](const Block& block, auto square_in) HWY_ATTR {
        const auto square_to = [&](std::size_t site)
                                   HWY_ATTR { return hn::Max(square_in(apart(own.at, block, site)), own.closest); };
        lennard_jones += own.soft_core(square_to(0)).energy;
        if (coupling.charge == 0) return;
        const auto potential = [&](std::size_t site) HWY_ATTR {
          const Vector square = hn::Min(square_to(site), field.square);
          return field.potential(square, inverse_of(square));
        };
        coulomb += hn::MulAdd(broadcast(-2), potential(0), potential(1) + potential(2));
      });
      energy.coulomb += charge_unit * scale_ * own.charge * sum_of(coulomb);
      energy.lennard_jones += sum_of(lennard_jones);
    }
    return energy;
  }

 private:
  using Tag = hn::ScalableTag<float>;
  using Vector = hn::Vec<Tag>;
  static constexpr Tag tag{};
  static constexpr hn::RebindToUnsigned<Tag> words{};
  static constexpr hn::RebindToSigned<Tag> integers{};
  using Words = hn::Vec<hn::RebindToUnsigned<Tag>>;
  static constexpr std::size_t lanes = hn::MaxLanes(tag);

  /// One vector for each axis of each of the three sites.
  template <class T>
  using Rows = std::array<std::array<T, lanes>, 9>;
  struct alignas(lanes * sizeof(float)) Block {
    Rows<std::uint32_t> positions;
    Rows<float> forces;
  };

  static constexpr double charge_unit = coulomb_constant * tip3p::hydrogen_charge * tip3p::hydrogen_charge;
  static constexpr double site_charge(std::size_t site) { return site == 0 ? -2 : 1; }
  double force_unit() const { return charge_unit * scale_ * scale_; }

  static HWY_INLINE Vector broadcast(double value) { return hn::Set(tag, static_cast<float>(value)); }
  static HWY_INLINE double sum_of(Vector vector) { return hn::GetLane(hn::SumOfLanes(tag, vector)); }
  static HWY_INLINE Vector cube_of(Vector vector) { return vector * vector * vector; }
  static HWY_INLINE Vector inverse_of(Vector square) {
    const Vector guess = estimate_inverse_sqrt(square);
    return hn::MulAdd(guess * broadcast(0.5), hn::NegMulAdd(square * guess, guess, broadcast(1)), guess);
  }

  /// The reaction field of a conductor beyond the cutoff.
  struct Field {
    explicit HWY_INLINE Field(double cutoff)
        : square(broadcast(cutoff * cutoff)),
          inverse_cube(broadcast(1 / (cutoff * cutoff * cutoff))),
          half_inverse_cube(inverse_cube * broadcast(0.5)) {}

    /// Returns the potential within the cutoff, less a constant that cancels over the three charges of a water.
    HWY_INLINE Vector potential(Vector distance_square, Vector inverse) const {
      return hn::MulAdd(distance_square, half_inverse_cube, inverse);
    }
    /// Returns the force between unit charges, divided by their distance. The formula turns negative at the cutoff.
    HWY_INLINE Vector force_scale(Vector inverse) const {
      // Floats have the sign of their bits as integers, and more of the core's ports can compare integers.
      const auto bits = hn::BitCast(integers, hn::MulSub(inverse * inverse, inverse, inverse_cube));
      return hn::BitCast(tag, hn::Max(bits, hn::Zero(integers)));
    }

    Vector square, inverse_cube, half_inverse_cube;
  };

  /// The Lennard-Jones term of two oxygens.
  struct Oxygens {
    /// Adds the force, divided by the distance, to `scale`. The steep powers need a Newton step on `estimate`.
    HWY_INLINE Vector add_force_scale(Vector square, Vector estimate, hn::Mask<Tag> is_near, Vector scale) const {
      const Vector second =
          estimate * estimate * to_angstroms * hn::NegMulAdd(square, estimate * estimate, broadcast(2));
      const Vector sixth = cube_of(second);
      return hn::MulAdd(hn::MulSub(repulsion, sixth, dispersion), hn::IfThenElseZero(is_near, sixth * second), scale);
    }

    Vector to_angstroms, repulsion, dispersion;
  };

  /// A solute atom and its parameters in one state, broadcast to all lanes.
  struct SoluteAtom {
    struct SoftCore {
      Vector energy;
      Vector force_scale;
    };

    HWY_INLINE SoluteAtom(const BoxPairs& pairs, std::size_t atom, const Coupling& coupling) {
      const BoxView& box = pairs.box_;
      const auto fraction = [&](std::size_t axis) HWY_ATTR {
        return hn::Set(words, box_fraction(pairs.positions_[axis * box.slots() + atom], pairs.scale_));
      };
      const double span = switch_width * (2 * box.shape.cutoff - switch_width);
      at = {fraction(0), fraction(1), fraction(2)};
      charge = coupling.charge * box.force_field.of_atom(TableLayout::charge, atom) / tip3p::hydrogen_charge;
      repulsion = broadcast(coupling.lennard_jones * box.force_field.of_atom(TableLayout::repulsion, atom));
      dispersion = broadcast(coupling.lennard_jones * box.force_field.of_atom(TableLayout::dispersion, atom));
      softness = broadcast(box.soft_core(atom, coupling));
      closest = broadcast(min_square * pairs.scale_ * pairs.scale_);
      to_angstroms = broadcast(1 / (pairs.scale_ * pairs.scale_));
      inverse_span = broadcast(1 / span);
      switch_end = broadcast(box.shape.cutoff * box.shape.cutoff / span);
      to_force_units = broadcast(6 / (pairs.force_unit() * pairs.scale_));
    }

    /// Computes the switched soft-core term with an oxygen.
    HWY_INLINE SoftCore soft_core(Vector distance_square) const {
      const Vector square = distance_square * to_angstroms;
      const Vector fourth = square * square;
      const Vector u = broadcast(1) / hn::MulAdd(fourth, square, softness);
      const Vector per_u = hn::MulSub(repulsion, u, dispersion);
      const Vector t = hn::Clamp(hn::NegMulAdd(square, inverse_span, switch_end), hn::Zero(tag), broadcast(1));
      const Vector factor = t * t * hn::NegMulAdd(broadcast(2), t, broadcast(3));
      const Vector from_core = hn::MulAdd(repulsion, u, per_u) * fourth * u * factor;
      const Vector from_switch = per_u * hn::NegMulAdd(t, t, t) * (inverse_span + inverse_span);
      return {per_u * u * factor, (from_core + from_switch) * (u * to_force_units)};
    }

    Triple<Words> at;
    double charge;
    Vector repulsion, dispersion, softness, closest, to_angstroms, inverse_span, switch_end, to_force_units;
  };

  static HWY_INLINE Triple<Vector> apart(const Triple<Words>& own, const Block& block, std::size_t site) {
    const auto along = [&](Words from, std::size_t axis) HWY_ATTR {
      return hn::ConvertTo(tag, hn::BitCast(integers, from - hn::Load(words, block.positions[3 * site + axis].data())));
    };
    return {along(own.x, 0), along(own.y, 1), along(own.z, 2)};
  }
  static HWY_INLINE Triple<Vector> forces_of(const Block& block, std::size_t site) {
    return {hn::Load(tag, block.forces[3 * site].data()), hn::Load(tag, block.forces[3 * site + 1].data()),
            hn::Load(tag, block.forces[3 * site + 2].data())};
  }
  static HWY_INLINE void store_forces(const Triple<Vector>& force, Block& block, std::size_t site) {
    hn::Store(force.x, tag, block.forces[3 * site].data());
    hn::Store(force.y, tag, block.forces[3 * site + 1].data());
    hn::Store(force.z, tag, block.forces[3 * site + 2].data());
  }
  HWY_INLINE Triple<Words> broadcast_site(std::size_t water, std::size_t site) const {
    const auto along = [&](std::size_t axis) HWY_ATTR {
      return hn::Set(words, blocks_[water / lanes].positions[3 * site + axis][water % lanes]);
    };
    return {along(0), along(1), along(2)};
  }

  /// Calls `interact(block, square_in)` for the blocks of the first `end` waters. `square_in(apart)` returns the
  /// squared distances, and puts the lanes past `end` beyond the cutoff.
  template <class Interact>
  HWY_INLINE void for_blocks(std::size_t end, Interact interact) {
    Block* const last = blocks_.data() + end / lanes;
    for (Block* block = blocks_.data(); block < last; ++block) {
      interact(*block, [](const Triple<Vector>& apart) HWY_ATTR { return square_of(apart); });
    }
    if (end % lanes == 0) return;
    const Vector padding = hn::IfThenZeroElse(hn::FirstN(tag, end % lanes), broadcast(0x1p63));
    interact(*last, [&](const Triple<Vector>& apart) HWY_ATTR { return square_of(apart) + padding; });
  }

  /// Adds the forces of one site of a water on all earlier waters, and returns theirs on it, lane by lane. The three
  /// sites take separate passes, since all nine pairs at once would not fit the registers of AVX2.
  template <std::size_t Own>
  HWY_INLINE Triple<Vector> add_site_forces(std::size_t water, const Field& field, const Oxygens& oxygens) {
    const Triple<Words> at = broadcast_site(water, Own);
    Triple<Vector> force{hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    for_blocks(water < shape_.waters ? water : 0, [&](Block& block, auto square_in) HWY_ATTR {
      std::array<Triple<Vector>, 3> between;
      std::array<Vector, 3> scale;
      YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
        between[site] = apart(at, block, site);
        scale[site] = square_in(between[site]);
      }
      YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
        const Vector square = scale[site];
        const Vector inverse = estimate_inverse_sqrt(square);
        scale[site] = field.force_scale(inverse) * broadcast(std::fabs(site_charge(Own) * site_charge(site)));
        if (Own == 0 && site == 0) scale[0] = oxygens.add_force_scale(square, inverse, square < field.square, scale[0]);
      }
      YOKE_UNROLLED for (std::size_t site = 0; site < 3; ++site) {
        Triple<Vector> reaction = forces_of(block, site);
        (Own == 0) == (site == 0) ? apply_pair_force(between[site], scale[site], force, reaction)
                                  : apply_pair_force(between[site], scale[site], reaction, force);
        store_forces(reaction, block, site);
      }
    });
    return force;
  }

  /// Adds the forces between one site of each water in a block and all earlier waters.
  template <std::size_t Own>
  HWY_NOINLINE HWY_FLATTEN void add_water_forces(std::size_t index) {
    const Field field(cutoff_);
    const Oxygens oxygens{broadcast(scale_ * scale_), broadcast(12 * tip3p::repulsion / (force_unit() * scale_)),
                          broadcast(6 * tip3p::dispersion / (force_unit() * scale_))};
    std::array<std::array<Vector, lanes>, 3> lane_forces;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const Triple<Vector> force = add_site_forces<Own>(index * lanes + lane, field, oxygens);
      lane_forces[0][lane] = force.x;
      lane_forces[1][lane] = force.y;
      lane_forces[2][lane] = force.z;
    }
    const Triple<Vector> sums{sum_each<Tag>(lane_forces[0].data()), sum_each<Tag>(lane_forces[1].data()),
                              sum_each<Tag>(lane_forces[2].data())};
    store_forces(forces_of(blocks_[index], Own) + sums, blocks_[index], Own);
  }

  /// Adds the forces of one solute atom on the waters, and returns theirs on it.
  template <bool IsCharged>
  HWY_NOINLINE HWY_FLATTEN Vector3 add_solute_forces(std::size_t atom, const Coupling& coupling) {
    const Field field(cutoff_);
    const SoluteAtom own(*this, atom, coupling);
    const std::array charges{broadcast(-2 * own.charge), broadcast(own.charge), broadcast(own.charge)};
    Triple<Vector> force{hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    for_blocks(shape_.waters, [&](Block& block, auto square_in) HWY_ATTR {
      YOKE_UNROLLED for (std::size_t site = 0; site < (IsCharged ? 3 : 1); ++site) {
        const Triple<Vector> between = apart(own.at, block, site);
        const Vector square = hn::Max(square_in(between), own.closest);
        Vector scale = IsCharged ? field.force_scale(estimate_inverse_sqrt(square)) * charges[site] : hn::Zero(tag);
        if (site == 0) scale += own.soft_core(square).force_scale;
        Triple<Vector> reaction = forces_of(block, site);
        apply_pair_force(between, scale, force, reaction);
        store_forces(reaction, block, site);
      }
    });
    return {sum_of(force.x), sum_of(force.y), sum_of(force.z)};
  }

  std::size_t start_of(std::size_t row) const { return row % 3 * shape_.slots() + shape_.water_slot(row / 3, 0); }

  const BoxView& box_;
  const SystemShape& shape_;
  const double* positions_;
  double scale_;  ///< The units of `box_fraction` in 1 Å.
  double cutoff_;
  std::span<Block> blocks_;
};
