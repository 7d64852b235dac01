// Makes the same calls, through BEAGLE's own header, on the drop-in and on BEAGLE, and compares the results.

#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "library.hpp"
#include "tests/circular_model.hpp"

namespace yoke::beagle {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using Values = std::vector<double>;

constexpr int none = BEAGLE_OP_NONE;
constexpr int pattern_count = 70;
constexpr int category_count = 3;

#define CALL(name, ...) YOKE_BEAGLE(library_, name)(number_, __VA_ARGS__)
#define MUST(name, ...) EXPECT_EQ(CALL(name, __VA_ARGS__), BEAGLE_SUCCESS)

/// An instance of either library, holding the tree (((0,1)4,2)5,3) with random data. Tip 2 is given partials, although
/// it was counted as compact when the instance was created.
class FourTaxonInstance {
 public:
  FourTaxonInstance(const Library& library, int states, long required)
      : library_(library),
        states_(states),
        required_(required),
        number_(YOKE_BEAGLE(library, CreateInstance)(4, 2, 4, states, pattern_count, 2, 8, category_count, 4, nullptr,
                                                     0, BEAGLE_FLAG_VECTOR_NONE, required, &details)) {
    EXPECT_GE(number_, 0);
    for (const int tip : {0, 1, 3}) {
      std::vector<int> codes(pattern_count);
      for (int& code : codes) code = static_cast<int>(random_() % (states + 1));
      MUST(SetTipStates, tip, codes.data());
    }
    MUST(SetTipPartials, 2, draw(pattern_count * states).data());
    MUST(SetPatternWeights, draw(pattern_count).data());
    MUST(SetCategoryRates, draw(category_count).data());
    for (const int index : {0, 1}) set_model(index);
    MUST(UpdateTransitionMatrices, 0, std::array{0, 1, 2}.data(), nullptr, nullptr, draw(3).data(), 3);
    MUST(SetCategoryRates, draw(category_count).data());  // must not affect the matrices above
    MUST(UpdateTransitionMatrices, 1, std::array{3, 4}.data(), nullptr, nullptr, draw(2).data(), 2);
  }
  FourTaxonInstance(const FourTaxonInstance&) = delete;
  FourTaxonInstance& operator=(const FourTaxonInstance&) = delete;
  ~FourTaxonInstance() { EXPECT_EQ(YOKE_BEAGLE(library_, FinalizeInstance)(number_), BEAGLE_SUCCESS); }

  /// Makes a fixed series of calls, and returns all results that do not depend on which scale factors a library picks.
  Values observe() {
    update(none, none, none);
    record_likelihoods(none);
    record(pattern_count * category_count * states_, [&](double* out) { MUST(GetPartials, 5, none, out); });
    for (const int scale : {2, 3}) MUST(ResetScaleFactors, scale);
    update(0, none, 2);
    record_likelihoods(2);
    if ((required_ & BEAGLE_FLAG_SCALERS_LOG) == 0) update(none, 0, none);  // BEAGLE would divide by the logarithms
    MUST(AccumulateScaleFactors, std::array{0, 1, 1}.data(), 3, 3);
    MUST(RemoveScaleFactors, std::array{1}.data(), 1, 3);
    record_likelihoods(3);
    MUST(CopyScaleFactors, 2, 3);
    record_likelihoods(2);
    if (states_ > UINT8_MAX) return results_;  // such tips are partials, with no factor for missing data

    const int matrix_size = category_count * states_ * states_;
    MUST(SetTransitionMatrix, 5, draw(matrix_size).data(), 1);
    MUST(SetTransitionMatrices, std::array{0, 6}.data(), draw(2 * matrix_size).data(), std::array{1.0, 1.0}.data(), 2);
    MUST(ConvolveTransitionMatrices, std::array{5, 3}.data(), std::array{6, 1}.data(), std::array{7, 4}.data(), 2);
    record(matrix_size, [&](double* out) { MUST(GetTransitionMatrix, 7, out); });
    MUST(SetPartials, 2, draw(pattern_count * category_count * states_).data());
    update(none, none, none);
    record_likelihoods(none);
    return results_;
  }

  /// Returns the first and second derivatives at an edge, in all and for each site.
  Values observe_derivatives() {
    update(none, none, none);
    MUST(UpdateTransitionMatrices, 0, std::array{3}.data(), std::array{6}.data(), std::array{7}.data(), draw(1).data(),
         1);
    record(3, [&](double* out) {
      MUST(CalculateEdgeLogLikelihoods, std::array{5}.data(), std::array{2}.data(), std::array{3}.data(),
           std::array{6}.data(), std::array{7}.data(), zeros_.data(), zeros_.data(), &none, 1, out, out + 1, out + 2);
    });
    record(2 * pattern_count, [&](double* out) { MUST(GetSiteDerivatives, out, out + pattern_count); });
    return results_;
  }

