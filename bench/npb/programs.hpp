#pragma once

#include <functional>
#include <optional>

#include "support/timing.hpp"

namespace yoke::bench {

/// How the five benchmarks of one implementation compare with NASA's OpenMP programs.
struct NpbSpeedups {
  double geometric_mean;
  double least;
  double most_memory;  ///< The largest ratio of peak memory, without EP, which has no data.
};

/// Times class A of each benchmark beside NASA's, and prints the figures. `command_of` takes a name such as "bt".
/// Returns nothing if the folder of NASA's programs has not been given.
std::optional<NpbSpeedups> compare_with_nasa(
    std::string_view heading, const std::function<std::vector<std::string>(const std::string&)>& command_of);

}  // namespace yoke::bench
