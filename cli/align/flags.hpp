#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>

#include "align/scoring_flags.hpp"
#include "support/device_flags.hpp"
#include "yoke/align/writer.hpp"

namespace yoke::cli {

/// The options of `yoke align`.
struct AlignFlags {
  void add_to(CLI::App& command);
  /// Throws `UsageError` if the options contradict each other.
  void check() const;

  /// Returns the value of --format, or else the format that the output's suffix implies.
  align::Format chosen_format() const;
  /// Describes the mode and the scoring in one line for the user.
  std::string describe(const align::Scoring& resolved) const;

  std::string queries;
  std::string targets;
  bool pairs = false;
  std::size_t top = 0;  ///< How many targets to keep for each query; 0 keeps all.
  align::Mode mode = align::Mode::local;
  bool both_strands = false;
  ScoringFlags scoring;

  std::string output = "-";
  std::optional<align::Format> format;
  bool score_only = false;
  bool significance = false;
  std::string score_matrix_path;
  bool quiet = false;

  DeviceFlags devices;
  bool share_targets = false;
};

}  // namespace yoke::cli
