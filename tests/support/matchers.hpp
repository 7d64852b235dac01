#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "yoke/event.hpp"

namespace yoke::testing {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Ne;
using ::testing::SizeIs;

/// Matches a callable that throws a `Thrown` whose message contains all of `parts`.
template <class Thrown, class... Parts>
auto throws(const Parts&... parts) {
  return ::testing::ThrowsMessage<Thrown>(AllOf(HasSubstr(std::string(parts))...));
}

/// Returns a callable that waits for `event`, as in `EXPECT_THAT(waiting_for(event), throws<Cancelled>("..."))`.
inline auto waiting_for(const Event& event) {
  return [event] { event.wait(); };
}

}  // namespace yoke::testing
