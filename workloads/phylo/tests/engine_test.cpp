// Tests the `Engine`'s queue of calls, its split over devices, and its checks of arguments.

#include <cfloat>

#include "support/matchers.hpp"
#include "tests/backend_checks.hpp"
#include "tests/circular_model.hpp"
#include "tests/oracle.hpp"

namespace yoke::phylo::testing {
namespace {

using yoke::testing::throws;

/// An engine with two tips, under a symmetric model of four states.
class TwoTips {
 public:
  explicit TwoTips(const Pool& devices, std::size_t patterns = 1)
      : engine(devices, {.patterns = patterns, .tips = 2, .partials = 2, .matrices = 2, .scales = 1}) {
    std::mt19937 random(1);
    std::vector<int> states(patterns);
    engine.set_tip(0, states);
    for (int& state : states) state = patterns == 1 ? 1 : static_cast<int>(random() % 4);
    engine.set_tip(1, states);
  }

  void set_lengths(double first, double second) {
    engine.update_matrices(circle.eigen_system(), std::array{1.0}, std::array<Engine::Index, 2>{0, 1},
                           std::array{first, second});
  }
  double log_likelihood(Engine::Index root) {
    return engine.log_likelihood(std::array{Engine::Term{root, {}, std::array{1.0}, std::vector(4, 0.25)}});
  }
  /// Returns the expected log-likelihood when there is one pattern, and the tips are `distance` apart.
  double expected(double distance) const { return std::log(circle.transitions(distance)[1] / 4); }

  CircularModel circle{4, 0.5, 0.5};
  Engine engine;
};

/// A large problem recomputes its cherries, and a small one stores them. All patterns are equal here, so both must give
/// the same values for a site.
TEST(Engine, AnyOrderOfCallsGivesTheSameAtAnySize) {
  const Device device = open_for_phylo();
  const auto observe = [&](std::size_t patterns) {
    Engine engine(device, {.patterns = patterns, .tips = 3, .partials = 3, .matrices = 3, .scales = 1});
    std::mt19937 random(1);
    const auto below = [&](unsigned count) { return static_cast<Engine::Index>(random() % count); };
    const auto fraction = [&] { return 0.1 * (1 + below(9)); };
    std::vector<double> seen;
    for (int call = 0; call < 3000; ++call) {
      const Engine::Index node = 3 + below(3);
      const auto branch = [&] {
        return Engine::Branch{below(3) > 0 ? below(3) : 3 + (node + 1 + below(2)) % 3, below(3)};
      };
      switch (below(12)) {
        case 0: engine.set_tip(node - 3, std::vector(patterns, static_cast<int>(below(5)))); break;
        case 1: engine.set_partials(node, std::vector(4 * patterns, fraction())); break;
        case 2: engine.set_matrix(node - 3, std::vector(16, fraction())); break;
        case 3: seen.push_back(engine.partials(node).back() + engine.matrix(node - 3)[1]); break;
        case 4:
        case 5:
          engine.update_matrices(CircularModel{4, 1, 2}.eigen_system(), std::array{1.0}, std::array{below(3), below(3)},
                                 std::array{fraction(), fraction()});
          break;
        case 6:
          engine.log_likelihood(std::array{Engine::Term{node, branch(), std::array{1.0}, std::vector(4, 0.25)}});
          seen.push_back(engine.site_log_likelihoods().back());
          break;
        default: engine.update_partials({node, branch(), branch(), below(5) == 0 ? std::optional(0U) : std::nullopt});
      }
    }
    return seen;
  };
  EXPECT_EQ(observe(2100), observe(1));
}

TEST(Engine, QueuedCallsKeepTheirOrder) {
  TwoTips pair(open_for_phylo());
  pair.set_lengths(5, 5);
  pair.set_lengths(0.1, 0.2);
  pair.engine.update_partials({2, {0, 0}, {1, 1}});
  pair.set_lengths(1, 0.5);
  pair.engine.update_partials({3, {0, 0}, {1, 1}});
  pair.engine.set_tip(1, std::array{4});
  EXPECT_NEAR(pair.log_likelihood(2), pair.expected(0.3), 1e-9);
  EXPECT_NEAR(pair.log_likelihood(3), pair.expected(1.5), 1e-9);
}

TEST(Engine, AnySplitGivesTheSameBits) {
  const auto on = [](const Pool& devices) {
    TwoTips pair(devices, 40'000);
    pair.set_lengths(0.1, 0.2);
    pair.engine.update_partials({2, {0, 0}, {1, 1}});
    return pair.log_likelihood(2);
  };
  const Device one = open_for_phylo("cpu", {.threads = 1});
  const Device three = open_for_phylo("cpu", {.threads = 3});
  EXPECT_EQ(on(three), on(one));
  EXPECT_EQ(on(Pool({{one, 1}, {three, 2.7}})), on(one));
}

TEST(Engine, DevicesHoldPatternsByTheirWeights) {
  const Device light = open_for_phylo();
  const Device heavy = open_for_phylo();
  const Pool pool({{light, 1}, {heavy, 3}});
  expect_engine_correct(pool, 4, 2, 500);
  TwoTips pair(pool, 6400);
  EXPECT_EQ(pair.log_likelihood(2), -HUGE_VAL);  // the partials are zero; this call waits for all earlier tasks
  EXPECT_NEAR(1.0 * heavy.status().memory_used_bytes / light.status().memory_used_bytes, 3, 0.1);
}

TEST(Engine, TheCallerKeepsItsSubnormalNumbers) {
  TwoTips pair(open_for_phylo());
  pair.log_likelihood(2);
  volatile double smallest_normal = DBL_MIN;
  EXPECT_GT(smallest_normal / 2, 0);
}

TEST(Engine, ARefusalChangesNothing) {
  TwoTips pair(open_for_phylo());
  pair.set_lengths(0.1, 0.2);
  pair.engine.update_partials({2, {0, 0}, {1, 1}});
  Engine& engine = pair.engine;
  EXPECT_THAT(
      [&] {
        engine.update_partials({1, {0, 0}, {2, 1}});
      },
      throws<InvalidArgument>("1 is no buffer of partials"));
  EXPECT_THAT([&] { engine.update_partials({2, {0, 2}, {1, 1}}); }, throws<InvalidArgument>("2 is no matrix"));
  EXPECT_THAT([&] { engine.update_partials({2, {0, 0}, {2, 1}}); }, throws<InvalidArgument>("from itself"));
  EXPECT_THAT([&] { engine.add_scale(0, 1); }, throws<InvalidArgument>("1 is no scale buffer"));
  EXPECT_THAT([&] { engine.set_tip(0, std::array{1, 2}); }, throws<InvalidArgument>("2 states, and must be 1"));
  EXPECT_THAT([&] { pair.log_likelihood(4); }, throws<InvalidArgument>("4 is no buffer of partials"));
  EXPECT_NEAR(pair.log_likelihood(2), pair.expected(0.3), 1e-9);
}

TEST(Engine, RefusesSizesThatAreTooLarge) {
  const Device small = open_for_phylo("cpu", {.memory_bytes = 1 << 20});
  EXPECT_THAT([&] { Engine(small, {.states = 2000, .patterns = 1}); }, throws<InvalidArgument>("2000 states"));
  EXPECT_THROW(Engine(small, {.patterns = 100'000, .partials = 10}), OutOfMemory);
}

}  // namespace
}  // namespace yoke::phylo::testing
