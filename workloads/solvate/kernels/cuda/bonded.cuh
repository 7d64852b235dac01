#pragma once

// What the droplet and the box share on a GPU: the solute's bonded terms, and sums that do not depend on the schedule.

#include "kernels/scalar_terms.hpp"
#include "yoke/cuda_launch.hpp"

namespace yoke::solvate::kernels::gpu {

/// One table of bonded terms.
template <std::size_t Atoms>
struct BondedKind {
  Term term;
  const ColumnTable& atoms;
  /// Each kind starts at a different warp, which spreads a small molecule's terms over the block.
  unsigned first_thread;
};

/// Calls `visit(kind, evaluate_term)` for torsions, angles and bonds. `evaluate_term(sites, row)` computes one term.
template <class Visit>
__device__ void for_bonded_terms(const ForceFieldView& force_field, Visit visit) {
  const TableLayout& layout = force_field.layout;
  const auto column = [&](const ColumnTable& table, std::size_t which, unsigned row) {
    return force_field.parameters[table.at(which, row)];
  };
  visit(BondedKind<4>{Term::torsion, layout.torsion_atoms, 0}, [&](const scalar::Sites<4>& at, unsigned row) {
    return scalar::evaluate_torsion(at, force_field.shape.harmonics,
                                    [&](std::size_t which) { return column(layout.torsions, which, row); });
  });
  visit(BondedKind<3>{Term::angle, layout.angle_atoms, 128}, [&](const scalar::Sites<3>& at, unsigned row) {
    return scalar::evaluate_angle(at, column(layout.angles, TableLayout::stiffness, row),
                                  column(layout.angles, TableLayout::rest, row));
  });
  visit(BondedKind<2>{Term::bond, layout.bond_atoms, 64}, [&](const scalar::Sites<2>& at, unsigned row) {
    return scalar::evaluate_bond(at, column(layout.bonds, TableLayout::stiffness, row),
                                 column(layout.bonds, TableLayout::rest, row));
  });
}

/// Adds a force atomically to three sums that lie `stride` apart. They are in fixed point, so that the order of the
/// additions cannot change them.
__device__ inline void add_in_fixed_point(unsigned long long* sums, unsigned stride, const Vector3& force) {
  const auto add = [&](std::size_t axis, double value) {
    const auto whole = static_cast<long long>(std::fmin(std::fmax(value, -1e8), 1e8) * 0x1p32);
    atomicAdd(&sums[axis * stride], static_cast<unsigned long long>(whole));
  };
  add(0, force.x);
  add(1, force.y);
  add(2, force.z);
}

constexpr double from_fixed_point(unsigned long long sum) {
  return static_cast<double>(static_cast<long long>(sum)) * 0x1p-32;
}

/// Returns the sum over the warp to its first lane. All lanes must call it.
__device__ inline double warp_sum(double value) {
  for (unsigned distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
  return value;
}

}  // namespace yoke::solvate::kernels::gpu
