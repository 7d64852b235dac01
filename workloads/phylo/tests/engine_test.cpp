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

/// Makes random calls on an engine whose patterns are all equal, and records what they give for one site.
class RandomCalls {
 public:
  static constexpr Engine::Index nodes = 12;

  /// Unused scale buffers make the engine large, without making it slow.
  static Engine::Sizes sizes(std::size_t patterns) {
    return {.patterns = patterns, .tips = 3, .partials = nodes, .matrices = 3, .scales = 8000};
  }

  RandomCalls(Engine engine, std::size_t patterns) : engine_(std::move(engine)), patterns_(patterns) {}

  /// Rarer calls that store all partials leave longer chains of steps that are held back.
  std::vector<double> observe(unsigned rarity) {
    for (int call = 0; call < 4000; ++call) {
      node_ = 3 + below(nodes);
      below(rarity) == 0 ? make_rare_call() : make_usual_call();
    }
    return seen_;
  }

 private:
  Engine::Index below(unsigned count) { return static_cast<Engine::Index>(random_() % count); }
  double fraction() { return 0.1 * (1 + below(9)); }
  Engine::Index other_node() { return 3 + (node_ - 2 + below(nodes - 1)) % nodes; }
  Engine::Branch branch() { return {below(3) > 0 ? below(3) : other_node(), below(3)}; }

  void make_rare_call() {
    switch (below(3)) {
      case 0: return engine_.set_tip(below(3), std::vector(patterns_, static_cast<int>(below(5))));
      case 1: return engine_.clear_scale(below(2));
      default: return engine_.update_partials({node_, branch(), branch(), below(2), {}, below(2)});
    }
  }

  void make_usual_call() {
    switch (below(12)) {
      case 0: return engine_.set_partials(node_, std::vector(4 * patterns_, fraction() * (below(4) == 0 ? 1e-25 : 1)));
      case 1: return engine_.set_matrix(below(3), std::vector(16, fraction()));
      case 2: return seen_.push_back(engine_.partials(node_).back() * engine_.matrix(below(3))[1]);
      case 7: return engine_.update_pre_order_partials({node_, {other_node(), below(3)}, branch()});
      case 3:
      case 4:
        return engine_.update_matrices(CircularModel{4, 1, 2}.eigen_system(), std::array{1.0},
                                       std::array{below(3), below(3)}, std::array{fraction(), fraction()});
      case 5:
      case 6:
        engine_.log_likelihood(std::array{Engine::Term{node_, branch(), std::array{1.0}, std::vector(4, 0.25)}});
        return seen_.push_back(engine_.site_log_likelihoods().back());
      default:
        return engine_.update_partials(
            {node_, branch(), branch(), {}, below(9) == 0 ? std::optional(below(2)) : std::nullopt});
    }
  }

  Engine engine_;
  std::size_t patterns_;
  std::mt19937 random_{1};
  Engine::Index node_ = 0;
  std::vector<double> seen_;
};

/// A large problem holds its steps back, and a small one runs them at once.
TEST(Engine, AnyOrderOfCallsGivesTheSameAtAnySize) {
  const Device device = open_for_phylo();
  for (const unsigned rarity : {4, 100}) {
    const std::vector<double> expected = RandomCalls(Engine(device, RandomCalls::sizes(1)), 1).observe(rarity);
    EXPECT_GT(std::ranges::count_if(expected, [](double value) { return std::isnormal(value); }), expected.size() / 2);
    const auto same = ::testing::Pointwise(::testing::NanSensitiveDoubleEq(), expected);
    EXPECT_THAT(RandomCalls(Engine(device, RandomCalls::sizes(260)), 260).observe(rarity), same);
    EXPECT_THAT(RandomCalls(Engine(RandomCalls::sizes(70)), 70).observe(rarity), same);
  }
}

/// Each step reads the last two results, which are overwritten next. So evaluating them naively would take forever.
TEST(Engine, ADeepChainOfSharedStepsIsQuick) {
  Engine engine(open_for_phylo(), {.patterns = 260, .partials = 3000, .matrices = 1});
  engine.set_matrix(0, std::vector(16, 0.25));
  for (const Engine::Index node : {0, 1}) engine.set_partials(node, std::vector(std::size_t{4} * 260, 1.0));
  for (Engine::Index step = 2; step < 100'000; ++step)
    engine.update_partials({step % 3, {(step + 1) % 3, 0}, {(step + 2) % 3, 0}});
  EXPECT_EQ(engine.partials(0).back(), 1);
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
  pair.engine = Engine({.patterns = 1, .tips = 2, .partials = 1});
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
