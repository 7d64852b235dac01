// Tests the packed kernel's arithmetic for each generation of GPU. Only the emulated GPU can be all of them.

#include "emulation/control.hpp"
#include "kernels/cuda/packed_host.hpp"
#include "tests/kernel_checks.hpp"

namespace yoke::align::kernels {
namespace {

class GpuGenerations : public KernelChecks, public ::testing::WithParamInterface<int> {
 protected:
  GpuGenerations() {
    emulation::reset({.capabilities = {GetParam(), 90, 70}});
    open_device("cuda:0", {.threads = 2});
  }
  ~GpuGenerations() override { emulation::reset(); }
};

TEST_P(GpuGenerations, GiveExactScoresInEveryModeAndScoring) {
  for_each_model([&](const Model& model, RandomResidues& random) {
    EncodedSequences few;
    EncodedSequences many;
    few.add(random.unrelated(20));
    const Residues ancestor(few[0].begin(), few[0].end());
    for (std::size_t i = 0; i < 8; ++i) many.add(i % 2 == 0 ? random.unrelated(i) : random.relative(ancestor, 5 * i));
    expect_all_as_reference(model, few, many);
  });
}

TEST_P(GpuGenerations, HoldScoresUpToTheLimitOfTheirRange) {
  EncodedSequences query;
  EncodedSequences targets;
  query.add(Residues(60, 0));
  for (std::size_t length = 44; length < 53; ++length) targets.add(Residues(length, length % 4 == 0 ? 1 : 0));
  const auto check = [&](Model model, Mode mode, unsigned longest_packed) {
    model.mode = static_cast<std::int32_t>(mode);
    EXPECT_TRUE(gpu::suits_packed(Rules(model), 60, longest_packed, 1));
    EXPECT_FALSE(gpu::suits_packed(Rules(model), 60, longest_packed + 1, 1));
    expect_all_as_reference(model, query, targets);
  };
  check(match_mismatch_model(634, -38, 1, 1), Mode::local, 50);  // 634 x 50 + 43 = 31,743
  for (const Mode mode : {Mode::global, Mode::semiglobal, Mode::infix})
    check(match_mismatch_model(317, -317, 1, 1), mode, 50);
  check(match_mismatch_model(1, -282, 141, 141), Mode::global, 50);  // 141 x 112 = 15,792
}

TEST_P(GpuGenerations, BoundsAreNeverBelowTheScores) {
  std::size_t loose = 0;
  for_each_model([&](const Model& model, RandomResidues& random) {
    const Rules rules(model);
    if (rules.mode != Mode::local) return;
    EncodedSequences queries;
    EncodedSequences targets;
    const Residues ancestor = random.unrelated(70);
    queries.add(ancestor);
    // Gaps of every length start at every place within a quad, in either sequence.
    for (std::ptrdiff_t index = 0; index < 16; ++index) {
      Residues target(ancestor.begin() + 20, ancestor.begin() + 60);
      const auto place = target.begin() + 12 + index % 4;
      if (index < 8) target.erase(place, place + index + 1);
      if (index >= 8) target.insert(place, static_cast<std::size_t>(index - 7), ancestor[0]);
      targets.add(target);
    }
    const std::vector<std::int32_t> bounds = run(bound_all, model, queries, targets);
    for (std::size_t target = 0; target < targets.size(); ++target) {
      const std::int32_t score = align_reference(rules, queries[0], targets[target]).score;
      EXPECT_GE(bounds[target], score) << target;
      EXPECT_LE(bounds[target], rules.highest * std::ssize(targets[target])) << target;
      loose += bounds[target] > score ? 1 : 0;
    }
  });
  EXPECT_GT(loose, 0);
}

INSTANTIATE_TEST_SUITE_P(Packed, GpuGenerations, ::testing::Values(75, 80, 90), ::testing::PrintToStringParamName());

}  // namespace
}  // namespace yoke::align::kernels
