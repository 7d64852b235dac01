#pragma once

#include <chrono>
#include <thread>

namespace yoke::testing {

/// The timeout that turns a hang into a failure. No passing test comes near it.
inline constexpr std::chrono::minutes patience{1};

/// Polls `condition` until it holds, and returns false on timeout. Use it for states that send no notification, such as
/// a thread having gone to sleep.
template <class Condition>
bool eventually(const Condition& condition, std::chrono::milliseconds limit = patience) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

}  // namespace yoke::testing
