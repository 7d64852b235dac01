#include "io/header_line.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/sequence_text.hpp"

namespace yoke::align {
namespace {

// Text pasted from a web page may have no-break spaces in place of spaces.
constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_printable(char character) { return static_cast<unsigned char>(character) >= ' ' && character != '\x7F'; }
bool is_visible(char character) { return is_printable(character) && character != ' '; }

/// Removes no-break spaces, and the characters for which `is_space` holds, from the front of `text`.
void skip_leading(std::string_view& text, auto is_space) {
  while (!text.empty()) {
    if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (is_space(text.front())) {
      text.remove_prefix(1);
    } else {
      return;
    }
  }
}

}  // namespace

std::string_view take_name(std::string_view& header) {
  skip_leading(header, files::is_blank);
  std::string_view name = header.substr(0, header.find(' '));
  name = name.substr(0, name.find('\t'));
  name = name.substr(0, name.find(no_break_space));
  header.remove_prefix(name.size());
  return name;
}

void set_name(Sequence& record, std::string_view name, std::uint64_t number, const files::TextInput& input) {
  if (!sequence_text::holds_only<is_printable>(name)) {
    sequence_text::reject(
        input, fmt::format("the name {} holds a control character; remove it, or save the file as plain UTF-8 text",
                           files::excerpt(name)));
  }
  if (name.size() > max_name_bytes) {
    sequence_text::reject(
        input, fmt::format("the name {} is longer than {} bytes; shorten it, or put its sequence on the next line",
                           files::excerpt(name), max_name_bytes));
  }
  if (name.empty()) {
    record.name = std::to_string(number);
  } else {
    record.name = name;
  }
}

void set_description(Sequence& record, std::string_view text) {
  record.description.clear();
  if (text.empty()) return;
  skip_leading(text, [](char character) { return !is_visible(character); });
  if (text.size() > max_description_bytes) {
    std::size_t size = max_description_bytes;
    while (size > max_description_bytes - 3 && (text[size] & 0xC0) == 0x80) --size;
    text = text.substr(0, size);
  }
  while (!text.empty() && !is_visible(text.back())) text.remove_suffix(1);

  record.description += text;
  if (!sequence_text::holds_only<is_printable>(text)) {
    std::ranges::replace_if(
        record.description, [](char character) { return !is_printable(character); }, ' ');
  }
}

}  // namespace yoke::align
