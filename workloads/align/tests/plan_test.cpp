// Tests that the kernels refuse bad arguments and notice cancellation. A device takes arguments from any client, so
// none may lead a kernel out of bounds, or keep it running after its task is cancelled.

#include <gmock/gmock.h>

#include <functional>
#include <latch>

#include "kernels/batch.hpp"
#include "kernels/cancellable.hpp"
#include "kernels/declarations.hpp"
#include "kernels/lanes/lane_batcher.hpp"
#include "kernels/score_matrix/score_matrix.hpp"
#include "kernels/wavefront/sweep.hpp"
#include "tests/job_support.hpp"

namespace yoke::align::kernels {
namespace {

struct KernelArguments {
  std::vector<Model> models{test_support::match_mismatch_model(2, -1, 1, 1)};
  std::vector<Code> query_codes{0, 1, 2, 3};
  std::vector<SequenceRange> queries{{0, 4}};
  std::vector<Code> target_codes{0, 1, 2, 3, 0, 0};
  std::vector<SequenceRange> targets{{1, 3}};
  std::vector<Threshold> thresholds;
};

template <class Element>
std::string refusal_by(const AlignKernel<Element>& kernel, KernelArguments given) {
  try {
    test_support::alignment_device().run(kernel(std::move(given.models), std::move(given.query_codes),
                                                std::move(given.queries), std::move(given.target_codes),
                                                std::move(given.targets), std::move(given.thresholds)));
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

void expect_refusal(const KernelArguments& given, const ::testing::Matcher<std::string>& message) {
  EXPECT_THAT(refusal_by(score_all, given), message);
  EXPECT_THAT(refusal_by(score_pairs, given), message);
  EXPECT_THAT(refusal_by(trace_pairs, given), message);
  EXPECT_THAT(refusal_by(score_matrix, given), message);
}

TEST(AlignmentPlans, AcceptValidArguments) { expect_refusal({}, ""); }

TEST(AlignmentPlans, RefuseRangesOutsideTheirCodes) {
  for (const SequenceRange range : {SequenceRange{4, 3}, {7, 0}, {UINT64_MAX, 2}, {2, UINT64_MAX}}) {
    expect_refusal({.targets = {range}}, ::testing::HasSubstr("do not lie within the 6 given"));
  }
}

TEST(AlignmentPlans, RefuseCodesOutsideTheTables) {
  expect_refusal({.query_codes = {0, 1, code_count, 3}}, ::testing::HasSubstr("27 is no residue's code"));
  expect_refusal({.target_codes = {0, 1, 2, 255, 0, 0}}, ::testing::HasSubstr("255 is no residue's code"));
}

TEST(AlignmentPlans, RefuseModelsOutOfRange) {
  expect_refusal({.models = {}}, ::testing::HasSubstr("takes one model, not 0"));
  expect_refusal({.models = {{.mode = 4}}}, ::testing::HasSubstr("no mode 4"));
  for (const Model& model :
       {test_support::match_mismatch_model(2, -1, 1, 2), test_support::match_mismatch_model(2, -1, 1, -1),
        test_support::match_mismatch_model(INT32_MAX, -1, 1, 1),
        test_support::match_mismatch_model(2, INT32_MIN, 1, 1)}) {
    expect_refusal({.models = {model}}, ::testing::HasSubstr("out of range"));
  }
}

TEST(AlignmentPlans, RefuseCellsOutOfRange) {
  Model model = test_support::match_mismatch_model(1, -1, max_scoring_value, max_scoring_value);
  model.mode = static_cast<std::int32_t>(Mode::global);
  expect_refusal({.models = {model}, .target_codes = std::vector<Code>(3000), .targets = {{0, 3000}}},
                 ::testing::HasSubstr("4 against 3000 residues could score"));
}

TEST(AlignmentPlans, RefuseUnpairedSequences) {
  const KernelArguments unpaired{.targets = {{0, 1}, {1, 1}}};
  EXPECT_THAT(refusal_by(score_pairs, unpaired), ::testing::HasSubstr("1 queries cannot be paired with 2 targets"));
  EXPECT_THAT(refusal_by(trace_pairs, unpaired), ::testing::HasSubstr("1 queries cannot be paired with 2 targets"));
}

TEST(AlignmentPlans, RefuseThresholdsThatAreNotOneForEachQuery) {
  const KernelArguments given{.thresholds = std::vector<Threshold>(2)};
  EXPECT_THAT(refusal_by(score_all, given), ::testing::HasSubstr("1 queries cannot have 2 thresholds"));
  EXPECT_THAT(refusal_by(trace_pairs, given), ::testing::HasSubstr("1 queries cannot have 2 thresholds"));
}

/// Whether `stage` throws `Cancelled` when its task is cancelled just before it starts.
bool notices_cancellation(const std::function<void(Team&, Arena)>& stage) {
  std::latch running(1);
  std::latch cancelled(1);
  const auto body = [&](Team& team) {
    running.count_down();
    cancelled.wait();
    stage(team, Arena(team.scratch()));
  };
  const Device device = test_support::alignment_device();
  const Event task = device.submit(closure(body, {.scratch_bytes = 1 << 20}));
  running.wait();
  task.cancel();
  cancelled.count_down();
  return ::testing::Value([&] { task.wait(); }, ::testing::Throws<Cancelled>());
}

// These stages compute no cells, but still take seconds on large arguments.
TEST(AlignmentKernels, NoticeCancellationOutsideTheirMatrices) {
  const Rules rules(test_support::match_mismatch_model(2, -1, 1, 1));
  const StripKernel kernel = strip_kernel(rules);
  const std::vector<Code> codes(4);
  std::vector<std::int32_t> boundary(codes.size() + 1);
  std::vector<LanePair> empty{{.index = 0}, {.index = 1}};
  std::vector<LanePair> many(steps_per_check + 1);

  EXPECT_TRUE(notices_cancellation([&](Team& team, Arena) { sort_for_lanes(rules, many, team); }));
  EXPECT_TRUE(notices_cancellation([&](Team& team, Arena arena) { score_batch(rules, empty, team, arena); }));
  EXPECT_TRUE(notices_cancellation(
      [&](Team& team, Arena arena) { trace_batch(rules, empty, team, arena, [](std::size_t, const Alignment&) {}); }));
  EXPECT_TRUE(notices_cancellation(
      [&](Team& team, Arena arena) { fill_score_matrix(rules, codes, {}, team, arena, boundary); }));
  EXPECT_TRUE(notices_cancellation([&](Team& team, Arena arena) {
    const Band prepared({rules, kernel, codes, codes}, team, arena);
  }));
}

TEST(AlignmentKernels, CheckCodesOnBothSidesOfACancellationCheck) {
  for (const std::size_t position : {steps_per_check - 1, steps_per_check}) {
    KernelArguments given{.target_codes = std::vector<Code>(steps_per_check + 1),
                          .targets = {{0, steps_per_check + 1}}};
    given.target_codes[position] = code_count;
    expect_refusal(given, ::testing::HasSubstr("27 is no residue's code"));
  }
}

}  // namespace
}  // namespace yoke::align::kernels
