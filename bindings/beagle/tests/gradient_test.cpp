// Makes the calls with which BEAST X computes gradients, and compares the results with finite differences.

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "library.hpp"
#include "tests/circular_model.hpp"

namespace yoke::beagle {
namespace {

#define MUST(name, ...) EXPECT_EQ(YOKE_BEAGLE(library_, name)(number_, __VA_ARGS__), BEAGLE_SUCCESS)

/// A ladder of random sequences, scaled as BEAST does it. Inner node `tips + i` joins tip i + 1 to the node before it,
/// or for i = 0 to tip 0. The branch above node n has matrix n, and its pre-order partials are in buffer `nodes + n`.
class Ladder {
 public:
  using Values = std::vector<double>;
  static constexpr int patterns = 200;

  Ladder(int tips, int states, long required)
      : tips_(tips),
        states_(states),
        number_(YOKE_BEAGLE(library_, CreateInstance)(tips, 2 * nodes_ - tips, tips, states, patterns, 2, nodes_ + 2, 2,
                                                      tips, nullptr, 0, 0,
                                                      required | BEAGLE_FLAG_EIGEN_COMPLEX | -(1L << 31), nullptr)) {
    std::mt19937 random(1);
    for (int tip = 0; tip < tips; ++tip) {
      std::array<int, patterns> codes{};
      for (int& code : codes) code = static_cast<int>(random() % (states + 1));
      MUST(SetTipStates, tip, codes.data());
    }
    for (const int index : {0, 1}) {
      phylo::EigenSystem system = model(index).eigen_system();
      system.values.insert(system.values.end(), system.imaginary_values.begin(), system.imaginary_values.end());
      MUST(SetEigenDecomposition, index, system.vectors.data(), system.inverse.data(), system.values.data());
    }
    MUST(SetCategoryRates, rates_.data());
    MUST(SetCategoryWeights, 0, std::array{0.3, 0.7}.data());
    MUST(SetStateFrequencies, 0, Values(states, 1.0 / states).data());
    std::iota(branches_.begin(), branches_.end(), 0);
    for (const int branch : branches_) pre_order_.push_back(nodes_ + branch);
  }
  Ladder(const Ladder&) = delete;
  Ladder& operator=(const Ladder&) = delete;
  ~Ladder() { YOKE_BEAGLE(library_, FinalizeInstance)(number_); }

  void expect_gradient_correct(double tolerance) {
    const int count = nodes_ - 1;
    log_likelihood(lengths_);
    update_pre_order_partials();
    Values rate_matrices;
    for (const double rate : rates_) {
      for (const double entry : rate_matrix()) rate_matrices.push_back(rate * entry);
    }
    MUST(SetDifferentialMatrix, nodes_, rate_matrices.data());
    Values gradient(count);
    Values sites(std::size_t{patterns} * count);
    const std::vector matrices(count, nodes_);
    MUST(CalculateEdgeDerivatives, branches_.data(), pre_order_.data(), matrices.data(), &zero, count, nullptr,
         gradient.data(), nullptr);
    MUST(CalculateEdgeDerivatives, branches_.data(), pre_order_.data(), matrices.data(), &zero, count, sites.data(),
         nullptr, nullptr);
    EXPECT_NEAR(std::reduce(sites.end() - patterns, sites.end()), gradient.back(), tolerance);

    // Scaling the rate matrix has the effect of scaling all lengths.
    const Values rates = rate_matrix();
    Values products(rates.size());
    MUST(CalculateCrossProductDerivative, branches_.data(), pre_order_.data(), &zero, &zero, lengths_.data(), count,
         products.data(), nullptr);
    EXPECT_NEAR(std::inner_product(products.begin(), products.end(), rates.begin(), 0.0),
                std::inner_product(gradient.begin(), gradient.end(), lengths_.begin(), 0.0), tolerance * count);

    for (const int branch : {0, 1, tips_ - 1, tips_, count - 1}) {
      const auto moved_by = [&](double change) {
        Values lengths = lengths_;
        lengths[branch] += change;
        return log_likelihood(lengths);
      };
      EXPECT_NEAR(gradient[branch], (moved_by(tolerance) - moved_by(-tolerance)) / (2 * tolerance), tolerance)
          << branch;
    }
  }

