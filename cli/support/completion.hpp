#pragma once

#include <CLI/App.hpp>
#include <span>
#include <string>
#include <vector>

namespace yoke::cli {

/// What the last of `words` may become. None leaves it to the shell, which then offers files.
std::vector<std::string> completions(const CLI::App& program, std::span<const std::string> words);

}  // namespace yoke::cli
