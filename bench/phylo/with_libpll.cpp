// Evaluates a `TreeProblem` with libpll's AVX2 kernels.

#include <immintrin.h>

#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>

extern "C" {
#include <libpll/pll.h>
}

#include "phylo/problem.hpp"

namespace yoke::bench {

Evaluation with_libpll(const TreeProblem& problem) {
  const unsigned taxa = problem.taxa();
  const std::shared_ptr<pll_partition_t> partition(
      pll_partition_create(taxa, taxa - 1, 4, problem.patterns(), 1, 2 * taxa, 4, 0,
                           PLL_ATTRIB_ARCH_AVX2 | PLL_ATTRIB_PATTERN_TIP),
      pll_partition_destroy);
  if (!partition) throw std::runtime_error("libpll has no partition with AVX2");
  pll_set_frequencies(partition.get(), 0, std::vector(4, 0.25).data());
  pll_set_subst_params(partition.get(), 0, std::vector(6, 1.0).data());
  pll_set_category_rates(partition.get(), TreeProblem::rates.data());
  for (unsigned tip = 0; tip < taxa; ++tip) {
    std::string letters;
    for (const int state : problem.tips[tip]) letters += "ACGT"[state];
    pll_set_tip_states(partition.get(), tip, pll_map_nt, letters.c_str());
  }
  std::vector<pll_operation_t> operations;
  for (const auto& children : problem.children) {
    const unsigned node = taxa + operations.size();
    const unsigned first = children[0];
    const unsigned second = children[1];
    operations.push_back(
        {node, PLL_SCALE_BUFFER_NONE, first, first, PLL_SCALE_BUFFER_NONE, second, second, PLL_SCALE_BUFFER_NONE});
  }
  std::vector<unsigned> matrices(problem.lengths.size());
  std::iota(matrices.begin(), matrices.end(), 0);
  return [=, &problem] {
    const std::array<unsigned, 4> models{};
    pll_update_prob_matrices(partition.get(), models.data(), matrices.data(), problem.lengths.data(), matrices.size());
    pll_update_partials(partition.get(), operations.data(), operations.size());
    return pll_compute_root_loglikelihood(partition.get(), 2 * taxa - 2, PLL_SCALE_BUFFER_NONE, models.data(), nullptr);
  };
}

}  // namespace yoke::bench