  void expect_matrix_functions_correct() {
    std::array systems{1, 0};
    MUST(UpdateTransitionMatricesWithModelCategories, systems.data(), &zero, nullptr, nullptr, lengths_.data(), 1);
    MUST(TransposeTransitionMatrices, &zero, std::array{1}.data(), 1);
    MUST(AddTransitionMatrices, &zero, std::array{1}.data(), std::array{2}.data(), 1);
    Values expected;
    for (const int category : {0, 1}) {
      const Values matrix = model(systems[category]).transitions(rates_[category] * lengths_[0]);
      for (int i = 0; i < states_ * states_; ++i)
        expected.push_back(matrix[i] + matrix[i % states_ * states_ + i / states_]);
    }
    Values found(expected.size());
    MUST(GetTransitionMatrix, 2, found.data());
    EXPECT_THAT(found, ::testing::Pointwise(::testing::DoubleNear(1e-12), expected));
  }

 private:
  static constexpr int none = BEAGLE_OP_NONE;
  static constexpr int zero = 0;

  phylo::testing::CircularModel model(int index) const { return {static_cast<std::size_t>(states_), 1.0 + index, 0.5}; }
  Values rate_matrix() const {
    Values entries = model(0).transitions(1e-7);
    for (int i = 0; i < states_ * states_; ++i) entries[i] = (entries[i] - (i % (states_ + 1) == 0 ? 1 : 0)) / 1e-7;
    return entries;
  }
  int child_before(int inner) const { return inner == tips_ ? 0 : inner - 1; }

  double log_likelihood(const Values& lengths) {
    MUST(UpdateTransitionMatrices, 0, branches_.data(), nullptr, nullptr, lengths.data(), nodes_ - 1);
    std::vector<BeagleOperation> operations;
    for (int inner = tips_; inner < nodes_; ++inner) {
      const int tip = inner - tips_ + 1;
      operations.push_back({inner, tip, none, child_before(inner), child_before(inner), tip, tip});
    }
    MUST(ResetScaleFactors, 0);
    MUST(UpdatePartials, operations.data(), tips_ - 1, 0);
    double sum = 0;
    MUST(CalculateRootLogLikelihoods, std::array{nodes_ - 1}.data(), &zero, &zero, &zero, 1, &sum);
    return sum;
  }

  void update_pre_order_partials() {
    MUST(SetRootPrePartials, std::array{2 * nodes_ - 1}.data(), &zero, 1);
    std::vector<BeagleOperation> operations;
    for (int inner = nodes_ - 1; inner >= tips_; --inner) {
      const int tip = inner - tips_ + 1;
      const int other = child_before(inner);
      operations.push_back({nodes_ + tip, none, none, nodes_ + inner, tip, other, other});
      operations.push_back({nodes_ + other, none, none, nodes_ + inner, other, tip, tip});
    }
    MUST(UpdatePrePartials, operations.data(), nodes_ - 1, none);
  }

  const Library& library_ = Library::drop_in();
  int tips_;
  int nodes_ = 2 * tips_ - 1;
  int states_;
  int number_;
  std::array<double, 2> rates_{0.6, 1.3};
  Values lengths_ = Values(nodes_ - 1, 0.7);
  std::vector<int> branches_ = std::vector<int>(nodes_ - 1);
  std::vector<int> pre_order_;
};

#undef MUST

TEST(DropInGradient, MatchesFiniteDifferences) {
  for (const int states : {4, 7}) Ladder(6, states, 0).expect_gradient_correct(1e-5);
}

TEST(DropInGradient, DoesNotUnderflowInADeepTree) {
  Ladder(900, 4, 0).expect_gradient_correct(1e-4);
  Ladder(120, 4, BEAGLE_FLAG_PRECISION_SINGLE).expect_gradient_correct(3e-2);
}

TEST(DropIn, CombinesMatrices) { Ladder(3, 4, 0).expect_matrix_functions_correct(); }

}  // namespace
}  // namespace yoke::beagle
