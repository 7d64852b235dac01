#pragma once

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>
#include <string>

#include "support/output_file.hpp"

namespace yoke::cli {

using Json = nlohmann::ordered_json;

/// Where and how a command prints a few records: flat JSON objects that all have the same keys.
struct ReportFlags {
  void add_to(CLI::App& command);

  /// One record, as a JSON object or as a table of one row.
  std::string format(const Json& record) const;
  /// Several, as a JSON object with the array `name`, or as a table.
  std::string format(const std::string& name, const Json& records) const;

  bool json = false;
  std::string path = "-";
};

}  // namespace yoke::cli
