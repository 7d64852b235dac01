#include "support/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace yoke::cli {
namespace {

constexpr int json_version = 1;

std::string table_cell(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  std::vector<std::string> cells(value.size());
  std::transform(value.begin(), value.end(), cells.begin(), table_cell);
  return cells.empty() ? "-" : fmt::format("{}", fmt::join(cells, ","));
}

std::string table(const Json& records) {
  std::string header;
  std::string rows;
  for (const Json& record : records) {
    header.clear();
    for (const auto& field : record.items()) {
      header += field.key() + '\t';
      rows += table_cell(field.value()) + '\t';
    }
    header.back() = rows.back() = '\n';
  }
  return header + rows;
}

std::string versioned_json(const Json& fields) {
  Json document{{"version", json_version}};
  document.update(fields);
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

void ReportFlags::add_to(CLI::App& command) {
  command.add_flag("--json", json, "Print JSON in place of a table");
  command.add_option("-o,--output", path, "Write there, whole or not at all (default: standard output)")
      ->type_name("FILE");
}

std::string ReportFlags::format(const Json& record) const {
  return json ? versioned_json(record) : table(Json::array({record}));
}

std::string ReportFlags::format(const std::string& name, const Json& records) const {
  return json ? versioned_json({{name, records}}) : table(records);
}

}  // namespace yoke::cli
