// Evaluates a `TreeProblem` through BEAGLE's C interface.

#include <memory>
#include <numeric>

#include "library.hpp"
#include "phylo/problem.hpp"

namespace yoke::bench {
namespace {

/// A BEAGLE instance that holds one problem, ready to be evaluated repeatedly.
class BeagleRun {
 public:
  BeagleRun(const beagle::Library& library, const TreeProblem& problem, long required_flags, bool scales)
      : library_(library),
        problem_(problem),
        matrices_(problem.lengths.size()),
        cumulative_(scales ? 1 : BEAGLE_OP_NONE) {
    const int taxa = problem.taxa();
    BeagleInstanceDetails details;
    number_ = YOKE_BEAGLE(library, CreateInstance)(taxa, taxa - 1, taxa, 4, problem.patterns(), 1, 2 * taxa, 4, 2,
                                                   nullptr, 0, BEAGLE_FLAG_THREADING_NONE, required_flags, &details);
    if (number_ < 0) throw std::runtime_error("a library has no instance with the flags asked for");
    for (int tip = 0; tip < taxa; ++tip) YOKE_BEAGLE(library, SetTipStates)(number_, tip, problem.tips[tip].data());
    const std::array hadamard{.5, .5, .5, .5, .5, -.5, .5, -.5, .5, .5, -.5, -.5, .5, -.5, -.5, .5};
    const std::array quarters{.25, .25, .25, .25};
    YOKE_BEAGLE(library, SetEigenDecomposition)
    (number_, 0, hadamard.data(), hadamard.data(), std::array{0.0, -4 / 3.0, -4 / 3.0, -4 / 3.0}.data());
    YOKE_BEAGLE(library, SetStateFrequencies)(number_, 0, quarters.data());
    YOKE_BEAGLE(library, SetCategoryWeights)(number_, 0, quarters.data());
    YOKE_BEAGLE(library, SetCategoryRates)(number_, TreeProblem::rates.data());
    YOKE_BEAGLE(library, SetPatternWeights)(number_, std::vector(problem.patterns(), 1.0).data());
    std::iota(matrices_.begin(), matrices_.end(), 0);
    for (const auto [first, second] : problem.children) {
      const int node = taxa + static_cast<int>(operations_.size());
      operations_.push_back(
          {node, scales && node % 4 == 0 ? 0 : BEAGLE_OP_NONE, BEAGLE_OP_NONE, first, first, second, second});
    }
  }
  BeagleRun(const BeagleRun&) = delete;
  BeagleRun& operator=(const BeagleRun&) = delete;
  ~BeagleRun() { YOKE_BEAGLE(library_, FinalizeInstance)(number_); }

  double evaluate() const {
    const int model = 0;
    const int root = 2 * problem_.taxa() - 2;
    double sum = 0;
    YOKE_BEAGLE(library_, UpdateTransitionMatrices)
    (number_, model, matrices_.data(), nullptr, nullptr, problem_.lengths.data(), root);
    if (cumulative_ != BEAGLE_OP_NONE) YOKE_BEAGLE(library_, ResetScaleFactors)(number_, cumulative_);
    YOKE_BEAGLE(library_, UpdatePartials)(number_, operations_.data(), problem_.taxa() - 1, cumulative_);
    YOKE_BEAGLE(library_, CalculateRootLogLikelihoods)(number_, &root, &model, &model, &cumulative_, 1, &sum);
    return sum;
  }

 private:
  const beagle::Library& library_;
  const TreeProblem& problem_;
  std::vector<int> matrices_;
  std::vector<BeagleOperation> operations_;
  int cumulative_;
  int number_;
};

}  // namespace

Evaluation with_beagle(const beagle::Library& library, const TreeProblem& problem, long required_flags, bool scales) {
  return [run = std::make_shared<BeagleRun>(library, problem, required_flags, scales)] { return run->evaluate(); };
}

}  // namespace yoke::bench
