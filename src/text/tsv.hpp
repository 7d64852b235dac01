#pragma once

// Writes users' text into tables.

#include <string>
#include <string_view>

namespace yoke {

/// Appends `field` to a row of tab-separated values, so that pandas, R and spreadsheets read it back as one field.
///
/// Tabs, line ends and other control characters become spaces. A field with a quote is put in quotes, and its own are
/// doubled.
inline void append_tsv_text(std::string& row, std::string_view field) {
  bool is_plain = true;
  for (const char character : field) is_plain &= character != '"' && static_cast<unsigned char>(character) >= ' ';
  if (is_plain) {
    row += field;
    return;
  }
  const std::string_view quote = field.find('"') == std::string_view::npos ? "" : "\"";
  row += quote;
  for (const char character : field) {
    if (character == '"') row += '"';
    row += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
  }
  row += quote;
}

}  // namespace yoke
