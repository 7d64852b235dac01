#include "translator/listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "frontend/scope.hpp"

namespace yoke::dvmh {

void Listing::lines(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) line(text);
}

void Listing::open(std::string text, int label) {
  line(std::move(text), label);
  ++depth_;
}

void Listing::branch(std::string text, int label) {
  close(std::move(text), label);
  ++depth_;
}

void Listing::close(std::string text, int label) {
  --depth_;
  line(std::move(text), label);
}

void Listing::keep_label(int label) {
  if (label != 0) line("continue", label);
}

void Listing::statement(const Statement& statement, std::string text, int label) {
  using Kind = Statement::Kind;
  at(statement.source.where);
  const Scope* scope = statement.scope;
  const auto is_at = [&](std::size_t position) { return &statement == &scope->file->statements[position]; };
  const bool is_in_unit = scope != nullptr && scope->kind != Scope::Kind::block;
  if (statement.is(Kind::directive)) {
    line("! DVM: " + text);
  } else if (statement.length > 0 || (is_in_unit && scope->has_header && is_at(scope->range.first))) {
    open(std::move(text), label);
  } else if (statement.ends_construct() || (is_in_unit && scope->has_header && is_at(scope->range.last))) {
    close(std::move(text), label);
  } else if (statement.starts_branch() || statement.source.squeezed == "contains") {
    branch(std::move(text), label);
  } else {
    line(std::move(text), label);
  }
}

void Listing::append(const Listing& other) {
  for (const Line& each : other.lines_) lines_.push_back({each.where, each.text, each.label, each.depth + depth_});
}

std::string Listing::text(bool is_fixed_form, bool has_line_markers) const {
  std::string text;
  Location next;
  for (const auto& [where, line, label, depth] : lines_) {
    const bool is_comment = line.empty() || line[0] == '!';
    if (has_line_markers && !is_comment && where.file && (where.file != next.file || where.line != next.line)) {
      text += fmt::format("# {} \"{}\"\n", where.line, *where.file);
      next = where;
    }
    ++next.line;
    const std::string start = label == 0 ? "" : fmt::format("{} ", label);
    const bool is_pragma = is_comment && line.size() > 4 && line[4] == '$';
    const int column = line.empty() || is_pragma ? 0 : 2 * std::clamp(depth, 0, 20) + (is_fixed_form ? 6 : 0);
    text +=
        fmt::format("{}{}{}\n", start, std::string(std::max<std::ptrdiff_t>(column - std::ssize(start), 0), ' '), line);
  }
  return text;
}

std::string quoted(std::string_view text) {
  std::string string = "'";
  for (const char character : text) string.append(character == '\'' ? 2 : 1, character);
  return string + "'";
}

std::string integer_list(const std::vector<std::string>& items) {
  return fmt::format("[integer(8) :: {}]", fmt::join(items, ", "));
}

std::string with_lower_bounds(const std::string& array) { return fmt::format("{0}, lbound({0}, kind=8)", array); }

std::string shortened(std::string name) {
  constexpr std::size_t longest = 63;
  if (name.size() <= longest) return name;
  return fmt::format("{}{:016x}", name.substr(0, longest - 16), std::hash<std::string>()(name));
}

}  // namespace yoke::dvmh