  void expect_scaling_undone() {
    Values plain(static_cast<std::size_t>(pattern_count) * category_count * states_);
    Values restored = plain;
    update(none, none, none);
    MUST(GetPartials, 5, none, plain.data());
    MUST(ResetScaleFactors, 2);
    update(0, none, 2);
    MUST(GetPartials, 5, 2, restored.data());
    EXPECT_THAT(restored, Pointwise(DoubleNear(1e-15), plain));
  }

  void expect_refusals() {
    update(none, none, none);
    double sum = 0;
    const auto at_root = [&] {
      return CALL(CalculateRootLogLikelihoods, std::array{5}.data(), zeros_.data(), zeros_.data(), &none, 1, &sum);
    };
    EXPECT_EQ(CALL(SetTipStates, 4, zeros_.data()), BEAGLE_ERROR_OUT_OF_RANGE);
    EXPECT_EQ(CALL(SetStateFrequencies, -1, &sum), BEAGLE_ERROR_OUT_OF_RANGE);
    EXPECT_EQ(CALL(ResetScaleFactors, 4), BEAGLE_ERROR_OUT_OF_RANGE);
    EXPECT_EQ(at_root(), BEAGLE_ERROR_OUT_OF_RANGE) << "a caller that ignored those must hear of them";
    EXPECT_EQ(CALL(SetPatternPartitions, 1, zeros_.data()), BEAGLE_ERROR_NO_IMPLEMENTATION);
    EXPECT_EQ(at_root(), BEAGLE_SUCCESS);
    for (const double stray : {-5.6e-248, 4.7e-310, 3e170}) {
      EXPECT_EQ(CALL(SetCategoryRates, std::array{1.0, stray, 1.0}.data()), BEAGLE_ERROR_OUT_OF_RANGE);
      EXPECT_EQ(at_root(), BEAGLE_ERROR_OUT_OF_RANGE);
    }
    MUST(SetCategoryRates, std::array{0.0, 4.7e-310, 3.0}.data());  // a gamma distribution with a tiny shape
    MUST(SetStateFrequencies, 0, Values(states_, std::nan("")).data());
    EXPECT_EQ(at_root(), BEAGLE_ERROR_FLOATING_POINT);
    EXPECT_EQ(YOKE_BEAGLE(library_, ResetScaleFactors)(number_ + 1, 0), BEAGLE_ERROR_UNINITIALIZED_INSTANCE);
  }

  BeagleInstanceDetails details{};

 private:
  Values draw(int count) {
    Values values(count);
    for (double& value : values) value = std::uniform_real_distribution(0.2, 0.9)(random_);
    return values;
  }

  void set_model(int index) {
    const double rate = states_ * states_ * (0.05 + 0.01 * index);
    const bool is_complex = (required_ & BEAGLE_FLAG_EIGEN_COMPLEX) != 0;
    phylo::EigenSystem system =
        phylo::testing::CircularModel{static_cast<std::size_t>(states_), rate, is_complex ? rate / 2 : rate}
            .eigen_system();
    system.values.insert(system.values.end(), system.imaginary_values.begin(), system.imaginary_values.end());
    const bool is_transposed = (required_ & BEAGLE_FLAG_INVEVEC_TRANSPOSED) != 0;  // the vectors are orthonormal
    MUST(SetEigenDecomposition, index, system.vectors.data(), (is_transposed ? system.vectors : system.inverse).data(),
         system.values.data());
    MUST(SetStateFrequencies, index, draw(states_).data());
    MUST(SetCategoryWeights, index, draw(category_count).data());
  }

  void update(int write, int read, int cumulative) {
    const auto next = [](int scale) { return scale == none ? none : scale + 1; };
    const std::array<BeagleOperation, 2> operations{
        {{4, write, read, 0, 0, 1, 1}, {5, next(write), next(read), 4, 4, 2, 2}}};
    MUST(UpdatePartials, operations.data(), 2, cumulative);
    MUST(WaitForPartials, std::array{5}.data(), 1);
  }

  /// Appends `count` values to the results, which `fill` writes.
  template <class Fill>
  void record(int count, Fill fill) {
    results_.resize(results_.size() + count);
    fill(&results_[results_.size() - count]);
  }

  void record_likelihoods(int scale) {
    const std::array<int, 2> fives{5, 5};
    const std::array<int, 2> threes{3, 3};
    const std::array<int, 2> models{0, 1};
    const std::array<int, 2> scales{scale, scale};
    for (const int count : {1, 2}) {
      record(1, [&](double* sum) {
        MUST(CalculateRootLogLikelihoods, fives.data(), models.data(), models.data(), scales.data(), count, sum);
      });
      record(1, [&](double* sum) {
        MUST(CalculateEdgeLogLikelihoods, fives.data(), threes.data(), threes.data(), nullptr, nullptr, models.data(),
             models.data(), scales.data(), count, sum, nullptr, nullptr);
      });
      record(pattern_count, [&](double* sites) { MUST(GetSiteLogLikelihoods, sites); });
    }
  }

