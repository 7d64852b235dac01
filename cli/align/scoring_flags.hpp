#pragma once

#include <CLI/App.hpp>

#include "yoke/align/scoring.hpp"

namespace yoke::cli {

struct ScoringFlags : align::ScoringChoice {
  void add_to(CLI::App& command);
};

}  // namespace yoke::cli
