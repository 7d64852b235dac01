#pragma once

#include <CLI/App.hpp>

#include "yoke/align/scoring.hpp"

namespace yoke::cli {

/// The options of `yoke align` that choose the substitution scores and the gap costs.
struct ScoringFlags : align::ScoringChoice {
  void add_to(CLI::App& command);

  int genetic_code = 1;
};

}  // namespace yoke::cli