  const Library& library_;
  int states_;
  long required_;
  int number_;
  std::mt19937 random_{1};
  std::array<int, pattern_count> zeros_{};
  Values results_;
};

#undef MUST
#undef CALL

TEST(DropIn, AnswersAsBeagleDoes) {
  for (const int states : {2, 4, 20, 61}) {
    for (const long flags :
         {0L, 0L + BEAGLE_FLAG_SCALERS_LOG, 0L + BEAGLE_FLAG_EIGEN_COMPLEX, 0L + BEAGLE_FLAG_INVEVEC_TRANSPOSED}) {
      SCOPED_TRACE(::testing::Message() << states << " states, flags " << flags);
      const Values expected = FourTaxonInstance(Library::original(), states, flags).observe();
      EXPECT_THAT(FourTaxonInstance(Library::drop_in(), states, flags).observe(),
                  Pointwise(DoubleNear(1e-9), expected));
      EXPECT_THAT(FourTaxonInstance(Library::drop_in(), states, flags | BEAGLE_FLAG_PRECISION_SINGLE).observe(),
                  Pointwise(DoubleNear(5e-4), expected));
    }
  }
}

TEST(DropIn, DifferentiatesAtAnEdgeAsBeagleDoes) {
  for (const int states : {4, 20}) {
    EXPECT_THAT(FourTaxonInstance(Library::drop_in(), states, 0).observe_derivatives(),
                Pointwise(DoubleNear(1e-9), FourTaxonInstance(Library::original(), states, 0).observe_derivatives()));
  }
}

TEST(DropIn, TakesMoreStatesThanAByteHolds) {
  EXPECT_THAT(FourTaxonInstance(Library::drop_in(), 260, 0).observe(),
              Pointwise(DoubleNear(1e-7), FourTaxonInstance(Library::original(), 260, 0).observe()));
}

TEST(DropIn, UnscalesEveryCategory) { FourTaxonInstance(Library::drop_in(), 4, 0).expect_scaling_undone(); }
TEST(DropIn, RefusesWithBeaglesCodes) { FourTaxonInstance(Library::drop_in(), 4, 0).expect_refusals(); }

TEST(DropIn, ThreadsMayEachHaveTheirInstances) {
  const Values expected = FourTaxonInstance(Library::drop_in(), 4, 0).observe();
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 10; ++round)
        EXPECT_EQ(FourTaxonInstance(Library::drop_in(), 4, 0).observe(), expected);
    });
  }
}

TEST(DropIn, DescribesItself) {
  const Library& library = Library::drop_in();
  EXPECT_THAT(YOKE_BEAGLE(library, GetVersion)(), ::testing::StartsWith("4.1.0"));
  const long asked = BEAGLE_FLAG_PRECISION_SINGLE | BEAGLE_FLAG_SCALERS_LOG | BEAGLE_FLAG_THREADING_NONE |
                     BEAGLE_FLAG_VECTOR_NONE | BEAGLE_FLAG_FRAMEWORK_CPU | BEAGLE_FLAG_PROCESSOR_CPU |
                     BEAGLE_FLAG_SCALING_MANUAL;
  const FourTaxonInstance instance(library, 4, asked);
  EXPECT_THAT(instance.details.implName, HasSubstr("yoke"));
  EXPECT_EQ(instance.details.flags & (asked | BEAGLE_FLAG_PRECISION_DOUBLE), asked);

  const BeagleResourceList& resources = *YOKE_BEAGLE(library, GetResourceList)();
  EXPECT_THAT(resources.list[resources.length - 1].description, HasSubstr("yoke"));
  EXPECT_EQ(resources.list[0].supportFlags & asked, asked);
  const BeagleBenchmarkedResourceList& timed =
      *YOKE_BEAGLE(library, GetBenchmarkedResourceList)(4, 4, 4, 10, 1, nullptr, 0, asked, 0, 1, 1, 0, 0);
  ASSERT_EQ(timed.length, 1);
  EXPECT_STREQ(timed.list[0].implName, instance.details.implName);
  EXPECT_EQ(timed.list[0].performanceRatio, 1);
}

TEST(DropIn, RefusesInstancesThatItCannotProvide) {
  const auto create = [](int states, std::vector<int> resources, long required) {
    BeagleInstanceDetails details;
    return YOKE_BEAGLE(Library::drop_in(), CreateInstance)(2, 1, 2, states, 10, 1, 2, 1, 0, resources.data(),
                                                           static_cast<int>(resources.size()), 0, required, &details);
  };
  EXPECT_GE(create(4, {77, 0}, 0), 0);
  EXPECT_EQ(create(4, {0}, BEAGLE_FLAG_SCALING_AUTO), BEAGLE_ERROR_NO_RESOURCE);
  EXPECT_EQ(create(4, {0}, BEAGLE_FLAG_PROCESSOR_GPU), BEAGLE_ERROR_NO_RESOURCE);
  EXPECT_EQ(create(4, {77}, 0), BEAGLE_ERROR_NO_RESOURCE);
  EXPECT_EQ(create(-4, {0}, 0), BEAGLE_ERROR_OUT_OF_RANGE);
}

}  // namespace
}  // namespace yoke::beagle
