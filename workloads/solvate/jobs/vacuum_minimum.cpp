#include "jobs/vacuum_minimum.hpp"

#include <utility>
#include <vector>

#include "common/lbfgs.hpp"
#include "kernels/backends.hpp"

namespace yoke::solvate {

VacuumMinimum vacuum_minimum(const ForceFieldTables& tables, const Coordinates& conformer) {
  // The steps are short, so that the search stays in the conformer's own energy well.
  constexpr LbfgsOptions options{
      .history_size = 12, .max_step = 0.05, .max_iterations = 3000, .gradient_tolerance = 1e-4};
  const kernels::ForceFieldView model = tables.in_vacuum();
  const auto energy_and_gradient = [&](const std::vector<double>& positions) {
    Energy terms;
    std::vector<double> gradient(positions.size());
    kernels::simd_code().solute_forces(model, positions.data(), gradient.data(), &terms);
    for (double& component : gradient) component = -component;  // the kernel writes forces
    return ValueAndGradient{terms.total(), std::move(gradient)};
  };
  const LbfgsIterate minimum = lbfgs_minimize(energy_and_gradient, to_soa(model.shape, conformer), options);
  return {minimum.value, from_soa(model.shape, minimum.x.data())};
}

}  // namespace yoke::solvate
