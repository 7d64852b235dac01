// A device takes kernels' arguments from any client, so none may lead a kernel out of bounds.

#include <gmock/gmock.h>

#include "kernels/declarations.hpp"
#include "tests/job_support.hpp"

namespace yoke::align::kernels {
namespace {

struct KernelArguments {
  std::vector<Model> models{test_support::compared_model(2, -1, 1, 1)};
  std::vector<Code> query_codes{0, 1, 2, 3};
  std::vector<Stretch> queries{{0, 4}};
  std::vector<Code> target_codes{0, 1, 2, 3, 0, 0};
  std::vector<Stretch> targets{{1, 3}};
};

template <class Element>
std::string refusal_by(const AlignKernel<Element>& kernel, KernelArguments given) {
  try {
    test_support::alignment_device().run(kernel(std::move(given.models), std::move(given.query_codes),
                                                std::move(given.queries), std::move(given.target_codes),
                                                std::move(given.targets)));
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

TEST(AlignmentPlans, AcceptSoundArguments) { expect_refusal({}, ""); }

TEST(AlignmentPlans, RefuseStretchesOutsideTheirCodes) {
  for (const Stretch stretch : {Stretch{4, 3}, {7, 0}, {UINT64_MAX, 2}, {2, UINT64_MAX}}) {
    expect_refusal({.targets = {stretch}}, ::testing::HasSubstr("do not lie within the 6 given"));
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
       {test_support::compared_model(2, -1, 1, 2), test_support::compared_model(2, -1, 1, -1),
        test_support::compared_model(INT32_MAX, -1, 1, 1), test_support::compared_model(2, INT32_MIN, 1, 1)}) {
    expect_refusal({.models = {model}}, ::testing::HasSubstr("out of range"));
  }
}

TEST(AlignmentPlans, RefuseUnpairedSequences) {
  const KernelArguments unpaired{.targets = {{0, 1}, {1, 1}}};
  EXPECT_THAT(refusal_by(score_pairs, unpaired), ::testing::HasSubstr("1 queries cannot be paired with 2 targets"));
  EXPECT_THAT(refusal_by(trace_pairs, unpaired), ::testing::HasSubstr("1 queries cannot be paired with 2 targets"));
}

}  // namespace
}  // namespace yoke::align::kernels
