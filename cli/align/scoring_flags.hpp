#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>

#include "align/sources.hpp"
#include "yoke/align/scoring.hpp"

namespace yoke::cli {

struct ScoringFlags {
  void add_to(CLI::App& command);

  /// Fills in what was not given with the defaults for the sequences' alphabet.
  align::Scoring resolve(const SampledSource& queries, const SampledSource& targets) const;

  std::optional<align::Alphabet> alphabet;
  std::optional<int> match;
  std::optional<int> mismatch;
  std::optional<std::string> matrix;
  std::optional<int> gap_open;
  std::optional<int> gap_extend;
};

std::string_view name_of(align::Alphabet alphabet);

}  // namespace yoke::cli
