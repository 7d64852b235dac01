#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "shell_job.hpp"
#include "support/files.hpp"

namespace yoke::testing {

/// Runs bash scripts in a temporary folder, with this build's `yoke` on the path and the test data at `$DATA`. The
/// default key file is config/yoke/key in that folder.
class Shell {
 public:
  /// Starts a script in the background. If the script begins with `exec`, signals to the job reach the command itself.
  ShellJob start(std::string_view script) const {
    return ShellJob(
        fmt::format("set -o pipefail; unset YOKE_DEVICES YOKE_MPI; PATH='{}':$PATH; DATA='{}'; cd '{}'; "
                    "export XDG_CONFIG_HOME=$PWD/config\n{}\n",
                    YOKE_PROGRAMS, std::filesystem::absolute(test_data()).string(), folder.path().string(), script));
  }

  ProcessResult run(std::string_view script) const { return start(script).finish(); }

  /// Runs a script that must succeed, and returns its standard output.
  std::string output_of(std::string_view script) const {
    const ProcessResult finished = run(script);
    EXPECT_EQ(finished.status, 0) << script << '\n' << finished.errors;
    return finished.output;
  }

  void expect_failure(std::string_view script, int status, const std::string& message) const {
    const ProcessResult finished = run(script);
    EXPECT_EQ(finished.status, status) << script;
    EXPECT_THAT(finished.errors, ::testing::HasSubstr(message)) << script;
  }

  nlohmann::json json_of(std::string_view script) const { return nlohmann::json::parse(output_of(script)); }

  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) names.insert(entry.path().filename());
    return names;
  }

  ScratchFolder folder;
};

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// One row of a TSV table, which maps each column's name to its field.
using TableRow = std::map<std::string, std::string>;

inline std::vector<TableRow> parse_table(const std::string& text) {
  const std::vector<std::string> lines = split(text, '\n');
  const std::vector<std::string> names = split(lines.at(0), '\t');
  std::vector<TableRow> rows(lines.size() - 1);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::string> fields = split(lines[row + 1], '\t');
    for (std::size_t column = 0; column < names.size(); ++column) rows[row][names[column]] = fields.at(column);
  }
  return rows;
}

}  // namespace yoke::testing
