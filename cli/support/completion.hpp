#pragma once

#include <CLI/App.hpp>
#include <span>
#include <string>
#include <vector>

namespace yoke::cli {

/// Returns the possible completions of the last of `words`. If there are none, the shell offers file names.
std::vector<std::string> completions(const CLI::App& program, std::span<const std::string> words);

}  // namespace yoke::cli
