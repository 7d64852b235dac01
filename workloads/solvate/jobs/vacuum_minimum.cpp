// L-BFGS, with steps so short that none leaves the well.

#include "jobs/vacuum_minimum.hpp"

#include <cmath>
#include <deque>
#include <valarray>

#include "kernels/backends.hpp"

namespace yoke::solvate {
namespace {

using Numbers = std::valarray<double>;

constexpr std::size_t remembered_steps = 12;
constexpr int most_iterations = 3000;
constexpr double longest_step = 0.05;
constexpr double negligible_force = 1e-4;

double inner(const Numbers& a, const Numbers& b) { return Numbers(a * b).sum(); }
double greatest_size(const Numbers& numbers) { return Numbers(std::abs(numbers)).max(); }

struct Place {
  Place(const kernels::ForceFieldView& force_field, Numbers where)
      : positions(std::move(where)), forces(positions.size()) {
    Energy terms;
    kernels::simd_code().solute_forces(force_field, &positions[0], &forces[0], &terms);
    energy = terms.total();
  }

  Numbers positions;
  Numbers forces;
  double energy;
};

struct PastStep {
  Numbers shift;
  Numbers gradient_change;
  double curvature;
};

/// The forces times the inverse of the Hessian that the past steps suggest.
Numbers descent(Numbers direction, const std::deque<PastStep>& past) {
  if (past.empty()) return direction * 1e-3;
  std::vector<double> weights(past.size());
  for (std::size_t index = past.size(); index-- > 0;) {
    weights[index] = inner(past[index].shift, direction) / past[index].curvature;
    direction -= weights[index] * past[index].gradient_change;
  }
  direction *= past.back().curvature / inner(past.back().gradient_change, past.back().gradient_change);
  for (std::size_t index = 0; index < past.size(); ++index) {
    direction +=
        (weights[index] - inner(past[index].gradient_change, direction) / past[index].curvature) * past[index].shift;
  }
  return direction;
}

}  // namespace

double vacuum_minimum(const ForceFieldTables& tables, const Coordinates& conformer) {
  const kernels::ForceFieldView force_field = tables.in_vacuum();
  Place here(force_field, Numbers(to_soa(force_field.shape, conformer).data(), force_field.shape.size()));
  std::deque<PastStep> past;
  for (int iteration = 0; iteration < most_iterations && greatest_size(here.forces) > negligible_force; ++iteration) {
    Numbers shift = descent(here.forces, past);
    shift *= std::min(1.0, longest_step / greatest_size(shift));
    Place next(force_field, here.positions + shift);
    for (int halvings = 0; !(next.energy < here.energy); ++halvings) {
      if (halvings == 20) return here.energy;
      shift *= 0.5;
      next = Place(force_field, here.positions + shift);
    }
    const Numbers gradient_change = here.forces - next.forces;
    if (const double curvature = inner(shift, gradient_change); curvature > 0) {
      past.push_back({shift, gradient_change, curvature});
    }
    if (past.size() > remembered_steps) past.pop_front();
    here = std::move(next);
  }
  return here.energy;
}

}  // namespace yoke::solvate
