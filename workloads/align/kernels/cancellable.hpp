#pragma once

#include <algorithm>
#include <cstddef>

#include "yoke/team.hpp"

namespace yoke::align::kernels {

/// The number of loop steps, of a few nanoseconds each, between two checks for the task's cancellation.
inline constexpr std::size_t steps_per_check = 1 << 16;

/// Calls `step(i)` for each i below `count`, and throws if the task is cancelled meanwhile. Use it for any loop whose
/// length a client chooses, because even a copy of a billion residues takes seconds.
template <class Step>
[[gnu::always_inline]] inline void cancellable_for(const Team& team, std::size_t count, Step step) {
  for (std::size_t i = 0; i < count;) {
    team.throw_if_cancelled();
    for (const std::size_t end = std::min(i + steps_per_check, count); i < end; ++i) step(i);
  }
}

template <class T>
void cancellable_fill(const Team& team, T* values, std::size_t count, T value) {
  cancellable_for(team, count, [=](std::size_t i) { values[i] = value; });
}

}  // namespace yoke::align::kernels
