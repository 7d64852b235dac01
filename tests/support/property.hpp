#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

namespace yoke::testing {

/// Checks a RapidCheck property, on the same cases in every run. `--gtest_random_seed` selects other cases.
template <class Property>
::testing::AssertionResult holds(const Property& property, int cases = 200) {
  const rc::detail::TestParams parameters{.seed = static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed)),
                                          .maxSuccess = cases};
  const rc::detail::TestResult result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  if (result.is<rc::detail::SuccessResult>()) return ::testing::AssertionSuccess();
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  return ::testing::AssertionFailure() << message.str();
}

/// Generates a number from `low` to `high` inclusive, using the whole range regardless of RapidCheck's size parameter.
template <class T>
T any_between(T low, T high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<T>(low, high + 1));
}

}  // namespace yoke::testing
