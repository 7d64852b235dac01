#pragma once

#include <vector>

#include "models/model.hpp"
#include "yoke/phylo/engine.hpp"

namespace yoke::phylo {

/// A model in the numerical form that the kernels need. It is normalised to one expected substitution per site and unit
/// of branch length. Invariable sites are one more category, with rate 0.
struct SubstitutionProcess {
  /// One system for all categories, or one for each.
  std::vector<EigenSystem> systems;
  /// The frequencies that belong to each system.
  std::vector<std::vector<double>> frequencies;
  std::vector<double> category_rates;
  std::vector<double> category_weights;
};

SubstitutionProcess process_of(const Model& model);

}  // namespace yoke::phylo
