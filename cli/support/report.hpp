#pragma once

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>
#include <string>

#include "support/output_file.hpp"

namespace yoke::cli {

using Json = nlohmann::ordered_json;

/// The options that say where a command prints its records, and whether as JSON or as a table. Records are flat JSON
/// objects that all have the same keys.
struct ReportFlags {
  void add_to(CLI::App& command);

  /// Formats one record, as a JSON object or as a table of one row.
  std::string format(const Json& record) const;
  /// Formats several records, as a JSON object that holds them in the array `name`, or as a table.
  std::string format(const std::string& name, const Json& records) const;

  bool json = false;
  std::string path = "-";
};

}  // namespace yoke::cli
