#pragma once

// Checks and converts the indices that a caller gives.

#include <fmt/format.h>

#include <optional>
#include <vector>

#include "yoke/phylo/engine.hpp"

namespace yoke::beagle {

[[noreturn, gnu::noinline]] inline void refuse_index(const char* what, int index, std::size_t count) {
  throw InvalidArgument(fmt::format("there is no {} {}; there are {}", what, index, count));
}

inline std::size_t checked_index(const char* what, int index, std::size_t count) {
  if (static_cast<std::size_t>(index) >= count) refuse_index(what, index, count);
  return index;
}

template <class T>
T& entry(const char* what, std::vector<T>& entries, int index) {
  return entries[checked_index(what, index, entries.size())];
}

/// Converts an index for the engine. A negative one wraps around to a huge value, which the engine refuses.
inline phylo::Engine::Index as_index(int index) { return static_cast<phylo::Engine::Index>(index); }
inline std::optional<phylo::Engine::Index> optional_index(int index) {
  return index < 0 ? std::nullopt : std::optional(as_index(index));
}

}  // namespace yoke::beagle
