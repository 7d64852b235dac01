#pragma once

#include <CLI/App.hpp>
#include <string>

namespace yoke::cli {

/// yoke(1) in roff, from the same words as `--help`.
std::string manual_page(const CLI::App& program);

}  // namespace yoke::cli
