#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>

#include "align/scoring_flags.hpp"
#include "support/device_flags.hpp"
#include "yoke/align/align.hpp"
#include "yoke/align/writer.hpp"

namespace yoke::cli {

/// The options of `yoke align`.
struct AlignFlags {
  void add_to(CLI::App& command);
  /// Throws `UsageError` if the options contradict each other.
  void check() const;

  /// Returns the value of --format, or else the format that the output's suffix implies.
  align::Format chosen_format() const;
  /// Whether that format says where each query maps, as SAM, BAM and PAF do.
  bool maps_queries() const;
  /// Describes the mode, the scoring and the strands in one line for the user.
  std::string describe(const align::Options& resolved) const;

  std::string queries;
  std::optional<std::string> targets;  ///< Without it, the queries are aligned with each other.
  bool pairs = false;
  std::size_t top = 0;  ///< How many targets to keep for each query; 0 keeps all.
  bool ties = false;
  std::size_t hits = 1;
  std::optional<align::Mode> mode;
  std::optional<bool> both_strands;
  bool circular = false;
  ScoringFlags scoring;
  align::Cutoffs cutoffs;

  std::string output = "-";
  std::optional<align::Format> format;
  std::vector<std::string> columns;
  bool score_only = false;
  bool significance = false;
  std::string score_matrix_path;
  std::string checkpoint;
  bool overwrites = false;
  bool quiet = false;

  DeviceFlags devices;
  bool share_targets = false;
};

}  // namespace yoke::cli
