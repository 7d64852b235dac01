#pragma once

#include <CLI/App.hpp>
#include <string>

namespace yoke::cli {

/// Returns the manual page yoke(1) in roff. It is generated from the same texts as `--help`.
std::string manual_page(const CLI::App& program);

}  // namespace yoke::cli
